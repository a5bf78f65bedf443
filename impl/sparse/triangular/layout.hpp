// Where ParIlu keeps the entries of A, L and U.
//
// Each entry of the pattern has a slot, which indexes its column and all its values. Rows come in
// slices of 32. A slice of short rows is interleaved: with a lane for each row, a warp reads
// adjacent slots. Its rows are aligned on their diagonals and padded to one width. Any other slice
// is packed as in CSR, and its rows get several lanes each.
#pragma once

#include <gabbro/flags.hpp>
#include <gabbro/impl/core/policy.hpp>
#include <gabbro/impl/sparse/tuning.hpp>

#include <climits>

namespace gabbro::impl::ilu {

inline constexpr int slice_rows = tuning::ilu_slice_rows;
inline constexpr int padding_column = -1;
inline constexpr Index no_slot = -1;
/// A's values, and two generations of factors.
inline constexpr int values_per_slot = 3;

inline std::size_t slot_bytes(std::size_t scalar_bytes, std::size_t bytes_of_updates) {
  return sizeof(int) + values_per_slot * scalar_bytes + bytes_of_updates;
}

struct alignas(16) Slice {
  Index origin;  // the slot of its first diagonal entry or, if packed, its first PackedRow
  int lower;     // entries on either side of the diagonal; -1 if packed
  int upper;

  [[nodiscard]] KOKKOS_FUNCTION bool packed() const { return lower < 0; }
};

struct PackedRow {
  Index diagonal;
  int lower;
  int upper;
  int row;
};

/// The slots on one side of a row's diagonal, from the nearest on.
struct HalfRow {
  Index nearest;
  int stride;
  int length;

  [[nodiscard]] KOKKOS_FUNCTION Index slot(int entry) const {
    return nearest + Index{entry} * stride;
  }
};

/// The slots of a row. Its entries are counted from the diagonal: from -lower to upper.
struct Row {
  Index diagonal;
  int stride;
  int lower;
  int upper;

  [[nodiscard]] KOKKOS_FUNCTION Index slot(int entry) const {
    return diagonal + Index{entry} * stride;
  }
  [[nodiscard]] KOKKOS_FUNCTION int length() const { return lower + 1 + upper; }
  [[nodiscard]] KOKKOS_FUNCTION HalfRow half(Uplo uplo) const {
    return uplo == Uplo::Lower ? HalfRow{slot(-1), -stride, lower}
                               : HalfRow{slot(1), stride, upper};
  }
};

KOKKOS_INLINE_FUNCTION int slice_of(int row) {
  return static_cast<int>(static_cast<unsigned>(row) / slice_rows);
}
KOKKOS_INLINE_FUNCTION int lane_of(int row) {
  return static_cast<int>(static_cast<unsigned>(row) % slice_rows);
}

KOKKOS_INLINE_FUNCTION Row interleaved_row(Slice slice, int row) {
  return {slice.origin + lane_of(row), slice_rows, slice.lower, slice.upper};
}
KOKKOS_INLINE_FUNCTION Row slots_of(PackedRow row) {
  return {row.diagonal, 1, row.lower, row.upper};
}

/// The entry of `row` from `first` on that is in `column`, or one past the row's last.
KOKKOS_INLINE_FUNCTION int find_column(const int* columns, Row row, int first, int column) {
  const int absent = row.upper + 1;
  if (first > row.upper || column == padding_column) return absent;
  // As unsigned, the padding past the end of a row sorts last.
  const auto key = [&](int entry) { return static_cast<unsigned>(columns[row.slot(entry)]); };
  const auto wanted = static_cast<unsigned>(column);
  // Columns grow by one at least, which bounds the search, and ends it at once in a dense row.
  const Index distance = Index{wanted} - key(first);
  if (distance < 0) return absent;
  auto last = static_cast<int>(smaller(first + distance, row.upper));
  if (key(last) == wanted) return last;
  while (first < last) {
    const int middle = first + (last - first) / 2;
    if (key(middle) < wanted) {
      first = middle + 1;
    } else {
      last = middle;
    }
  }
  return key(first) == wanted ? first : absent;
}

/// What eliminating the entry (i, k) does, if both rows are interleaved. Bit p of `sources` is
/// entry p + 1 of row k, and bit q of `targets` the q-th slot of row i that counts. Both rows are
/// sorted, so the n-th source meets the n-th target.
template <class Bits>
struct alignas(2 * sizeof(Bits)) UpdatesOf {
  Bits sources;
  Bits targets;
};
using Updates = UpdatesOf<std::uint32_t>;
using NarrowUpdates = UpdatesOf<std::uint8_t>;

/// The few rows that are so long that many threads must share each, piece by piece.
struct DenseRows {
  int least_length = INT_MAX;
  int count = 0;
  int pieces = 0;             // in each
  const int* rows = nullptr;  // ascending
  /// Whether sweeps share them too, which needs every entry of U to have its mirror image in L.
  bool gathered = false;

  [[nodiscard]] KOKKOS_FUNCTION int all_pieces() const { return count * pieces; }
};

/// Some entries of one row.
struct Piece {
  int row;
  Row slots;
  int first;
  int count;
};

struct Layout {
  int rows;
  int packed_count;
  int longest_row;  // among interleaved ones, without padding, or 0 if there are none
  Slice* slices;
  PackedRow* packed_rows;
  std::uint8_t* lower_counts;  // of interleaved rows, without padding
  int* columns;
  void* updates;
  Index slots;
  /// Whether only U is eliminated, and L is its conjugate transpose over the pivots.
  bool hermitian;
  /// Whether a slice spans more slots than the longest row has entries, as when the unknowns are in
  /// no regular order. Masks and scratch then leave out the padding before each row.
  bool skewed;
  DenseRows dense = {};
  /// Whether all rows are interleaved and every update lands on a diagonal, as with 5- and 7-point
  /// stencils. The rest of U is then A's.
  bool updates_only_diagonals = false;

  [[nodiscard]] KOKKOS_FUNCTION int slice_count() const { return divide_up(rows, slice_rows); }
  [[nodiscard]] KOKKOS_FUNCTION int rows_in(int slice) const {
    return smaller(rows - slice * slice_rows, slice_rows);
  }

  [[nodiscard]] KOKKOS_FUNCTION bool narrow() const {
    return longest_row <= tuning::ilu_narrow_row;
  }

  [[nodiscard]] KOKKOS_FUNCTION Updates updates_at(Index slot) const {
    if (!narrow()) return static_cast<const Updates*>(updates)[slot];
    const NarrowUpdates stored = static_cast<const NarrowUpdates*>(updates)[slot];
    return {stored.sources, stored.targets};
  }

  KOKKOS_FUNCTION void set_updates(Index slot, Updates found) const {
    if (narrow()) {
      static_cast<NarrowUpdates*>(updates)[slot] = {static_cast<std::uint8_t>(found.sources),
                                                    static_cast<std::uint8_t>(found.targets)};
    } else {
      static_cast<Updates*>(updates)[slot] = found;
    }
  }

  [[nodiscard]] KOKKOS_FUNCTION Row row(int i) const {
    const Slice slice = slices[slice_of(i)];
    return slice.packed() ? slots_of(packed_rows[slice.origin + lane_of(i)])
                          : interleaved_row(slice, i);
  }

  /// The slots of an interleaved row that come before those that its masks count.
  [[nodiscard]] KOKKOS_FUNCTION int skipped_slots(int i, Row mine) const {
    return skewed ? mine.lower - lower_counts[i] : 0;
  }

  /// The slot of the entry (i, j), or no_slot.
  [[nodiscard]] KOKKOS_FUNCTION Index find(int i, int j) const {
    const Row mine = row(i);
    const int lower = mine.stride == 1 ? mine.lower : lower_counts[i];
    const int entry = find_column(columns, mine, j < i ? -lower : 0, j);
    return entry > mine.upper ? no_slot : mine.slot(entry);
  }

  /// Whether most rows are too long for one lane on either side of their diagonal.
  [[nodiscard]] bool has_long_rows() const {
    return slots > 2 * Index{tuning::ilu_slice_width} * rows;
  }

  /// Whether interleaved rows are so long that exact work would wait for a lane that took one
  /// alone.
  [[nodiscard]] KOKKOS_FUNCTION bool has_wide_slices() const {
    return longest_row > tuning::ilu_wide_row;
  }

  [[nodiscard]] KOKKOS_FUNCTION bool is_dense(Row row) const {
    return row.length() >= dense.least_length;
  }

  /// One of the pieces of the dense rows. Those past a row's end are empty.
  [[nodiscard]] KOKKOS_FUNCTION Piece piece(int index) const {
    const int i = dense.rows[index / dense.pieces];
    const Row mine = row(i);
    const int before = index % dense.pieces * tuning::ilu_piece;
    return {i, mine, before - mine.lower,
            larger(smaller(mine.length() - before, tuning::ilu_piece), 0)};
  }

  [[nodiscard]] KOKKOS_FUNCTION int packed_tasks() const {
    return packed_count + (dense.gathered ? dense.all_pieces() : 0);
  }
};

}  // namespace gabbro::impl::ilu
