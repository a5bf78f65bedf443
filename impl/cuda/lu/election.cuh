// How a warp elects a pivot, for single matrices and for batches.
#pragma once

#include <gabbro/impl/core/pivot_key.hpp>
#include <gabbro/impl/cuda/warp.cuh>

namespace gabbro::impl::cuda {

inline constexpr unsigned no_row = ~0U;

/// An entry of the current column, and the row that it would be in had all swaps been made.
template <class T>
struct alignas(smaller(2 * sizeof(T), 16)) Contender {
  T value;
  unsigned position;

  __device__ static Contender none() { return {T(0), no_row}; }
};

struct Winner {
  bool is_me;
  int lane;
};

/// The lane with the largest key, and among those the lowest position.
__device__ inline Winner elect(PivotKey key, unsigned position) {
  // Lanes with no row rank below all others, and apart, so that they never cause a tie. If all
  // of a block's rows have become pivots, lane 0 wins, which always stands for a warp.
  const unsigned rank = position == no_row ? warp_size - 1 - lane_index()
                                           : static_cast<unsigned>(key >> 32) + warp_size;
  bool ahead = rank == __reduce_max_sync(all_lanes, rank);
  unsigned leaders = __ballot_sync(all_lanes, ahead);
  if ((leaders & (leaders - 1)) != 0) [[unlikely]] {
    const auto low_half = static_cast<unsigned>(key);
    ahead &= low_half == __reduce_max_sync(all_lanes, ahead ? low_half : 0);
    ahead &= position == __reduce_min_sync(all_lanes, ahead ? position : no_row);
    leaders = __ballot_sync(all_lanes, ahead);
  }
  return {ahead, warp_size - 1 - __clz(static_cast<int>(leaders))};
}

template <class T>
__device__ Winner elect(const Contender<T>& contender) {
  return elect(pivot_key(contender.value), contender.position);
}

/// 1 / x where is_moderate(x). Having no branch, it overlaps with an election.
template <class T>
__device__ T moderate_reciprocal(T x) {
  if constexpr (is_complex<T>) {
    return conjugate(x) * moderate_reciprocal(x.real() * x.real() + x.imag() * x.imag());
  } else {
    T guess;
    if constexpr (std::is_same_v<T, float>) {
      asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(guess) : "f"(x));
    } else {
      asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(guess) : "d"(x));
      const T error = fma(-x, guess, T(1));  // 20 good bits become 60 with one cubic step
      guess = fma(guess, fma(error, error, error), guess);
    }
    return fma(guess, fma(-x, guess, T(1)), guess);
  }
}

}  // namespace gabbro::impl::cuda
