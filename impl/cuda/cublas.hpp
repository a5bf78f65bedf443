#pragma once

#include <gabbro/impl/blas/blas_call.hpp>
#include <gabbro/impl/cuda/available.hpp>

namespace gabbro::impl::cuda {

template <class T>
bool cublas_takes(const Product<T>& product) {
  return as_blas_call(product).has_value();
}

/// Computes a product that cuBLAS takes.
template <class Exec, class T>
void multiply_with_cublas(const Exec& exec, const Product<T>& product);

}  // namespace gabbro::impl::cuda
