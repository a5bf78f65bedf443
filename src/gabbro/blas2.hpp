// BLAS level 2. blas.hpp has the rules of every call.
#pragma once

#include <gabbro/flags.hpp>
#include <gabbro/impl/core/requirements.hpp>
#include <gabbro/impl/dense/blas/matrix_routines.hpp>

namespace gabbro {

/// y = alpha op(A) x + beta y. If x is empty, y is still scaled.
template <class Exec, class AView, class XView, class YView, class Alpha = impl::ScalarOf<YView>,
          class Beta = impl::ScalarOf<YView>>
void gemv(const Exec& exec, Op op, Alpha alpha, const AView& A, const XView& x, Beta beta,
          const YView& y) {
  using T = impl::ScalarOf<YView>;
  GABBRO_REQUIRE_HOST_CALL("gemv");
  GABBRO_REQUIRE_COEFFICIENT("gemv", alpha);
  GABBRO_REQUIRE_INPUT("gemv", A, 2);
  GABBRO_REQUIRE_INPUT("gemv", x, 1);
  GABBRO_REQUIRE_COEFFICIENT("gemv", beta);
  GABBRO_REQUIRE_OUTPUT("gemv", y, 1);
  impl::MatrixRoutines<Exec, T>::gemv(exec, op, impl::coefficient<T>(alpha),
                                      impl::describe_input(A), impl::describe_input(x),
                                      impl::coefficient<T>(beta), impl::describe(y));
}

/// A = alpha x y^T + A, for real scalars.
template <class Exec, class XView, class YView, class AView, class Alpha = impl::ScalarOf<AView>>
void ger(const Exec& exec, Alpha alpha, const XView& x, const YView& y, const AView& A) {
  using T = impl::ScalarOf<AView>;
  GABBRO_REQUIRE_HOST_CALL("ger");
  GABBRO_REQUIRE_COEFFICIENT("ger", alpha);
  GABBRO_REQUIRE_INPUT("ger", x, 1);
  GABBRO_REQUIRE_INPUT("ger", y, 1);
  GABBRO_REQUIRE_OUTPUT("ger", A, 2);
  static_assert(!impl::is_complex<T>, "gabbro::ger: for complex scalars, choose gerc or geru");
  impl::MatrixRoutines<Exec, T>::ger(exec, "ger", Op::Trans, impl::coefficient<T>(alpha),
                                     impl::describe_input(x), impl::describe_input(y),
                                     impl::describe(A));
}

/// A = alpha x y^T + A.
template <class Exec, class XView, class YView, class AView, class Alpha = impl::ScalarOf<AView>>
void geru(const Exec& exec, Alpha alpha, const XView& x, const YView& y, const AView& A) {
  using T = impl::ScalarOf<AView>;
  GABBRO_REQUIRE_HOST_CALL("geru");
  GABBRO_REQUIRE_COEFFICIENT("geru", alpha);
  GABBRO_REQUIRE_INPUT("geru", x, 1);
  GABBRO_REQUIRE_INPUT("geru", y, 1);
  GABBRO_REQUIRE_OUTPUT("geru", A, 2);
  impl::MatrixRoutines<Exec, T>::ger(exec, "geru", Op::Trans, impl::coefficient<T>(alpha),
                                     impl::describe_input(x), impl::describe_input(y),
                                     impl::describe(A));
}

/// A = alpha x y^H + A.
template <class Exec, class XView, class YView, class AView, class Alpha = impl::ScalarOf<AView>>
void gerc(const Exec& exec, Alpha alpha, const XView& x, const YView& y, const AView& A) {
  using T = impl::ScalarOf<AView>;
  GABBRO_REQUIRE_HOST_CALL("gerc");
  GABBRO_REQUIRE_COEFFICIENT("gerc", alpha);
  GABBRO_REQUIRE_INPUT("gerc", x, 1);
  GABBRO_REQUIRE_INPUT("gerc", y, 1);
  GABBRO_REQUIRE_OUTPUT("gerc", A, 2);
  impl::MatrixRoutines<Exec, T>::ger(exec, "gerc", Op::ConjTrans, impl::coefficient<T>(alpha),
                                     impl::describe_input(x), impl::describe_input(y),
                                     impl::describe(A));
}

/// y = alpha A x + beta y, where A is symmetric and only its triangle `uplo` is read.
template <class Exec, class AView, class XView, class YView, class Alpha = impl::ScalarOf<YView>,
          class Beta = impl::ScalarOf<YView>>
void symv(const Exec& exec, Uplo uplo, Alpha alpha, const AView& A, const XView& x, Beta beta,
          const YView& y) {
  using T = impl::ScalarOf<YView>;
  GABBRO_REQUIRE_HOST_CALL("symv");
  GABBRO_REQUIRE_COEFFICIENT("symv", alpha);
  GABBRO_REQUIRE_INPUT("symv", A, 2);
  GABBRO_REQUIRE_INPUT("symv", x, 1);
  GABBRO_REQUIRE_COEFFICIENT("symv", beta);
  GABBRO_REQUIRE_OUTPUT("symv", y, 1);
  impl::MatrixRoutines<Exec, T>::symv(
      exec, impl::Symmetry::Symmetric, uplo, impl::coefficient<T>(alpha), impl::describe_input(A),
      impl::describe_input(x), impl::coefficient<T>(beta), impl::describe(y));
}

/// The same for a Hermitian A. The imaginary part of its diagonal is ignored.
template <class Exec, class AView, class XView, class YView, class Alpha = impl::ScalarOf<YView>,
          class Beta = impl::ScalarOf<YView>>
void hemv(const Exec& exec, Uplo uplo, Alpha alpha, const AView& A, const XView& x, Beta beta,
          const YView& y) {
  using T = impl::ScalarOf<YView>;
  GABBRO_REQUIRE_HOST_CALL("hemv");
  GABBRO_REQUIRE_COEFFICIENT("hemv", alpha);
  GABBRO_REQUIRE_INPUT("hemv", A, 2);
  GABBRO_REQUIRE_INPUT("hemv", x, 1);
  GABBRO_REQUIRE_COEFFICIENT("hemv", beta);
  GABBRO_REQUIRE_OUTPUT("hemv", y, 1);
  impl::MatrixRoutines<Exec, T>::symv(
      exec, impl::Symmetry::Hermitian, uplo, impl::coefficient<T>(alpha), impl::describe_input(A),
      impl::describe_input(x), impl::coefficient<T>(beta), impl::describe(y));
}

/// x = op(A)^-1 x, where only the triangle `uplo` of A is read, and with Diag::Unit not its
/// diagonal. A zero on the diagonal gives Inf or NaN, not an error.
template <class Exec, class AView, class XView>
void trsv(const Exec& exec, Uplo uplo, Op op, Diag diag, const AView& A, const XView& x) {
  using T = impl::ScalarOf<XView>;
  GABBRO_REQUIRE_HOST_CALL("trsv");
  GABBRO_REQUIRE_INPUT("trsv", A, 2);
  GABBRO_REQUIRE_OUTPUT("trsv", x, 1);
  impl::MatrixRoutines<Exec, T>::triangular_vector(exec, impl::Action::Solve, uplo, op, diag,
                                                   impl::describe_input(A), impl::describe(x));
}

/// x = op(A) x, with the triangle of trsv.
template <class Exec, class AView, class XView>
void trmv(const Exec& exec, Uplo uplo, Op op, Diag diag, const AView& A, const XView& x) {
  using T = impl::ScalarOf<XView>;
  GABBRO_REQUIRE_HOST_CALL("trmv");
  GABBRO_REQUIRE_INPUT("trmv", A, 2);
  GABBRO_REQUIRE_OUTPUT("trmv", x, 1);
  impl::MatrixRoutines<Exec, T>::triangular_vector(exec, impl::Action::Multiply, uplo, op, diag,
                                                   impl::describe_input(A), impl::describe(x));
}

/// A = alpha x x^T + A on the triangle `uplo`.
template <class Exec, class XView, class AView, class Alpha = impl::ScalarOf<AView>>
void syr(const Exec& exec, Uplo uplo, Alpha alpha, const XView& x, const AView& A) {
  using T = impl::ScalarOf<AView>;
  GABBRO_REQUIRE_HOST_CALL("syr");
  GABBRO_REQUIRE_COEFFICIENT("syr", alpha);
  GABBRO_REQUIRE_INPUT("syr", x, 1);
  GABBRO_REQUIRE_OUTPUT("syr", A, 2);
  impl::MatrixRoutines<Exec, T>::syr(exec, impl::Symmetry::Symmetric, uplo,
                                     impl::coefficient<T>(alpha), impl::describe_input(x),
                                     impl::describe(A));
}

/// A = alpha x x^H + A on the triangle `uplo`, with a real alpha. The imaginary part of A's
/// diagonal is ignored and stored as zero.
template <class Exec, class XView, class AView, class Alpha = impl::Real<impl::ScalarOf<AView>>>
void her(const Exec& exec, Uplo uplo, Alpha alpha, const XView& x, const AView& A) {
  using T = impl::ScalarOf<AView>;
  GABBRO_REQUIRE_HOST_CALL("her");
  GABBRO_REQUIRE_REAL("her", alpha);
  GABBRO_REQUIRE_INPUT("her", x, 1);
  GABBRO_REQUIRE_OUTPUT("her", A, 2);
  impl::MatrixRoutines<Exec, T>::syr(exec, impl::Symmetry::Hermitian, uplo,
                                     impl::coefficient<T>(alpha), impl::describe_input(x),
                                     impl::describe(A));
}

/// A = alpha (x y^T + y x^T) + A on the triangle `uplo`.
template <class Exec, class XView, class YView, class AView, class Alpha = impl::ScalarOf<AView>>
void syr2(const Exec& exec, Uplo uplo, Alpha alpha, const XView& x, const YView& y,
          const AView& A) {
  using T = impl::ScalarOf<AView>;
  GABBRO_REQUIRE_HOST_CALL("syr2");
  GABBRO_REQUIRE_COEFFICIENT("syr2", alpha);
  GABBRO_REQUIRE_INPUT("syr2", x, 1);
  GABBRO_REQUIRE_INPUT("syr2", y, 1);
  GABBRO_REQUIRE_OUTPUT("syr2", A, 2);
  impl::MatrixRoutines<Exec, T>::syr2(exec, impl::Symmetry::Symmetric, uplo,
                                      impl::coefficient<T>(alpha), impl::describe_input(x),
                                      impl::describe_input(y), impl::describe(A));
}

/// A = alpha x y^H + conj(alpha) y x^H + A on the triangle `uplo`, with the diagonal of her.
template <class Exec, class XView, class YView, class AView, class Alpha = impl::ScalarOf<AView>>
void her2(const Exec& exec, Uplo uplo, Alpha alpha, const XView& x, const YView& y,
          const AView& A) {
  using T = impl::ScalarOf<AView>;
  GABBRO_REQUIRE_HOST_CALL("her2");
  GABBRO_REQUIRE_COEFFICIENT("her2", alpha);
  GABBRO_REQUIRE_INPUT("her2", x, 1);
  GABBRO_REQUIRE_INPUT("her2", y, 1);
  GABBRO_REQUIRE_OUTPUT("her2", A, 2);
  impl::MatrixRoutines<Exec, T>::syr2(exec, impl::Symmetry::Hermitian, uplo,
                                      impl::coefficient<T>(alpha), impl::describe_input(x),
                                      impl::describe_input(y), impl::describe(A));
}

}  // namespace gabbro
