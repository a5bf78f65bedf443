// Which CUDA paths this build has for an execution space.
#pragma once

#include <gabbro/config.hpp>
#include <gabbro/path.hpp>

#include <Kokkos_Core.hpp>

namespace gabbro::impl::cuda {

template <class Exec>
inline constexpr bool has_cublas = false;
template <class Exec>
inline constexpr bool has_kernels = false;

#ifdef KOKKOS_ENABLE_CUDA
template <>
inline constexpr bool has_cublas<Kokkos::Cuda> = GABBRO_HAS_CUBLAS;
template <>
inline constexpr bool has_kernels<Kokkos::Cuda> = GABBRO_HAS_CUDA_KERNELS;
#endif

/// Whether this build has Gabbro's own CUDA kernels, and the calling thread's path allows them.
template <class Exec>
bool uses_kernels() {
  return has_kernels<Exec> && current_path() == Path::Best;
}

/// Whether the GPU has fast FP64 tensor cores. The products' own kernels use them for every scalar.
template <class Exec>
bool has_fast_fp64(const Exec& exec) {
  const auto& device = exec.cuda_device_prop();
  return device.major == 9 || (device.major == 10 && device.minor == 0);
}

}  // namespace gabbro::impl::cuda
