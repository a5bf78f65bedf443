// Steps that the kernels for a leaf share.
#pragma once

#include <gabbro/impl/dense/lu/panel/leaf_state.hpp>
#include <gabbro/impl/dense/lu/panel/panel.hpp>
#include <gabbro/impl/dense/lu/pivot.hpp>
#include <gabbro/impl/dense/lu/pivot_search.hpp>

namespace gabbro::impl::device {

template <class T>
GABBRO_DEVICE Winner warp_argmax(const Contender<T>& contender) {
  return warp_argmax(pivot_key(contender.value), contender.position);
}

template <class T>
GABBRO_OUT_OF_LINE T multiplier_for_extreme_pivot(T entry, T pivot) {
  return multiplier(entry, pivot);
}

/// Writes the leaf's pivots and info. Lane j of one warp brings column j's pivot.
template <class T>
GABBRO_DEVICE void record_outcomes(const Panel<T>& panel, Columns leaf, Contender<T> outcome) {
  const int column = leaf.begin + Warp::rank();
  if (column < leaf.end) panel.pivots[column] = leaf.begin + static_cast<int>(outcome.position);
  const unsigned zeros = Warp::ballot(outcome.value == T(0));
  if (column == 0) *panel.info = 0;
  if (column == leaf.begin && zeros != 0) {
    note_zero_pivot(panel.info, leaf.begin + Kokkos::Experimental::countr_zero_builtin(zeros));
  }
}

}  // namespace gabbro::impl::device
