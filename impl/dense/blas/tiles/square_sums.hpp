// A warp's 16 x 16 square of sums, and its way out of and into global memory.
#pragma once

#include <gabbro/impl/core/matrix.hpp>
#include <gabbro/impl/device/mma.hpp>

namespace gabbro::impl::device {

/// A lane holds rows 2 quad + r and columns 4 place + c, so both travel in pairs.
template <class T>
struct SquareSums {
  using S = Sum<T>;

  MmaSums<S> of_parity[2];

  /// One pass of X Y^T, with the even rows of Y and the odd ones.
  GABBRO_DEVICE void add(S x0, S x1, MmaColumns<S> even, MmaColumns<S> odd) {
    of_parity[0].add(x0, x1, even);
    of_parity[1].add(x0, x1, odd);
  }

  [[nodiscard]] GABBRO_DEVICE S at(int r, int c) const { return of_parity[c % 2].at(r, c / 2); }
};

/// Two entries, one above the other. If Adjacent, they are aligned neighbours in memory.
template <bool Adjacent, class T>
GABBRO_DEVICE Pack<T, 2> load_pair(const T* first, Index stride, bool wants_first,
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
GABBRO_DEVICE void store_pair(T* first, Index stride, Pack<T, 2> pair, bool wants_first,
                              bool wants_second) {
  const bool whole = Adjacent & wants_first & wants_second;
  if constexpr (Adjacent) {
    // As a plain assignment, the compiler would merge it with the two below, and split it.
    if (whole) atom::store_whole(reinterpret_cast<Pack<T, 2>*>(first), pair);
  }
  if (!whole & wants_first) first[0] = pair.at[0];
  if (!whole & wants_second) first[Adjacent ? 1 : stride] = pair.at[1];
}

}  // namespace gabbro::impl::device
