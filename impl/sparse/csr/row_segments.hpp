// The entries of a sparse matrix are cut into equal segments. Those within a single row are summed
// before the rows are, by a team each, so that a dense row holds nobody up.
#pragma once

#include <gabbro/impl/core/transfer.hpp>
#include <gabbro/impl/sparse/csr/row_plan.hpp>

namespace gabbro::impl {

template <class T>
struct SegmentSum {
  T sum;
  int run_end;  // the first segment that is not all within this one's row; 0 if this is not either
};

template <class Exec, class Job>
struct SumSegments {
  using T = typename Job::Value;
  static constexpr TeamShape shape{128};
  static constexpr int group = loads_in_flight<Exec>;

  RowPlan<Exec> plan;
  Job job;
  SegmentSum<T>* sums;

  KOKKOS_FUNCTION void operator()(const TeamHandle<Exec>& team) const {
    const Index begin = team.league_rank() * plan.segment;
    const Index row_end = end_of_row_around(begin);
    const int run_end =
        row_end < begin + plan.segment ? 0 : static_cast<int>(row_end / plan.segment);
    T sum = 0;
    if (run_end > 0) {
      const Index stride = plan.segment / group;
      Kokkos::parallel_reduce(
          Kokkos::TeamThreadRange(team, stride),
          [&](Index k, T& part) {
            transfer_group<group>(
                0, group, [&](int g) { return job.load(begin + k + g * stride); },
                [&](int /*g*/, auto loaded) { part += job.term(loaded); });
          },
          sum);
    }
    if (team.team_rank() == 0) sums[team.league_rank()] = {sum, run_end};
  }

  /// Where the row that holds this whole segment ends, or 0. Short rows end the search early.
  [[nodiscard]] KOKKOS_FUNCTION Index end_of_row_around(Index begin) const {
    Index past = plan.rows;
    for (Index row = 0; past - row > 1;) {
      const Index middle = row + (past - row) / 2;
      const Index offset = plan.row_map[middle];
      if (begin < offset && offset < begin + plan.segment) return 0;
      (offset <= begin ? row : past) = middle;
    }
    return within_entries(plan.row_map[past], job);
  }
};

}  // namespace gabbro::impl
