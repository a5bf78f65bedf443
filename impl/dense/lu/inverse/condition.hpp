// The reciprocal of a condition number in the 1-norm, by Hager's estimate of ||A^-1|| as Higham
// refined it (ACM TOMS 14, 1988).
#pragma once

#include <gabbro/impl/core/groups.hpp>
#include <gabbro/impl/core/matrix.hpp>
#include <gabbro/impl/core/pivot_key.hpp>

namespace gabbro::impl {

/// ||A||, which may overflow, and ||A|| / n, which may underflow. A NaN stays.
template <class R>
struct OneNorm {
  R sum = 0;
  R mean = 0;

  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION static OneNorm of(const Vector<const T>& column) {
    const R share = 1 / static_cast<R>(column.size);
    OneNorm norm;
    for (Index i = 0; i < column.size; ++i) {
      norm.sum += Kokkos::abs(column[i]);
      norm.mean += Kokkos::abs(column[i] * share);
    }
    return norm;
  }

  KOKKOS_FUNCTION void join(const OneNorm& other) {
    if (other.sum > sum || Kokkos::isnan(other.sum)) sum = other.sum;
    if (other.mean > mean || Kokkos::isnan(other.mean)) mean = other.mean;
  }
};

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

/// solve(op) turns x into op(A)^-1 x and ends with a barrier. The vectors
/// have the scale of A, so that only a hopeless condition overflows. That gives 0.
template <Group G, class T, class Solve>
KOKKOS_FORCEINLINE_FUNCTION Real<T> reciprocal_condition(const G& group, OneNorm<Real<T>> of_a,
                                                         const Vector<T>& x, Solve solve) {
  using R = Real<T>;
  using Probe = ConditionProbe;
  constexpr int most_rounds = 4;
  const auto n = static_cast<int>(x.size);
  if (n == 0) return 1;
  const bool is_huge = Kokkos::isinf(of_a.sum);
  const R size = is_huge ? of_a.mean : of_a.sum;
  if (!is_finite(size) || size == 0) return Kokkos::isnan(size) ? size : 0;
  const R scale = smaller(size, Kokkos::sqrt(size));  // which leaves a solve room to grow

  R estimate = 0;
  int column = -1;
  int rounds = 0;
  for (Probe probe = Probe::Even;;) {
    group.each(0, n, [&](int i) { x[i] = probe_entry(probe, x, i, column) * scale; });
    group.sync();
    const R length = sum_over<R>(group, 0, n, [&](int i) { return Kokkos::abs(x[i]) / scale; });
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
    const bool gains = norm / length > estimate;
    estimate = larger(estimate, norm / length);
    if (probe == Probe::Alternating || n == 1) break;
    probe = gains && rounds++ < most_rounds ? Probe::Signs : Probe::Alternating;
  }
  return scale / size / estimate / static_cast<R>(is_huge ? n : 1);
}

}  // namespace gabbro::impl
