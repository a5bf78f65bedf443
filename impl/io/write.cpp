#include <gabbro/impl/io/host_files.hpp>

#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <charconv>
#include <cstdio>
#include <filesystem>
#include <random>
#include <stdexcept>

namespace gabbro::impl::io {
namespace {

namespace fs = std::filesystem;

/// stdout or stderr, if that is where `path` leads, and otherwise null.
std::FILE* standard_stream(const std::string& path) {
  struct stat named = {};
  if (::stat(path.c_str(), &named) != 0) return nullptr;
  for (std::FILE* const stream : {stdout, stderr}) {
    struct stat opened = {};
    if (::fstat(::fileno(stream), &opened) != 0) continue;
    if (opened.st_dev == named.st_dev && opened.st_ino == named.st_ino) return stream;
  }
  return nullptr;
}

/// Whether `path` is a device, a pipe or an open descriptor: something to add to, not to replace.
bool is_stream(const fs::path& path) {
  std::error_code missing;
  return fs::is_other(path, missing) || fs::equivalent(path.parent_path(), "/dev/fd", missing);
}

std::error_code write_access(const fs::path& path) {
  return {::access(path.c_str(), W_OK) == 0 ? 0 : errno, std::generic_category()};
}

/// A file that is written beside its destination, and takes that name only once it is complete.
/// A stream is written directly, after what it already holds.
class OutputFile {
 public:
  explicit OutputFile(const std::string& path) : path_(path), file_(standard_stream(path)) {
    if (file_ != nullptr) return;
    require(write_refusal(path));
    if (is_stream(path)) {
      file_ = std::fopen(path.c_str(), "a");
    } else {
      std::error_code error;
      old_ = fs::status(path, error);
      destination_ = fs::weakly_canonical(path, error);  // a link stays a link
      require(error);
      draft_ = destination_.parent_path() / (".gabbro-" + std::to_string(std::random_device()()));
      file_ = std::fopen(draft_.c_str(), "wx");
    }
    require(file_ != nullptr);
  }

  ~OutputFile() {
    if (file_ != nullptr && file_ != stdout && file_ != stderr) std::fclose(file_);
    if (!draft_.empty()) std::remove(draft_.c_str());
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

  void commit() {
    require(std::fflush(file_) == 0);
    if (draft_.empty()) return;
    require(::fsync(::fileno(file_)) == 0);
    std::error_code error;
    if (fs::exists(old_)) fs::permissions(draft_, old_.permissions(), error);
    require(error);
    fs::rename(draft_, destination_, error);
    require(error);
    draft_.clear();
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

  void require(std::error_code error) const {
    if (!error) return;
    throw std::runtime_error("gabbro::write_matrix_market: " + path_ +
                             ": cannot be written: " + error.message());
  }

  void require(bool succeeded) const {
    if (!succeeded) require(std::error_code(errno != 0 ? errno : EIO, std::generic_category()));
  }

  std::string path_;
  fs::file_status old_;
  fs::path destination_;
  fs::path draft_;
  std::FILE* file_ = nullptr;
  std::string line_;
};

template <class T>
std::string banner(const std::string& format) {
  return "%%MatrixMarket matrix " + format + (has_two_parts<T> ? " complex" : " real") +
         " general\n";
}

}  // namespace

std::error_code write_refusal(const std::string& path) {
  if (standard_stream(path) != nullptr) return {};
  if (is_stream(path)) return write_access(path);
  std::error_code error;
  const fs::file_status old = fs::status(path, error);
  if (fs::is_directory(old)) return std::make_error_code(std::errc::is_a_directory);
  if (fs::exists(old) && write_access(path)) return write_access(path);
  const fs::path destination = fs::weakly_canonical(path, error);
  return error ? error : write_access(destination.parent_path() / ".");  // where the draft goes
}

template <class T>
void write_matrix(const std::string& path, const HostCsr<T, std::int64_t>& a) {
  OutputFile file(path);
  file.write(banner<T>("coordinate"));
  file.write_line(a.rows, a.cols, a.values.size());
  for (int row = 0; row < a.rows; ++row) {
    for (std::int64_t k = a.row_map[row]; k < a.row_map[row + 1]; ++k) {
      file.write_line(row + 1, a.columns[k] + 1, a.values[k]);
    }
  }
  file.commit();
}

template <class T>
void write_vector(const std::string& path, const std::vector<T>& x) {
  OutputFile file(path);
  file.write(banner<T>("array"));
  file.write_line(x.size(), 1);
  for (const T& value : x) file.write_line(value);
  file.commit();
}

#define GABBRO_INSTANTIATE(T)                                                      \
  template void write_matrix(const std::string&, const HostCsr<T, std::int64_t>&); \
  template void write_vector(const std::string&, const std::vector<T>&);
GABBRO_INSTANTIATE(float)
GABBRO_INSTANTIATE(double)
GABBRO_INSTANTIATE(std::complex<float>)
GABBRO_INSTANTIATE(std::complex<double>)

}  // namespace gabbro::impl::io
