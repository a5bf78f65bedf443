#pragma once

#include <gabbro/laplacian.hpp>
#include <gabbro/matrix_market.hpp>

#include <algorithm>
#include <charconv>
#include <iostream>
#include <optional>
#include <stdexcept>
#include <string>
#include <utility>

namespace gabbro::example {

/// A file as a command line names it, where "-" is standard input.
inline MatrixMarketReader open_input(const std::string& path) {
  if (path == "-") return {std::cin, "standard input"};
  return MatrixMarketReader(path);
}

/// A matrix as a command line names it: a Matrix Market file, or a model problem such as
/// laplace2d:N or elasticity3d:N:RATIO.
class SparseInput {
 public:
  /// Reads a file's header, and throws if that fails or a model problem's numbers are malformed.
  explicit SparseInput(std::string text) : text_(std::move(text)) {
    const std::size_t colon = std::min(text_.find(':'), text_.size());
    const std::string name = text_.substr(0, colon);
    const bool has_parameter = name == "central2d" || name == "elasticity3d";
    if (!has_parameter && name != "laplace2d" && name != "laplace3d" && name != "laplace3d27" &&
        name != "convdiff2d" && name != "stokes2d") {
      file_ = open_input(text_);
      return;
    }
    generator_ = name;
    const char* const end = text_.data() + text_.size();
    auto read = std::from_chars(std::min<const char*>(text_.data() + colon + 1, end), end, side_);
    if (has_parameter && read.ptr != end && *read.ptr == ':') {
      read = std::from_chars(read.ptr + 1, end, parameter_.emplace());
    }
    if (read.ec != std::errc() || read.ptr != end || side_ < 1) {
      throw std::invalid_argument(
          "'" + text_ + "' needs a positive number of points a side, as in " + name + ":100" +
          (has_parameter ? ", and may end in a second number, as in " + name + ":100:0.4" : ""));
    }
  }

  [[nodiscard]] const std::string& name() const { return file_ ? file_->name() : text_; }
  [[nodiscard]] const std::optional<MatrixMarketReader>& file() const { return file_; }
  [[nodiscard]] bool is_complex() const { return file_ && file_->header().is_complex(); }

  /// A file can be loaded once.
  template <class T, class Exec>
  [[nodiscard]] CsrMatrix<T, typename Exec::memory_space> load(const Exec& exec) {
    if (generator_ == "laplace2d") return laplace2d<T>(exec, side_);
    if (generator_ == "laplace3d") return laplace3d<T>(exec, side_);
    if (generator_ == "laplace3d27") return laplace3d27<T>(exec, side_);
    if (generator_ == "convdiff2d") return convdiff2d<T>(exec, side_);
    if (generator_ == "stokes2d") return stokes2d<T>(exec, side_);
    if (generator_ == "central2d") {
      return parameter_ ? central2d<T>(exec, side_, *parameter_) : central2d<T>(exec, side_);
    }
    if (generator_ == "elasticity3d") {
      return parameter_ ? elasticity3d<T>(exec, side_, *parameter_) : elasticity3d<T>(exec, side_);
    }
    return read_matrix_market<T>(exec, *file_);
  }

 private:
  std::string text_;
  std::optional<MatrixMarketReader> file_;
  std::string generator_;
  std::int64_t side_ = 0;
  std::optional<double> parameter_;
};

}  // namespace gabbro::example
