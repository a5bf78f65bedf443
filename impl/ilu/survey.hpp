// The first look at a pattern: is it valid, is it sorted, and how wide are its slices?
#pragma once

#include <gabbro/impl/core/join.hpp>
#include <gabbro/impl/core/transfer.hpp>
#include <gabbro/impl/ilu/fingerprint.hpp>
#include <gabbro/impl/ilu/layout.hpp>
#include <gabbro/impl/ilu/tasks.hpp>
#include <gabbro/impl/sparse/csr.hpp>

#include <climits>

namespace gabbro::impl::ilu {

/// From best to worst. Irregular rows are unsorted, repeat a column, or lack their diagonal.
enum class Flaw : std::uint8_t { None, Irregular, ColumnOutOfRange, BadRowMap };

/// What is known of some rows.
struct Survey {
  std::uint64_t fingerprint = 0;
  int lower = 0;  // the most entries on either side of a diagonal
  int upper = 0;
  std::uint8_t longest = 0;  // the most entries in a row, if they fit
  Flaw flaw = Flaw::None;    // the worst, and the first row that has it
  int flawed_row = 0;

  KOKKOS_FUNCTION void join(const Survey& other) {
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
struct SurveySlices {
  Pattern a;
  Survey* surveys;
  std::uint8_t* lower_counts;  // of use only where they fit

  KOKKOS_FUNCTION void operator()(const Member<Exec>& team) const {
    const int slice = task_of(team);
    if (slice >= divide_up(a.rows, slice_rows)) return;
    const int first = slice * slice_rows;
    Survey survey;
    Kokkos::parallel_reduce(
        Kokkos::ThreadVectorRange(team, smaller(a.rows - first, slice_rows)),
        [&](int lane, Survey& partial) { partial.join(survey_row(first + lane)); }, Join(survey));
    Kokkos::single(Kokkos::PerThread(team), [&] { surveys[slice] = survey; });
  }

  [[nodiscard]] KOKKOS_FUNCTION Survey survey_row(int row) const {
    const Index begin = a.row_map[row];
    const Index end = a.row_map[row + 1];
    const bool fills_entries = (row > 0 || begin == 0) && (row + 1 < a.rows || end == a.nonzeros);
    if (!fills_entries || begin < 0 || end < begin || end > a.nonzeros || end - begin > INT_MAX) {
      return {0, 0, 0, 0, Flaw::BadRowMap, row};
    }
    const auto length = static_cast<int>(end - begin);
    const auto longest = static_cast<std::uint8_t>(smaller(length, UINT8_MAX));
    Survey survey{row_fingerprint(row, begin, end), 0, 0, longest, Flaw::None, row};
    bool in_range = true;
    bool ascending = true;
    int previous = -1;
    transfer<loads_in_flight<Exec>>(
        0, length, [&](int e) { return a.columns[begin + e]; },
        [&](int e, int column) {
          survey.fingerprint += fingerprint(begin + e, column);
          survey.lower += column < row ? 1 : 0;
          survey.upper += column > row ? 1 : 0;
          in_range &= column >= 0 && column < a.cols;
          ascending &= column > previous;
          previous = column;
        });
    if (!ascending || survey.lower + survey.upper == length) survey.flaw = Flaw::Irregular;
    if (!in_range) survey.flaw = Flaw::ColumnOutOfRange;
    lower_counts[row] = static_cast<std::uint8_t>(survey.lower);
    return survey;
  }
};

}  // namespace gabbro::impl::ilu
