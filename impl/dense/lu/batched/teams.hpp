// The kernels for any batch. A thread takes a tiny member, or any on a CPU. Otherwise a team
// factors a member, and a subteam solves with one.
#pragma once

#include <gabbro/impl/core/staging.hpp>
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
    if (sizes.holds(Job::size_of(job.sized()[member]))) job.run(OneThread{}, member);
  }
};

/// Only a Staged team solves for B too.
template <class Exec, class T, bool Staged>
struct FactorMembers {
  LuFactorJob<T> job;
  SizeRange sizes;
  Index first;

  KOKKOS_FUNCTION void operator()(const TeamHandle<Exec>& team) const {
    const Index member = first + team.league_rank();
    const Matrix<T> home = job.a[member];
    if (!sizes.holds(job.size_of(home))) return;
    const WholeTeam<TeamHandle<Exec>> group(team);
    const Vector<int> pivots = pivots_of(job.pivots, member, home);
    int info = 0;
    if constexpr (Staged) {
      const Staging<Exec, T, true> staging(team);
      const Matrix<T> a = staging.fetch(home);
      team.team_barrier();
      info = group_factor_and_solve(group, a, pivots, job.b[member]);
      staging.put_back(a, home);
    } else {
      info = group_factor_lu<long_block_of<T>>(group, home, pivots);
    }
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
    const Matrix<T> b = job.b[member];
    if (!sizes.holds(job.size_of(b))) return;
    const Subteam<TeamHandle<Exec>> group(team, rank, size, member != wanted || job.skips(member));
    const Matrix<const T> lu = job.a[member];
    group_solve_lu<long_block_of<T>>(group, job.op, lu, pivots_of(job.pivots, member, lu), b);
  }
};

/// Launches as often as it takes for an int to count the teams.
template <class Exec, class Kernel>
void launch_on_members(const Exec& exec, const char* label, Kernel kernel, int threads,
                       int members_per_team, std::size_t scratch) {
  constexpr Index most = 1 << 30;
  const Index count = kernel.job.a.count();
  for (kernel.first = 0; kernel.first < count; kernel.first += most) {
    const Index teams = divide_up(smaller(count - kernel.first, most), members_per_team);
    Kokkos::parallel_for(label, team_policy<RegistersFor<512>>(exec, teams, {threads}, scratch),
                         kernel);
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

/// Runs the members whose size is below `limit`, with a launch for each class of sizes that occurs.
template <class Exec, class T>
void run_small_lu(const Exec& exec, const LuFactorJob<T>& job, Index limit) {
  SizeRange sizes{0, uses_simd<Exec>() ? limit : tuning::lu_thread_member + 1};
  run_lu_in_threads(exec, job, sizes);
  const auto run_next_class = [&](auto staged, Index class_limit, int entries_per_thread) {
    sizes = {sizes.limit, larger(sizes.limit, smaller(class_limit, limit))};
    const Index size = largest_size(job, sizes);
    if (size < 0) return;
    launch_on_members(exec, "gabbro::batched_lu",
                      FactorMembers<Exec, T, decltype(staged)::value>{job, sizes, 0},
                      power_of_two_between(32, size / entries_per_thread, tuning::lu_team_size), 1,
                      staged ? scratch_bytes<T>(size) : 0);
  };
  for (const Index bytes : tuning::lu_ragged_bytes) {
    run_next_class(std::true_type(), bytes / Index{sizeof(T)} + 1,
                   tuning::lu_staged_thread_entries);
  }
  run_next_class(std::false_type(), limit, tuning::lu_thread_entries);
}

template <class Exec, class T>
void run_small_lu(const Exec& exec, const LuSolveJob<T>& job, Index limit) {
  if (uses_simd<Exec>()) return run_lu_in_threads(exec, job, {1, limit});
  const SizeRange sizes{job.a.ragged ? tuning::lu_thread_solve + 1 : 1, limit};
  run_lu_in_threads(exec, job, {1, sizes.least});
  const Index size = largest_size(job, sizes);
  if (size < 0) return;

  const Batch<const T>& a = job.a.batch;
  const bool interleaved = a.stride < smaller(a.first.row_stride, a.first.col_stride);
  constexpr int most = tuning::lu_solve_team_size;
  int threads = power_of_two_between(32, size / tuning::lu_subteam_rows, most);
  int subteams = 1;
  if (!job.a.ragged) {
    const Matrix<T> b = job.b.batch.first;
    const Index for_rows = divide_up(
        b.rows, interleaved ? tuning::lu_interleaved_subteam_rows : tuning::lu_subteam_rows);
    const Index to_fill = smaller(b.rows * b.cols / 2, tuning::lu_solve_threads / a.count);
    threads = static_cast<int>(std::bit_floor(static_cast<unsigned>(team_size(exec, {most}))));
    subteams =
        larger(threads / power_of_two_between(1, std::max({for_rows, b.cols, to_fill}), most), 1);
  }
  launch_on_members(exec, "gabbro::batched_getrs",
                    SolveMembers<Exec, T>{job, sizes, subteams, interleaved, 0}, threads, subteams,
                    0);
}

}  // namespace gabbro::impl
