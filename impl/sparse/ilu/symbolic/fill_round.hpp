// One round of the symbolic phase, which adds the entries of one level to all rows at once.
//
// The entries (i, h) and (h, j), with h before both i and j, give (i, j) the level
// level(i, h) + level(h, j) + 1, which is above both of theirs. So a round needs only the result of
// the last, and no row waits for another: a row's columns are the union of a few sorted sources.
#pragma once

#include <gabbro/impl/core/policy.hpp>
#include <gabbro/impl/sparse/csr/csr.hpp>
#include <gabbro/impl/sparse/tuning.hpp>

namespace gabbro::impl::ilu {

/// A set of adjacent columns, a bit for each.
using Window = std::uint64_t;
inline constexpr int window_width = 64;

KOKKOS_INLINE_FUNCTION int count_bits(Window bits) {
  return Kokkos::Experimental::popcount_builtin(bits);
}

/// Calls visit(first + b) for each bit b that is set, from the lowest up.
template <class Visit>
KOKKOS_FORCEINLINE_FUNCTION void for_each_bit(Window bits, int first, Visit visit) {
  for (; bits != 0; bits &= bits - 1)
    visit(first + Kokkos::Experimental::countr_zero_builtin(bits));
}

/// A run of the known entries.
struct Source {
  Index first;
  int length;
};

struct RowCount {
  int length;  // until a heavy row is counted, a lower bound
  bool heavy;
};

struct FillRound {
  int level;
  Pattern known;
  const int* known_levels;  // none in the first round, as all are 0
  Index* diagonals;         // where they are among the known entries
  RowCount* counts;
  Index* row_map;
  int* columns;  // none while the rows are being counted
  int* levels;   // none in the last round

  /// The first known entry of row i that is in `column` or after it.
  [[nodiscard]] KOKKOS_FUNCTION Index seek(int i, int column) const {
    Index low = known.row_map[i];
    for (Index high = known.row_map[i + 1]; low < high;) {
      const Index middle = low + (high - low) / 2;
      if (known.columns[middle] < column) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  /// Row i has a source for each entry `via` up to its diagonal. That of (i, h) is what follows the
  /// diagonal of row h, and that of (i, i) all of row i.
  [[nodiscard]] KOKKOS_FUNCTION Source source(int i, Index via) const {
    const int h = known.columns[via];
    const Index first = h == i ? known.row_map[i] : diagonals[h] + 1;
    return {first, static_cast<int>(known.row_map[h + 1] - first)};
  }

  [[nodiscard]] KOKKOS_FUNCTION bool admits(Index via, Index entry) const {
    return known_levels == nullptr || known_levels[via] < level - known_levels[entry];
  }
};

/// Writes a row of the result from some place on, given its columns in ascending order.
class RowWriter {
 public:
  KOKKOS_FUNCTION RowWriter(const FillRound& round, int i, int place, int first_column)
      : round_(round), next_(round.row_map[i] + place) {
    if (round.levels == nullptr) return;
    known_ = round.seek(i, first_column);
    known_end_ = round.known.row_map[i + 1];
  }

  KOKKOS_FUNCTION void write(Window window, int start) {
    for_each_bit(window, start, [&](int column) {
      if (round_.levels != nullptr) round_.levels[next_] = take_level(column);
      round_.columns[next_++] = column;
    });
  }

 private:
  KOKKOS_FUNCTION int take_level(int column) {
    if (known_ == known_end_ || round_.known.columns[known_] != column) return round_.level;
    const Index entry = known_++;
    return round_.known_levels == nullptr ? 0 : round_.known_levels[entry];
  }

  const FillRound& round_;
  Index next_;
  Index known_ = 0;
  Index known_end_ = 0;
};

struct FindDiagonals {
  FillRound round;

  KOKKOS_FUNCTION void operator()(Index row) const {
    const auto i = static_cast<int>(row);
    round.diagonals[i] = round.seek(i, i);
  }
};

/// Those of eliminating the known entries: for each of L, the shorter of the two rows that it
/// joins.
struct CountUpdates {
  FillRound round;

  KOKKOS_FUNCTION void operator()(Index row, double& updates) const {
    const auto i = static_cast<int>(row);
    const Index last = round.known.row_map[i + 1] - 1;
    for (Index via = round.known.row_map[i]; via < round.diagonals[i]; ++via) {
      updates += static_cast<double>(smaller(last - via, round.source(i, via).length));
    }
  }
};

struct FillTally {
  Index entries = 0;
  int heavy_rows = 0;
  int longest_row = 0;
};

/// A scan that turns the counts into the result's row map, and lists the heavy rows.
struct TallyRows {
  using value_type = FillTally;

  FillRound round;
  int* heavy_rows;

  KOKKOS_FUNCTION static void init(FillTally& tally) { tally = {}; }
  KOKKOS_FUNCTION static void join(FillTally& tally, const FillTally& other) {
    tally.entries += other.entries;
    tally.heavy_rows += other.heavy_rows;
    tally.longest_row = larger(tally.longest_row, other.longest_row);
  }

  KOKKOS_FUNCTION void operator()(Index i, FillTally& tally, bool final) const {
    const RowCount count = round.counts[i];
    if (final && count.heavy) heavy_rows[tally.heavy_rows] = static_cast<int>(i);
    join(tally, {count.length, count.heavy ? 1 : 0, count.length});
    if (final && i == 0) round.row_map[0] = 0;
    if (final) round.row_map[i + 1] = tally.entries;
  }
};

}  // namespace gabbro::impl::ilu
