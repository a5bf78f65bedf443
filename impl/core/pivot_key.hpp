// The order in which entries compete to be the largest.
#pragma once

#include <gabbro/impl/core/scalar.hpp>

namespace gabbro::impl {

using PivotKey = std::uint64_t;

/// An integer that grows with |re| + |im|, also where that sum overflows. All NaNs tie, above Inf.
/// Its high half alone nearly always decides a comparison.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION PivotKey pivot_key(T x) {
  using R = Real<T>;
  using Bits = std::conditional_t<sizeof(R) == 8, std::uint64_t, std::uint32_t>;
  constexpr int width = 8 * sizeof(Bits);
  constexpr Bits doubling = Bits{1} << (sizeof(R) == 8 ? 52 : 23);
  constexpr Bits infinity = (Bits{1} << (width - 1)) - doubling;
  const auto ordered = [](R value) {
    return smaller(Kokkos::bit_cast<Bits>(value) & (~Bits{0} >> 1), infinity + 1);
  };

  Bits key = 0;
  if constexpr (is_complex<T>) {
    const R real = Kokkos::abs(x.real());
    const R imaginary = Kokkos::abs(x.imag());
    key = ordered(real + imaginary);
    if (key >= infinity) key = ordered(real / 2 + imaginary / 2) + doubling;
  } else {
    key = ordered(x);
  }
  return PivotKey{key} << (64 - width);
}

/// The largest entry seen so far. Ties go to the lowest row, whatever the order of the joins.
template <class Row>
struct Largest {
  PivotKey key = 0;
  Row row = Kokkos::Experimental::finite_max_v<Row>;

  /// Returns whether the other won. A warp would diverge on `||` and `&&`.
  KOKKOS_FORCEINLINE_FUNCTION bool join(const Largest& other) {
    const bool wins = (other.key > key) | ((other.key == key) & (other.row < row));
    if (wins) *this = other;
    return wins;
  }
};

}  // namespace gabbro::impl
