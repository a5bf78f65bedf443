// Reflectors that a group applies with a worker for each column.
#pragma once

#include <gabbro/impl/core/groups.hpp>
#include <gabbro/impl/core/transfer.hpp>
#include <gabbro/impl/dense/qr/columns.hpp>

namespace gabbro::impl {

/// x = H^H x, for the reflector whose v follows the 1 that v[0] stands for. Returns the sum of the
/// squares of x[1] on.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION Real<T> reflect_alone(const Vector<const T>& v, T tau,
                                                  const Vector<T>& x) {
  constexpr int group = 4;
  const auto rows = static_cast<int>(v.size);
  const T tail = sum_in_pieces<T>(1, rows, [&](int first, int last) {
    T sums[group] = {};
    for (; first + group <= last; first += group) {
      GABBRO_UNROLL
      for (int g = 0; g < group; ++g)
        sums[g] = multiply_add(conjugate(v[first + g]), x[first + g], sums[g]);
    }
    for (int i = first; i < last; ++i) sums[0] = multiply_add(conjugate(v[i]), x[i], sums[0]);
    return (sums[0] + sums[1]) + (sums[2] + sums[3]);
  });
  const T weight = tau == T(0) ? T(0) : -conjugate(tau) * (x[0] + tail);
  x[0] += weight;
  Real<T> squares = 0;
  transfer<group>(
      1, rows, [&](int i) { return multiply_add(v[i], weight, x[i]); },
      [&](int i, T entry) {
        x[i] = entry;
        squares += squared_modulus(entry);
      });
  return squares;
}

/// Replaces the reflectors in A's first columns by those columns of Q, from the last to the first.
/// Unless A has none, it ends with a barrier.
template <Group G, class T>
KOKKOS_FORCEINLINE_FUNCTION void group_form_q(const G& group, const Matrix<T>& a,
                                              const Vector<const T>& tau) {
  const auto cols = static_cast<int>(a.cols);
  for (int j = cols - 1; j >= 0; --j) {
    const T factor = j < tau.size ? tau[j] : T(0);
    const Vector<const T> v = a.from(j, j).column(0).as_const();
    group.each(j + 1, factor != T(0) ? cols : j + 1,
               [&](int k) { reflect_alone(v, conjugate(factor), a.from(j, k).column(0)); });
    group.sync();
    group.each(0, static_cast<int>(a.rows), [&](int i) {
      a(i, j) = i == j ? T(1) - factor : (i < j || factor == T(0) ? T(0) : -factor * a(i, j));
    });
    group.sync();
  }
}

}  // namespace gabbro::impl
