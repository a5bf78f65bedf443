// What a routine that runs inside a kernel asks of its arguments, beyond requirements.hpp.
#pragma once

#include <gabbro/impl/core/requirements.hpp>

/// Such a routine is compiled with its caller, so the library need not be built for its scalar.
#define GABBRO_REQUIRE_SCALAR(routine)                               \
  static_assert(std::is_same_v<::gabbro::impl::Real<T>, float> ||    \
                    std::is_same_v<::gabbro::impl::Real<T>, double>, \
                "gabbro::" routine                                   \
                ": the scalar must be float, double or Kokkos::complex of either")

#define GABBRO_ABORT_UNLESS(routine, condition, cause) \
  if (const bool holds = (condition); !holds) Kokkos::abort("gabbro::" routine ": " cause)
