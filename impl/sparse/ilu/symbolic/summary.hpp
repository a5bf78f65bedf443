// The first look at a pattern: is it valid, is it sorted, and how wide are its slices?
#pragma once

#include <gabbro/impl/core/join.hpp>
#include <gabbro/impl/core/transfer.hpp>
#include <gabbro/impl/sparse/csr/csr.hpp>
#include <gabbro/impl/sparse/csr/fingerprint.hpp>
#include <gabbro/impl/sparse/triangular/layout.hpp>
#include <gabbro/impl/sparse/triangular/tasks.hpp>

#include <climits>

namespace gabbro::impl::ilu {

/// From best to worst. Irregular rows are unsorted, repeat a column, or lack their diagonal.
enum class Flaw : std::uint8_t { None, Irregular, ColumnOutOfRange, BadRowMap };

/// What is known of some rows.
struct Summary {
  std::uint64_t fingerprint = 0;
  int lower = 0;  // the most entries on either side of a diagonal
  int upper = 0;
  std::uint8_t longest = 0;  // the most entries in a row, if they fit
  Flaw flaw = Flaw::None;    // the worst, and the first row that has it
  int flawed_row = 0;

  KOKKOS_FUNCTION void join(const Summary& other) {
    fingerprint += other.fingerprint;
    lower = larger(lower, other.lower);
    upper = larger(upper, other.upper);
    longest = larger(longest, other.longest);
    if (other.flaw > flaw || (other.flaw == flaw && other.flawed_row < flawed_row)) {
      flaw = other.flaw;
      flawed_row = other.flawed_row;
    }
  }
};

template <class Exec>
struct SummarizeSlices {
  Pattern a;
  Summary* summaries;
  std::uint8_t* lower_counts;  // of use only where they fit

  KOKKOS_FUNCTION void operator()(const TeamHandle<Exec>& team) const {
    const int slice = task_of(team);
    if (slice >= divide_up(a.rows, slice_rows)) return;
    const int first = slice * slice_rows;
    Summary summary;
    Kokkos::parallel_reduce(
        Kokkos::ThreadVectorRange(team, smaller(a.rows - first, slice_rows)),
        [&](int lane, Summary& partial) { partial.join(summarize_row(first + lane)); },
        Join(summary));
    Kokkos::single(Kokkos::PerThread(team), [&] { summaries[slice] = summary; });
  }

  [[nodiscard]] KOKKOS_FUNCTION Summary summarize_row(int row) const {
    const Index begin = a.row_map[row];
    const Index end = a.row_map[row + 1];
    const bool fills_entries = (row > 0 || begin == 0) && (row + 1 < a.rows || end == a.nonzeros);
    if (!fills_entries || begin < 0 || end < begin || end > a.nonzeros || end - begin > INT_MAX) {
      return {0, 0, 0, 0, Flaw::BadRowMap, row};
    }
    const auto length = static_cast<int>(end - begin);
    const auto longest = static_cast<std::uint8_t>(smaller(length, UINT8_MAX));
    Summary summary{row_fingerprint(row, begin, end), 0, 0, longest, Flaw::None, row};
    bool in_range = true;
    bool ascending = true;
    int previous = -1;
    transfer<loads_in_flight<Exec>>(
        0, length, [&](int e) { return a.columns[begin + e]; },
        [&](int e, int column) {
          summary.fingerprint += fingerprint(begin + e, column);
          summary.lower += column < row ? 1 : 0;
          summary.upper += column > row ? 1 : 0;
          in_range &= column >= 0 && column < a.cols;
          ascending &= column > previous;
          previous = column;
        });
    if (!ascending || summary.lower + summary.upper == length) summary.flaw = Flaw::Irregular;
    if (!in_range) summary.flaw = Flaw::ColumnOutOfRange;
    lower_counts[row] = static_cast<std::uint8_t>(summary.lower);
    return summary;
  }
};

}  // namespace gabbro::impl::ilu
