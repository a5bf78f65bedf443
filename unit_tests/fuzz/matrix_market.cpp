// A libFuzzer target. Whatever a file holds, the reader either refuses it by name, or gives sorted
// rows of the declared shape, which can be written and read back. A stream gives the same.
#include <gabbro/impl/sparse/io/host_files.hpp>
#include <gabbro/matrix_market_header.hpp>
#include <oracles/reporting.hpp>

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <iostream>
#include <optional>

namespace {

namespace io = gabbro::impl::io;
using gabbro::MatrixMarketHeader;

// A short file may declare many empty rows, which would only cost time.
constexpr int most_rows = 10'000;

void require(bool holds, const char* claim) {
  if (holds) return;
  std::cerr << "It is not so that " << claim << '\n';
  std::abort();
}

class MemoryFile {
 public:
  explicit MemoryFile(const std::uint8_t* bytes = nullptr, std::size_t size = 0)
      : descriptor_(memfd_create("matrix", 0)) {
    require(write(descriptor_, bytes, size) == static_cast<ssize_t>(size), "the input was stored");
  }
  ~MemoryFile() { close(descriptor_); }
  MemoryFile(const MemoryFile&) = delete;
  MemoryFile& operator=(const MemoryFile&) = delete;

  [[nodiscard]] std::string path() const { return "/dev/fd/" + std::to_string(descriptor_); }

 private:
  int descriptor_;
};

template <class T>
io::HostCsr<T, int> matrix_at(const std::string& path) {
  gabbro::MatrixMarketReader reader(path);
  return io::read_matrix<T>(reader);
}

template <class T>
io::HostCsr<T, int> matrix_streamed_from(const std::string& path) {
  std::ifstream stream(path, std::ios::binary);
  gabbro::MatrixMarketReader reader(stream, path);
  return io::read_matrix<T>(reader);
}

template <class T>
std::vector<T> vector_at(const std::string& path) {
  gabbro::MatrixMarketReader reader(path);
  return io::read_vector<T>(reader);
}

template <class Result>
std::optional<Result> unless_refused(Result (*read)(const std::string&), const std::string& path) {
  try {
    return read(path);
  } catch (const std::runtime_error& error) {
    require(std::string_view(error.what()).find(path) != std::string_view::npos,
            "the error names the file");
    return std::nullopt;
  }
}

// A NaN's payload is not written.
template <class T>
bool same_values(const std::vector<T>& x, const std::vector<T>& y) {
  const auto same_part = [](auto a, auto b) {
    return gabbro::oracle::same_bits(a, b) || (std::isnan(a) && std::isnan(b));
  };
  return std::equal(x.begin(), x.end(), y.begin(), y.end(), [&](T a, T b) {
    return same_part(std::real(a), std::real(b)) && same_part(std::imag(a), std::imag(b));
  });
}

template <class T>
void check_rows(const io::HostCsr<T, int>& a, const MatrixMarketHeader& header) {
  require(a.rows == header.rows && a.cols == header.cols, "the shape is the header's");
  require(std::ssize(a.row_map) == a.rows + 1 && a.row_map[0] == 0 &&
              std::is_sorted(a.row_map.begin(), a.row_map.end()) &&
              a.row_map.back() == std::ssize(a.columns) && a.columns.size() == a.values.size(),
          "the row map covers the entries");
  for (int row = 0; row < a.rows; ++row) {
    int previous = -1;
    for (int k = a.row_map[row]; k < a.row_map[row + 1]; ++k) {
      require(previous < a.columns[k] && a.columns[k] < a.cols, "columns rise, and are in range");
      previous = a.columns[k];
    }
  }
}

template <class T>
bool same_matrix(const io::HostCsr<T, int>& a, const io::HostCsr<T, int>& b) {
  return a.row_map == b.row_map && a.columns == b.columns && same_values(a.values, b.values);
}

template <class T>
void check_matrix(const std::string& path, const MatrixMarketHeader& header) {
  const auto a = unless_refused(matrix_at<T>, path);
  if (!a) return;
  check_rows(*a, header);
  require(same_matrix(matrix_streamed_from<T>(path), *a), "a stream gives the same matrix");
  const MemoryFile copy;
  io::prepare_matrix<T>(
      copy.path(),
      {a->rows, a->cols, {a->row_map.begin(), a->row_map.end()}, a->columns, a->values})
      .commit();
  require(same_matrix(matrix_at<T>(copy.path()), *a), "a matrix reads back");
}

template <class T>
void check_vector(const std::string& path, const MatrixMarketHeader& header) {
  const auto x = unless_refused(vector_at<T>, path);
  if (!x) return;
  require(std::ssize(*x) == std::int64_t{header.rows} * header.cols, "the length is the header's");
  const MemoryFile copy;
  io::prepare_vector(copy.path(), *x).commit();
  require(same_values(vector_at<T>(copy.path()), *x), "a vector reads back");
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  const MemoryFile file(bytes, size);
  const auto header = unless_refused(gabbro::read_matrix_market_header, file.path());
  // Only a file's length shows a false promise at once. A stream must survive the body too.
  if (!header) {
    require(!unless_refused(matrix_streamed_from<double>, file.path()), "a stream is refused too");
  }
  if (!header || header->rows > most_rows) return 0;
  check_matrix<double>(file.path(), *header);
  check_matrix<std::complex<float>>(file.path(), *header);
  if (header->cols > most_rows) return 0;
  check_vector<float>(file.path(), *header);
  check_vector<std::complex<double>>(file.path(), *header);
  return 0;
}
