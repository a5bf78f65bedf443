#pragma once

/// For lambdas too, and for code that knows nothing of Kokkos.
#define GABBRO_INLINE __attribute__((always_inline))
