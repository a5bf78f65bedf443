// Eigenvalues and singular values of many small matrices. batched.hpp has the rules of these calls.
//
// The values are real, with a row for each member. `info` has an int for each: 0, or 1 if the
// member holds NaN or Inf or did not converge. Unless it is 0, that member's values and vectors are
// NaN.
#pragma once

#include <gabbro/flags.hpp>
#include <gabbro/impl/dense/spectral/spectral.hpp>
#include <gabbro/ragged.hpp>

#define GABBRO_SPECTRUM_CHECKS(routine, values)                                          \
  using T = impl::ScalarOf<AView>;                                                       \
  GABBRO_REQUIRE_HOST_CALL(routine);                                                     \
  GABBRO_REQUIRE_OUTPUT_OF(routine, values, 2, impl::Real<T>, "the matching real type"); \
  GABBRO_REQUIRE_OUTPUT_OF(routine, info, 1, int, "int")

namespace gabbro::batched {

/// A = Z diag(w) Z^H, for a Hermitian A that is read from the triangle `uplo`. w ascends. With
/// Job::Vectors, Z replaces A. Otherwise that triangle is left undefined, and the other unchanged.
template <class Exec, class AView, class WView, class InfoView>
void syev(const Exec& exec, Job job, Uplo uplo, const AView& A, const WView& w,
          const InfoView& info) {
  GABBRO_SPECTRUM_CHECKS("batched::syev", w);
  GABBRO_REQUIRE_OUTPUT_BATCH("batched::syev", A);
  impl::Spectral<Exec, T>::syev(exec, job, uplo, impl::members_of(A), impl::describe(w),
                                impl::describe(info));
}

/// The same for A z = w B z, with Z^H B Z = I. B's triangle gets its Cholesky factor. The info is
/// n + j + 1 if B's pivot j is not positive and finite.
template <class Exec, class AView, class BView, class WView, class InfoView>
void sygv(const Exec& exec, Job job, Uplo uplo, const AView& A, const BView& B, const WView& w,
          const InfoView& info) {
  GABBRO_SPECTRUM_CHECKS("batched::sygv", w);
  GABBRO_REQUIRE_OUTPUT_BATCH("batched::sygv", A);
  GABBRO_REQUIRE_OUTPUT_LIKE("batched::sygv", B, A, 3);
  impl::Spectral<Exec, T>::sygv(exec, job, uplo, impl::members_of(A), impl::members_of(B),
                                impl::describe(w), impl::describe(info));
}

/// LAPACK's other name for syev.
template <class... Arguments>
void heev(const Arguments&... arguments) {
  batched::syev(arguments...);
}

/// LAPACK's other name for sygv.
template <class... Arguments>
void hegv(const Arguments&... arguments) {
  batched::sygv(arguments...);
}

/// A = U diag(s) Vh, for an m x n A that is only read. With k = min(m, n), U is m x k and Vh is
/// k x n. s descends.
template <class Exec, class AView, class SView, class UView, class VView, class InfoView>
void gesvd(const Exec& exec, const AView& A, const SView& s, const UView& U, const VView& Vh,
           const InfoView& info) {
  GABBRO_SPECTRUM_CHECKS("batched::gesvd", s);
  GABBRO_REQUIRE_OUTPUT_BATCH("batched::gesvd", U);
  GABBRO_REQUIRE_OUTPUT_LIKE("batched::gesvd", Vh, U, 3);
  GABBRO_REQUIRE_INPUT_LIKE("batched::gesvd", A, U);
  impl::Spectral<Exec, T>::gesvd(exec, Job::Vectors, impl::input_members(A, U), impl::describe(s),
                                 impl::members_of(U), impl::members_of(Vh), impl::describe(info));
}

/// The values alone.
template <class Exec, class AView, class SView, class InfoView>
void gesvd(const Exec& exec, const AView& A, const SView& s, const InfoView& info) {
  GABBRO_SPECTRUM_CHECKS("batched::gesvd", s);
  GABBRO_REQUIRE_INPUT_LIKE("batched::gesvd", A, A);
  impl::Spectral<Exec, T>::gesvd(exec, Job::Values, impl::input_members(A, s), impl::describe(s),
                                 {}, {}, impl::describe(info));
}

}  // namespace gabbro::batched

#undef GABBRO_SPECTRUM_CHECKS
