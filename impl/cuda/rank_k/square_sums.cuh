// A warp's 16 x 16 square of sums, and its way out of and into global memory.
#pragma once

#include <gabbro/impl/core/matrix.hpp>
#include <gabbro/impl/cuda/mma.cuh>

namespace gabbro::impl::cuda {

/// A lane holds rows 2 * group + r and columns 4 * member + c, so both travel in pairs.
template <class T>
struct SquareSums {
  MmaSums<Wide<T>> of_parity[2];

  /// Four steps of X Y^T, of which the lane brings its rows in one.
  __device__ void add(const Wide<T> (&x)[2], const Wide<T> (&y)[2]) {
    of_parity[0].add(x[0], x[1], y[0]);
    of_parity[1].add(x[0], x[1], y[1]);
  }

  [[nodiscard]] __device__ Wide<T> at(int r, int c) const { return of_parity[c % 2].at(r, c / 2); }
};

/// Two entries, one above the other. If Adjacent, they are aligned neighbours in memory.
template <bool Adjacent, class T>
__device__ __forceinline__ Pack<T, 2> load_pair(const T* first, Index stride, bool wants_first,
                                                bool wants_second) {
  Pack<T, 2> pair = {};
  if constexpr (Adjacent) {
    if (wants_first | wants_second) pair = *reinterpret_cast<const Pack<T, 2>*>(first);
  } else {
    if (wants_first) pair.at[0] = first[0];
    if (wants_second) pair.at[1] = first[stride];
  }
  return pair;
}

template <bool Adjacent, class T>
__device__ __forceinline__ void store_pair(T* first, Index stride, Pack<T, 2> pair,
                                           bool wants_first, bool wants_second) {
  const bool whole = Adjacent & wants_first & wants_second;
  if constexpr (Adjacent) {
    // As a plain assignment, the compiler would merge it with the two below, and split it.
    using Vector = std::conditional_t<sizeof(T) == 4, float2, double2>;
    if (whole) __stwb(reinterpret_cast<Vector*>(first), Kokkos::bit_cast<Vector>(pair));
  }
  if (!whole & wants_first) first[0] = pair.at[0];
  if (!whole & wants_second) first[Adjacent ? 1 : stride] = pair.at[1];
}

}  // namespace gabbro::impl::cuda
