// Triangular solves by one group, in place, a few columns of the triangle at a time. Both steps
// subtract an entry's terms in the same order, so that in LU equal rows stay equal, and cancel
// exactly.
#pragma once

#include <gabbro/impl/core/triangular.hpp>
#include <gabbro/impl/dense/blas/group_tiles.hpp>
#include <gabbro/impl/dense/blas/tuning.hpp>

namespace gabbro::impl {

/// x = L^-1 x, for a lower triangle of at most Order rows. A worker takes a column of x.
template <int Order, Group G, class T>
KOKKOS_FORCEINLINE_FUNCTION void solve_in_registers(const G& group, const Matrix<const T>& l,
                                                    Diag diag, const Matrix<T>& x) {
  const auto order = static_cast<int>(l.rows);
  group.each(0, static_cast<int>(x.cols), [&](int j) {
    // All loads come first, or a GPU would wait for each row in turn.
    T rows[Order][Order];
    T column[Order];
    GABBRO_UNROLL
    for (int i = 0; i < Order; ++i) {
      const int row = smaller(i, order - 1);
      column[i] = x(row, j);
      GABBRO_UNROLL
      for (int p = 0; p <= i; ++p) rows[i][p] = l(row, p < order ? p : 0);
    }
    GABBRO_UNROLL
    for (int i = 0; i < Order; ++i) {
      if (i >= order) break;
      GABBRO_UNROLL
      for (int p = 0; p < i; ++p) column[i] = multiply_add(-rows[i][p], column[p], column[i]);
      if (diag == Diag::NonUnit) column[i] = divide(column[i], rows[i][i]);
      x(i, j) = column[i];
    }
  });
}

/// x = L^-1 x, for the lower triangle of a square matrix, in tiles of Height x Width. Ends with a
/// barrier.
template <int Block, int Height = 2, int Width = 1, Group G, class T>
KOKKOS_FORCEINLINE_FUNCTION void group_substitute(const G& group, const Matrix<const T>& l,
                                                  Diag diag, const Matrix<T>& x) {
  const auto order = static_cast<int>(l.rows);
  for (int first = 0; first < order; first += Block) {
    const int width = smaller(order - first, Block);
    const int end = first + width;
    const Matrix<T> solved = x.row_range(first, width);
    solve_in_registers<Block>(group, l.block(first, first, width, width), diag, solved);
    group.sync();
    if (end == order) break;
    subtract_in_tiles<Block, Height, Width>(group, l.from(end, first), solved.as_const(),
                                            x.from(end, 0), x.column_major());
    group.sync();
  }
}

/// Calls change(entry) on each of b's, with neighbouring workers in a column. Ends with a barrier.
template <Group G, class T, class Change>
KOKKOS_FORCEINLINE_FUNCTION void group_change(const G& group, const Matrix<T>& b, Change change) {
  group.each(0, static_cast<int>(b.rows), [&](int i) {
    for (Index j = 0; j < b.cols; ++j) change(b(i, j));
  });
  group.sync();
}

template <Group G, class T>
KOKKOS_FORCEINLINE_FUNCTION void group_conjugate(const G& group, const Matrix<T>& b) {
  group_change(group, b, [](T& entry) { entry = conjugate(entry); });
}

/// B = alpha L^-1 B. Ends with a barrier.
template <Group G, class T>
KOKKOS_FORCEINLINE_FUNCTION void group_solve(const G& group, const Triangular<T>& p) {
  const Matrix<T> lines = p.b.column_major() ? p.b : p.b.transposed();
  if (p.alpha == T(0) || p.b.empty()) {
    group_change(group, lines, [](T& entry) { entry = T(0); });
    return;
  }
  const bool conjugated = is_complex<T> && p.conjugated;  // L conj(x) = conj(alpha b)
  if (conjugated || p.alpha != T(1)) {
    group_change(group, lines,
                 [&](T& entry) { entry = conjugate_if(conjugated, times(p.alpha, entry)); });
  }
  group_substitute<tuning::group_solve_block, 4, 2>(group, p.l, p.diag, p.b);
  if (conjugated) group_conjugate(group, lines);
}

}  // namespace gabbro::impl
