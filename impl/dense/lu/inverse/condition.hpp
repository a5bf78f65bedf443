// The reciprocal of a condition number in the 1-norm, by Hager's estimate of ||A^-1|| as Higham
// refined it (ACM TOMS 14, 1988).
#pragma once

#include <gabbro/impl/core/groups.hpp>
#include <gabbro/impl/core/matrix.hpp>
#include <gabbro/impl/core/pivot_key.hpp>

namespace gabbro::impl {

/// The largest of some numbers, or NaN if one is.
template <class R>
struct LargestOrNan {
  R value = 0;

  KOKKOS_FUNCTION void join(const LargestOrNan& other) {
    if (other.value > value || Kokkos::isnan(other.value)) value = other.value;
  }
};

/// A column's share of ||A|| / n, which unlike that norm cannot overflow.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION LargestOrNan<Real<T>> mean_magnitude(const Vector<const T>& column) {
  const auto order = static_cast<Real<T>>(column.size);
  Real<T> sum = 0;
  for (Index i = 0; i < column.size; ++i) sum += Kokkos::abs(column[i] * (1 / order));
  return {sum};
}

enum class ConditionProbe { Even, Signs, Column, Alternating };

/// Of the next vector to solve for, given the last solution.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION T probe_entry(ConditionProbe probe, const Vector<T>& x, int i,
                                          int column) {
  using R = Real<T>;
  if (probe == ConditionProbe::Signs) {
    return x[i] == T(0) ? T(1) : divide(x[i], T(Kokkos::abs(x[i])));
  }
  if (probe == ConditionProbe::Alternating) {
    return T((i % 2 == 0 ? 1 : -1) * (1 + static_cast<R>(i) / static_cast<R>(x.size - 1)));
  }
  return T(probe == ConditionProbe::Even || i == column ? 1 : 0);
}

/// `mean` is ||A|| / n, and solve(op) turns x into op(A)^-1 x and ends with a barrier. The vectors
/// have the scale of A, so that only a hopeless condition overflows. That gives 0.
template <Group G, class T, class Solve>
KOKKOS_FORCEINLINE_FUNCTION Real<T> reciprocal_condition(const G& group, Real<T> mean,
                                                         const Vector<T>& x, Solve solve) {
  using R = Real<T>;
  using Probe = ConditionProbe;
  constexpr int most_rounds = 4;
  const auto n = static_cast<int>(x.size);
  if (n == 0) return 1;
  if (!is_finite(mean) || mean == 0) return Kokkos::isnan(mean) ? mean : 0;
  const R scale = smaller(mean, Kokkos::sqrt(mean));  // which leaves a solve room to grow

  R estimate = 0;
  int column = -1;
  int rounds = 0;
  for (Probe probe = Probe::Even;;) {
    group.each(0, n, [&](int i) { x[i] = probe_entry(probe, x, i, column) * scale; });
    group.sync();
    solve(probe == Probe::Signs ? Op::ConjTrans : Op::NoTrans);
    const R norm = sum_over<R>(group, 0, n, [&](int i) { return Kokkos::abs(x[i]); });
    group.sync();
    if (!is_finite(norm)) return 0;

    if (probe == Probe::Signs) {
      const auto largest = group.template reduce<Largest<int>>(
          0, n,
          [&](int i, Largest<int>& so_far) { so_far.join({pivot_key(Kokkos::abs(x[i])), i}); });
      group.sync();
      probe = largest.row == column ? Probe::Alternating : Probe::Column;
      column = largest.row;
      continue;
    }
    const R length =
        static_cast<R>(probe == Probe::Column ? 1 : n * (probe == Probe::Even ? 1 : 1.5));
    const bool gains = norm / length > estimate;
    estimate = larger(estimate, norm / length);
    if (probe == Probe::Alternating || n == 1) break;
    probe = gains && rounds++ < most_rounds ? Probe::Signs : Probe::Alternating;
  }
  return scale / mean / estimate / static_cast<R>(n);
}

}  // namespace gabbro::impl
