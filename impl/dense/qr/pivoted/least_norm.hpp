// gelsy by one group: a complete orthogonal decomposition, from a pivoted QR and, if that finds the
// rank short, a QR of the transpose of R's leading rows.
#pragma once

#include <gabbro/impl/dense/blas/group_solve.hpp>
#include <gabbro/impl/dense/qr/pivoted/group_qr.hpp>

namespace gabbro::impl {

/// The scalars of room: for each column a norm, a tau and a swap.
KOKKOS_FUNCTION constexpr Index least_norm_room(Index cols) { return 3 * cols; }

/// What stands in for an rcond that is not given.
template <class T>
KOKKOS_FUNCTION Real<T> default_rcond(const Matrix<T>& a) {
  return static_cast<Real<T>>(larger(a.rows, a.cols)) * Kokkos::Experimental::epsilon_v<Real<T>>;
}

struct RangeOfEntries {
  static constexpr int not_finite = 1 << 20;
  int exponent = -not_finite;

  KOKKOS_FUNCTION void join(const RangeOfEntries& other) {
    exponent = larger(exponent, other.exponent);
  }
};

/// Brings a matrix near the ends of the range to order one, but a large one only down to
/// 2^ceiling. Returns the power of two that it was divided by, or RangeOfEntries::not_finite. Ends
/// with a barrier.
template <Group G, class T>
KOKKOS_FORCEINLINE_FUNCTION int bring_into_range(const G& group, const Matrix<T>& a, int ceiling) {
  const auto range = group.template reduce<RangeOfEntries>(
      0, static_cast<int>(a.rows), [&](int i, RangeOfEntries& so_far) {
        Real<T> largest = 0;
        bool finite = true;
        for (Index j = 0; j < a.cols; ++j) {
          largest = larger(largest, largest_part(a(i, j)));
          finite &= is_finite(a(i, j));
        }
        if (!finite || largest > 0)
          so_far.join({finite ? exponent_of(largest) : RangeOfEntries::not_finite});
      });
  group.sync();
  constexpr int ordinary = std::is_same_v<Real<T>, float> ? 20 : 200;
  const int exponent = range.exponent;
  if (exponent == RangeOfEntries::not_finite) return exponent;
  const bool is_tiny = exponent < -ordinary && exponent != -RangeOfEntries::not_finite;
  if (!is_tiny && exponent <= larger(ordinary, ceiling)) return 0;
  const int shift = is_tiny ? exponent : exponent - ceiling;
  group_change(group, a, [&](T& entry) { entry = scaled(entry, -shift); });
  return shift;
}

/// The order of R's largest leading triangle whose estimated condition is under 1 / rcond. The
/// estimate is incremental (Bischof, SIAM J. Matrix Anal. Appl. 11, 1990): y solves R^H y = z, and
/// each column gives the z of length one that makes y longest. The first row stands for the norm.
template <Group G, class T>
KOKKOS_FORCEINLINE_FUNCTION int estimate_rank(const G& group, const Matrix<const T>& r,
                                              Real<T> rcond, T* y) {
  using R = Real<T>;
  const auto steps = static_cast<int>(smaller(r.rows, r.cols));
  if (steps == 0 || r(0, 0) == T(0)) return 0;
  const R unit = 1 / Kokkos::abs(r(0, 0));
  R top = 0;    // the square of the triangle's first row
  R least = 1;  // singular value, as y is kept at length one
  for (int j = 0; j < steps; ++j) {
    group.sync();
    const T inner =
        unit * sum_over<T>(group, 0, j, [&](int i) { return conjugate(r(i, j)) * y[i]; });
    const T diagonal = conjugate(r(j, j)) * unit;
    if (diagonal == T(0)) return j;
    // z becomes (s z, c), with a phase in c. Its (s, c) is the leading eigenvector of a Gram
    // matrix.
    const R size = Kokkos::abs(inner);
    const R scale = larger(larger(Kokkos::abs(diagonal), size), least);
    const R pivot = Kokkos::abs(diagonal) / scale;
    const R coupling = size / scale;
    const R last = least / scale;
    const R upper = j == 0 ? 0 : pivot * pivot + coupling * coupling;
    const R gap = (upper - last * last) / 2;
    const R off = coupling * last;
    const R radius = Kokkos::sqrt(gap * gap + off * off);
    R s = gap >= 0 ? gap + radius : off;
    R c = gap >= 0 ? off : radius - gap;
    if (radius == 0) s = 1;
    const R kept = s * pivot;
    const R added = s * coupling + c * last;
    const R length = Kokkos::sqrt(kept * kept + added * added);
    least *= pivot * Kokkos::sqrt(s * s + c * c) / length;
    top += squared_modulus(r(0, j) * unit);
    if (j > 0 && !(least > rcond * Kokkos::sqrt(top))) return j;
    const T phase = divide(size == 0 ? T(1) : -inner / size, diagonal / Kokkos::abs(diagonal));
    group.sync();
    group.each(0, j + 1,
               [&](int i) { y[i] = i < j ? y[i] * (kept / length) : phase * (added / length); });
  }
  return steps;
}

/// B has max(m, n) rows. Returns the rank on every worker, after a barrier. If A or B is not
/// finite, that is 0 and X is NaN.
template <Group G, class T>
KOKKOS_FORCEINLINE_FUNCTION int group_least_norm(const G& group, const Matrix<T>& a,
                                                 const Matrix<T>& b, Real<T> rcond, T* room) {
  const auto cols = static_cast<int>(a.cols);
  const auto steps = static_cast<int>(smaller(a.rows, a.cols));
  const Matrix<T> given = b.row_range(0, a.rows);
  const Matrix<T> x = b.row_range(0, cols);
  const int shift_of_a = bring_into_range(group, a, 0);
  // One column of B may be tiny beside another, so it comes down only by what X may need to grow.
  constexpr int ceiling =
      Kokkos::Experimental::max_exponent_v<Real<T>> - Kokkos::Experimental::digits_v<Real<T>> - 8;
  const int shift_of_b = bring_into_range(group, given, ceiling);
  if (larger(shift_of_a, shift_of_b) == RangeOfEntries::not_finite) {
    group_change(group, x, [](T& entry) { entry = not_a_number<T>(); });
    return 0;
  }

  const Vector<T> tau{room + cols, steps, 1};
  int* const swaps = reinterpret_cast<int*>(room + 2 * Index{cols});
  const auto note_swap = [&](int j, int other) { swaps[j] = other; };
  group_factor_pivoted(group, a, tau, given, reinterpret_cast<Real<T>*>(room), note_swap);
  const int rank = estimate_rank(group, a.as_const(), rcond, room);
  group.sync();

  // With R's leading rows as S^T Z^T, x = conj(Z) (S^-T b, 0).
  const bool deficient = rank < cols;
  const Matrix<T> rows_of_r = a.row_range(0, rank).transposed();
  if (deficient) {
    group.each(0, cols, [&](int j) {
      for (int i = j + 1; i < rank; ++i) a(i, j) = 0;
      for (Index k = 0; j >= rank && k < x.cols; ++k) x(j, k) = 0;
    });
    group_factor_pivoted(group, rows_of_r, tau, rows_of_r.block(0, 0, cols, 0),
                         static_cast<Real<T>*>(nullptr), note_swap);
  }
  const Matrix<const T> square = a.block(0, 0, rank, rank).as_const();
  group_substitute<tuning::group_solve_block>(group, square.reversed(!deficient, !deficient),
                                              Diag::NonUnit,
                                              x.row_range(0, rank).reversed(!deficient, false));
  group.each(0, static_cast<int>(x.cols), [&](int k) {
    const OneThread thread;
    multiply_by_q(AsLanes<OneThread>{thread}, FormOfQ::conjugate(), rows_of_r.as_const(),
                  tau.segment(0, deficient ? rank : 0).as_const(), x.column(k));
    for (int j = steps - 1; j >= 0; --j) Kokkos::kokkos_swap(x(j, k), x(swaps[j], k));
    for (int j = 0; j < cols && shift_of_a != shift_of_b; ++j)
      x(j, k) = scaled(x(j, k), shift_of_b - shift_of_a);
  });
  group.sync();
  return rank;
}

}  // namespace gabbro::impl
