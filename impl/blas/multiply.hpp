#pragma once

#include <gabbro/impl/blas/product.hpp>

namespace gabbro::impl {

/// Computes any product, whose C has entries, on the portable path.
template <class Exec, class T>
void multiply_portably(const Exec& exec, const Product<T>& product);

/// C = alpha A B + beta C, on the best path allowed.
template <class Exec, class T>
void gemm(const Exec& exec, T alpha, Matrix<const T> a, Matrix<const T> b, T beta, Matrix<T> c);

}  // namespace gabbro::impl
