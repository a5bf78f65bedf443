#pragma once

#include <gabbro/flags.hpp>
#include <gabbro/impl/core/members.hpp>
#include <gabbro/impl/core/product.hpp>

namespace gabbro::impl {

/// Each checks its flags and shapes, and then updates C without waiting.
template <class Exec, class T>
struct BatchedProducts {
  using In = Members<const T>;
  using Out = Members<T>;

  static void gemm(const Exec& exec, Op op_a, Op op_b, T alpha, In a, In b, T beta, Out c);
  static void syrk(const Exec& exec, Symmetry symmetry, Uplo uplo, Op op, T alpha, In a, T beta,
                   Out c);
  static void syr2k(const Exec& exec, Symmetry symmetry, Uplo uplo, Op op, T alpha, In a, In b,
                    T beta, Out c);
};

}  // namespace gabbro::impl
