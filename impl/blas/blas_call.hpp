// From descriptors to the arguments of a column-major BLAS, where its conventions can say the same.
#pragma once

#include <gabbro/impl/blas/product.hpp>

#include <optional>

namespace gabbro::impl {

template <class T>
struct BlasMatrix {
  T* data;
  Index ld;
  Op op;
  Index stride;  // between members
};

/// gemm: C = alpha op(A) op(B) + beta C. syr2k and her2k: both ops are the routine's one.
template <class T>
struct BlasCall {
  Index m;
  Index n;
  Index k;
  T alpha;
  BlasMatrix<const T> a;
  BlasMatrix<const T> b;
  T beta;
  BlasMatrix<T> c;
  Uplo uplo;
  Index count;
};

/// How BLAS reaches a batch through `op`, if it can. The stride of an extent of one says nothing.
template <class T>
std::optional<BlasMatrix<T>> as_blas_matrix(Batch<T> batch, Op op) {
  const Matrix<T> stored = op == Op::NoTrans ? batch.first : batch.first.transposed();
  const Index least = larger(stored.rows, 1);
  const Index ld = stored.cols > 1 ? stored.col_stride : least;
  const bool aligned = reinterpret_cast<std::uintptr_t>(stored.data) % sizeof(T) == 0;
  if ((stored.rows > 1 && stored.row_stride != 1) || ld < least || !aligned) return std::nullopt;
  return BlasMatrix<T>{stored.data, ld, op, batch.stride};
}

/// BLAS conjugates only what it also transposes.
template <class T>
std::optional<BlasMatrix<const T>> as_gemm_operand(Batch<const T> batch, bool conjugated) {
  if (is_complex<T> && conjugated) return as_blas_matrix(batch, Op::ConjTrans);
  const auto plain = as_blas_matrix(batch, Op::NoTrans);
  return plain ? plain : as_blas_matrix(batch, Op::Trans);
}

template <class T>
std::optional<BlasCall<T>> as_column_major_call(const Product<T>& product) {
  const auto& [alpha, x, y] = product.w;
  const auto call = [&](auto a, auto b) -> std::optional<BlasCall<T>> {
    const auto c = as_blas_matrix(product.c, Op::NoTrans);
    if (!a || !b || !c) return std::nullopt;
    return BlasCall<T>{product.c.first.rows,
                       product.c.first.cols,
                       product.depth(),
                       alpha,
                       *a,
                       *b,
                       product.beta,
                       *c,
                       product.uplo,
                       product.c.count};
  };
  const auto both = [&](Op op) {
    return call(as_blas_matrix(x.batch, op), as_blas_matrix(y.batch, op));
  };
  if (!product.triangular()) {
    return call(as_gemm_operand(x.batch, x.conjugated),
                as_gemm_operand(y.batch.transposed(), y.conjugated));
  }
  if (product.hermitian()) return both(x.conjugated ? Op::ConjTrans : Op::NoTrans);
  const auto plain = both(Op::NoTrans);
  return plain ? plain : both(Op::Trans);
}

/// The BLAS call for `product` or for its transpose, if there is one.
template <class T>
std::optional<BlasCall<T>> as_blas_call(const Product<T>& product) {
  const auto direct = as_column_major_call(product);
  return direct ? direct : as_column_major_call(product.transposed());
}

}  // namespace gabbro::impl
