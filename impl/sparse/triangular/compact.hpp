// A smaller copy of Hermitian factors, as Jacobi sweeps are bound by the bytes that they read.
//
// It holds L' and D^-1 U', which have no scale of their own, in single precision. That frees the
// slots of the diagonal. On a regular mesh most rows of a slice have their n-th entry at one
// distance from the diagonal, as in the DIA format: the n-th free slot holds that distance, or
// zero, and the sweep then reads no columns.
#pragma once

#include <gabbro/impl/sparse/triangular/layout.hpp>

#include <limits>

namespace gabbro::impl::ilu {

template <class T>
struct Compact {
  std::conditional_t<is_complex<T>, Kokkos::complex<float>, float> value;

  KOKKOS_FUNCTION explicit operator T() const { return T(value); }
};

static_assert(tuning::ilu_slice_width <= slice_rows, "each entry needs a slot for its distance");

/// Of one entry in all rows of a slice.
KOKKOS_INLINE_FUNCTION bool are_adjacent(const int* columns) {
  unsigned gaps = columns[0] == padding_column;
  for (int lane = 0; lane < slice_rows; ++lane) gaps |= (columns[lane] - lane) ^ columns[0];
  return gaps == 0;
}

/// Fills the slot of row i's diagonal, and those of the rows that a last slice lacks.
template <class T>
KOKKOS_FUNCTION void store_distance(const Layout& layout, int i, Compact<T>* factors) {
  const Slice slice = layout.slices[slice_of(i)];
  if (layout.skewed || slice.packed()) return;
  if (const int rows = layout.rows_in(slice_of(i)); rows < slice_rows) {
    for (int lane = lane_of(i); lane < slice_rows; lane += rows) factors[slice.origin + lane] = {};
    return;
  }
  const int entry = lane_of(i) - slice.lower;
  if (entry > slice.upper) return;
  const int* const columns = layout.columns + interleaved_row(slice, 0).slot(entry);
  const int distance = columns[0] - (i - lane_of(i));
  const bool is_exact = larger(distance, -distance) <= 1 << std::numeric_limits<float>::digits;
  if (is_exact && are_adjacent(columns))
    factors[slice.origin + lane_of(i)] = {static_cast<float>(distance)};
}

/// The distance of an entry of an interleaved slice, or zero if its columns must be read.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION int distance_of(const Layout& layout, const Compact<T>* factors,
                                            Slice slice, int entry) {
  if (layout.skewed) return 0;
  return static_cast<int>(real_part(factors[slice.origin + slice.lower + entry].value));
}

template <class T>
KOKKOS_FORCEINLINE_FUNCTION int distance_of(const Layout& /*layout*/, const T* /*factors*/,
                                            Slice /*slice*/, int /*entry*/) {
  return 0;
}

}  // namespace gabbro::impl::ilu
