// What every NVIDIA GPU from Volta on does better than the plain atoms, mostly by guiding nvcc.
#pragma once

#include <gabbro/impl/device/cuda/groups.hpp>
#include <gabbro/impl/device/plain.hpp>

#include <climits>

namespace gabbro::impl::device::volta {

using namespace plain;

GABBRO_DEVICE unsigned shared_address(const void* pointer) {
  return static_cast<unsigned>(__cvta_generic_to_shared(pointer));
}

template <class T>
struct ScratchPointer {
  unsigned address;

  GABBRO_DEVICE explicit ScratchPointer(T* to) : address(shared_address(to)) {}
  [[nodiscard]] GABBRO_DEVICE T* get() const {
    return static_cast<T*>(__cvta_shared_to_generic(address));
  }
};

GABBRO_DEVICE void pause(unsigned nanoseconds) {
  if (nanoseconds > 0) __nanosleep(nanoseconds);
}

GABBRO_DEVICE void trap() { __trap(); }

template <class R>
GABBRO_DEVICE R reciprocal(R x) {
  R guess;
  if constexpr (std::is_same_v<R, float>) {
    asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(guess) : "f"(x));
  } else {
    asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(guess) : "d"(x));
    const R error = fma(-x, guess, R(1));  // 20 good bits become 60 with one cubic step
    guess = fma(guess, fma(error, error, error), guess);
  }
  return fma(guess, fma(-x, guess, R(1)), guess);
}

GABBRO_DEVICE void prefetch(const void* from, int bytes) {
#pragma unroll
  for (int line = 0; line < bytes; line += 128) {
    asm volatile("prefetch.global.L2 [%0];" ::"l"(static_cast<const char*>(from) + line));
  }
}

template <class T>
GABBRO_DEVICE T* keep_address(T* pointer) {
  asm("" : "+l"(pointer));
  __builtin_assume(__isGlobal(pointer));
  return pointer;
}

template <class R>
GABBRO_DEVICE R opaque(R value) {
  if constexpr (sizeof(R) == 8) asm("" : "+d"(value));
  if constexpr (sizeof(R) == 4) asm("" : "+f"(value));
  return value;
}

GABBRO_DEVICE int rank_afresh() {
  int rank = 0;
  asm volatile("mov.u32 %0, %%tid.x;" : "=r"(rank));
  if constexpr (!native::launches_all) {
    int warp = 0;
    asm volatile("mov.u32 %0, %%tid.y;" : "=r"(warp));
    rank = warp * warp_size + (rank & (warp_size - 1));
  }
  __builtin_assume(rank >= 0);
  return rank;
}

template <class N>
GABBRO_DEVICE N uniform(N value) {
  return native::Lanes::shuffle(value, 0, warp_size);
}

template <class R>
GABBRO_DEVICE void store_whole(Pack<R, 2>* place, Pack<R, 2> pair) {
  using Vector = std::conditional_t<sizeof(R) == 4, float2, double2>;
  __stwb(reinterpret_cast<Vector*>(place), Kokkos::bit_cast<Vector>(pair));
}

}  // namespace gabbro::impl::device::volta
