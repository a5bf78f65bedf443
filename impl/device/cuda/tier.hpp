// The tier of the architecture that Kokkos was built for, or a lower one that the build asks for.
#pragma once

#include <gabbro/config.hpp>
#include <gabbro/impl/device/device.hpp>

// Other cards of these generations have weak FP64. Hopper's atoms need CUDA 12.3.
#if (defined(KOKKOS_ARCH_HOPPER90) || defined(KOKKOS_ARCH_BLACKWELL100)) && CUDART_VERSION >= 12030
#define GABBRO_CUDA_ARCH_TIER 2
#elif defined(KOKKOS_ARCH_AMPERE80) || defined(KOKKOS_ARCH_HOPPER90)
#define GABBRO_CUDA_ARCH_TIER 1
#else
#define GABBRO_CUDA_ARCH_TIER 0
#endif

#if GABBRO_HIGHEST_TIER < GABBRO_CUDA_ARCH_TIER
#define GABBRO_TIER GABBRO_HIGHEST_TIER
#else
#define GABBRO_TIER GABBRO_CUDA_ARCH_TIER
#endif

namespace gabbro::impl::device {

inline constexpr auto tier = static_cast<Tier>(GABBRO_TIER);

}  // namespace gabbro::impl::device
