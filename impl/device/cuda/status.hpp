#pragma once

#include <cuda_runtime.h>

#include <stdexcept>
#include <string>

namespace gabbro::impl::device {

/// Throws on an error, and clears it so that later calls can succeed.
inline void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  static_cast<void>(cudaGetLastError());
  throw std::runtime_error(std::string("gabbro: CUDA failed: ") + cudaGetErrorString(status));
}

}  // namespace gabbro::impl::device
