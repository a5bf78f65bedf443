// The inverse as the solution of A X = I, by one group.
#pragma once

#include <gabbro/impl/dense/lu/group_lu.hpp>

namespace gabbro::impl {

/// x = P. A pivot that names no row makes it NaN. Ends with a barrier.
template <Group G, class T>
KOKKOS_FORCEINLINE_FUNCTION void group_set_to_permutation(const G& group,
                                                          const Vector<const int>& pivots,
                                                          const Matrix<T>& x) {
  const auto order = static_cast<int>(x.rows);
  const bool by_rows = x.column_major();  // so that neighbouring workers write neighbours
  const Matrix<T> lines = by_rows ? x : x.transposed();
  group.each(0, order, [&](int line) {
    int one = line;
    bool valid = true;
    for (int step = 0; step < order; ++step) {
      const int i = by_rows ? order - 1 - step : step;
      const int pivot = pivots[i];
      valid &= names_a_row(pivot, order);
      one = one == i ? pivot : (one == pivot ? i : one);
    }
    for (int k = 0; k < order; ++k)
      lines(line, k) = valid ? T(k == one ? 1 : 0) : not_a_number<T>();
  });
  group.sync();
}

/// Ends with a barrier.
template <Group G, class T>
KOKKOS_FORCEINLINE_FUNCTION void group_invert_lu(const G& group, const Matrix<const T>& lu,
                                                 const Vector<const int>& pivots,
                                                 const Matrix<T>& inverse) {
  constexpr int block = tuning::lu_group_block;
  group_set_to_permutation(group, pivots, inverse);
  group_substitute<block, 4, 2>(group, lu, Diag::Unit, inverse);
  group_substitute<block, 4, 2>(group, lu.reversed(), Diag::NonUnit, inverse.reversed(true, false));
}

}  // namespace gabbro::impl
