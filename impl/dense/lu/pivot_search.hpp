// How a warp finds a pivot, for single matrices and for batches.
#pragma once

#include <gabbro/impl/core/pivot_key.hpp>
#include <gabbro/impl/device/groups.hpp>

namespace gabbro::impl::device {

inline constexpr unsigned no_row = ~0U;

struct Winner {
  bool is_me;
  int lane;
};

/// The lane with the largest key, and among those the lowest position.
GABBRO_DEVICE Winner warp_argmax(PivotKey key, unsigned position) {
  // Lanes with no row rank below all others, and apart, so that they never cause a tie. If all
  // of a team's rows have become pivots, lane 0 wins, which always stands for a warp.
  const unsigned rank = position == no_row ? warp_size - 1 - Warp::rank()
                                           : static_cast<unsigned>(key >> 32) + warp_size;
  bool ahead = rank == Warp::max(rank);
  unsigned leaders = Warp::ballot(ahead);
  if ((leaders & (leaders - 1)) != 0) [[unlikely]] {
    const auto low_half = static_cast<unsigned>(key);
    ahead &= low_half == Warp::max(ahead ? low_half : 0);
    ahead &= position == Warp::min(ahead ? position : no_row);
    leaders = Warp::ballot(ahead);
  }
  return {ahead, warp_size - 1 - Kokkos::Experimental::countl_zero_builtin(leaders)};
}

/// 1 / x where is_moderate(x). Having no branch, it overlaps with a search.
template <class T>
GABBRO_DEVICE T moderate_reciprocal(T x) {
  if constexpr (is_complex<T>) {
    return conjugate(x) * atom::reciprocal(squared_modulus(x));
  } else {
    return atom::reciprocal(x);
  }
}

}  // namespace gabbro::impl::device
