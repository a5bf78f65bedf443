// One launch for rows that wait for one another.
//
// A job lists its rows so that each needs only earlier ones. Warps take runs of that list by an
// atomic ticket, so whatever a warp waits for belongs to one that is already running. No lane waits
// for another of its warp either: they take turns, which also suits GPUs whose lanes move in step.
#pragma once

#include <gabbro/impl/core/groups.hpp>
#include <gabbro/impl/core/signals.hpp>
#include <gabbro/impl/sparse/triangular/layout.hpp>
#include <gabbro/impl/sparse/triangular/tasks.hpp>

namespace gabbro::impl::ilu {

enum class Progress { Done, Waiting, NeedsLanes };

/// A Job has a Task, `start(position)` that makes one, `advance(task)` that does what one lane can
/// without waiting, and `finish(lanes, position)` for long rows, which may wait for earlier ones.
template <class Exec, class Job>
struct SyncFree {
  Job job;
  int rows;
  int longest_run;  // of rows for one ticket
  int* tickets;

  KOKKOS_FUNCTION void operator()(const TeamHandle<Exec>& team) const {
    const int run = is_sycl<Exec> ? smaller(longest_run, granted_lanes(team)) : longest_run;
    while (true) {
      int ticket = 0;
      Kokkos::single(
          Kokkos::PerThread(team), [&](int& mine) { mine = next_number(tickets); }, ticket);
      const Index first = Index{ticket} * run;
      if (first >= rows) return;
      work(team, static_cast<int>(first), static_cast<int>(smaller(rows - first, run)));
    }
  }

 private:
  struct Lane {
    typename Job::Task task;
    Progress progress;
  };

  /// Kokkos does not say, but a lane can count its turns in a loop.
  KOKKOS_FORCEINLINE_FUNCTION static int granted_lanes(const TeamHandle<Exec>& team) {
    int turns = 0;
    Kokkos::parallel_for(Kokkos::ThreadVectorRange(team, slice_rows), [&](int) { ++turns; });
    return slice_rows / turns;
  }

  KOKKOS_FORCEINLINE_FUNCTION void work(const TeamHandle<Exec>& team, int first, int count) const {
    const auto each_lane = Kokkos::ThreadVectorRange(team, count);
    Lane lanes[is_gpu<Exec> ? 1 : slice_rows] = {};  // a GPU's lane has its own in registers
    const auto state = [&](int lane) -> Lane& { return lanes[is_gpu<Exec> ? 0 : lane]; };
    // If all lanes started alike, icpx would jump into the middle of the loop below. Its runtime
    // for CPUs cannot vectorize that, and silently runs each lane as a subgroup of its own.
    Kokkos::parallel_for(
        each_lane, [&](int lane) { state(lane) = {job.start(first + lane), Progress::Waiting}; });

    int finished = -1;
    while (true) {
      int earliest = 0;  // twice the first lane that is not done, and one more if it needs all
      Kokkos::parallel_reduce(
          each_lane,
          [&](int lane, int& least) {
            auto& [task, progress] = state(lane);
            if (lane == finished) progress = Progress::Done;
            if (progress == Progress::Waiting) progress = job.advance(task);
            if (progress == Progress::Done) return;
            least = smaller(least, 2 * lane + (progress == Progress::NeedsLanes ? 1 : 0));
          },
          Kokkos::Min<int>(earliest));
      if (earliest >= 2 * count) return;
      if (earliest % 2 == 0) {
        give_way();
      } else {
        finished = earliest / 2;
        job.finish(Lanes(team), first + finished);
      }
    }
  }
};

/// `tickets` must be blank. With `long_rows`, most rows are expected to need all of a warp's lanes.
template <class... Traits, class Exec, class Job>
// NOLINTNEXTLINE(readability-non-const-parameter): SyncFree draws the tickets
void run_sync_free(const char* label, const Exec& exec, int rows, bool long_rows, int* tickets,
                   const Job& job) {
  const int warp = is_gpu<Exec> ? Kokkos::TeamPolicy<Exec>::vector_length_max() : slice_rows;
  const int lanes = smaller(warp, slice_rows);
  const int run = long_rows ? 1 : lanes;
  // Two threads in one of AMD's wider warps would move in step, and one may wait for the other.
  const TeamShape shape{warp > lanes ? 1 : 4, lanes};
  const int share = long_rows ? 1 : tuning::ilu_waiting_share;
  const int warps = is_gpu<Exec> ? exec.concurrency() / lanes / share : exec.concurrency();
  Kokkos::parallel_for(label,
                       task_policy<Traits...>(exec, smaller(divide_up(rows, run), warps), shape),
                       SyncFree<Exec, Job>{job, rows, run, tickets});
}

}  // namespace gabbro::impl::ilu
