#pragma once

#include <gabbro/impl/core/product.hpp>

namespace gabbro::impl {

/// Computes a product on the best path allowed, in a profiling region named for `routine`.
template <class Exec, class T>
void multiply(const Exec& exec, const char* routine, const Product<T>& product);

/// The same for ger's product, which a vendor has a routine of its own for.
template <class Exec, class T>
void add_outer_product(const Exec& exec, const char* routine, const Product<T>& product);

/// Computes a product, whose C has entries, with Gabbro's own kernels.
template <class Exec, class T>
void multiply_portably(const Exec& exec, const Product<T>& product);

/// C = alpha op(A) op(B) + beta C, for callers whose shapes are known to agree.
template <class Exec, class T>
void gemm(const Exec& exec, Op op_a, Op op_b, T alpha, Matrix<const T> a, Matrix<const T> b, T beta,
          Matrix<T> c) {
  multiply(
      exec, "gemm",
      Product<T>{{alpha, operand(op_a, a), operand(op_b, b).transposed()}, beta, batch_of_one(c)});
}

}  // namespace gabbro::impl
