#pragma once

#include <gabbro/impl/core/scalar.hpp>

namespace gabbro::impl::cuda {

inline constexpr int warp_size = 32;
inline constexpr unsigned all_lanes = ~0U;

__device__ inline int lane_index() { return static_cast<int>(threadIdx.x % warp_size); }

/// The value of a lane, counted modulo `group` within this one's group of so many.
template <class T>
__device__ T from_lane(T value, int lane, int group = warp_size) {
  if constexpr (is_complex<T>) {
    return {from_lane(value.real(), lane, group), from_lane(value.imag(), lane, group)};
  } else {
    return __shfl_sync(all_lanes, value, lane, group);
  }
}

/// The value of the lane whose index differs in these bits.
template <class T>
__device__ T from_partner(T value, int bits, unsigned lanes = all_lanes) {
  if constexpr (is_complex<T>) {
    return {from_partner(value.real(), bits, lanes), from_partner(value.imag(), bits, lanes)};
  } else {
    return __shfl_xor_sync(lanes, value, bits);
  }
}

/// A value on which all lanes agree. Told so, the compiler keeps one copy for the warp, and never
/// recomputes it.
template <class N>
__device__ N uniform(N value) {
  return from_lane(value, 0);
}

__device__ inline int warp_index() { return uniform(static_cast<int>(threadIdx.x / warp_size)); }

__device__ inline unsigned shared_address(const void* pointer) {
  return static_cast<unsigned>(__cvta_generic_to_shared(pointer));
}

/// The block's dynamic shared memory. Unless it is kept like this, its address is rebuilt from a
/// slow special register at every use.
template <class State>
__device__ State& dynamic_shared() {
  extern __shared__ uint4 block_memory[];
  return *static_cast<State*>(__cvta_shared_to_generic(uniform(shared_address(block_memory))));
}

/// A barrier for all of a block's warps, which may reach it from different code. __syncthreads and
/// bar.sync promise that all threads run the same instruction.
__device__ inline void meet_block() { asm volatile("barrier.sync 0;" ::: "memory"); }

/// Keeps a global address in registers. The compiler would rebuild it from its strides at each use.
template <class T>
__device__ T* keep_address(T* pointer) {
  asm("" : "+l"(pointer));
  __builtin_assume(__isGlobal(pointer));
  return pointer;
}

/// threadIdx.x, read anew. What depends on it is then not computed far ahead, to wait in registers
/// that a kernel's other phases need.
__device__ inline unsigned thread_afresh() {
  unsigned thread = 0;
  asm volatile("mov.u32 %0, %%tid.x;" : "=r"(thread));
  return thread;
}

/// Adjacent values that one instruction moves.
template <class T, int Size>
struct alignas(smaller(sizeof(T) * Size, 16)) Pack {
  T at[Size];
};

}  // namespace gabbro::impl::cuda
