#pragma once

#include <gabbro/impl/core/scalar.hpp>

namespace gabbro::impl {

/// A Euclidean norm in the making that neither overflows nor underflows: Blue's three sums, for
/// tiny, ordinary and huge terms. A NaN among the terms gives NaN.
struct SumOfSquares {
  double tiny = 0;
  double ordinary = 0;
  double huge = 0;

  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION void add(T x) {
    add_real(real_part(x));
    if constexpr (is_complex<T>) add_real(x.imag());
  }

  KOKKOS_FUNCTION SumOfSquares& operator+=(const SumOfSquares& other) {
    tiny += other.tiny;
    ordinary += other.ordinary;
    huge += other.huge;
    return *this;
  }

  KOKKOS_FUNCTION void join(const SumOfSquares& other) { *this += other; }

  [[nodiscard]] KOKKOS_FUNCTION double norm() const {
    if (huge > 0) return Kokkos::sqrt(huge + ordinary / scale / scale) * scale;
    if (ordinary == 0) return Kokkos::sqrt(tiny) / scale;
    return Kokkos::sqrt(ordinary + tiny / scale / scale);
  }

 private:
  static constexpr double threshold = 0x1p450;
  static constexpr double scale = 0x1p600;

  KOKKOS_FORCEINLINE_FUNCTION void add_real(double x) {
    const double size = Kokkos::abs(x);
    if (size > threshold) {
      huge += (x / scale) * (x / scale);
    } else if (size < 1 / threshold) {
      tiny += (x * scale) * (x * scale);
    } else {
      ordinary += x * x;
    }
  }
};

}  // namespace gabbro::impl
