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
    const Index row_end = end_of_row_around(team.league_rank());
    const int run_end =
        row_end < begin + plan.segment ? 0 : static_cast<int>(row_end / plan.segment);
    T sum = 0;
    if (run_end > 0) {
      const Index stride = plan.segment / group;
      Kokkos::parallel_reduce(
          Kokkos::TeamThreadRange(team, stride),
          [&](Index k, T& part) {
            decltype(job.load(0)) loaded[group];
            GABBRO_UNROLL
            for (int g = 0; g < group; ++g) loaded[g] = job.load(begin + k + g * stride);
            if constexpr (Unchecked<Job>) job.mend(loaded);
            GABBRO_UNROLL
            for (const auto& entry : loaded) part += job.term(entry);
          },
          sum);
    }
    if (team.team_rank() == 0) sums[team.league_rank()] = {sum, run_end};
  }

  /// Where the row that holds this whole segment ends, or 0. Short rows end the search early, so
  /// its first steps go where rows of one length would put the segment.
  [[nodiscard]] KOKKOS_FUNCTION Index end_of_row_around(int segment) const {
    const Index begin = segment * plan.segment;
    const Index centre = begin + plan.segment / 2;
    const auto rows = static_cast<float>(plan.rows);
    const float rows_per_entry = rows / static_cast<float>(plan.segments * plan.segment);
    int row = 0;
    int past = plan.rows;
    int middle = 0;
    Index offset = 0;
    for (int step = 0; past - row > 1; ++step) {
      const float leap = (static_cast<float>(centre) - static_cast<float>(offset)) * rows_per_entry;
      const Index wanted = step < tuning::row_interpolations
                               ? middle + static_cast<Index>(Kokkos::clamp(leap, -rows, rows))
                               : row + (past - row) / 2;
      middle = static_cast<int>(smaller(larger(wanted, row + 1), past - 1));
      offset = plan.row_map[middle];
      if (begin < offset && offset < begin + plan.segment) return 0;
      (offset <= begin ? row : past) = middle;
    }
    return within_entries(plan.row_map[past], job);
  }
};

}  // namespace gabbro::impl
