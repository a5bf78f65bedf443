// QR and QL factorizations in LAPACK's storage, and what uses them. A wrong shape or flag throws
// std::invalid_argument before anything is written. Only gels waits.
#pragma once

#include <gabbro/flags.hpp>
#include <gabbro/impl/core/requirements.hpp>
#include <gabbro/impl/dense/qr/orthogonal.hpp>

namespace gabbro {

/// A = Q R, in place, for any m x n. R is on and above the diagonal, and tau has min(m, n) entries.
/// Q = H_0 H_1 ..., where H_j = I - tau(j) v v^H, and v is 1 on the diagonal and column j of A
/// below it.
template <class Exec, class AView, class TauView>
void geqrf(const Exec& exec, const AView& A, const TauView& tau) {
  using T = impl::ScalarOf<AView>;
  GABBRO_REQUIRE_HOST_CALL("geqrf");
  GABBRO_REQUIRE_OUTPUT("geqrf", A, 2);
  GABBRO_REQUIRE_OUTPUT("geqrf", tau, 1);
  impl::Orthogonal<Exec, T>::factor(exec, impl::Factors::QR, impl::describe(A),
                                    impl::describe(tau));
}

/// A = Q L: the same, from the other corner. L is on and below the diagonal that ends in A's last
/// entry, and the vectors are above it, in the last min(m, n) columns. Q = ... H_1 H_0.
template <class Exec, class AView, class TauView>
void geqlf(const Exec& exec, const AView& A, const TauView& tau) {
  using T = impl::ScalarOf<AView>;
  GABBRO_REQUIRE_HOST_CALL("geqlf");
  GABBRO_REQUIRE_OUTPUT("geqlf", A, 2);
  GABBRO_REQUIRE_OUTPUT("geqlf", tau, 1);
  impl::Orthogonal<Exec, T>::factor(exec, impl::Factors::QL, impl::describe(A),
                                    impl::describe(tau));
}

/// C = op(Q) C, or with Side::Right C op(Q). Q is m x m, from the first k columns of geqrf's A,
/// where k is the length of tau. C has rank 2, or is one vector. Complex scalars refuse Trans.
template <class Exec, class AView, class TauView, class CView>
void ormqr(const Exec& exec, Side side, Op op, const AView& A, const TauView& tau, const CView& C) {
  using T = impl::ScalarOf<CView>;
  GABBRO_REQUIRE_HOST_CALL("ormqr");
  GABBRO_REQUIRE_INPUT("ormqr", A, 2);
  GABBRO_REQUIRE_INPUT("ormqr", tau, 1);
  GABBRO_REQUIRE_OUTPUT_EITHER("ormqr", C, 1, 2);
  impl::Orthogonal<Exec, T>::apply(exec, impl::Factors::QR, side, op, impl::describe_input(A),
                                   impl::describe_input(tau), impl::describe(C));
}

/// The same, from the last k columns of geqlf's A.
template <class Exec, class AView, class TauView, class CView>
void ormql(const Exec& exec, Side side, Op op, const AView& A, const TauView& tau, const CView& C) {
  using T = impl::ScalarOf<CView>;
  GABBRO_REQUIRE_HOST_CALL("ormql");
  GABBRO_REQUIRE_INPUT("ormql", A, 2);
  GABBRO_REQUIRE_INPUT("ormql", tau, 1);
  GABBRO_REQUIRE_OUTPUT_EITHER("ormql", C, 1, 2);
  impl::Orthogonal<Exec, T>::apply(exec, impl::Factors::QL, side, op, impl::describe_input(A),
                                   impl::describe_input(tau), impl::describe(C));
}

/// Overwrites the m x n A, whose first k columns are geqrf's, with the first n columns of Q. k is
/// the length of tau, and m >= n >= k.
template <class Exec, class AView, class TauView>
void orgqr(const Exec& exec, const AView& A, const TauView& tau) {
  using T = impl::ScalarOf<AView>;
  GABBRO_REQUIRE_HOST_CALL("orgqr");
  GABBRO_REQUIRE_OUTPUT("orgqr", A, 2);
  GABBRO_REQUIRE_INPUT("orgqr", tau, 1);
  impl::Orthogonal<Exec, T>::form(exec, impl::Factors::QR, impl::describe(A),
                                  impl::describe_input(tau));
}

/// The same with the last k columns of geqlf's A, and the last n of Q.
template <class Exec, class AView, class TauView>
void orgql(const Exec& exec, const AView& A, const TauView& tau) {
  using T = impl::ScalarOf<AView>;
  GABBRO_REQUIRE_HOST_CALL("orgql");
  GABBRO_REQUIRE_OUTPUT("orgql", A, 2);
  GABBRO_REQUIRE_INPUT("orgql", tau, 1);
  impl::Orthogonal<Exec, T>::form(exec, impl::Factors::QL, impl::describe(A),
                                  impl::describe_input(tau));
}

/// Solves A X = B for an m x n A of full rank: in the least-squares sense if m >= n, and otherwise
/// with the shortest X. B has max(m, n) rows, or is one such vector. It starts with the m rows of
/// the right-hand side, and ends with X in its first n. A is overwritten with its factors.
///
/// Waits, and returns 0. If column j (row j, if m < n) is the first that depends on those before
/// it, to rounding, it returns j + 1 and leaves B as it was. batched::gelsy solves at any rank.
template <class Exec, class AView, class BView>
[[nodiscard]] int gels(const Exec& exec, const AView& A, const BView& B) {
  using T = impl::ScalarOf<AView>;
  GABBRO_REQUIRE_HOST_CALL("gels");
  GABBRO_REQUIRE_OUTPUT("gels", A, 2);
  GABBRO_REQUIRE_OUTPUT_EITHER("gels", B, 1, 2);
  return impl::Orthogonal<Exec, T>::gels(exec, impl::describe(A),
                                         impl::facing(Side::Left, impl::describe(B)));
}

// LAPACK's names for complex scalars. Either name takes all four.

template <class Exec, class AView, class TauView, class CView>
void unmqr(const Exec& exec, Side side, Op op, const AView& A, const TauView& tau, const CView& C) {
  ormqr(exec, side, op, A, tau, C);
}

template <class Exec, class AView, class TauView, class CView>
void unmql(const Exec& exec, Side side, Op op, const AView& A, const TauView& tau, const CView& C) {
  ormql(exec, side, op, A, tau, C);
}

template <class Exec, class AView, class TauView>
void ungqr(const Exec& exec, const AView& A, const TauView& tau) {
  orgqr(exec, A, tau);
}

template <class Exec, class AView, class TauView>
void ungql(const Exec& exec, const AView& A, const TauView& tau) {
  orgql(exec, A, tau);
}

}  // namespace gabbro
