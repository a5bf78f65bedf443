#pragma once

#include <gabbro/laplacian.hpp>
#include <gabbro/matrix_market.hpp>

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

/// A matrix as a command line names it: a Matrix Market file, or laplace2d:N, laplace3d:N,
/// laplace3d27:N or convdiff2d:N.
class SparseInput {
 public:
  /// Reads a file's header, and throws if that fails or a generator's N is not a positive integer.
  explicit SparseInput(std::string text) : text_(std::move(text)) {
    const std::size_t colon = text_.find(':');
    const std::string name = text_.substr(0, colon);
    if (name != "laplace2d" && name != "laplace3d" && name != "laplace3d27" &&
        name != "convdiff2d") {
      file_ = open_input(text_);
      return;
    }
    generator_ = name;
    const std::string digits = colon == std::string::npos ? "" : text_.substr(colon + 1);
    const char* end = digits.data() + digits.size();
    if (std::from_chars(digits.data(), end, side_).ptr != end || side_ < 1) {
      throw std::invalid_argument(
          "'" + text_ + "' needs a positive number of points a side, as in " + name + ":100");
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
    return read_matrix_market<T>(exec, *file_);
  }

 private:
  std::string text_;
  std::optional<MatrixMarketReader> file_;
  std::string generator_;
  std::int64_t side_ = 0;
};

}  // namespace gabbro::example
