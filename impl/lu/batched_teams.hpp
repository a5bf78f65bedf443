// The portable kernels for batches: a team factors a member, and a squad solves with one.
#pragma once

#include <gabbro/impl/core/bench.hpp>
#include <gabbro/impl/core/members.hpp>
#include <gabbro/impl/lu/crew_lu.hpp>

#include <algorithm>
#include <bit>

namespace gabbro::impl {

/// Factors each member, and solves for its B if there is a `b`.
template <class T>
struct LuFactorJob {
  Members<T> a;
  Matrix<int> pivots;
  Vector<int> info;
  Members<T> b;

  /// What the work on a member is judged by: the entries of its copy in scratch.
  KOKKOS_FUNCTION static Index size_of(const Matrix<T>& member) {
    return (member.rows | 1) * member.cols;
  }
  [[nodiscard]] Index size(Index member) const { return size_of(a.on_host(member)); }
};

/// Solves for each member's B, unless there is an `info` and it is not zero.
template <class T>
struct LuSolveJob {
  Op op;
  Members<const T> a;
  Matrix<const int> pivots;
  Vector<const int> info;
  Members<T> b;

  KOKKOS_FUNCTION static Index size_of(const Matrix<T>& sides) {
    return sides.empty() ? 0 : sides.rows * larger(sides.cols, sides.rows / tuning::lu_solve_part);
  }
  [[nodiscard]] Index size(Index member) const { return size_of(b.on_host(member)); }
};

template <class Int, class T>
KOKKOS_FUNCTION Vector<Int> pivots_of(const Matrix<Int>& pivots, Index member, const Matrix<T>& a) {
  return pivots.transposed().column(member).segment(0, smaller(a.rows, a.cols));
}

/// Takes the members from `first` on whose size is in [least, limit).
template <class Exec, class T, bool Staged>
struct FactorMembers {
  LuFactorJob<T> job;
  Index least;
  Index limit;
  Index first;

  KOKKOS_FUNCTION void operator()(const Member<Exec>& team) const {
    const Index member = first + team.league_rank();
    const Matrix<T> home = job.a[member];
    if (job.size_of(home) < least || job.size_of(home) >= limit) return;
    const Bench<Exec, T, Staged> bench(team);
    const Matrix<T> a = bench.fetch(home);
    team.team_barrier();
    const int info = crew_factor_and_solve(WholeTeam<Member<Exec>>(team), a,
                                           pivots_of(job.pivots, member, a), job.b[member]);
    bench.put_back(a, home);
    Kokkos::single(Kokkos::PerTeam(team), [&] { job.info[member] = info; });
  }
};

/// Takes the members from `first` on whose size is below `limit`. Ragged members take different
/// steps, so their squad is the whole team.
template <class Exec, class T>
struct SolveMembers {
  LuSolveJob<T> job;
  Index limit;
  int squads;
  bool interleaved;  // neighbouring threads take neighbouring members
  Index first;

  KOKKOS_FUNCTION void operator()(const Member<Exec>& team) const {
    const int size = team.team_size() / squads;
    const int squad = interleaved ? team.team_rank() % squads : team.team_rank() / size;
    const int rank = interleaved ? team.team_rank() / squads : team.team_rank() % size;
    const Index wanted = first + Index{team.league_rank()} * squads + squad;
    const Index member = smaller(wanted, job.a.count() - 1);
    const Matrix<T> b = job.b[member];
    if (b.empty() || job.size_of(b) >= limit) return;
    const bool idle = member != wanted || (job.info.size > 0 && job.info[member] != 0);
    const Matrix<const T> lu = job.a[member];
    crew_solve_lu(Squad<Member<Exec>>(team, rank, size, idle), job.op, lu,
                  pivots_of(job.pivots, member, lu), b);
  }
};

/// The least power of two that is at least `wanted`, within bounds that are such powers.
inline int threads_between(int least, Index wanted, int most) {
  return static_cast<int>(
      std::bit_ceil(static_cast<unsigned>(std::clamp<Index>(wanted, least, most))));
}

/// Launches as often as it takes for an int to count the teams. Ragged members are uneven work.
template <int Threads, class Exec, class Kernel>
void launch_on_members(const Exec& exec, const char* label, Kernel kernel, int threads,
                       int members_per_team, std::size_t scratch) {
  constexpr Index most = 1 << 30;
  const Index count = kernel.job.a.count();
  for (kernel.first = 0; kernel.first < count; kernel.first += most) {
    const Index teams = divide_up(smaller(count - kernel.first, most), members_per_team);
    Kokkos::parallel_for(label,
                         team_policy<RegistersFor<Threads>, Kokkos::Schedule<Kokkos::Dynamic>>(
                             exec, teams, {threads}, scratch),
                         kernel);
  }
}

/// The largest size in [least, limit) that a member has, or -1.
template <class Job>
Index largest_size(const Job& job, Index least, Index limit) {
  Index largest = -1;
  for (Index member = 0; member < job.a.shapes(); ++member) {
    const Index size = job.size(member);
    if (size >= least && size < limit) largest = larger(largest, size);
  }
  return largest;
}

/// Runs the members whose size is below `limit`, with a launch for each class of sizes that occurs.
template <class Exec, class T>
void run_lu_in_teams(const Exec& exec, const LuFactorJob<T>& job, Index limit) {
  Index least = 0;
  const auto run_class = [&](auto staged, Index class_limit) {
    const FactorMembers<Exec, T, decltype(staged)::value> kernel{job, least,
                                                                 smaller(class_limit, limit), 0};
    const Index size = largest_size(job, least, kernel.limit);
    least = class_limit;
    if (size < 0) return;
    const int threads = threads_between(32, size / tuning::lu_thread_entries, tuning::lu_team_size);
    launch_on_members<2 * tuning::lu_team_size>(exec, "gabbro::batched_lu", kernel, threads, 1,
                                                staged ? scratch_bytes<T>(size) : 0);
  };
  for (const int bytes : tuning::lu_ragged_bytes)
    run_class(std::true_type(), bytes / sizeof(T) + 1);
  run_class(std::false_type(), limit);
}

template <class Exec, class T>
void run_lu_in_teams(const Exec& exec, const LuSolveJob<T>& job, Index limit) {
  const Index size = largest_size(job, 1, limit);
  if (size < 0) return;
  const Batch<const T>& a = job.a.batch;
  constexpr int most = tuning::lu_solve_team_size;
  int threads = threads_between(32, size / tuning::lu_solve_thread_entries, most);
  int squads = 1;
  if (!job.a.ragged) {
    const Index entries = a.first.rows * job.b.batch.first.cols;
    const int squad =
        threads_between(1,
                        larger(entries / tuning::lu_solve_thread_entries,
                               smaller(entries / 2, tuning::lu_solve_threads / a.count)),
                        most);
    threads = static_cast<int>(std::bit_floor(static_cast<unsigned>(team_size(exec, {most}))));
    squads = larger(threads / squad, 1);
  }
  const bool interleaved = a.stride < smaller(a.first.row_stride, a.first.col_stride);
  launch_on_members<4 * most>(exec, "gabbro::batched_getrs",
                              SolveMembers<Exec, T>{job, limit, squads, interleaved, 0}, threads,
                              squads, 0);
}

}  // namespace gabbro::impl
