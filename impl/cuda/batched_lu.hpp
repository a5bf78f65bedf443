// LU of many members at once, on Hopper and later GPUs.
#pragma once

#include <gabbro/impl/cuda/available.hpp>
#include <gabbro/impl/lu/batch.hpp>

namespace gabbro::impl::cuda {

enum class BatchKernel {
  None,
  FactorsOnly,  ///< B is left to the caller
  Fused
};

/// What `factor_batch` would do with a batch whose members have entries.
template <class Exec, class T>
BatchKernel batch_kernel_for(const Exec& exec, const LuBatch<T>& batch);

template <class Exec, class T>
void factor_batch(const Exec& exec, const LuBatch<T>& batch);

}  // namespace gabbro::impl::cuda
