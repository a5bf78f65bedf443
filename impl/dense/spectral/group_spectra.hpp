// Eigenvalues and singular values by one group, in any memory. Each call returns the info on every
// worker, after a barrier. Unless that is 0, all results are NaN.
#pragma once

#include <gabbro/impl/dense/blas/group_range.hpp>
#include <gabbro/impl/dense/blas/group_solve.hpp>
#include <gabbro/impl/dense/spectral/implicit_qr.hpp>
#include <gabbro/impl/dense/spectral/in_registers.hpp>
#include <gabbro/impl/dense/spectral/reductions.hpp>

namespace gabbro::impl {

// The scalars of room. Past the two diagonals, rotations take the place of the reduction's vectors.

template <class T>
KOKKOS_FUNCTION constexpr Index eigenvalues_room(Index n) {
  return (is_complex<T> ? 3 : 4) * n;
}

/// Without vectors, there is nowhere else for a copy of A.
template <class T>
KOKKOS_FUNCTION constexpr Index singular_values_room(Job job, Index m, Index n) {
  return ((is_complex<T> ? 3 : 6) + (job == Job::Values ? larger(m, n) | 1 : 0)) * smaller(m, n);
}

/// Workers take rows, and so a square result is made in whichever order keeps them adjacent.
template <class T>
struct ByColumns {
  Matrix<T> home;

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool is_transposed() const {
    return home.rows == home.cols && !home.column_major();
  }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Matrix<T> matrix() const {
    return home.transposed_if(is_transposed());
  }

  /// If it was transposed, `home` gets what matrix() has, or the conjugate.
  template <Group G>
  KOKKOS_FORCEINLINE_FUNCTION void go_home(const G& group, bool conjugated) const {
    group.each(0, is_transposed() ? static_cast<int>(home.rows) : 0, [&](int i) {
      for (int j = 0; j <= i; ++j) {
        const T entry = home(i, j);
        home(i, j) = conjugate_if(conjugated, home(j, i));
        home(j, i) = conjugate_if(conjugated, entry);
      }
    });
    group.sync();
  }
};

template <Group G, class... T>
KOKKOS_FORCEINLINE_FUNCTION int give_up(const G& group, const Matrix<T>&... results) {
  (group_change(group, results,
                [](auto& entry) { entry = not_a_number<std::decay_t<decltype(entry)>>(); }),
   ...);
  return 1;
}

template <Group G, class T>
KOKKOS_FORCEINLINE_FUNCTION int group_eigenvalues(const G& group, Job job, Uplo uplo,
                                                  const Matrix<T>& given, const Vector<Real<T>>& w,
                                                  T* room) {
  using R = Real<T>;
  const auto n = static_cast<int>(given.rows);
  if (n == 0) return 0;
  // A transpose is the conjugate, and so are its vectors.
  const bool vectors = job == Job::Vectors;
  const ByColumns<T> result{given};
  const Matrix<T> stored = given.transposed_if(uplo == Uplo::Upper);
  const Matrix<T> a = vectors ? result.matrix() : stored;
  const Matrix<T> z = a.row_range(0, vectors ? n : 0);
  const bool mirrors = vectors && result.is_transposed() != (uplo == Uplo::Upper);

  int exponent = largest_exponent(group, stored.as_const(), true);
  if (exponent == LargestExponent::not_finite) return give_up(group, as_column(w), z);
  if (exponent == LargestExponent::of_zero) exponent = 0;
  group.each(0, n, [&](int i) {
    for (int j = 0; j < i; ++j) a(i, j) = conjugate_if(mirrors, scaled(stored(i, j), -exponent));
    a(i, i) = scaled(real_part(a(i, i)), -exponent);
  });
  group.sync();

  const TwoDiagonals<R> diagonals(reinterpret_cast<R*>(room), n);
  T* const tau = reinterpret_cast<T*>(diagonals.e + n);
  tridiagonalize(group, a, diagonals.d, diagonals.e, tau, tau + n);
  if (vectors) form_shifted_q(group, a, tau, z);
  auto* const turns = reinterpret_cast<Givens<R>*>(tau);
  const bool converged = diagonals.make_diagonal(
      group, Kokkos::Experimental::epsilon_v<R>,
      [&](const UnreducedBlock<R>& block) { block.sweep(turns); },
      [&](const UnreducedBlock<R>& block) {
        rotate_columns(group, z, block.first, block.last, turns);
      });
  if (!converged) return give_up(group, as_column(w), z);
  diagonals.sort(group, 1, exponent, w, z);
  if (vectors) result.go_home(group, true);
  return 0;
}

template <Group G, class T>
KOKKOS_FORCEINLINE_FUNCTION int group_singular_values(const G& group, const TallSvd<T>& svd,
                                                      T* room) {
  using R = Real<T>;
  const auto m = static_cast<int>(svd.a.rows);
  const auto n = static_cast<int>(svd.a.cols);
  if (n == 0) return 0;
  const bool vectors = svd.wants_vectors();
  const ByColumns<T> results[] = {{svd.left}, {svd.right}};
  const Matrix<T> left = results[0].matrix();
  const Matrix<T> right = results[1].matrix();
  const Matrix<T> a =
      vectors ? left
              : Matrix<T>{room + singular_values_room<T>(Job::Vectors, m, n), m, n, 1, m | 1};

  group.each(0, m, [&](int i) {
    transfer<4>(0, n, [&](int j) { return svd.a(i, j); }, [&](int j, T entry) { a(i, j) = entry; });
  });
  group.sync();
  int exponent = largest_exponent(group, a.as_const());
  if (exponent == LargestExponent::not_finite) return give_up(group, as_column(svd.s), left, right);
  if (exponent == LargestExponent::of_zero) exponent = 0;
  group_change(group, a, [&](T& entry) { entry = scaled(entry, -exponent); });

  const TwoDiagonals<R> diagonals(reinterpret_cast<R*>(room), n);
  T* const tau = reinterpret_cast<T*>(diagonals.e + n);
  bidiagonalize(group, a, diagonals.d, diagonals.e, tau);
  if (vectors) {
    form_shifted_q(group, a.transposed(), tau + n, right);
    group_form_q(group, left, Vector<const T>{tau, n, 1});
  }
  auto* const turns = reinterpret_cast<Givens<R>*>(tau);
  const bool converged = diagonals.make_diagonal(
      group, 2 * Kokkos::Experimental::epsilon_v<R>,
      [&](const UnreducedBlock<R>& block) { block.sweep(turns, turns + n); },
      [&](const UnreducedBlock<R>& block) {
        rotate_columns(group, left, block.first, block.last, turns);
        rotate_columns(group, right, block.first, block.last, turns + n);
      });
  if (!converged) return give_up(group, as_column(svd.s), left, right);
  group.each(0, n, [&](int j) {
    for (Index i = 0; i < right.rows && diagonals.d[j] < 0; ++i) right(i, j) = -right(i, j);
    diagonals.d[j] = Kokkos::abs(diagonals.d[j]);
  });
  group.sync();
  diagonals.sort(group, -1, exponent, svd.s, left, right);
  results[0].go_home(group, false);
  results[1].go_home(group, false);
  return 0;
}

}  // namespace gabbro::impl
