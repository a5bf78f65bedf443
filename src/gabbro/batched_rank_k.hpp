// Rank-2k updates of many matrices at once.
#pragma once

#include <gabbro/flags.hpp>
#include <gabbro/impl/core/requirements.hpp>
#include <gabbro/impl/rank_k/rank_2k.hpp>

namespace gabbro::batched {

/// C = alpha (A B^T + B A^T) + beta C on the triangle `uplo` of each member; with Op::Trans,
/// C = alpha (A^T B + B^T A) + beta C. C is batch x n x n. A and B are batch x n x k, or
/// batch x k x n when transposed. alpha and beta are real numbers or, for complex Views, also
/// std::complex, Kokkos::complex or {re, im}.
///
/// Does not wait. Throws std::invalid_argument on a wrong shape, on ConjTrans with complex scalars,
/// and if C is A or B.
template <class Exec, class AView, class BView, class CView, class Alpha = impl::ScalarOf<CView>,
          class Beta = impl::ScalarOf<CView>>
void syr2k(const Exec& exec, Uplo uplo, Op op, Alpha alpha, const AView& A, const BView& B,
           Beta beta, const CView& C) {
  using T = impl::ScalarOf<CView>;
  GABBRO_REQUIRE_BUILT("batched::syr2k");
  GABBRO_REQUIRE_COEFFICIENT("batched::syr2k", alpha);
  GABBRO_REQUIRE_INPUT("batched::syr2k", A, 3);
  GABBRO_REQUIRE_INPUT("batched::syr2k", B, 3);
  GABBRO_REQUIRE_COEFFICIENT("batched::syr2k", beta);
  GABBRO_REQUIRE_OUTPUT("batched::syr2k", C, 3);
  impl::rank_2k(exec, impl::Symmetry::Symmetric, uplo, op, impl::coefficient<T>(alpha),
                impl::describe_input(A), impl::describe_input(B), impl::coefficient<T>(beta),
                impl::describe(C));
}

/// C = alpha A B^H + conj(alpha) B A^H + beta C on the triangle `uplo` of each member; with
/// Op::ConjTrans, C = alpha A^H B + conj(alpha) B^H A + beta C. beta is real. The imaginary part of
/// C's diagonal is ignored and stored as zero. For real scalars this is syr2k.
///
/// Shapes and failures are syr2k's, but that complex scalars refuse Trans and take ConjTrans.
template <class Exec, class AView, class BView, class CView, class Alpha = impl::ScalarOf<CView>,
          class Beta = impl::Real<impl::ScalarOf<CView>>>
void her2k(const Exec& exec, Uplo uplo, Op op, Alpha alpha, const AView& A, const BView& B,
           Beta beta, const CView& C) {
  using T = impl::ScalarOf<CView>;
  GABBRO_REQUIRE_BUILT("batched::her2k");
  GABBRO_REQUIRE_COEFFICIENT("batched::her2k", alpha);
  GABBRO_REQUIRE_INPUT("batched::her2k", A, 3);
  GABBRO_REQUIRE_INPUT("batched::her2k", B, 3);
  GABBRO_REQUIRE_REAL("batched::her2k", beta);
  GABBRO_REQUIRE_OUTPUT("batched::her2k", C, 3);
  impl::rank_2k(exec, impl::Symmetry::Hermitian, uplo, op, impl::coefficient<T>(alpha),
                impl::describe_input(A), impl::describe_input(B), impl::coefficient<T>(beta),
                impl::describe(C));
}

}  // namespace gabbro::batched
