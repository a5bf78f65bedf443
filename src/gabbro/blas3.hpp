// BLAS level 3. blas.hpp has the rules of every call.
#pragma once

#include <gabbro/flags.hpp>
#include <gabbro/impl/core/requirements.hpp>
#include <gabbro/impl/dense/blas/matrix_routines.hpp>

namespace gabbro {

/// C = alpha op(A) op(B) + beta C, where op(A) is m x k, op(B) is k x n, and C is m x n.
template <class Exec, class AView, class BView, class CView, class Alpha = impl::ScalarOf<CView>,
          class Beta = impl::ScalarOf<CView>>
void gemm(const Exec& exec, Op op_a, Op op_b, Alpha alpha, const AView& A, const BView& B,
          Beta beta, const CView& C) {
  using T = impl::ScalarOf<CView>;
  GABBRO_REQUIRE_HOST_CALL("gemm");
  GABBRO_REQUIRE_COEFFICIENT("gemm", alpha);
  GABBRO_REQUIRE_INPUT("gemm", A, 2);
  GABBRO_REQUIRE_INPUT("gemm", B, 2);
  GABBRO_REQUIRE_COEFFICIENT("gemm", beta);
  GABBRO_REQUIRE_OUTPUT("gemm", C, 2);
  impl::MatrixRoutines<Exec, T>::gemm(exec, op_a, op_b, impl::coefficient<T>(alpha),
                                      impl::describe_input(A), impl::describe_input(B),
                                      impl::coefficient<T>(beta), impl::describe(C));
}

/// C = alpha A B + beta C, or with Side::Right alpha B A + beta C. A is symmetric, and only its
/// triangle `uplo` is read. B and C have one shape.
template <class Exec, class AView, class BView, class CView, class Alpha = impl::ScalarOf<CView>,
          class Beta = impl::ScalarOf<CView>>
void symm(const Exec& exec, Side side, Uplo uplo, Alpha alpha, const AView& A, const BView& B,
          Beta beta, const CView& C) {
  using T = impl::ScalarOf<CView>;
  GABBRO_REQUIRE_HOST_CALL("symm");
  GABBRO_REQUIRE_COEFFICIENT("symm", alpha);
  GABBRO_REQUIRE_INPUT("symm", A, 2);
  GABBRO_REQUIRE_INPUT("symm", B, 2);
  GABBRO_REQUIRE_COEFFICIENT("symm", beta);
  GABBRO_REQUIRE_OUTPUT("symm", C, 2);
  impl::MatrixRoutines<Exec, T>::symm(exec, impl::Symmetry::Symmetric, side, uplo,
                                      impl::coefficient<T>(alpha), impl::describe_input(A),
                                      impl::describe_input(B), impl::coefficient<T>(beta),
                                      impl::describe(C));
}

/// The same for a Hermitian A. The imaginary part of its diagonal is ignored.
template <class Exec, class AView, class BView, class CView, class Alpha = impl::ScalarOf<CView>,
          class Beta = impl::ScalarOf<CView>>
void hemm(const Exec& exec, Side side, Uplo uplo, Alpha alpha, const AView& A, const BView& B,
          Beta beta, const CView& C) {
  using T = impl::ScalarOf<CView>;
  GABBRO_REQUIRE_HOST_CALL("hemm");
  GABBRO_REQUIRE_COEFFICIENT("hemm", alpha);
  GABBRO_REQUIRE_INPUT("hemm", A, 2);
  GABBRO_REQUIRE_INPUT("hemm", B, 2);
  GABBRO_REQUIRE_COEFFICIENT("hemm", beta);
  GABBRO_REQUIRE_OUTPUT("hemm", C, 2);
  impl::MatrixRoutines<Exec, T>::symm(exec, impl::Symmetry::Hermitian, side, uplo,
                                      impl::coefficient<T>(alpha), impl::describe_input(A),
                                      impl::describe_input(B), impl::coefficient<T>(beta),
                                      impl::describe(C));
}

/// C = alpha op(A) op(A)^T + beta C on the triangle `uplo`, where op(A) is n x k. Complex scalars
/// refuse ConjTrans.
template <class Exec, class AView, class CView, class Alpha = impl::ScalarOf<CView>,
          class Beta = impl::ScalarOf<CView>>
void syrk(const Exec& exec, Uplo uplo, Op op, Alpha alpha, const AView& A, Beta beta,
          const CView& C) {
  using T = impl::ScalarOf<CView>;
  GABBRO_REQUIRE_HOST_CALL("syrk");
  GABBRO_REQUIRE_COEFFICIENT("syrk", alpha);
  GABBRO_REQUIRE_INPUT("syrk", A, 2);
  GABBRO_REQUIRE_COEFFICIENT("syrk", beta);
  GABBRO_REQUIRE_OUTPUT("syrk", C, 2);
  impl::MatrixRoutines<Exec, T>::syrk(exec, impl::Symmetry::Symmetric, uplo, op,
                                      impl::coefficient<T>(alpha), impl::describe_input(A),
                                      impl::coefficient<T>(beta), impl::describe(C));
}

/// C = alpha op(A) op(A)^H + beta C on the triangle `uplo`, with real alpha and beta. The imaginary
/// part of C's diagonal is ignored and stored as zero. Complex scalars refuse Trans.
template <class Exec, class AView, class CView, class Alpha = impl::Real<impl::ScalarOf<CView>>,
          class Beta = impl::Real<impl::ScalarOf<CView>>>
void herk(const Exec& exec, Uplo uplo, Op op, Alpha alpha, const AView& A, Beta beta,
          const CView& C) {
  using T = impl::ScalarOf<CView>;
  GABBRO_REQUIRE_HOST_CALL("herk");
  GABBRO_REQUIRE_REAL("herk", alpha);
  GABBRO_REQUIRE_INPUT("herk", A, 2);
  GABBRO_REQUIRE_REAL("herk", beta);
  GABBRO_REQUIRE_OUTPUT("herk", C, 2);
  impl::MatrixRoutines<Exec, T>::syrk(exec, impl::Symmetry::Hermitian, uplo, op,
                                      impl::coefficient<T>(alpha), impl::describe_input(A),
                                      impl::coefficient<T>(beta), impl::describe(C));
}

/// C = alpha (op(A) op(B)^T + op(B) op(A)^T) + beta C on the triangle `uplo`, where op(A) and op(B)
/// are n x k. Complex scalars refuse ConjTrans.
template <class Exec, class AView, class BView, class CView, class Alpha = impl::ScalarOf<CView>,
          class Beta = impl::ScalarOf<CView>>
void syr2k(const Exec& exec, Uplo uplo, Op op, Alpha alpha, const AView& A, const BView& B,
           Beta beta, const CView& C) {
  using T = impl::ScalarOf<CView>;
  GABBRO_REQUIRE_HOST_CALL("syr2k");
  GABBRO_REQUIRE_COEFFICIENT("syr2k", alpha);
  GABBRO_REQUIRE_INPUT("syr2k", A, 2);
  GABBRO_REQUIRE_INPUT("syr2k", B, 2);
  GABBRO_REQUIRE_COEFFICIENT("syr2k", beta);
  GABBRO_REQUIRE_OUTPUT("syr2k", C, 2);
  impl::MatrixRoutines<Exec, T>::syr2k(exec, impl::Symmetry::Symmetric, uplo, op,
                                       impl::coefficient<T>(alpha), impl::describe_input(A),
                                       impl::describe_input(B), impl::coefficient<T>(beta),
                                       impl::describe(C));
}

/// C = alpha op(A) op(B)^H + conj(alpha) op(B) op(A)^H + beta C on the triangle `uplo`, with a real
/// beta. The diagonal and the ops are as for herk.
template <class Exec, class AView, class BView, class CView, class Alpha = impl::ScalarOf<CView>,
          class Beta = impl::Real<impl::ScalarOf<CView>>>
void her2k(const Exec& exec, Uplo uplo, Op op, Alpha alpha, const AView& A, const BView& B,
           Beta beta, const CView& C) {
  using T = impl::ScalarOf<CView>;
  GABBRO_REQUIRE_HOST_CALL("her2k");
  GABBRO_REQUIRE_COEFFICIENT("her2k", alpha);
  GABBRO_REQUIRE_INPUT("her2k", A, 2);
  GABBRO_REQUIRE_INPUT("her2k", B, 2);
  GABBRO_REQUIRE_REAL("her2k", beta);
  GABBRO_REQUIRE_OUTPUT("her2k", C, 2);
  impl::MatrixRoutines<Exec, T>::syr2k(exec, impl::Symmetry::Hermitian, uplo, op,
                                       impl::coefficient<T>(alpha), impl::describe_input(A),
                                       impl::describe_input(B), impl::coefficient<T>(beta),
                                       impl::describe(C));
}

/// B = alpha op(A) B, or with Side::Right alpha B op(A). Only the triangle `uplo` of A is read, and
/// with Diag::Unit not its diagonal.
template <class Exec, class AView, class BView, class Alpha = impl::ScalarOf<BView>>
void trmm(const Exec& exec, Side side, Uplo uplo, Op op, Diag diag, Alpha alpha, const AView& A,
          const BView& B) {
  using T = impl::ScalarOf<BView>;
  GABBRO_REQUIRE_HOST_CALL("trmm");
  GABBRO_REQUIRE_COEFFICIENT("trmm", alpha);
  GABBRO_REQUIRE_INPUT("trmm", A, 2);
  GABBRO_REQUIRE_OUTPUT("trmm", B, 2);
  impl::MatrixRoutines<Exec, T>::triangular(exec, impl::Action::Multiply, side, uplo, op, diag,
                                            impl::coefficient<T>(alpha), impl::describe_input(A),
                                            impl::describe(B));
}

/// The same with the inverse of op(A). A zero on the diagonal gives Inf or NaN, not an error.
template <class Exec, class AView, class BView, class Alpha = impl::ScalarOf<BView>>
void trsm(const Exec& exec, Side side, Uplo uplo, Op op, Diag diag, Alpha alpha, const AView& A,
          const BView& B) {
  using T = impl::ScalarOf<BView>;
  GABBRO_REQUIRE_HOST_CALL("trsm");
  GABBRO_REQUIRE_COEFFICIENT("trsm", alpha);
  GABBRO_REQUIRE_INPUT("trsm", A, 2);
  GABBRO_REQUIRE_OUTPUT("trsm", B, 2);
  impl::MatrixRoutines<Exec, T>::triangular(exec, impl::Action::Solve, side, uplo, op, diag,
                                            impl::coefficient<T>(alpha), impl::describe_input(A),
                                            impl::describe(B));
}

}  // namespace gabbro
