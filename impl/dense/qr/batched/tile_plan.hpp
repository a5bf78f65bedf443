// How a GPU shares a batch's members among threads with a tile in their registers, and lays them
// out in scratch.
#pragma once

#include <gabbro/impl/core/policy.hpp>
#include <gabbro/impl/dense/blas/members/plan.hpp>
#include <gabbro/impl/dense/qr/batched/jobs.hpp>
#include <gabbro/impl/dense/qr/small_least_squares.hpp>
#include <gabbro/impl/dense/qr/tuning.hpp>
#include <gabbro/impl/device/device.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <limits>

namespace gabbro::impl {

/// The threads of one member. Those that share a column are adjacent lanes, a power of two of them.
struct ThreadGrid {
  int down;
  int across;
};

/// A thread's share of a column, as the threads of a member pass it on. It takes an odd number of
/// 16-byte words, so that adjacent lanes use different banks.
template <class T>
KOKKOS_FUNCTION constexpr int share_bytes(int rows) {
  return (divide_up(rows * static_cast<int>(sizeof(T)), 16) | 1) * 16;
}

struct TilePlan {
  Launch launch{};  // no teams if these kernels do not take the batch
  int tile = 0;     // in member_tiles
  int members = 0;  // of a team
  ThreadGrid grid{};
  int solving_lanes = 0;  // that share a column of B
  ScratchPlace a{};       // before it are the shares that the tiles post
  ScratchPlace tau{};     // or all the room of gels
  ScratchPlace b{};       // or C
};

template <class T>
constexpr auto member_tiles() {
  if constexpr (sizeof(T) == 4) {
    return std::to_array(tuning::qr_tiles_4);
  } else if constexpr (sizeof(T) == 8) {
    return std::to_array(tuning::qr_tiles_8);
  } else {
    return std::to_array(tuning::qr_tiles_16);
  }
}

/// What a team keeps of each member: A, tau, B or C, and which of them is in the tiles.
template <class T>
struct MemberParts {
  Batch<const T> a;
  Batch<const T> tau;
  Batch<const T> b;
  bool holds_a;
  int room_per_reflector = 1;

  /// The members that fill a sector of memory: several if the batch's index is the fastest.
  [[nodiscard]] int in_sector() const {
    const Index within = smaller(std::abs(a.first.row_stride), std::abs(a.first.col_stride));
    return std::abs(a.stride) < within ? static_cast<int>(32 / sizeof(T)) : 1;
  }

  [[nodiscard]] bool can_be_staged() const {
    const auto is_small = [](const Batch<const T>& batch) {
      return impl::can_be_staged(batch, warp_size);
    };
    return a.count <= std::numeric_limits<int>::max() && !a.first.empty() && is_small(a) &&
           is_small(tau) && is_small(b);
  }
};

/// Whole warps for at least so many members, with `down` lanes for each column.
template <class T>
TilePlan lay_out_team(int tile, const MemberParts<T>& parts, int down, int members) {
  const tuning::TileShape shape = member_tiles<T>()[tile];
  const Matrix<const T>& a = parts.a.first;
  const Matrix<const T>& b = parts.b.first;
  const int each = down * divide_up(static_cast<int>((parts.holds_a ? a : b).cols), shape.cols);
  const int threads = round_up(each * members, warp_size);
  TilePlan plan{.tile = tile, .members = threads / each};
  plan.grid = {down, threads / plan.members / down};
  const int lanes = threads / plan.members / larger(static_cast<int>(b.cols), 1);
  plan.solving_lanes =
      static_cast<int>(std::bit_floor(static_cast<unsigned>(std::clamp(lanes, 1, warp_size))));

  constexpr int entry = sizeof(T);
  const int posted = parts.holds_a ? 2 * plan.members * down * share_bytes<T>(shape.rows) : 0;
  plan.a = ScratchPlace{.end = posted / entry}.next(a, plan.members, down);
  plan.tau = plan.a.next(a.block(0, 0, smaller(a.rows, a.cols), parts.room_per_reflector),
                         plan.members, 1);
  plan.b = plan.tau.next(b, plan.members, down);
  plan.launch = {divide_up(parts.a.count, plan.members), threads, plan.b.end * entry};
  return plan;
}

template <class T>
TilePlan plan_tile(const Device& gpu, int tile, const MemberParts<T>& parts) {
  const tuning::TileShape shape = member_tiles<T>()[tile];
  const Index lanes = divide_up(parts.a.first.rows, shape.rows);
  if (lanes > warp_size) return {};
  for (int members = parts.in_sector(); members > 0; members /= 2) {
    TilePlan plan = lay_out_team(tile, parts, power_of_two_between(1, lanes, warp_size), members);
    // What is not in the tiles may leave scratch room for too few warps.
    while (plan.members > members && plan.grid.down < warp_size &&
           plan.launch.scratch > tuning::qr_warp_bytes * (plan.launch.threads / warp_size)) {
      plan = lay_out_team(tile, parts, 2 * plan.grid.down, members);
    }
    if (gpu.holds(plan.launch) && plan.launch.threads <= shape.most_threads) return plan;
  }
  return {};
}

/// Of the first `tiles`, the one with which a compute unit holds the most members.
template <class T>
TilePlan plan_tiles(const Device& gpu, const MemberParts<T>& parts,
                    int tiles = static_cast<int>(member_tiles<T>().size())) {
  TilePlan best;
  double least = std::numeric_limits<double>::infinity();
  for (int tile = 0; tile < tiles && parts.can_be_staged(); ++tile) {
    const TilePlan plan = plan_tile(gpu, tile, parts);
    if (plan.launch.teams == 0) continue;
    const double share =
        1.0 * plan.launch.threads / member_tiles<T>()[tile].most_threads / plan.members;
    if (share < least) best = plan;
    least = std::min(least, share);
  }
  return best;
}

template <class T>
TilePlan plan_batched_qr(const Device& gpu, const UniformQrJob<T>& job) {
  const Batch<const T> a = job.a.as_const();
  const Batch<const T> tau = job.tau.as_const();
  const Batch<const T> c = job.c.as_const();
  if (job.task == QrTask::Factor) return plan_tiles<T>(gpu, {a, tau, {}, true});
  if (job.task == QrTask::Multiply) return plan_tiles<T>(gpu, {a, tau, c, false}, 1);
  return plan_tiles<T>(gpu, {a, {}, c, true, SmallLeastSquares<T>::room_per_column()});
}

}  // namespace gabbro::impl
