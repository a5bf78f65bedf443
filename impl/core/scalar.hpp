// The four scalar types behind one set of names, and arithmetic that keeps its range.
#pragma once

#include <gabbro/impl/core/exponent.hpp>

#include <Kokkos_Core.hpp>

#include <cstdint>
#include <type_traits>

// Kernels index register arrays in short loops. Host compilers do better left to themselves.
#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__) || defined(__SYCL_DEVICE_ONLY__)
#define GABBRO_DEVICE_CODE 1
#define GABBRO_UNROLL _Pragma("unroll")
#define GABBRO_UNROLL_SOME _Pragma("unroll 4")  // of a long loop, to keep its loads in flight
#define GABBRO_NO_UNROLL _Pragma("unroll 1")
#else
#define GABBRO_DEVICE_CODE 0
#define GABBRO_UNROLL
#define GABBRO_UNROLL_SOME
#define GABBRO_NO_UNROLL
#endif

namespace gabbro::impl {

using Index = std::int64_t;

template <class T>
inline constexpr bool is_complex = false;
template <class R>
inline constexpr bool is_complex<Kokkos::complex<R>> = true;

template <class T>
struct RealOf {
  using type = T;
};
template <class R>
struct RealOf<Kokkos::complex<R>> {
  using type = R;
};
template <class T>
using Real = typename RealOf<T>::type;

/// T in double precision.
template <class T>
using Wide = std::conditional_t<is_complex<T>, Kokkos::complex<double>, double>;

// These take values, as device code cannot bind a reference to a constant.
template <class N>
KOKKOS_FUNCTION constexpr N smaller(N a, std::type_identity_t<N> b) {
  return b < a ? b : a;
}
template <class N>
KOKKOS_FUNCTION constexpr N larger(N a, std::type_identity_t<N> b) {
  return a < b ? b : a;
}
template <class N>
KOKKOS_FUNCTION constexpr N divide_up(N count, std::type_identity_t<N> group) {
  return count / group + (count % group != 0 ? 1 : 0);
}

template <class N>
KOKKOS_FUNCTION constexpr N round_up(N count, std::type_identity_t<N> group) {
  return divide_up(count, group) * group;
}

template <class T>
KOKKOS_FORCEINLINE_FUNCTION Real<T> real_part(T x) {
  if constexpr (is_complex<T>) {
    return x.real();
  } else {
    return x;
  }
}

template <class T>
KOKKOS_FORCEINLINE_FUNCTION Real<T> imaginary_part([[maybe_unused]] T x) {
  if constexpr (is_complex<T>) {
    return x.imag();
  } else {
    return 0;
  }
}

template <class T>
KOKKOS_FORCEINLINE_FUNCTION T conjugate_if([[maybe_unused]] bool wanted, T x) {
  if constexpr (is_complex<T>) {
    return {x.real(), wanted ? -x.imag() : x.imag()};
  } else {
    return x;
  }
}

template <class T>
KOKKOS_FORCEINLINE_FUNCTION T conjugate(T x) {
  return conjugate_if(true, x);
}

/// x 2^exponent.
template <class T>
KOKKOS_FUNCTION T scaled(T x, int exponent) {
  if constexpr (is_complex<T>) {
    return {scaled(x.real(), exponent), scaled(x.imag(), exponent)};
  } else {
    return static_cast<T>(times_power_of_two(x, exponent));
  }
}

template <class T>
KOKKOS_FORCEINLINE_FUNCTION Real<T> squared_modulus(T x) {
  if constexpr (is_complex<T>) {
    return x.real() * x.real() + x.imag() * x.imag();
  } else {
    return x * x;
  }
}

/// factor x. A factor that is real keeps x's parts apart, and with them an Inf or NaN in one.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION T times(T factor, T x) {
  return imaginary_part(factor) == 0 ? x * real_part(factor) : x * factor;
}

/// a b + c. On a GPU it is always fused, so that equal rows stay equal whichever code updates them.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION T multiply_add(T a, T b, T c) {
  if constexpr (is_complex<T>) {
    return {multiply_add(-a.imag(), b.imag(), multiply_add(a.real(), b.real(), c.real())),
            multiply_add(a.imag(), b.real(), multiply_add(a.real(), b.imag(), c.imag()))};
  } else {
#if GABBRO_DEVICE_CODE
    return Kokkos::fma(a, b, c);
#else
    return a * b + c;
#endif
  }
}

template <class T>
KOKKOS_FORCEINLINE_FUNCTION bool is_finite(T x) {
  return Kokkos::isfinite(real_part(x)) && Kokkos::isfinite(imaginary_part(x));
}

/// A NaN in every part.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION T not_a_number() {
  constexpr Real<T> nan = Kokkos::Experimental::quiet_NaN_v<Real<T>>;
  if constexpr (is_complex<T>) {
    return {Real<T>{nan}, Real<T>{nan}};
  } else {
    return nan;
  }
}

/// max(|re|, |im|), which cannot overflow.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION Real<T> largest_part(T x) {
  if constexpr (is_complex<T>) {
    return Kokkos::fmax(Kokkos::abs(x.real()), Kokkos::abs(x.imag()));
  } else {
    return Kokkos::abs(x);
  }
}

/// Whether products of two such numbers, and their reciprocals, are far from over- and underflow.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION bool is_moderate(T x) {
  using R = Real<T>;
  constexpr auto limit = static_cast<R>(std::is_same_v<R, float> ? 0x1p40 : 0x1p400);
  const R size = largest_part(x);
  return size < limit && size > 1 / limit;
}

template <class R>
KOKKOS_FORCEINLINE_FUNCTION Kokkos::complex<R> divide_moderate(Kokkos::complex<R> x,
                                                               Kokkos::complex<R> y) {
  const R square = squared_modulus(y);
  const Kokkos::complex<R> product = x * conjugate(y);
  return {product.real() / square, product.imag() / square};
}

/// Scales both operands to order one by powers of two, divides, and scales back.
template <class R>
KOKKOS_FUNCTION Kokkos::complex<R> divide_extreme(Kokkos::complex<R> x, Kokkos::complex<R> y) {
  using T = Kokkos::complex<R>;
  if (is_finite(x) && Kokkos::isinf(largest_part(y))) return T(0);
  if (!is_finite(x) || !is_finite(y) || x == T(0) || y == T(0)) {
    const R size = largest_part(y);
    return divide_moderate(x, T(y.real() / size, y.imag() / size));
  }
  const int x_exponent = exponent_of(largest_part(x));
  const int y_exponent = exponent_of(largest_part(y));
  return scaled(divide_moderate(scaled(x, -x_exponent), scaled(y, -y_exponent)),
                x_exponent - y_exponent);
}

/// x times a divisor's reciprocal. One term of a complex product may overflow where no part does.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION T times_reciprocal(T x, T reciprocal) {
  const T product = times(reciprocal, x);
  if constexpr (is_complex<T>) {
    if (!is_finite(product)) return times(reciprocal * Real<T>(0.5), x) * Real<T>(2);
  }
  return product;
}

/// x / y, without overflow or underflow where the quotient is representable.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION T divide(T x, T y) {
  if constexpr (is_complex<T>) {
    const bool safe = is_moderate(y) && (is_moderate(x) || x == T(0));
    return safe ? divide_moderate(x, y) : divide_extreme(x, y);
  } else {
    return x / y;
  }
}

}  // namespace gabbro::impl
