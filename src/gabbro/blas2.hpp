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
  impl::MatrixRoutines<Exec, T>::trsv(exec, uplo, op, diag, impl::describe_input(A),
                                      impl::describe(x));
}

}  // namespace gabbro
