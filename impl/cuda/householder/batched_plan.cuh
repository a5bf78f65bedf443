// How members are shared among the threads of a block, and laid out in its shared memory.
#pragma once

#include <gabbro/impl/core/tuning/householder.hpp>
#include <gabbro/impl/cuda/householder/batched_kernels.cuh>

#include <algorithm>
#include <bit>

namespace gabbro::impl::cuda {

/// What a block keeps of each member: A, B or C, and which of them is in the tiles.
template <class T>
struct MemberParts {
  Batch<const T> a;
  Batch<const T> b;
  bool holds_a;
  int room_per_reflector = 1;

  [[nodiscard]] Matrix<const T> held() const { return holds_a ? a.first : b.first; }

  /// The members that fill a sector of memory: several if the batch's index is the fastest.
  [[nodiscard]] int in_sector() const {
    const Index within = smaller(std::abs(a.first.row_stride), std::abs(a.first.col_stride));
    return std::abs(a.stride) < within ? static_cast<int>(32 / sizeof(T)) : 1;
  }
};

/// Whole warps for at least so many members, with `down` lanes for each column.
template <class T>
BlockPlan lay_out_block(tuning::TileShape tile, const MemberParts<T>& parts, int down,
                        int members) {
  const Matrix<const T>& a = parts.a.first;
  const Matrix<const T>& b = parts.b.first;
  const int each = down * divide_up(static_cast<int>(parts.held().cols), tile.cols);
  BlockPlan plan;
  plan.threads = round_up(each * members, warp_size);
  plan.members = plan.threads / each;
  plan.grid = {down, plan.threads / plan.members / down};
  const int lanes = plan.threads / plan.members / larger(static_cast<int>(b.cols), 1);
  plan.solving_lanes =
      static_cast<int>(std::bit_floor(static_cast<unsigned>(std::clamp(lanes, 1, warp_size))));

  const int mail_bytes = parts.holds_a ? 2 * plan.members * down * share_bytes<T>(tile.rows) : 0;
  plan.a = SharedPlace{.end = mail_bytes / static_cast<int>(sizeof(T))}.next(a, plan.members, down);
  plan.tau = plan.a.next(a.block(0, 0, smaller(a.rows, a.cols), parts.room_per_reflector),
                         plan.members, 1);
  plan.b = plan.tau.next(b, plan.members, down);
  return plan;
}

/// A plan with no threads if a block of such tiles cannot hold a member.
template <class T>
BlockPlan plan_block(const Kokkos::Cuda& exec, tuning::TileShape tile,
                     const MemberParts<T>& parts) {
  const auto fewest = static_cast<int>(
      std::bit_ceil(static_cast<unsigned>(divide_up<Index>(parts.a.first.rows, tile.rows))));
  if (fewest > warp_size) return {};
  const auto bytes = [](const BlockPlan& plan) { return plan.b.end * sizeof(T); };
  for (int members = parts.in_sector(); members > 0; members /= 2) {
    BlockPlan plan = lay_out_block(tile, parts, fewest, members);
    // What is not in the tiles may leave shared memory room for too few warps.
    while (plan.members > members && plan.grid.down < warp_size &&
           bytes(plan) > std::size_t{tuning::qr_warp_bytes} * plan.threads / warp_size) {
      plan = lay_out_block(tile, parts, 2 * plan.grid.down, members);
    }
    const bool fits = bytes(plan) <= exec.cuda_device_prop().sharedMemPerBlockOptin;
    if (fits && plan.threads <= tile.most_threads) return plan;
  }
  return {};
}

template <class T>
Launch launch_for(const BlockPlan& plan, const Batch<T>& a) {
  return {static_cast<int>(divide_up(a.count, plan.members)), plan.threads, plan.b.end * sizeof(T)};
}

}  // namespace gabbro::impl::cuda
