// The numbers that a caller may give as alpha or beta, and how they become a routine's scalar.
#pragma once

#include <gabbro/impl/core/scalar.hpp>

namespace gabbro::impl {

/// A std::complex or a Kokkos::complex, of any precision.
template <class Number>
concept HasTwoParts = requires(Number x) {
  x.real();
  x.imag();
};

/// Any real number and, if T is complex, any complex one.
template <class Number, class T>
concept CoefficientOf =
    std::is_convertible_v<Number, Real<T>> || (is_complex<T> && HasTwoParts<Number>);

template <class T, class Number>
T coefficient(Number x) {
  using R = Real<T>;
  if constexpr (HasTwoParts<Number>) {
    return T(static_cast<R>(x.real()), static_cast<R>(x.imag()));
  } else {
    return T(static_cast<R>(x));
  }
}

/// `coefficient` also takes what only the host can compute with, such as a std::complex.
template <class T, class Number>
KOKKOS_FUNCTION T coefficient_in_kernel(Number x) {
  return static_cast<std::conditional_t<HasTwoParts<Number>, T, Real<T>>>(x);
}

}  // namespace gabbro::impl
