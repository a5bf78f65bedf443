#include <gabbro/impl/sparse/io/host_files.hpp>

#include <unistd.h>

#include <array>
#include <cerrno>
#include <charconv>
#include <cstdio>
#include <utility>

namespace gabbro::impl::io {
namespace {

/// Writes a temporary file, or adds to what a stream already holds.
class OutputFile {
 public:
  explicit OutputFile(const std::string& path)
      : path_(path), pending_(path), file_(standard_stream(path)) {
    if (file_ != nullptr) return;
    file_ = pending_.name().empty() ? std::fopen(path.c_str(), "a")
                                    : std::fopen(pending_.name().c_str(), "wx");
    require(file_ != nullptr);
  }

  ~OutputFile() {
    if (file_ != stdout && file_ != stderr) std::fclose(file_);
  }

  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;

  void write(const std::string& text) {
    require(std::fwrite(text.data(), 1, text.size(), file_) == text.size());
  }

  /// Writes numbers with blanks between, each in the fewest digits that identify it.
  template <class... Numbers>
  void write_line(Numbers... numbers) {
    line_.clear();
    (append(numbers), ...);
    line_.back() = '\n';
    write(line_);
  }

  PendingFile finish() {
    require(std::fflush(file_) == 0);
    if (!pending_.name().empty()) require(::fsync(::fileno(file_)) == 0);
    return std::move(pending_);
  }

 private:
  template <class Number>
  void append(Number number) {
    std::array<char, 32> digits{};
    line_.append(digits.data(),
                 std::to_chars(digits.data(), digits.data() + digits.size(), number).ptr);
    line_ += ' ';
  }

  template <class R>
  void append(std::complex<R> number) {
    append(number.real());
    append(number.imag());
  }

  void require(bool succeeded) const {
    if (!succeeded) require_written(path_, {errno != 0 ? errno : EIO, std::generic_category()});
  }

  std::string path_;
  PendingFile pending_;
  std::FILE* file_;
  std::string line_;
};

template <class T>
std::string banner(const std::string& format) {
  return "%%MatrixMarket matrix " + format + (has_two_parts<T> ? " complex" : " real") +
         " general\n";
}

}  // namespace

template <class T>
PendingFile prepare_matrix(const std::string& path, const HostCsr<T, std::int64_t>& a) {
  OutputFile file(path);
  file.write(banner<T>("coordinate"));
  file.write_line(a.rows, a.cols, a.values.size());
  for (int row = 0; row < a.rows; ++row) {
    for (std::int64_t k = a.row_map[row]; k < a.row_map[row + 1]; ++k) {
      file.write_line(row + 1, a.columns[k] + 1, a.values[k]);
    }
  }
  return file.finish();
}

template <class T>
PendingFile prepare_vector(const std::string& path, const std::vector<T>& x) {
  OutputFile file(path);
  file.write(banner<T>("array"));
  file.write_line(x.size(), 1);
  for (const T& value : x) file.write_line(value);
  return file.finish();
}

#define GABBRO_INSTANTIATE(T)                                                               \
  template PendingFile prepare_matrix(const std::string&, const HostCsr<T, std::int64_t>&); \
  template PendingFile prepare_vector(const std::string&, const std::vector<T>&);
GABBRO_INSTANTIATE(float)
GABBRO_INSTANTIATE(double)
GABBRO_INSTANTIATE(std::complex<float>)
GABBRO_INSTANTIATE(std::complex<double>)

}  // namespace gabbro::impl::io
