#pragma once

#include <gabbro/impl/blas/product.hpp>
#include <gabbro/impl/cuda/available.hpp>

namespace gabbro::impl::cuda {

/// The kernels move whole elements at once, which some builds of Kokkos::complex do not align for.
template <class Exec, class T>
bool rank_2k_kernels_take(const Exec& exec, const Product<T>& product) {
  const auto aligned = [](const T* data) {
    return reinterpret_cast<std::uintptr_t>(data) % sizeof(T) == 0;
  };
  return has_fast_fp64(exec) && product.depth() <= std::numeric_limits<int>::max() / 2 &&
         aligned(product.w.x.batch.first.data) && aligned(product.w.y.batch.first.data) &&
         aligned(product.c.first.data);
}

/// Computes a symmetric or Hermitian product that the kernels take.
template <class Exec, class T>
void rank_2k(const Exec& exec, const Product<T>& any_layout);

}  // namespace gabbro::impl::cuda
