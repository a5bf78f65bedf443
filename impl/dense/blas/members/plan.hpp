// How a GPU's team keeps some members in scratch.
#pragma once

#include <gabbro/impl/dense/blas/members/job.hpp>
#include <gabbro/impl/dense/blas/tuning.hpp>
#include <gabbro/impl/device/device.hpp>

#include <limits>

namespace gabbro::impl {

/// Where column-major members lie in a team's scratch, counted in elements.
struct ScratchPlace {
  int offset = 0;
  int pitch = 0;
  int stride = 0;
  int end = 0;

  /// Room for members like these, after this place. A row lies in all banks, and so do the runs of
  /// `lanes` entries that are read from each member at once.
  template <class T>
  [[nodiscard]] ScratchPlace next(const Matrix<T>& like, int members, int lanes) const {
    const int odd = static_cast<int>(like.rows) | 1;
    const int apart = (divide_up(odd * static_cast<int>(like.cols), lanes) | 1) * lanes;
    return {end, odd, apart, end + apart * members};
  }
};

/// Whether 32-bit offsets find the entries of so many members.
template <class T>
bool can_be_staged(const Batch<T>& batch, Index members) {
  const Matrix<T>& x = batch.first;
  const Index span = x.rows * std::abs(x.row_stride) + x.cols * std::abs(x.col_stride) +
                     smaller(batch.count, members) * std::abs(batch.stride);
  return span <= std::numeric_limits<int>::max() && larger(x.rows, 1) * x.cols < 1 << 16;
}

template <int Count>
struct StagingPlan {
  Launch launch{};  // no teams if the members should stay where they are
  int members = 0;  // of a team
  int lanes = 0;    // for each
  ScratchPlace places[Count];
  ScratchPlace room;
};

template <class T, int Count>
StagingPlan<Count> plan_staging(const Device& gpu, const JobArguments<T, Count>& arguments,
                                const Selection& some, Matrices<T, Count> bounds, JobNeeds needs,
                                bool by_teams) {
  constexpr Index entry = sizeof(T);
  Index bytes = larger(needs.room, 1) * entry;
  bool side_by_side = false;
  for (int i = 0; i < Count; ++i) {
    const Members<T>& argument = arguments.members[i];
    if (arguments.access[i] == Access::InPlace) {
      bounds[i] = {};
      continue;
    }
    bytes += (bounds[i].rows | 1) * bounds[i].cols * entry;
    side_by_side = side_by_side || argument.batch.batch_fastest();
    if (!argument.ragged && !can_be_staged(argument.batch, tuning::staged_threads)) return {};
    for (Index place = 0; argument.ragged && place < some.count; ++place) {
      if (!can_be_staged(batch_of_one(argument.on_host(some.on_host(place))), 1)) return {};
    }
  }
  if (bytes > (by_teams ? gpu.team_scratch : tuning::staged_member_bytes)) return {};

  StagingPlan<Count> plan;
  plan.lanes = power_of_two_between(1, needs.workers, warp_size);
  // Neighbouring members fill a sector where their index is the fastest.
  const Index sector = side_by_side ? smaller(32 / entry, gpu.team_scratch / 2 / bytes) : 1;
  const auto warp =
      smaller<Index>(warp_size / plan.lanes, gpu.unit_scratch / tuning::staged_least_teams / bytes);
  const Index wanted = larger(larger(tuning::staged_team_bytes / bytes, larger(sector, warp)), 1);
  plan.members = smaller(static_cast<int>(std::bit_floor(static_cast<std::uint64_t>(wanted))),
                         tuning::staged_threads / plan.lanes);
  if (by_teams && needs.workers > warp_size) {
    plan.lanes =
        static_cast<int>(smaller(round_up(needs.workers, warp_size), tuning::staged_threads));
    plan.members = 1;
  }
  ScratchPlace last;
  for (int i = 0; i < Count; ++i) last = plan.places[i] = last.next(bounds[i], plan.members, 1);
  plan.room = last.next(Matrix<T>{nullptr, needs.room, 1, 0, 0}, plan.members, 1);
  plan.launch = {divide_up(some.count, plan.members),
                 round_up(plan.members * plan.lanes, warp_size),
                 static_cast<int>(plan.room.end * entry)};
  const bool fits = gpu.holds(plan.launch) && plan.launch.teams <= std::numeric_limits<int>::max();
  return fits ? plan : StagingPlan<Count>{};
}

namespace device {

/// The launches.cpp of a job's family compiles this, from kernel.hpp.
template <class Exec, class Job, int Count>
void run_staged(const Exec& exec, const StagingPlan<Count>& plan, const Job& job,
                const Selection& some);

}  // namespace device
}  // namespace gabbro::impl
