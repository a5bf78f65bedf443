// The banner and the size line of a Matrix Market file.
#pragma once

#include <gabbro/impl/sparse/io/word_reader.hpp>
#include <gabbro/matrix_market_header.hpp>

#include <limits>

namespace gabbro::impl::io {

using Header = MatrixMarketHeader;

/// The most rows, columns and entries that a matrix with int offsets holds.
inline constexpr std::int64_t size_limit = std::numeric_limits<int>::max();
/// The most by which rows may outnumber entries. Empty rows take memory but no room in a file.
inline constexpr std::int64_t empty_row_limit = 100'000'000;

/// The words on each line of the body.
std::size_t words_per_entry(const Header& header);

}  // namespace gabbro::impl::io

namespace gabbro::impl {

/// What a MatrixMarketReader holds: a file that has been read up to its body.
struct MatrixMarketInput {
  /// Refuses sizes past the limits, or past the length of the file if that is known.
  explicit MatrixMarketInput(io::WordReader opened);

  static MatrixMarketInput& of(MatrixMarketReader& reader) { return *reader.input_; }

  io::WordReader file;
  MatrixMarketHeader header;
  std::int64_t banner_line;
};

}  // namespace gabbro::impl
