// A sum over each row of a sparse matrix, whatever the rows' lengths, in an order that repeats.
//
// A Job has a Value, term(row, entry), which only reads, and store(row, sum). A few lanes share a
// short row, and its whole team a long one. The entries are also cut into equal segments: those
// that lie within a single row are summed beforehand, by a team each.
#pragma once

#include <gabbro/impl/core/policy.hpp>
#include <gabbro/impl/core/tuning.hpp>
#include <gabbro/impl/core/workspace.hpp>
#include <gabbro/impl/sparse/csr.hpp>

namespace gabbro::impl {

/// The rows from `first` on that one team takes.
struct TeamRows {
  Index first;
  int count;
};

/// How a matrix is shared among teams.
template <class Exec>
struct RowPlan {
  static constexpr int team_width = 256;
  /// Terms that a lane loads before it adds any. A GPU needs them in flight to fill its bus.
  static constexpr int batch = is_gpu<Exec> ? 4 : 1;

  RowMap row_map;
  int rows;
  int lanes = 1;
  int team_rows = team_width;
  Index short_row = INT64_MAX;  // the most entries of one
  Index segment = tuning::row_segment;
  int segments = 0;

  /// No row may have more than `longest_row` entries.
  RowPlan(const Pattern& a, Index longest_row) : row_map(a.row_map), rows(a.rows) {
    if (uses_simd<Exec>()) return;  // a CPU's thread has many rows, so that one more is no burden
    while (is_gpu<Exec> && lanes < 32 && Index{lanes} * batch * rows < a.nonzeros) lanes *= 2;
    const int threads = team_width / lanes;
    team_rows = threads * larger(divide_up(divide_up(rows, threads), tuning::row_teams), 1);
    short_row = Index{lanes} * tuning::lane_entries;
    segment = larger(segment, divide_up(a.nonzeros, tuning::row_segments));
    if (longest_row >= segment) segments = static_cast<int>(a.nonzeros / segment);
  }

  [[nodiscard]] int teams() const { return divide_up(rows, team_rows); }
  [[nodiscard]] TeamShape shape() const { return {team_width / lanes, lanes}; }
};

template <class Exec, class Job>
class SumRows {
 public:
  using T = typename Job::Value;
  struct Segments {};

  /// Sums the segments, without waiting. The result is a kernel for the plan's teams, which must be
  /// launched while `workspace` is held.
  SumRows(const Exec& exec, Workspace<Exec>& workspace, const RowPlan<Exec>& plan, const Job& job)
      : plan_(plan), job_(job) {
    if (plan.segments == 0) return;
    segment_sums_ = workspace.template get<T>(Slot::RowSegments, tuning::row_segments);
    Kokkos::parallel_for("gabbro::sum_segments",
                         team_policy<Segments>(exec, plan.segments, plan.shape()), *this);
  }

  [[nodiscard]] KOKKOS_FUNCTION TeamRows rows_of(const Member<Exec>& team) const {
    const Index first = Index{team.league_rank()} * plan_.team_rows;
    return {first, static_cast<int>(smaller(plan_.rows - first, plan_.team_rows))};
  }

  KOKKOS_FUNCTION void operator()(const Member<Exec>& team) const {
    const TeamRows rows = rows_of(team);
    int long_rows = 0;
    Kokkos::parallel_reduce(
        Kokkos::TeamThreadRange(team, rows.count),
        [&](int i, int& count) { count += sum_if_short(team, rows.first + i) ? 0 : 1; }, long_rows);
    for (Index row = rows.first; long_rows > 0; ++row) {
      if (plan_.row_map[row + 1] - plan_.row_map[row] <= plan_.short_row) continue;
      sum_long_row(team, row);
      --long_rows;
    }
  }

  KOKKOS_FUNCTION void operator()(Segments /*tag*/, const Member<Exec>& team) const {
    const Index begin = team.league_rank() * plan_.segment;
    const Index end = begin + plan_.segment;
    // Bisects for a row that holds all of it. Among short rows, that fails after a few steps.
    Index row = 0;
    for (Index past = plan_.rows; past - row > 1;) {
      const Index middle = row + (past - row) / 2;
      const Index offset = plan_.row_map[middle];
      if (begin < offset && offset < end) return;
      (offset <= begin ? row : past) = middle;
    }
    const T sum = team_sum(
        team, [&](int lane, int lanes) { return lane_sum(row, begin + lane, end, lanes); });
    Kokkos::single(Kokkos::PerTeam(team), [&] { segment_sums_[team.league_rank()] = sum; });
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION bool sum_if_short(const Member<Exec>& team, Index row) const {
    const Index begin = plan_.row_map[row];
    const Index end = plan_.row_map[row + 1];
    if (end - begin > plan_.short_row) return false;
    const int lanes = is_gpu<Exec> ? plan_.lanes : 1;
    T sum = 0;
    Kokkos::parallel_reduce(
        Kokkos::ThreadVectorRange(team, lanes),
        [&](int lane, T& part) { part += lane_sum(row, begin + lane, end, lanes); }, sum);
    Kokkos::single(Kokkos::PerThread(team), [&] { job_.store(row, sum); });
    return true;
  }

  KOKKOS_FORCEINLINE_FUNCTION void sum_long_row(const Member<Exec>& team, Index row) const {
    const Index begin = plan_.row_map[row];
    const Index end = plan_.row_map[row + 1];
    const Index first_whole = divide_up(begin, plan_.segment);
    const Index past_whole = larger(end / plan_.segment, first_whole);
    const Index head_end = smaller(first_whole * plan_.segment, end);
    const T sum = team_sum(team, [&](int lane, int lanes) {
      T part = lane_sum(row, begin + lane, head_end, lanes);
      for (Index s = first_whole + lane; s < past_whole; s += lanes) part += segment_sums_[s];
      return part + lane_sum(row, past_whole * plan_.segment + lane, end, lanes);
    });
    Kokkos::single(Kokkos::PerTeam(team), [&] { job_.store(row, sum); });
  }

  /// The sum of share(lane, lanes) over all lanes of all threads.
  template <class Share>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION T team_sum(const Member<Exec>& team,
                                                       Share share) const {
    const int lanes = team.team_size() * plan_.lanes;
    T sum = 0;
    Kokkos::parallel_reduce(
        Kokkos::TeamVectorRange(team, lanes),
        [&](int lane, T& part) { part += share(lane, lanes); }, sum);
    return sum;
  }

  /// The terms of the entries begin, begin + step, ... before `end`.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION T lane_sum(Index row, Index begin, Index end,
                                                       int step) const {
    constexpr int batch = RowPlan<Exec>::batch;
    const int span = batch * step;
    T sum = 0;
    for (Index k = begin; k < end; k += span) {
      const auto left = static_cast<int>(smaller(end - k, span));
      T terms[batch];
      GABBRO_UNROLL
      for (int b = 0; b < batch; ++b) {
        const int offset = b * step < left ? b * step : 0;  // so that no load is in a branch
        terms[b] = job_.term(row, k + offset);
      }
      GABBRO_UNROLL
      for (int b = 0; b < batch; ++b) sum += b * step < left ? terms[b] : T(0);
    }
    return sum;
  }

  RowPlan<Exec> plan_;
  Job job_;
  T* segment_sums_ = nullptr;
};

/// Does not wait.
template <class Exec, class Job>
void sum_rows(const Exec& exec, const char* label, const RowPlan<Exec>& plan, const Job& job) {
  if (plan.rows == 0) return;
  Workspace workspace(exec);
  Kokkos::parallel_for(label, team_policy(exec, plan.teams(), plan.shape()),
                       SumRows<Exec, Job>(exec, workspace, plan, job));
}

/// The Job of y = alpha A x + beta y.
template <class T>
struct RowTimesVector {
  using Value = T;

  const int* columns;
  const T* values;
  Vector<const T> x;
  Vector<T> y;
  T alpha = 1;
  T beta = 0;

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION T term(Index /*row*/, Index entry) const {
    return values[entry] * x[columns[entry]];
  }
  KOKKOS_FORCEINLINE_FUNCTION void store(Index row, T sum) const {
    y[row] = beta == T(0) ? alpha * sum : multiply_add(beta, y[row], alpha * sum);
  }
};

}  // namespace gabbro::impl
