// Copies from global to shared memory that go on while a block computes.
#pragma once

#include <gabbro/impl/cuda/warp.cuh>

namespace gabbro::impl::cuda {

/// Copies Bytes or, unless `wanted`, stores zeros without reading. L2 fetches Nearby bytes for it.
template <int Bytes, int Nearby = 128>
__device__ void copy_async(void* to, const void* from, bool wanted) {
  if constexpr (Bytes == 16) {  // only this size can bypass L1
    asm volatile(
        "{ .reg .pred skip; setp.eq.u32 skip, %2, 0;"
        " cp.async.cg.shared.global.L2::%3B [%0], [%1], 16, skip; }"
        :
        : "r"(shared_address(to)), "l"(from), "r"(static_cast<unsigned>(wanted)), "n"(Nearby));
  } else {
    asm volatile(
        "{ .reg .pred skip; setp.eq.u32 skip, %2, 0;"
        " cp.async.ca.shared.global.L2::%3B [%0], [%1], %4, skip; }"
        :
        : "r"(shared_address(to)), "l"(from), "r"(static_cast<unsigned>(wanted)), "n"(Nearby),
          "n"(Bytes));
  }
}

__device__ __forceinline__ void prefetch_to_l2(const void* from, int bytes) {
#pragma unroll
  for (int line = 0; line < bytes; line += 128) {
    asm volatile("prefetch.global.L2 [%0];" ::"l"(static_cast<const char*>(from) + line));
  }
}

__device__ inline void commit_copies() { asm volatile("cp.async.commit_group;"); }

/// Waits until at most Pending of this thread's committed groups are unfinished.
template <int Pending>
__device__ void wait_for_copies() {
  asm volatile("cp.async.wait_group %0;" ::"n"(Pending) : "memory");
}

}  // namespace gabbro::impl::cuda
