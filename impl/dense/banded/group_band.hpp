// LU with partial pivoting of a square band matrix in LAPACK's storage, and its solve, by one
// group.
#pragma once

#include <gabbro/impl/core/groups.hpp>
#include <gabbro/impl/core/matrix.hpp>
#include <gabbro/impl/dense/lu/pivot.hpp>

namespace gabbro::impl {

/// The diagonals below the main one, and those above it. Swaps give U as many as both.
struct Bandwidths {
  int lower;
  int upper;

  [[nodiscard]] KOKKOS_FUNCTION int of_u() const { return lower + upper; }
  [[nodiscard]] KOKKOS_FUNCTION Index stored_rows() const { return 2 * Index{lower} + upper + 1; }

  /// The square matrix whose band AB stores. Only entries within U's and L's bands exist.
  template <class T>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Matrix<T> matrix_in(const Matrix<T>& ab) const {
    return {ab.data + (ab.cols > 0 ? of_u() * ab.row_stride : 0), ab.cols, ab.cols, ab.row_stride,
            ab.col_stride - ab.row_stride};
  }
};

/// A swap moves only the columns from its own on. Returns LAPACK's info on every worker, after a
/// barrier.
template <Group G, class T>
KOKKOS_FORCEINLINE_FUNCTION int group_factor_band(const G& group, Bandwidths widths,
                                                  const Matrix<T>& ab, const Vector<int>& pivots) {
  const Matrix<T> a = widths.matrix_in(ab);
  const auto n = static_cast<int>(a.cols);
  group.each(0, n, [&](int j) {
    for (int i = larger(j - widths.of_u(), 0); i < j - widths.upper; ++i) a(i, j) = 0;
  });
  group.sync();
  int info = 0;
  int reach = 0;  // the last column that any pivot's row has had
  for (int j = 0; j < n; ++j) {
    const int end = j + smaller(widths.lower, n - 1 - j) + 1;
    const auto largest = group.template reduce<Largest<int>>(
        j, end, [&](int i, Largest<int>& so_far) { so_far.join({pivot_key(a(i, j)), i}); });
    const int row = largest.row;
    const T pivot = a(row, j);
    if (largest.key == 0) note_zero_pivot(&info, j);
    reach = larger(reach, row + smaller(widths.upper, n - 1 - row));
    group.sync();
    group.each(j + 1, end, [&](int i) { a(i, j) = multiplier(a(i == row ? j : i, j), pivot); });
    group.sync();
    group.each(j, reach + 1, [&](int k) {
      if (k == j) {
        pivots[j] = row;
        a(j, j) = pivot;
        return;
      }
      const T u = a(row, k);
      a(row, k) = a(j, k);
      a(j, k) = u;
      for (int i = j + 1; i < end; ++i) a(i, k) = multiply_add(-a(i, j), u, a(i, k));
    });
    group.sync();
  }
  return info;
}

/// x = A^-1 x, or A^-T x if `transposed`. Returns false if a pivot names no row of its column.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION bool solve_band_column(Bandwidths widths, bool transposed,
                                                   const Matrix<const T>& a,
                                                   const Vector<const int>& pivots,
                                                   const Vector<T>& x) {
  const auto n = static_cast<int>(a.cols);
  const auto solve_with_u = [&](const Matrix<const T>& l, const Vector<T>& y) {
    for (int i = 0; i < n; ++i) {
      T rest = y[i];
      for (int k = larger(i - widths.of_u(), 0); k < i; ++k)
        rest = multiply_add(-l(i, k), y[k], rest);
      y[i] = divide(rest, l(i, i));
    }
  };
  if (transposed) solve_with_u(a.transposed(), x);
  for (int step = 0; step < n; ++step) {
    const int j = transposed ? n - 1 - step : step;
    const int end = j + smaller(widths.lower, n - 1 - j) + 1;
    const int row = pivots[j];
    if (row < j || row >= end) return false;
    if (transposed) {
      for (int i = j + 1; i < end; ++i) x[j] = multiply_add(-a(i, j), x[i], x[j]);
    }
    Kokkos::kokkos_swap(x[j], x[row]);
    if (transposed) continue;
    const T solved = x[j];
    for (int i = j + 1; i < end; ++i) x[i] = multiply_add(-a(i, j), solved, x[i]);
  }
  if (!transposed) solve_with_u(a.reversed(), x.reversed());
  return true;
}

/// b = op(A)^-1 b, with a worker for each column. A stray pivot makes b NaN. Ends with a barrier.
template <Group G, class T>
KOKKOS_FORCEINLINE_FUNCTION void group_solve_band(const G& group, Op op, Bandwidths widths,
                                                  const Matrix<const T>& ab,
                                                  const Vector<const int>& pivots,
                                                  const Matrix<T>& b) {
  const bool conjugated = is_complex<T> && op == Op::ConjTrans;  // A^T conj(x) = conj(b)
  group.each(0, static_cast<int>(b.rows > 0 ? b.cols : 0), [&](int j) {
    const Vector<T> x = b.column(j);
    for (Index i = 0; conjugated && i < x.size; ++i) x[i] = conjugate(x[i]);
    const bool valid =
        solve_band_column(widths, op != Op::NoTrans, widths.matrix_in(ab), pivots, x);
    for (Index i = 0; (conjugated || !valid) && i < x.size; ++i) {
      x[i] = valid ? conjugate(x[i]) : not_a_number<T>();
    }
  });
  group.sync();
}

}  // namespace gabbro::impl
