#pragma once

#include <cstdint>
#include <iosfwd>
#include <memory>
#include <string>

namespace gabbro {
namespace impl {
struct MatrixMarketInput;
}

/// What the banner and the size line of a Matrix Market file say.
struct MatrixMarketHeader {
  enum class Format { Coordinate, Array };
  enum class Field { Real, Integer, Complex, Pattern };
  enum class Symmetry { General, Symmetric, SkewSymmetric, Hermitian };

  Format format = Format::Coordinate;
  Field field = Field::Real;
  Symmetry symmetry = Symmetry::General;
  int rows = 0;
  int cols = 0;
  /// The entries that the file lists, before any is mirrored or added to a duplicate.
  std::int64_t entries = 0;

  [[nodiscard]] bool is_complex() const { return field == Field::Complex; }
};

/// An open file whose header has been read, and whose body read_matrix_market can read once. So a
/// program can choose its scalar, or refuse a size, even if the file is a pipe. The constructors
/// throw std::runtime_error as read_matrix_market does.
class MatrixMarketReader {
 public:
  explicit MatrixMarketReader(const std::string& path);
  /// `stream` must outlive the reader. Errors call it `name`.
  MatrixMarketReader(std::istream& stream, const std::string& name);
  MatrixMarketReader(MatrixMarketReader&& other) noexcept;
  MatrixMarketReader& operator=(MatrixMarketReader&& other) noexcept;
  ~MatrixMarketReader();

  [[nodiscard]] const MatrixMarketHeader& header() const;
  [[nodiscard]] const std::string& name() const;

 private:
  friend struct impl::MatrixMarketInput;
  std::unique_ptr<impl::MatrixMarketInput> input_;
};

/// Reads no further than the size line. Throws std::runtime_error as read_matrix_market does.
[[nodiscard]] MatrixMarketHeader read_matrix_market_header(const std::string& path);

}  // namespace gabbro
