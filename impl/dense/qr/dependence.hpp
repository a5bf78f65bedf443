// When a column depends on those before it, to rounding.
//
// Let S be R with its columns scaled to length one. Column j of S^-1 holds the combination of A's
// scaled columns 0 to j that is orthogonal to the first j, and of length one. If its weights are
// near 1 / eps, that length is all rounding. The last weight is 1 / S(j, j), but the others can be
// far larger. So their size is sampled, for all j at once, by solving S^T y = z for a few fixed
// pseudo-random z, the probes.
#pragma once

#include <gabbro/impl/dense/qr/range_scaling.hpp>
#include <gabbro/impl/dense/qr/tuning.hpp>

namespace gabbro::impl {

/// Entry j of D z, where D holds the columns' lengths, so that R^T y = D z. Each z is in [-1, 1].
template <class R>
KOKKOS_FORCEINLINE_FUNCTION R probe_entry(int probe, Index j, R squares) {
  auto bits = static_cast<std::uint32_t>(j * tuning::gels_probes + probe + 1) * 0x9E3779B9U;
  bits = (bits ^ (bits >> 15)) * 0x85EBCA6BU;
  bits = (bits ^ (bits >> 13)) * 0x9E3779B9U;
  return (static_cast<R>(bits) * R(0x1p-31) - 1) * Kokkos::sqrt(squares);
}

template <class T>
struct Dependence {
  using R = Real<T>;

  Matrix<const T> qr;
  const ColumnSize<R>* sizes;

  /// S(j, j)^2. Their product is the squared volume of the scaled columns.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION R squared_sine(Index j) const {
    return qr(j, j) == T(0) ? 0 : squared_modulus(qr(j, j)) / sizes[j].squares;
  }

  /// Whether no probe is needed, as S has no singular value under its volume / sqrt(e).
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool is_ruled_out_by(R squared_volume) const {
    return squared_volume > 3 * squared_tolerance(0);
  }

  /// Given entry j of a probe's y. A NaN shows nothing, and so reaches X.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool shows_in(Index j, T y) const {
    const R least = squared_tolerance(j);
    return squared_sine(j) <= least || squared_modulus(y) * least >= 1;
  }

 private:
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION R squared_tolerance(Index j) const {
    constexpr auto eps = static_cast<R>(std::is_same_v<R, float> ? 0x1p-24 : 0x1p-53);
    const auto rows = static_cast<R>(qr.rows - j);
    const R chain = smaller(rows, tuning::gels_chain_rows);
    const R tolerance = eps * (tuning::gels_least_eps + chain / 4 + Kokkos::sqrt(rows));
    return tolerance * tolerance;
  }
};

}  // namespace gabbro::impl
