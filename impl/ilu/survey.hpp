// The first look at a pattern: is it valid, is it sorted, and how should its slices be stored?
#pragma once

#include <gabbro/impl/core/join.hpp>
#include <gabbro/impl/core/transfer.hpp>
#include <gabbro/impl/ilu/layout.hpp>
#include <gabbro/impl/sparse/csr.hpp>

#include <climits>

namespace gabbro::impl::ilu {

/// Summed over a pattern's offsets and columns, these tell it from another without a copy to keep
/// and read. One changed column always shows; the chance that several changes cancel is negligible.
KOKKOS_INLINE_FUNCTION std::uint64_t fingerprint(Index position, Index value) {
  const auto place = static_cast<std::uint32_t>(position);
  std::uint32_t bits = (place * 0x9e3779b9U + static_cast<std::uint32_t>(value)) * 0x85ebca6bU;
  bits = (bits ^ bits >> 15) * 0xc2b2ae35U;
  return std::uint64_t{bits ^ bits >> 16} * (place * 0x27d4eb2fU | 1);
}
KOKKOS_INLINE_FUNCTION std::uint64_t row_fingerprint(int row, Index begin, Index end) {
  return fingerprint(-2 - Index{row}, end) + (end >> 32) + (row == 0 ? begin : 0);
}

/// Each task takes a few offsets and columns, `tasks` apart.
struct FingerprintPattern {
  static constexpr int group = 8;

  Pattern a;
  const int* count;  // is copied too, which spares the host a transfer of its own
  int* count_on_host;
  Index tasks = divide_up(larger(a.nonzeros, a.rows), group);

  KOKKOS_FUNCTION void operator()(Index task, std::uint64_t& sum) const {
    if (task == 0) *count_on_host = *count;
    int columns[group];
    GABBRO_UNROLL
    for (int g = 0; g < group; ++g) {
      columns[g] = task + g * tasks < a.nonzeros ? a.columns[task + g * tasks] : 0;
    }
    for (Index row = task; row < a.rows; row += tasks) {
      sum += row_fingerprint(static_cast<int>(row), a.row_map[row], a.row_map[row + 1]);
    }
    GABBRO_UNROLL
    for (int g = 0; g < group; ++g) {
      const Index e = task + g * tasks;
      sum += e < a.nonzeros ? fingerprint(e, columns[g]) : 0;
    }
  }
};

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

/// The storage that some slices need.
struct Plan {
  Survey survey;
  Index slots = 0;
  Index packed_slots = 0;
  int packed_rows = 0;
  int longest_row = 0;  // of the interleaved slices
  int widest_span = 0;

  KOKKOS_FUNCTION void join(const Plan& other) {
    survey.join(other.survey);
    slots += other.slots;
    packed_slots += other.packed_slots;
    packed_rows += other.packed_rows;
    longest_row = larger(longest_row, other.longest_row);
    widest_span = larger(widest_span, other.widest_span);
  }
};

/// A scan that places each slice after those before it.
struct PlanSlices {
  using value_type = Plan;
  static constexpr int group = 4;  // slices in a task: a step of the scan costs more than a slice

  Pattern a;
  const Survey* surveys;
  double most_padding;  // slots for each entry, in an interleaved slice
  Slice* slices;
  Index* first_slots;

  KOKKOS_FUNCTION static void init(Plan& plan) { plan = {}; }
  KOKKOS_FUNCTION static void join(Plan& plan, const Plan& other) { plan.join(other); }

  KOKKOS_FUNCTION void operator()(Index task, Plan& before, bool final) const {
    const Index end = smaller((task + 1) * group, divide_up(a.rows, slice_rows));
    for (Index slice = task * group; slice < end; ++slice) place(slice, before, final);
  }

  KOKKOS_FUNCTION void place(Index slice, Plan& before, bool final) const {
    const Survey survey = surveys[slice];
    const Index first = slice * slice_rows;
    const auto rows = static_cast<int>(smaller(a.rows - first, slice_rows));
    const bool valid = survey.flaw != Flaw::BadRowMap;
    const Index entries = valid ? a.row_map[first + rows] - a.row_map[first] : 0;
    const Index span = Index{survey.lower} + 1 + survey.upper;
    const bool interleaved =
        survey.longest <= tuning::ilu_slice_width &&
        static_cast<double>(span * rows) <= most_padding * static_cast<double>(entries);
    if (final) {
      Slice header{before.packed_rows, -1, -1};
      if (interleaved) {
        header = {before.slots + Index{survey.lower} * slice_rows, survey.lower, survey.upper};
      }
      slices[slice] = header;
      first_slots[slice] = before.slots;
    }
    before.join(interleaved
                    ? Plan{survey, span * slice_rows, 0, 0, survey.longest, static_cast<int>(span)}
                    : Plan{survey, entries, entries, rows, 0, 0});
  }
};

}  // namespace gabbro::impl::ilu
