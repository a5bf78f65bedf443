// Gaussian elimination with partial pivoting of a tridiagonal system, by one thread.
#pragma once

#include <gabbro/impl/core/matrix.hpp>
#include <gabbro/impl/core/pivot_key.hpp>

namespace gabbro::impl {

/// Leaves U in the three diagonals, with its second superdiagonal in `lower`. Returns LAPACK's
/// info, and unless that is 0 makes b NaN. The row that is still open and b's first column stay in
/// registers, so that no step waits for the store of the last.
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
  const auto given = [&](int i) {
    if (i >= n) return Row{};
    return Row{i > 0 ? lower[i - 1] : T(0), diagonal[i], i + 1 < n ? upper[i] : T(0),
               solves ? b(i, 0) : T(0)};
  };
  int info = 0;
  Row next = given(0);
  Row open{next.middle, next.right, T(0), next.side};
  next = given(1);
  for (int i = 0; i + 1 < n; ++i) {
    const bool swaps = pivot_key(next.left) > pivot_key(open.left);
    const Row pivot = swaps ? next : open;
    const Row other = swaps ? open : next;
    next = given(i + 2);
    if (info == 0 && pivot.left == T(0)) info = i + 1;
    const T factor = -divide(other.left, pivot.left);
    open = {multiply_add(factor, pivot.middle, other.middle),
            multiply_add(factor, pivot.right, other.right), T(0),
            multiply_add(factor, pivot.side, other.side)};
    diagonal[i] = pivot.left;
    upper[i] = pivot.middle;
    lower[i] = pivot.right;
    if (solves) b(i, 0) = pivot.side;
    for (Index j = 1; j < b.cols; ++j) {
      if (swaps) Kokkos::kokkos_swap(b(i, j), b(i + 1, j));
      b(i + 1, j) = multiply_add(factor, b(i, j), b(i + 1, j));
    }
  }
  if (info == 0 && open.left == T(0)) info = n;
  diagonal[n - 1] = open.left;

  for (Index j = 0; j < b.cols; ++j) {
    const auto factored = [&](int i) {
      return i < 0 ? Row{} : Row{diagonal[i], upper[i], lower[i], b(i, j)};
    };
    T below = 0;
    T x = info != 0 ? not_a_number<T>() : divide(j == 0 ? open.side : b(n - 1, j), open.left);
    b(n - 1, j) = x;
    next = factored(n - 2);
    for (int i = n - 2; i >= 0; --i) {
      const Row row = next;
      next = factored(i - 1);
      const T rest = multiply_add(-row.middle, x, multiply_add(-row.right, below, row.side));
      below = x;
      b(i, j) = x = divide(rest, row.left);
    }
  }
  return info;
}

}  // namespace gabbro::impl
