// With B = L L^H, the problem A x = w B x is that of C = L^-1 A L^-H, whose vectors are L^H x.
#pragma once

#include <gabbro/impl/dense/blas/batched/solve_job.hpp>
#include <gabbro/impl/dense/spectral/reductions.hpp>

namespace gabbro::impl {

/// Replaces A's triangle by C's, as LAPACK's hegs2 does, given B's factor and its info. Returns
/// sygv's info so far, after a barrier. Unless that is 0, C has a NaN, and so gets no eigenvalues.
template <Group G, class T>
KOKKOS_FORCEINLINE_FUNCTION int reduce_to_standard_form(const G& group, Uplo uplo,
                                                        const Matrix<T>& given,
                                                        const Matrix<const T>& factor, int info) {
  using R = Real<T>;
  const Matrix<T> a = given.transposed_if(uplo == Uplo::Upper);
  const Matrix<const T> l = factor.transposed_if(uplo == Uplo::Upper);
  const auto n = static_cast<int>(a.rows);
  for (int j = 0; j < n && info == 0; ++j) {
    if (!is_finite(real_part(l(j, j)))) info = j + 1;
  }
  if (info != 0) {
    AsLanes<G>{group}.once([&] { a(0, 0) = not_a_number<T>(); });
    return n + info;
  }
  for (int j = 0; j < n; ++j) {
    const R root = real_part(l(j, j));
    const R diagonal = real_part(a(j, j)) / root / root;
    group.sync();
    const auto add_half = [&](int i, T entry) { a(i, j) = entry - l(i, j) * (diagonal / 2); };
    group.each(j, n,
               [&](int i) { i == j ? void(a(j, j) = diagonal) : add_half(i, a(i, j) / root); });
    group.sync();
    if (j + 1 == n) break;
    subtract_rank_two(group, a.from(j + 1, j + 1), a.from(j + 1, j).column(0).as_const(),
                      l.from(j + 1, j).column(0));
    group.each(j + 1, n, [&](int i) { add_half(i, a(i, j)); });
  }
  group.each(0, n - 1, [&](int j) {
    for (int i = j + 1; i < n; ++i) {
      T sum = a(i, j);
      for (int k = j + 1; k < i; ++k) sum = multiply_add(-l(i, k), a(k, j), sum);
      a(i, j) = sum / real_part(l(i, i));
    }
  });
  group.sync();
  return 0;
}

/// From C's vectors to A's.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION SolveSteps<T> back_transformation(Uplo uplo) {
  return {Side::Left, T(1), 1, SolveSteps<T>::of_cholesky(uplo).second};
}

}  // namespace gabbro::impl
