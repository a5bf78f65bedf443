// Values that one thread posts and others wait for, within a launch.
#pragma once

#include <gabbro/impl/core/policy.hpp>

#include <Kokkos_BitManipulation.hpp>

#include <thread>

namespace gabbro::impl {

/// Memory that threads watch starts with all bits set. As an integer that is -1, and as a scalar a
/// NaN that `post` never stores, so a value announces itself and needs neither flag nor fence.
inline constexpr int blank = -1;

struct Blank {
  int* words;

  KOKKOS_FUNCTION void operator()(Index word) const { words[word] = blank; }
};

template <class Exec, class V>
void make_blank(const Exec& exec, V* values, Index count) {
  const auto bytes = static_cast<Index>(count * sizeof(V));
  Kokkos::parallel_for("gabbro::blank", range_policy(exec, bytes / Index{sizeof(int)}),
                       Blank{reinterpret_cast<int*>(values)});
}

template <class V>
using WordOf = std::conditional_t<sizeof(Real<V>) == sizeof(int), int, std::int64_t>;

#ifdef __HIP_DEVICE_COMPILE__
// A volatile access would wait for the one before it, and reach further than the GPU's caches.
template <class Word>
KOKKOS_FORCEINLINE_FUNCTION Word load_shared(const Word* word) {
  return __hip_atomic_load(word, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
}
template <class Word>
KOKKOS_FORCEINLINE_FUNCTION void store_shared(Word* word, Word value) {
  __hip_atomic_store(word, value, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
}
#else
// On a GPU, Kokkos's atomic load and store are loops of compare-and-swap.
template <class Word>
KOKKOS_FORCEINLINE_FUNCTION Word load_shared(const Word* word) {
#ifdef __CUDA_ARCH__  // SYCL does not promise that other teams see a volatile access
  return *static_cast<const volatile Word*>(word);
#else
  return Kokkos::atomic_load(word);
#endif
}
template <class Word>
KOKKOS_FORCEINLINE_FUNCTION void store_shared(Word* word, Word value) {
#ifdef __CUDA_ARCH__
  *static_cast<volatile Word*>(word) = value;
#else
  Kokkos::atomic_store(word, value);
#endif
}
#endif

template <class V>
KOKKOS_FORCEINLINE_FUNCTION void post(V* place, V value) {
  using Word = WordOf<V>;
  const auto store = [&](int part, Real<V> number) {
    const auto word = Kokkos::bit_cast<Word>(number);
    store_shared<Word>(reinterpret_cast<Word*>(place) + part, word == blank ? blank - 1 : word);
  };
  store(0, real_part(value));
  if constexpr (is_complex<V>) store(1, value.imag());
}

/// What is at `place` just now, which may be blank, or blank in one part.
template <class V>
KOKKOS_FORCEINLINE_FUNCTION V peek(const V* place) {
  const auto load = [&](int part) {
    return Kokkos::bit_cast<Real<V>>(load_shared(reinterpret_cast<const WordOf<V>*>(place) + part));
  };
  if constexpr (is_complex<V>) {
    return {load(0), load(1)};
  } else {
    return load(0);
  }
}

template <class V>
KOKKOS_FORCEINLINE_FUNCTION bool has_arrived(V value) {
  return Kokkos::bit_cast<WordOf<V>>(real_part(value)) != blank &&
         Kokkos::bit_cast<WordOf<V>>(imaginary_part(value)) != blank;
}

/// A CPU's thread that waits lets the one that it waits for run.
KOKKOS_FORCEINLINE_FUNCTION void give_way() { KOKKOS_IF_ON_HOST((std::this_thread::yield();)) }

template <class V>
KOKKOS_FORCEINLINE_FUNCTION V await(const V* place) {
  for (;; give_way()) {
    if (const V value = peek(place); has_arrived(value)) return value;
  }
}

/// 0, 1, 2 and so on, from a counter that starts blank.
KOKKOS_FORCEINLINE_FUNCTION int next_number(int* counter) {
  return Kokkos::atomic_fetch_add(counter, 1) + 1;
}

}  // namespace gabbro::impl
