// The runtime of CUDA or of HIP, for the code in this folder, which serves both.
#pragma once

#include <gabbro/impl/device/backend.hpp>

#if GABBRO_HAS_CUDA_KERNELS
#include <cuda_runtime.h>
#define GABBRO_API(name) cuda##name
#else
#include <hip/hip_runtime.h>
#define GABBRO_API(name) hip##name
#endif

#include <stdexcept>
#include <string>

namespace gabbro::impl::device {

using Status = GABBRO_API(Error_t);
using Stream = GABBRO_API(Stream_t);

#if GABBRO_HAS_CUDA_KERNELS
inline constexpr const char* runtime_name = "CUDA";
inline int gpu_of(const Space& exec) { return exec.cuda_device(); }
inline Stream stream_of(const Space& exec) { return exec.cuda_stream(); }
#else
inline constexpr const char* runtime_name = "HIP";
inline int gpu_of(const Space& exec) { return exec.hip_device(); }
inline Stream stream_of(const Space& exec) { return exec.hip_stream(); }
#endif

/// Throws on an error, and clears it so that later calls can succeed.
inline void check(Status status) {
  if (status == GABBRO_API(Success)) return;
  static_cast<void>(GABBRO_API(GetLastError)());
  throw std::runtime_error(std::string("gabbro: ") + runtime_name +
                           " failed: " + GABBRO_API(GetErrorString)(status));
}

/// Makes the instance's GPU the one that this thread's calls go to.
inline void select_gpu(const Space& exec) { check(GABBRO_API(SetDevice)(gpu_of(exec))); }

}  // namespace gabbro::impl::device
