// Gaussian elimination with partial pivoting of a tridiagonal system, by one thread.
#pragma once

#include <gabbro/impl/core/matrix.hpp>
#include <gabbro/impl/core/pivot_key.hpp>
#include <gabbro/impl/dense/blas/tuning.hpp>

namespace gabbro::impl {

/// Calls use(i, load(i)) for each i under `count` in order, with the loads some steps ahead.
template <class Load, class Use>
KOKKOS_FORCEINLINE_FUNCTION void with_loads_ahead(int count, Load load, Use use) {
  constexpr int ahead = tuning::tridiagonal_rows_ahead;
  decltype(load(0)) loaded[ahead] = {};
  GABBRO_UNROLL
  for (int k = 0; k < ahead; ++k) {
    if (k < count) loaded[k] = load(k);
  }
  for (int first = 0; first < count; first += ahead) {
    GABBRO_UNROLL
    for (int k = 0; k < ahead; ++k) {
      const auto value = loaded[k];
      if (k + ahead < count - first) loaded[k] = load(first + k + ahead);
      if (k < count - first) use(first + k, value);
    }
  }
}

/// U goes to the three diagonals, with its second superdiagonal in `lower`. Until the first swap,
/// that is zero and the first is A's, so neither is stored. Returns LAPACK's info, and unless that
/// is 0 makes b NaN. The row that is still open and b's first column stay in registers, so that no
/// step waits for the store of the last.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION int solve_tridiagonal(const Vector<T>& lower, const Vector<T>& diagonal,
                                                  const Vector<T>& upper, const Matrix<T>& b) {
  struct Row {
    T left;
    T middle;
    T right;
    T side;
  };
  const auto n = static_cast<int>(diagonal.size);
  if (n == 0) return 0;
  const bool solves = b.cols > 0;
  const auto row_under = [&](int i) {
    return Row{lower[i], diagonal[i + 1], i + 2 < n ? upper[i + 1] : T(0),
               solves ? b(i + 1, 0) : T(0)};
  };
  int info = 0;
  int first_swap = n;
  Row open{diagonal[0], n > 1 ? upper[0] : T(0), T(0), solves ? b(0, 0) : T(0)};
  with_loads_ahead(n - 1, row_under, [&](int i, const Row& next) {
    const bool swaps = pivot_key(next.left) > pivot_key(open.left);
    const Row pivot = swaps ? next : open;
    const Row other = swaps ? open : next;
    if (info == 0 && pivot.left == T(0)) info = i + 1;
    const T factor = -divide(other.left, pivot.left);
    open = {multiply_add(factor, pivot.middle, other.middle),
            multiply_add(factor, pivot.right, other.right), T(0),
            multiply_add(factor, pivot.side, other.side)};
    diagonal[i] = pivot.left;
    if (swaps) first_swap = smaller(first_swap, i);
    if (i >= first_swap) {
      upper[i] = pivot.middle;
      lower[i] = pivot.right;
    }
    if (solves) b(i, 0) = pivot.side;
    for (Index j = 1; j < b.cols; ++j) {
      if (swaps) Kokkos::kokkos_swap(b(i, j), b(i + 1, j));
      b(i + 1, j) = multiply_add(factor, b(i, j), b(i + 1, j));
    }
  });
  if (info == 0 && open.left == T(0)) info = n;
  diagonal[n - 1] = open.left;

  for (Index j = 0; j < b.cols; ++j) {
    const auto factored = [&](int step) {
      const int i = n - 2 - step;
      return Row{diagonal[i], upper[i], i >= first_swap ? lower[i] : T(0), b(i, j)};
    };
    T below = 0;
    T x = info != 0 ? not_a_number<T>() : divide(j == 0 ? open.side : b(n - 1, j), open.left);
    b(n - 1, j) = x;
    with_loads_ahead(n - 1, factored, [&](int step, const Row& row) {
      const T rest = multiply_add(-row.middle, x, multiply_add(-row.right, below, row.side));
      below = x;
      b(n - 2 - step, j) = x = divide(rest, row.left);
    });
  }
  return info;
}

}  // namespace gabbro::impl
