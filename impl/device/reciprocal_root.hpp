// For Gabbro's kernels, for a user's, and for the host.
#pragma once

#include <gabbro/impl/core/scalar.hpp>
#include <gabbro/impl/device/user_lanes.hpp>

namespace gabbro::impl {

/// 1 / sqrt(x), to a unit in the last place, for an x that is normal and finite. It has no branch,
/// which would keep other work from overlapping it.
template <class R>
KOKKOS_FORCEINLINE_FUNCTION R reciprocal_root(R x) {
#if GABBRO_DEVICE_CODE
#if GABBRO_HAS_USER_LANES
  const R guess = device::rough_reciprocal_root(x);
#else
  const R guess = Kokkos::rsqrt(x);
#endif
  const R error = multiply_add(-x * guess, guess, R(1));  // one cubic step triples the good bits
  return multiply_add(guess * error, multiply_add(error, R(0.375), R(0.5)), guess);
#else
  return 1 / Kokkos::sqrt(x);
#endif
}

}  // namespace gabbro::impl
