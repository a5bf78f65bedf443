// LAPACK's elementary reflector for a column (alpha, x): H = I - tau v v^H, with v = (1, factor x)
// and H^H (alpha, x) = (beta, 0).
//
// One reduction gives all that a step needs: x^H x, and x^H a for the other columns a. Those sums
// can leave the range where the results do not. Then x is scaled by a power of two, and they are
// taken again.
#pragma once

#include <gabbro/impl/core/scalar.hpp>

namespace gabbro::impl {

/// x^H x = sum 4^exponent, where x is kept divided by 2^exponent.
template <class R>
struct ScaledSquares {
  static constexpr bool single = std::is_same_v<R, float>;
  /// Sums between this and its reciprocal have lost nothing, and can be added to.
  static constexpr R tiny = static_cast<R>(single ? 0x1p-100 : 0x1p-900);
  static constexpr R least_normal = static_cast<R>(single ? 0x1p-126 : 0x1p-1022);
  /// Scaled up by this, an x whose sum underflowed has a normal one.
  static constexpr int leap_up = single ? 90 : 600;
  /// An x whose sum overflowed has at least this exponent, so it loses nothing that v would keep.
  static constexpr int leap_down = single ? 64 : 512;

  R sum = 0;
  int exponent = 0;

  KOKKOS_FUNCTION void join(const ScaledSquares& other) {
    if (other.sum == 0) return;
    if (sum == 0 || exponent == other.exponent) {
      *this = {sum + other.sum, other.exponent};
      return;
    }
    const int common = larger(exponent, other.exponent);
    *this = {
        scaled(sum, 2 * (exponent - common)) + scaled(other.sum, 2 * (other.exponent - common)),
        common};
  }

  /// Whether x^H a has lost nothing that v^H a would keep.
  template <class T>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool keeps(T product) const {
    return is_finite(product) && (sum >= R(0.125) || largest_part(product) > tiny);
  }

  /// 0 if the sums will do. Otherwise x is to be divided by 2 to this power, which is to be added
  /// to `exponent`, and the sums taken again. That happens three times at most, and leaves x of
  /// order one, so that its factor underflows only if v does.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int rescaling(bool keeps_products) const {
    if (exponent == 0 && sum > tiny && sum < 1 / tiny && keeps_products) return 0;
    if (sum != sum || (sum >= R(0.125) && sum <= 2)) return 0;  // NOLINT(misc-redundant-expression)
    if (Kokkos::isinf(sum)) return exponent < 2 * leap_down ? leap_down : 0;
    if (sum < least_normal) return exponent == 0 ? -leap_up : 0;
    return (exponent_of(sum) + 2) >> 1;
  }
};

template <class T>
struct Reflector {
  T beta;
  T tau;
  T factor;  // for x as it is kept

  /// The multiple of v that H^H takes from a column, given v^H times that column.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION T weight(T projection) const {
    return tau == T(0) ? T(0) : conjugate(tau) * projection;
  }
};

template <class T>
KOKKOS_FORCEINLINE_FUNCTION Reflector<T> moderate_reflector(T alpha, Real<T> squares) {
  using R = Real<T>;
  const R beta =
      -Kokkos::copysign(Kokkos::sqrt(squared_modulus(alpha) + squares), real_part(alpha));
  const T difference = alpha - beta;
  if constexpr (is_complex<T>) {
    return {beta, -difference / beta, conjugate(difference) / squared_modulus(difference)};
  } else {
    return {beta, -difference / beta, 1 / difference};
  }
}

/// Scales the whole column to order one, by a power of two.
template <class T>
KOKKOS_FUNCTION Reflector<T> extreme_reflector(T alpha, ScaledSquares<Real<T>> x) {
  if (x.sum == 0 && imaginary_part(alpha) == 0) return {alpha, T(0), T(0)};
  if (!is_finite(alpha) || !is_finite(x.sum)) return moderate_reflector(alpha, x.sum);
  constexpr int none = -4000;
  const int of_alpha = alpha == T(0) ? none : exponent_of(largest_part(alpha));
  const int of_x = x.sum == 0 ? none : x.exponent + exponent_of(x.sum) / 2;
  const int exponent = larger(of_alpha, of_x);
  const Reflector<T> unit =
      moderate_reflector(scaled(alpha, -exponent), scaled(x.sum, 2 * (x.exponent - exponent)));
  return {scaled(unit.beta, exponent), unit.tau,
          x.sum == 0 ? T(0) : scaled(unit.factor, x.exponent - exponent)};
}

template <class T>
KOKKOS_FORCEINLINE_FUNCTION bool is_moderate_column(T alpha, ScaledSquares<Real<T>> x) {
  return x.exponent == 0 && x.sum > x.tiny && squared_modulus(alpha) + x.sum < 1 / x.tiny;
}

/// For an x whose `rescaling` is 0.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION Reflector<T> make_reflector(T alpha, ScaledSquares<Real<T>> x) {
  return is_moderate_column(alpha, x) ? moderate_reflector(alpha, x.sum)
                                      : extreme_reflector(alpha, x);
}

}  // namespace gabbro::impl
