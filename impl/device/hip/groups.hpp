// A wavefront has 32 or 64 lanes, and so one warp or two. Its lanes move in step: those that a mask
// would name are there without one.
#pragma once

#include <gabbro/impl/core/groups.hpp>
#include <gabbro/impl/device/device.hpp>

#define GABBRO_DEVICE __device__ __forceinline__
#define GABBRO_OUT_OF_LINE __device__ __attribute__((noinline))

namespace gabbro::impl::device {

inline constexpr Tier tier = Tier::Plain;
inline constexpr bool has_roles = true;
inline constexpr int widest_subgroup = 64;

namespace native {

inline constexpr int vector_length = 1;

struct Lanes {
  template <class V>
  GABBRO_DEVICE static V shuffle(V value, int lane, int width) {
    return __shfl(value, lane, width);
  }
  template <class V>
  GABBRO_DEVICE static V shuffle_xor(V value, int bits, unsigned /*lanes*/) {
    return __shfl_xor(value, bits, warp_size);
  }
  /// This warp's half of the wavefront's votes.
  GABBRO_DEVICE static unsigned ballot(bool vote) {
    return static_cast<unsigned>(__ballot(vote) >> (__lane_id() & warp_size));
  }
  GABBRO_DEVICE static bool any(bool vote) { return ballot(vote) != 0; }
  GABBRO_DEVICE static bool all(bool vote) { return ballot(!vote) == 0; }
  GABBRO_DEVICE static void sync(unsigned /*lanes*/) { fence_wavefront(); }
};

/// Threads run along y, as Kokkos's do.
struct Team {
  GABBRO_DEVICE static int rank() { return static_cast<int>(threadIdx.y); }
  GABBRO_DEVICE static int size() { return static_cast<int>(blockDim.y); }
  GABBRO_DEVICE static int warps_in_subgroup() {
    return static_cast<int>(__builtin_amdgcn_wavefrontsize()) / warp_size;
  }
  GABBRO_DEVICE static void sync() { __syncthreads(); }
  // The hardware counts the wavefronts that arrive, from whatever instruction.
  GABBRO_DEVICE static void sync_roles() { __syncthreads(); }
};

struct Grid {
  GABBRO_DEVICE static int rank() { return static_cast<int>(blockIdx.x); }
  GABBRO_DEVICE static int size() { return static_cast<int>(gridDim.x); }
};

}  // namespace native
}  // namespace gabbro::impl::device
