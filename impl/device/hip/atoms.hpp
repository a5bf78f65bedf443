// What AMD's GPUs do better than the plain atoms, mostly by guiding Clang.
#pragma once

#include <gabbro/impl/device/hip/groups.hpp>
#include <gabbro/impl/device/plain.hpp>

namespace gabbro::impl::device::atom {

using namespace plain;

// An access through a pointer of no known address space is slower, and waits for both memories.
template <class T>
using InGlobal = __attribute__((address_space(1))) T;
template <class T>
using InScratch = __attribute__((address_space(3))) T;

template <class T>
struct ScratchPointer {
  InScratch<T>* pointer;

  GABBRO_DEVICE explicit ScratchPointer(T* to) : pointer((InScratch<T>*)to) {}
  [[nodiscard]] GABBRO_DEVICE T* get() const { return (T*)pointer; }
};

/// Clang would put the plain form's value on the stack.
template <int Nearby = 128, class V>
GABBRO_DEVICE void copy_async(V* to, const V* from, bool wanted) {
  using Words = unsigned __attribute__((ext_vector_type(sizeof(V) / sizeof(unsigned))));
  Words words = 0;
  if (wanted) __builtin_memcpy(&words, __builtin_assume_aligned(from, alignof(V)), sizeof(V));
  __builtin_memcpy(__builtin_assume_aligned(to, alignof(V)), &words, sizeof(V));
}

/// The instruction takes a constant, in units of 64 cycles.
GABBRO_DEVICE void pause(unsigned nanoseconds) {
  for (unsigned slept = 0; slept < nanoseconds; slept += 250) __builtin_amdgcn_s_sleep(8);
}

/// Kokkos::abort would give the kernel a stack, to print from.
GABBRO_DEVICE void trap() { __builtin_trap(); }

template <class R>
GABBRO_DEVICE R opaque(R value) {
  asm("" : "+v"(value));
  return value;
}

/// Clang would put the products off until their sums are stored, and keep all operands till then.
template <class R>
GABBRO_DEVICE void mma(R (&sums)[4], R x0, R x1, Pack<R, 2> y) {
  plain::mma(sums, x0, x1, y);
  asm volatile("" : "+v"(sums[0]), "+v"(sums[1]), "+v"(sums[2]), "+v"(sums[3]));
}

template <class R>
GABBRO_DEVICE void mma(R (&sums)[4], const R (&x)[4], Pack<R, 2> y0, Pack<R, 2> y1) {
  mma(sums, x[0], x[1], y0);
  mma(sums, x[2], x[3], y1);
}

/// By entries, as Clang would take a copy of a whole Pack through the stack.
template <class V>
GABBRO_DEVICE void put(V& to, const V& held) {
  if constexpr (requires { held.at; }) {
    V copy;
#pragma unroll
    for (unsigned r = 0; r < std::extent_v<decltype(V::at)>; ++r) copy.at[r] = held.at[r];
    to = copy;
  } else {
    to = held;
  }
}

template <class V>
GABBRO_DEVICE void hold(V& held, const V* from, bool wanted) {
  if (!wanted) return;
  const V loaded = *from;  // by one instruction
  put(held, loaded);
}

template <class T>
GABBRO_DEVICE T* keep_address(T* pointer) {
  return (T*)opaque((InGlobal<T>*)pointer);
}

GABBRO_DEVICE int rank_afresh() {
  int rank = native::Team::rank();
  asm volatile("" : "+v"(rank));
  __builtin_assume(rank >= 0);
  return rank;
}

}  // namespace gabbro::impl::device::atom
