// Where ParIlu keeps the entries of A, L and U.
//
// Each entry of the pattern has a slot, which indexes its column and all its values. Rows come in
// slices of 32. A slice of short rows is interleaved: with a lane for each row, a warp reads
// adjacent slots. Its rows are aligned on their diagonals and padded to one width. Any other slice
// is packed as in CSR, and its rows get several lanes each.
#pragma once

#include <gabbro/impl/core/team.hpp>
#include <gabbro/impl/core/tuning.hpp>

namespace gabbro::impl::ilu {

inline constexpr int slice_rows = tuning::ilu_slice_rows;
inline constexpr int padding_column = -1;

struct alignas(16) Slice {
  Index origin;  // the slot of its first diagonal entry or, if packed, its first PackedRow
  int lower;     // entries on either side of the diagonal; -1 if packed
  int upper;

  [[nodiscard]] KOKKOS_FUNCTION bool packed() const { return lower < 0; }
  [[nodiscard]] KOKKOS_FUNCTION int span() const { return lower + 1 + upper; }
};

struct PackedRow {
  Index diagonal;
  int lower;
  int upper;
  int row;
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

/// What eliminating the entry (i, k) does, if both rows are interleaved. Bit p of `sources` is
/// entry p + 1 of row k, and bit q of `targets` the q-th slot of row i. Both rows are sorted, so
/// the n-th source meets the n-th target.
template <class Bits>
struct alignas(2 * sizeof(Bits)) UpdatesOf {
  Bits sources;
  Bits targets;
};
using Updates = UpdatesOf<std::uint32_t>;
using NarrowUpdates = UpdatesOf<std::uint8_t>;

struct Layout {
  int rows;
  int packed_count;
  int widest_span;  // among interleaved slices, or 0 if there are none
  Slice* slices;
  PackedRow* packed_rows;
  std::uint8_t* lower_counts;  // of interleaved rows, without padding
  int* columns;
  void* updates;
  /// Whether all rows are interleaved and every update lands on a diagonal, as with 5- and 7-point
  /// stencils. The rest of U is then A's.
  bool updates_only_diagonals = false;

  [[nodiscard]] KOKKOS_FUNCTION int slice_count() const { return divide_up(rows, slice_rows); }
  [[nodiscard]] KOKKOS_FUNCTION int rows_in(int slice) const {
    return smaller(rows - slice * slice_rows, slice_rows);
  }

  [[nodiscard]] KOKKOS_FUNCTION bool narrow() const {
    return widest_span <= tuning::ilu_narrow_span;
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
};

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

/// A policy that gives each of `tasks` to one thread of a team, with that thread's vector lanes.
template <class... Traits, class Exec>
auto task_policy(const Exec& exec, int tasks, TeamShape shape, std::size_t scratch = 0) {
  return team_policy<Traits...>(exec, divide_up(tasks, team_size(exec, shape)), shape, scratch);
}

template <class Team>
KOKKOS_FUNCTION int task_of(const Team& team) {
  return team.league_rank() * team.team_size() + team.team_rank();
}

/// This thread's `count` values of the team's scratch.
template <class T, class Team>
KOKKOS_FORCEINLINE_FUNCTION T* task_scratch(const Team& team, int count) {
  return team_scratch<T>(team, count * team.team_size()) + count * team.team_rank();
}

/// Teams for slices whose values are staged in scratch. Kokkos grants 40 KB of it on CUDA, and
/// 32 KB on CPUs.
template <class Exec, class T>
inline constexpr TeamShape slice_team{(is_gpu<Exec> ? 4 : 2) / (sizeof(T) > 8 ? 2 : 1), slice_rows};

template <class T, class... Traits, class Exec>
auto staged_slice_policy(const Exec& exec, const Layout& layout) {
  constexpr TeamShape shape = slice_team<Exec, T>;
  const int staged = team_size(exec, shape) * layout.widest_span * slice_rows;
  return task_policy<Traits...>(exec, layout.slice_count(), shape, scratch_bytes<T>(staged));
}

}  // namespace gabbro::impl::ilu
