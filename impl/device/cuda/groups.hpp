#pragma once

#include <gabbro/impl/device/cuda/tier.hpp>

#define GABBRO_DEVICE __device__ __forceinline__
#define GABBRO_OUT_OF_LINE __device__ __noinline__

namespace gabbro::impl::device {

inline constexpr bool has_roles = true;
inline constexpr int widest_subgroup = 32;

namespace native {

/// On Hopper every launch is a dependent one. Elsewhere some are Kokkos's, which has a thread's
/// vector lanes along x. Those are a warp.
inline constexpr bool launches_all = tier == Tier::Hopper;
inline constexpr int vector_length = warp_size;

struct Lanes {
  template <class V>
  GABBRO_DEVICE static V shuffle(V value, int lane, int width) {
    return __shfl_sync(~0U, value, lane, width);
  }
  template <class V>
  GABBRO_DEVICE static V shuffle_xor(V value, int bits, unsigned lanes) {
    return __shfl_xor_sync(lanes, value, bits);
  }
  GABBRO_DEVICE static unsigned ballot(bool vote) { return __ballot_sync(~0U, vote); }
  GABBRO_DEVICE static bool any(bool vote) { return __any_sync(~0U, vote) != 0; }
  GABBRO_DEVICE static bool all(bool vote) { return __all_sync(~0U, vote) != 0; }
  GABBRO_DEVICE static void sync(unsigned lanes) { __syncwarp(lanes); }
};

struct Team {
  GABBRO_DEVICE static int rank() {
    return static_cast<int>(
        launches_all ? threadIdx.x : threadIdx.y * vector_length + threadIdx.x % vector_length);
  }
  GABBRO_DEVICE static int size() {
    return static_cast<int>(launches_all ? blockDim.x : blockDim.y * vector_length);
  }
  GABBRO_DEVICE static int warps_in_subgroup() { return 1; }
  GABBRO_DEVICE static void sync() { __syncthreads(); }
  // __syncthreads and bar.sync promise that all threads run the same instruction.
  GABBRO_DEVICE static void sync_roles() { asm volatile("barrier.sync 0;" ::: "memory"); }
};

struct Grid {
  GABBRO_DEVICE static int rank() { return static_cast<int>(blockIdx.x); }
  GABBRO_DEVICE static int size() { return static_cast<int>(gridDim.x); }
};

}  // namespace native
}  // namespace gabbro::impl::device
