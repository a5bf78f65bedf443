#pragma once

#include <gabbro/flags.hpp>
#include <gabbro/impl/core/members.hpp>
#include <gabbro/impl/core/product.hpp>

namespace gabbro::impl {

/// Each checks its flags and shapes, and then updates its output without waiting.
template <class Exec, class T>
struct BatchedProducts {
  using In = Members<const T>;
  using Out = Members<T>;

  static void gemm(const Exec& exec, Op op_a, Op op_b, T alpha, In a, In b, T beta, Out c);
  /// x and y are columns.
  static void gemv(const Exec& exec, Op op, T alpha, In a, In x, T beta, Out y);
  static void trsm(const Exec& exec, Side side, Uplo uplo, Op op, Diag diag, T alpha, In a, Out b);
  static void syrk(const Exec& exec, Symmetry symmetry, Uplo uplo, Op op, T alpha, In a, T beta,
                   Out c);
  static void syr2k(const Exec& exec, Symmetry symmetry, Uplo uplo, Op op, T alpha, In a, In b,
                    T beta, Out c);
};

}  // namespace gabbro::impl
