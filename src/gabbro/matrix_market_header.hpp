#pragma once

#include <cstdint>
#include <string>

namespace gabbro {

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

/// Reads no further than the size line. Throws std::runtime_error as read_matrix_market does.
[[nodiscard]] MatrixMarketHeader read_matrix_market_header(const std::string& path);

}  // namespace gabbro
