#pragma once

#include <gabbro/impl/cuda/warp.cuh>

namespace gabbro::impl::cuda {

/// Sums each value over aligned groups of `lanes`. All of a group get the same bits.
template <class T, int Count>
__device__ __forceinline__ void sum_over_lanes(T (&values)[Count], int lanes,
                                               unsigned mask = all_lanes) {
#pragma unroll 1
  for (int bit = 1; bit < lanes; bit *= 2) {
#pragma unroll
    for (T& value : values) value += from_partner(value, bit, mask);
  }
}

/// An aligned group of a warp's lanes, for the algorithms that take `Lanes`.
class LaneGroup {
 public:
  __device__ explicit LaneGroup(int size)
      : size_(size),
        rank_(lane_index() & (size - 1)),
        mask_(all_lanes >> (warp_size - size) << (lane_index() - rank_)) {}

  __device__ void meet() const { __syncwarp(mask_); }

  template <class Visit>
  __device__ __forceinline__ void each(Index first, Index last, Visit visit) const {
    own(first, last, visit);
    meet();
  }

  template <class T, class Add>
  [[nodiscard]] __device__ __forceinline__ T sum(Index first, Index last, Add add) const {
    T total[] = {T(0)};
    own(first, last, [&](int i) { add(i, total[0]); });
    sum_over_lanes(total, size_, mask_);
    return total[0];
  }

  template <class Action>
  __device__ __forceinline__ void once(Action action) const {
    if (rank_ == 0) action();
    meet();
  }

 private:
  template <class Visit>
  __device__ __forceinline__ void own(Index first, Index last, Visit visit) const {
#pragma unroll 1
    for (int i = static_cast<int>(first) + rank_; i < static_cast<int>(last); i += size_) visit(i);
  }

  int size_;
  int rank_;
  unsigned mask_;
};

}  // namespace gabbro::impl::cuda
