// The kernels for any batch, which work in place. On a CPU a thread takes a member. Otherwise a
// team factors one, and a subteam solves with one.
#pragma once

#include <gabbro/impl/dense/lu/batched/jobs.hpp>
#include <gabbro/impl/dense/lu/tuning.hpp>

#include <algorithm>
#include <bit>

namespace gabbro::impl {

/// Longer blocks, for a GPU's kernels that wait on global memory and have the registers to spare.
template <class T>
inline constexpr int long_block_of = is_complex<T> ? tuning::lu_group_block : tuning::lu_long_block;

template <class Job>
struct LuMemberPerThread {
  Job job;
  SizeRange sizes;

  KOKKOS_FUNCTION void operator()(Index member) const {
    if (sizes.holds(job.size_of(job.sized()[member]))) job.run(OneThread{}, member);
  }
};

template <class Exec, class T>
struct FactorMembers {
  LuFactorJob<T> job;
  SizeRange sizes;
  Index first;

  KOKKOS_FUNCTION void operator()(const TeamHandle<Exec>& team) const {
    const Index member = first + team.league_rank();
    const Matrix<T> a = job.a[member];
    if (!sizes.holds(job.size_of(a))) return;
    const int info = group_factor_lu<long_block_of<T>>(WholeTeam<TeamHandle<Exec>>(team), a,
                                                       pivots_of(job.pivots, member, a));
    Kokkos::single(Kokkos::PerTeam(team), [&] { job.info[member] = info; });
  }
};

/// Ragged members take different steps, so their subteam must be the whole team.
template <class Exec, class T>
struct SolveMembers {
  LuSolveJob<T> job;
  SizeRange sizes;
  int subteams;
  bool interleaved;  // neighbouring threads take neighbouring members
  Index first;

  KOKKOS_FUNCTION void operator()(const TeamHandle<Exec>& team) const {
    const int size = team.team_size() / subteams;
    const int subteam = interleaved ? team.team_rank() % subteams : team.team_rank() / size;
    const int rank = interleaved ? team.team_rank() / subteams : team.team_rank() % size;
    const Index wanted = first + Index{team.league_rank()} * subteams + subteam;
    const Index member = smaller(wanted, job.a.count() - 1);
    if (!sizes.holds(job.size_of(job.b[member]))) return;
    const Subteam<TeamHandle<Exec>> group(team, rank, size, member != wanted || job.skips(member));
    job.template solve<long_block_of<T>>(group, member);
  }
};

/// Launches as often as it takes for an int to count the teams.
template <class Exec, class Kernel>
void launch_on_members(const Exec& exec, const char* label, Kernel kernel, int threads,
                       int members_per_team) {
  constexpr Index most = 1 << 30;
  const Index count = kernel.job.a.count();
  for (kernel.first = 0; kernel.first < count; kernel.first += most) {
    const Index teams = divide_up(smaller(count - kernel.first, most), members_per_team);
    Kokkos::parallel_for(label, team_policy<RegistersFor<512>>(exec, teams, {threads}), kernel);
  }
}

/// Ragged members are uneven work, so a CPU's threads take them as they become free.
template <class Exec, class Job>
void run_lu_in_threads(const Exec& exec, const Job& job, SizeRange sizes) {
  if (largest_size(job, sizes) < 0) return;
  Kokkos::parallel_for("gabbro::batched_lu",
                       range_policy<Kokkos::Schedule<Kokkos::Dynamic>>(exec, job.a.count()),
                       LuMemberPerThread<Job>{job, sizes});
}

template <class T>
struct ClearInfoOfEmpty {
  LuFactorJob<T> job;

  KOKKOS_FUNCTION void operator()(Index member) const {
    if (job.a[member].empty()) job.info[member] = 0;
  }
};

/// Runs the members whose size is below `limit`. Only a thread solves for B too.
template <class Exec, class T>
void run_small_lu(const Exec& exec, const LuFactorJob<T>& job, Index limit) {
  if constexpr (!is_gpu<Exec>) {
    if (uses_simd<Exec>()) return run_lu_in_threads(exec, job, {0, limit});
  }
  if (largest_size(job, {0, 1}) == 0) {
    Kokkos::parallel_for("gabbro::clear_info", range_policy(exec, job.a.count()),
                         ClearInfoOfEmpty<T>{job});
  }
  const SizeRange sizes{1, limit};
  const Index size = largest_size(job, sizes);
  if (size < 0) return;
  launch_on_members(
      exec, "gabbro::batched_lu", FactorMembers<Exec, T>{job, sizes, 0},
      power_of_two_between(32, size / tuning::lu_thread_entries, tuning::lu_team_size), 1);
}

template <class Exec, class T>
void run_small_lu(const Exec& exec, const LuSolveJob<T>& job, Index limit) {
  if (uses_simd<Exec>()) return run_lu_in_threads(exec, job, {1, limit});
  const SizeRange sizes{job.a.ragged ? tuning::lu_thread_solve + 1 : 1, limit};
  run_lu_in_threads(exec, job, {1, sizes.least});
  const Index size = largest_size(job, sizes);
  if (size < 0) return;

  const Batch<const T>& a = job.a.batch;
  const bool interleaved = a.batch_fastest();
  constexpr int most = tuning::lu_solve_team_size;
  int threads = power_of_two_between(32, size / tuning::lu_subteam_rows, most);
  int subteams = 1;
  if (!job.a.ragged) {
    const Matrix<T> b = job.sides_of(job.b.batch.first);
    const Index for_rows = divide_up(
        b.rows, interleaved ? tuning::lu_interleaved_subteam_rows : tuning::lu_subteam_rows);
    const Index to_fill = smaller(b.rows * b.cols / 2, tuning::lu_solve_threads / a.count);
    threads = static_cast<int>(std::bit_floor(static_cast<unsigned>(team_size(exec, {most}))));
    subteams =
        larger(threads / power_of_two_between(1, std::max({for_rows, b.cols, to_fill}), most), 1);
  }
  launch_on_members(exec, "gabbro::batched_getrs",
                    SolveMembers<Exec, T>{job, sizes, subteams, interleaved, 0}, threads, subteams);
}

}  // namespace gabbro::impl
