// Runs a job on members of like size: in scratch if they fit, and otherwise where they are.
#pragma once

#include <gabbro/impl/dense/blas/members/plan.hpp>
#include <gabbro/impl/device/backend.hpp>
#include <gabbro/impl/host/threads.hpp>

namespace gabbro::impl {

/// A thread or a team for each of the members from `first` on.
template <class Exec, class Job>
struct JobInPlace {
  using T = typename decltype(Job::arguments)::Scalar;

  Job job;
  Selection some;
  Index first;
  T* rooms;  // or null, if each team has its own in scratch
  Index room;

  KOKKOS_FUNCTION void operator()(Index index) const {
    run(OneThread{}, first + index, rooms + index * room);
  }
  KOKKOS_FUNCTION void operator()(const TeamHandle<Exec>& team) const {
    if constexpr (Job::traits.by_teams) {
      run(WholeTeam<TeamHandle<Exec>>(team), first + team.league_rank(),
          rooms != nullptr ? rooms + team.league_rank() * room : team_scratch<T>(team, room));
    }
  }

  template <Group G>
  KOKKOS_FORCEINLINE_FUNCTION void run(const G& group, Index place, T* own_room) const {
    const Index member = some[place];
    if (job.arguments.skips(member)) return;
    job(group, member, job.arguments[member], own_room);
  }
};

template <class Exec, class Job, class T>
void run_in_host_threads(const Exec& exec, const Job& job, const Selection& some,
                         const Matrix<T>& bounds, Index room) {
  const auto entries = static_cast<double>(some.count * bounds.rows * bounds.cols);
  const int threads = host::threads_worth<T>(
      static_cast<int>(smaller(some.count, exec.concurrency())),
      entries * static_cast<double>(smaller(bounds.rows, bounds.cols)), 8 * entries);
  room = host::whole_lines<T>(room);
  Workspace workspace(exec);
  const JobInPlace<Exec, Job> all{
      job, some, 0, workspace.template get<T>(Slot::MemberRooms, exec.concurrency() * room), room};
  const Index handful = divide_up(some.count, Index{threads} * tuning::host_member_handfuls);
  host::in_handfuls(
      exec, Job::traits.label, threads, some.count, handful,
      [&](Index place, int thread) { all.run(OneThread{}, place, all.rooms + thread * room); });
}

template <class Exec, class Job>
void run_in_place(const Exec& exec, const Job& job, const Selection& some, JobNeeds needs) {
  using Kernel = JobInPlace<Exec, Job>;
  using T = typename Kernel::T;
  constexpr JobTraits traits = Job::traits;
  const Index bytes = larger(needs.room * Index{sizeof(T)}, 1);
  const Index at_once = smaller(larger(tuning::member_rooms_bytes / bytes, 1), some.count);
  const bool by_threads =
      traits.by_threads && (!traits.by_teams || needs.workers <= tuning::one_thread_workers);
  const bool in_scratch = !by_threads && bytes <= tuning::room_in_scratch_bytes;
  Workspace workspace(exec);
  T* const rooms =
      in_scratch ? nullptr : workspace.template get<T>(Slot::MemberRooms, at_once * needs.room);
  for (Index first = 0; first < some.count; first += at_once) {
    const Index count = smaller(some.count - first, at_once);
    const Kernel kernel{job, some, first, rooms, needs.room};
    if constexpr (traits.by_threads) {
      if (by_threads) {
        Kokkos::parallel_for(traits.label, range_policy(exec, count), kernel);
        continue;
      }
    }
    if constexpr (traits.by_teams) {
      const int threads = power_of_two_between(warp_size, needs.workers, 256);
      Kokkos::parallel_for(
          traits.label,
          team_policy<RegistersFor<256>>(exec, count, {threads},
                                         in_scratch ? scratch_bytes<T>(needs.room) : 0),
          kernel);
    }
  }
}

/// Returns false, having done nothing, unless it is worth their going through a GPU's scratch.
template <class Exec, class Job>
bool run_in_scratch([[maybe_unused]] const Exec& exec, [[maybe_unused]] const Job& job,
                    [[maybe_unused]] const Selection& some) {
  if constexpr (has_device<Exec> && Job::traits.in_scratch) {
    if (!uses_device<Exec>()) return false;
    const auto bounds = job.arguments.bounds(some);
    const JobNeeds needs = job.needs(bounds);
    const auto plan = plan_staging(device_of(exec), job.arguments, some, bounds, needs,
                                   Job::traits.by_teams_in_scratch);
    // Scratch would hold too few of the members that each take only a thread or two.
    const bool starves = Job::traits.by_threads && needs.workers <= tuning::one_thread_workers &&
                         plan.members * plan.lanes < tuning::staged_least_workers;
    if (plan.launch.teams == 0 || starves) return false;
    device::run_staged(exec, plan, job, some);
    return true;
  } else {
    return false;
  }
}

template <class Exec, class Job>
void run_on_members(const Exec& exec, const Job& job, const Selection& some) {
  if (some.count == 0 || run_in_scratch(exec, job, some)) return;
  const auto bounds = job.arguments.bounds(some);
  if constexpr (!is_gpu<Exec>) {
    if (uses_simd<Exec>()) {
      return run_in_host_threads(exec, job, some, bounds[0], job.needs(bounds).room);
    }
  }
  run_in_place(exec, job, some, job.needs(bounds));
}

/// All of a batch, in classes by the size of the first argument.
template <class Exec, class Job>
void run_on_members(const Exec& exec, const Job& job) {
  for_each_size(job.arguments.members[0],
                [&](const Selection& some) { run_on_members(exec, job, some); });
}

/// Whether members that each take so many multiply-adds are better left to the routines for one
/// matrix, in turn.
template <class Exec>
bool go_in_turn(const Exec& exec, const Selection& some, Index multiply_adds) {
  if (uses_simd<Exec>()) {
    return multiply_adds >= tuning::in_turn_work_cpu * smaller(some.count, exec.concurrency());
  }
  return multiply_adds >= tuning::in_turn_work_gpu * smaller(some.count, tuning::in_turn_members);
}

}  // namespace gabbro::impl
