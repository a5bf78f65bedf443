#pragma once

#include <gabbro/impl/core/transfer.hpp>
#include <gabbro/impl/sparse/csr/csr.hpp>
#include <gabbro/impl/sparse/tuning.hpp>

namespace gabbro::impl {

template <class Job>
concept Unchecked = requires { &Job::nonzeros; };

/// A row's offset, kept within the entries if the Job's pattern was never checked.
template <class Job>
KOKKOS_FORCEINLINE_FUNCTION Index within_entries(Index offset, [[maybe_unused]] const Job& job) {
  if constexpr (Unchecked<Job>) {
    return smaller(larger(offset, 0), job.nonzeros);
  } else {
    return offset;
  }
}

/// An entry's term. An unchecked Job first mends it.
template <class Job>
KOKKOS_FORCEINLINE_FUNCTION auto term_of(const Job& job, Index entry) {
  decltype(job.load(0)) loaded[] = {job.load(entry)};
  if constexpr (Unchecked<Job>) job.mend(loaded);
  return job.term(loaded[0]);
}

/// How a matrix is shared among teams. Each takes its rows in rounds, with `lanes` workers a row.
template <class Exec>
struct RowPlan {
  static constexpr int workers = 128;

  RowMap row_map;
  int rows;
  bool tiled = !uses_simd<Exec>();  // else a thread just walks its rows
  int lane_bits = 0;
  int team_rows = workers;
  Index segment = tuning::row_segment;
  int segments = 0;

  /// No row may have more than `longest_row` entries.
  RowPlan(const Pattern& a, Index longest_row) : row_map(a.row_map), rows(a.rows) {
    if (!tiled || rows == 0) return;
    while (round_rows() > 4 && Index{lanes()} * tuning::lane_entries * rows < a.nonzeros) {
      ++lane_bits;
    }
    team_rows = round_rows() * divide_up(divide_up(rows, round_rows()), tuning::row_teams);
    constexpr Index group = loads_in_flight<Exec>;
    segment = larger(segment, divide_up(a.nonzeros, group * tuning::row_segments) * group);
    if (longest_row >= segment) segments = static_cast<int>(a.nonzeros / segment);
  }

  [[nodiscard]] KOKKOS_FUNCTION int lanes() const { return 1 << lane_bits; }
  [[nodiscard]] KOKKOS_FUNCTION int round_rows() const { return workers >> lane_bits; }
  [[nodiscard]] int teams() const { return divide_up(rows, team_rows); }
};

}  // namespace gabbro::impl
