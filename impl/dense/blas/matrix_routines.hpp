#pragma once

#include <gabbro/impl/dense/blas/triangular.hpp>

namespace gabbro::impl {

/// The routines of levels 2 and 3. Each checks its flags and shapes, and restates its call as a
/// Product or a Triangular.
template <class Exec, class T>
struct MatrixRoutines {
  using In = Matrix<const T>;
  using Out = Matrix<T>;

  static void gemv(const Exec& exec, Op op, T alpha, In a, Vector<const T> x, T beta, Vector<T> y);
  /// `op` is that of y: Trans or ConjTrans.
  static void ger(const Exec& exec, const char* routine, Op op, T alpha, Vector<const T> x,
                  Vector<const T> y, Out a);
  static void symv(const Exec& exec, Symmetry symmetry, Uplo uplo, T alpha, In a, Vector<const T> x,
                   T beta, Vector<T> y);
  static void syr(const Exec& exec, Symmetry symmetry, Uplo uplo, T alpha, Vector<const T> x,
                  Out a);
  static void syr2(const Exec& exec, Symmetry symmetry, Uplo uplo, T alpha, Vector<const T> x,
                   Vector<const T> y, Out a);
  static void triangular_vector(const Exec& exec, Action action, Uplo uplo, Op op, Diag diag, In a,
                                Vector<T> x);

  static void gemm(const Exec& exec, Op op_a, Op op_b, T alpha, In a, In b, T beta, Out c);
  static void symm(const Exec& exec, Symmetry symmetry, Side side, Uplo uplo, T alpha, In a, In b,
                   T beta, Out c);
  static void syrk(const Exec& exec, Symmetry symmetry, Uplo uplo, Op op, T alpha, In a, T beta,
                   Out c);
  static void syr2k(const Exec& exec, Symmetry symmetry, Uplo uplo, Op op, T alpha, In a, In b,
                    T beta, Out c);
  static void triangular(const Exec& exec, Action action, Side side, Uplo uplo, Op op, Diag diag,
                         T alpha, In a, Out b);
};

}  // namespace gabbro::impl
