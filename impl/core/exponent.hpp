// ilogb and scalbn. Intel's SYCL runtime for CPUs lacks them in sub-groups of 32 or more, where a
// kernel that calls them does not build, so with SYCL they are written out.
#pragma once

#include <Kokkos_BitManipulation.hpp>
#include <Kokkos_Core.hpp>

#include <cstdint>

namespace gabbro::impl {

#ifdef __SYCL_DEVICE_ONLY__

/// The floor of log2 |x|, for a finite x that is not zero.
KOKKOS_FORCEINLINE_FUNCTION int exponent_of(double x) {
  const bool subnormal = Kokkos::abs(x) < 0x1p-1022;
  const auto bits = Kokkos::bit_cast<std::uint64_t>(subnormal ? x * 0x1p64 : x);
  return static_cast<int>(bits >> 52 & 0x7ff) - (subnormal ? 1023 + 64 : 1023);
}

/// Three factors cover the range. A step down stops 53 bits short, so that only the last can round.
KOKKOS_FORCEINLINE_FUNCTION double times_power_of_two(double x, int exponent) {
  const auto multiply = [&](int step) {
    x *= Kokkos::bit_cast<double>(static_cast<std::uint64_t>(step + 1023) << 52);
    exponent -= step;
  };
  for (int i = 0; i < 2; ++i) multiply(exponent > 1023 ? 1023 : (exponent < -1022 ? -969 : 0));
  multiply(Kokkos::clamp(exponent, -1022, 1023));
  return x;
}

#else

KOKKOS_FORCEINLINE_FUNCTION int exponent_of(double x) { return ::ilogb(x); }

KOKKOS_FORCEINLINE_FUNCTION double times_power_of_two(double x, int exponent) {
  return ::scalbn(x, exponent);
}

#endif

}  // namespace gabbro::impl
