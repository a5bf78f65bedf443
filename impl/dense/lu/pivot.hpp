// What follows from a pivot, on every path.
#pragma once

#include <gabbro/impl/core/pivot_key.hpp>

namespace gabbro::impl {

/// The entry of L below `pivot`. Below a zero pivot all entries are zero, and stay.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION T multiplier(T entry, T pivot) {
  return pivot == T(0) ? entry : divide(entry, pivot);
}

KOKKOS_FORCEINLINE_FUNCTION bool names_a_row(int pivot, int rows) {
  return static_cast<unsigned>(pivot) < static_cast<unsigned>(rows);
}

/// Keeps the first zero pivot in LAPACK's info.
KOKKOS_INLINE_FUNCTION void note_zero_pivot(int* info, int column) {
  if (*info == 0) *info = column + 1;
}

}  // namespace gabbro::impl
