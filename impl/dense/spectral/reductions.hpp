// Householder's reductions to two real diagonals, by one group. Each ends with a barrier.
#pragma once

#include <gabbro/impl/dense/qr/group_reflectors.hpp>

namespace gabbro::impl {

/// A -= x y^H + y x^H, in the lower triangle.
template <Group G, class T>
KOKKOS_FORCEINLINE_FUNCTION void subtract_rank_two(const G& group, const Matrix<T>& a,
                                                   const Vector<const T>& x,
                                                   const Vector<const T>& y) {
  const auto order = static_cast<int>(a.rows);
  const auto updated = [&](int i, int j, T in_x, T in_y) {
    return multiply_add(-in_x, conjugate(y[j]), multiply_add(-in_y, conjugate(x[j]), a(i, j)));
  };
  if constexpr (std::is_same_v<G, OneThread> &&
                !GABBRO_DEVICE_CODE) {  // in an order that vectorizes
    for (int j = 0; j < order; ++j) {
      for (int i = j; i < order; ++i) a(i, j) = updated(i, j, x[i], y[i]);
    }
  } else {
    group.each(0, order, [&](int i) {
      const T in_x = x[i];
      const T in_y = y[i];
      transfer<4>(
          0, i + 1, [&](int j) { return updated(i, j, in_x, in_y); },
          [&](int j, T entry) { a(i, j) = entry; });
    });
    group.sync();
  }
}

/// Row i of a Hermitian matrix, given by its lower triangle with a real diagonal, times x.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION T hermitian_row_times(const Matrix<T>& a, int i,
                                                  const Vector<const T>& x) {
  const T* entry = &a(i, 0);
  T sum = 0;
  GABBRO_UNROLL_SOME
  for (int k = 0; k < static_cast<int>(a.rows); ++k) {
    sum = multiply_add(k == i ? T(real_part(*entry)) : conjugate_if(k > i, *entry), x[k], sum);
    entry += k < i ? a.col_stride : a.row_stride;
  }
  return sum;
}

/// A = Q T Q^H, from the lower triangle, which gets the reflectors as in LAPACK's hetrd. tau and
/// `product` have a place for each row, and the last entry of e becomes zero.
template <Group G, class T>
KOKKOS_FORCEINLINE_FUNCTION void tridiagonalize(const G& group, const Matrix<T>& a, Real<T>* d,
                                                Real<T>* e, T* tau, T* product) {
  const auto n = static_cast<int>(a.rows);
  for (int j = 0; j + 1 < n; ++j) {
    const int rest = n - 1 - j;
    const Matrix<T> below = a.block(j + 1, j, rest, 1);
    eliminate_column(AsLanes<G>{group}, below, 0, tau[j]);
    group.each(0, 1, [&](int /*i*/) {
      e[j] = real_part(below(0, 0));
      below(0, 0) = 1;
    });
    group.sync();
    const T factor = tau[j];
    if (factor == T(0)) continue;
    const Matrix<T> trailing = a.from(j + 1, j + 1);
    const Vector<const T> v = below.column(0).as_const();
    group.each(0, rest, [&](int i) { product[i] = factor * hermitian_row_times(trailing, i, v); });
    group.sync();
    const T inner =
        sum_over<T>(group, 0, rest, [&](int i) { return conjugate(product[i]) * v[i]; });
    group.sync();
    const T weight = factor * inner * Real<T>(-0.5);
    group.each(0, rest, [&](int i) { product[i] = multiply_add(weight, v[i], product[i]); });
    group.sync();
    subtract_rank_two(group, trailing, v, Vector<const T>{product, rest, 1});
  }
  group.each(0, n, [&](int j) {
    d[j] = real_part(a(j, j));
    if (j == n - 1) e[j] = 0;
  });
  group.sync();
}

/// A = Q B P^T, for an A with at least as many rows as columns. Q's reflectors stay under the
/// diagonal, and P's beyond e. tau has a place for each of Q's, and then for each of P's.
template <Group G, class T>
KOKKOS_FORCEINLINE_FUNCTION void bidiagonalize(const G& group, const Matrix<T>& a, Real<T>* d,
                                               Real<T>* e, T* tau) {
  const auto n = static_cast<int>(a.cols);
  for (int step = 0; step < 2 * n - 1; ++step) {
    const int j = step / 2;
    const Matrix<T> lines = step % 2 == 0 ? a : a.from(0, 1).transposed();
    T& factor = tau[step % 2 * n + j];
    eliminate_column(AsLanes<G>{group}, lines, j, factor);
    const Vector<const T> v = lines.from(j, j).column(0).as_const();
    group.each(j + 1, static_cast<int>(lines.cols),
               [&](int k) { reflect_alone(v, factor, lines.from(j, k).column(0)); });
    group.sync();
  }
  group.each(0, n, [&](int j) {
    d[j] = real_part(a(j, j));
    e[j] = j + 1 < n ? real_part(a(j, j + 1)) : 0;
  });
  group.sync();
}

/// The Q whose reflectors start a row under the diagonal of `reflectors`, which may be Q itself.
template <Group G, class T>
KOKKOS_FORCEINLINE_FUNCTION void form_shifted_q(const G& group, const Matrix<T>& reflectors,
                                                const T* tau, const Matrix<T>& q) {
  const auto n = static_cast<int>(q.rows);
  group.each(0, n, [&](int i) {
    for (int j = i - 1; j > 0; --j) q(i, j) = reflectors(i, j - 1);
    q(i, 0) = q(0, i) = T(i == 0 ? 1 : 0);
  });
  group.sync();
  if (n > 1) group_form_q(group, q.from(1, 1), Vector<const T>{tau, n - 1, 1});
}

}  // namespace gabbro::impl
