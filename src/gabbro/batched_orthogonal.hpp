// QR, QL and least squares of many matrices at once, each in LAPACK's storage.
//
// A, B and C may all be Ragged. tau then has at least as many columns as any member has
// reflectors, which are min(m, n), and the rest of a member's row is left alone.
#pragma once

#include <gabbro/flags.hpp>
#include <gabbro/impl/core/requirements.hpp>
#include <gabbro/impl/dense/qr/batched/batched.hpp>
#include <gabbro/ragged.hpp>

namespace gabbro::batched {

/// A = Q R in place, for each member. A is batch x m x n, and tau is batch x min(m, n).
///
/// Does not wait. Throws std::invalid_argument on a wrong shape.
template <class Exec, class AView, class TauView>
void geqrf(const Exec& exec, const AView& A, const TauView& tau) {
  using T = impl::ScalarOf<AView>;
  GABBRO_REQUIRE_HOST_CALL("batched::geqrf");
  GABBRO_REQUIRE_OUTPUT_BATCH("batched::geqrf", A);
  GABBRO_REQUIRE_OUTPUT("batched::geqrf", tau, 2);
  impl::batched_geqrf(exec, impl::Factors::QR, impl::members_of(A), impl::describe(tau));
}

/// A = Q L in place, for each member. Shapes and failures are geqrf's.
template <class Exec, class AView, class TauView>
void geqlf(const Exec& exec, const AView& A, const TauView& tau) {
  using T = impl::ScalarOf<AView>;
  GABBRO_REQUIRE_HOST_CALL("batched::geqlf");
  GABBRO_REQUIRE_OUTPUT_BATCH("batched::geqlf", A);
  GABBRO_REQUIRE_OUTPUT("batched::geqlf", tau, 2);
  impl::batched_geqrf(exec, impl::Factors::QL, impl::members_of(A), impl::describe(tau));
}

/// C = op(Q) C or C op(Q) for each member, with the k reflectors that geqrf left in the first
/// columns of A. tau is batch x k. A has as many rows as C or, for Side::Right, as C has columns.
/// A rank-2 C is one vector for each member: a column from the left, and a row from the right.
///
/// Does not wait. Throws std::invalid_argument on a wrong shape, on Trans with complex scalars, and
/// if C overlaps the reflectors or tau.
template <class Exec, class AView, class TauView, class CView>
void ormqr(const Exec& exec, Side side, Op op, const AView& A, const TauView& tau, const CView& C) {
  using T = impl::ScalarOf<CView>;
  GABBRO_REQUIRE_HOST_CALL("batched::ormqr");
  GABBRO_REQUIRE_INPUT_LIKE("batched::ormqr", A, C);
  GABBRO_REQUIRE_INPUT("batched::ormqr", tau, 2);
  GABBRO_REQUIRE_SIDES_LIKE("batched::ormqr", C, C);
  impl::batched_ormqr(exec, impl::Factors::QR, side, op, impl::input_members(A),
                      impl::describe_input(tau), impl::sides_of(side, C));
}

/// The same with the k reflectors that geqlf left in the last columns of A.
template <class Exec, class AView, class TauView, class CView>
void ormql(const Exec& exec, Side side, Op op, const AView& A, const TauView& tau, const CView& C) {
  using T = impl::ScalarOf<CView>;
  GABBRO_REQUIRE_HOST_CALL("batched::ormql");
  GABBRO_REQUIRE_INPUT_LIKE("batched::ormql", A, C);
  GABBRO_REQUIRE_INPUT("batched::ormql", tau, 2);
  GABBRO_REQUIRE_SIDES_LIKE("batched::ormql", C, C);
  impl::batched_ormqr(exec, impl::Factors::QL, side, op, impl::input_members(A),
                      impl::describe_input(tau), impl::sides_of(side, C));
}

/// LAPACK's other name for ormqr.
template <class Exec, class AView, class TauView, class CView>
void unmqr(const Exec& exec, Side side, Op op, const AView& A, const TauView& tau, const CView& C) {
  batched::ormqr(exec, side, op, A, tau, C);
}

/// LAPACK's other name for ormql.
template <class Exec, class AView, class TauView, class CView>
void unmql(const Exec& exec, Side side, Op op, const AView& A, const TauView& tau, const CView& C) {
  batched::ormql(exec, side, op, A, tau, C);
}

/// For each member, the X that minimizes ||A X - B|| or, if m < n, the solution of least norm. A is
/// batch x m x n, and is overwritten by its factors. B is batch x max(m, n) x nrhs, or of rank 2
/// for one vector each: its first m rows are read, and X fills the first n.
///
/// info has an int for each member: 0, or j + 1 if column j (row j, if m < n) is the first that
/// depends on those before it, to rounding, and then that member's B is unchanged. Does not wait.
/// Throws std::invalid_argument on a wrong shape, and if arguments overlap.
template <class Exec, class AView, class BView, class InfoView>
void gels(const Exec& exec, const AView& A, const BView& B, const InfoView& info) {
  using T = impl::ScalarOf<AView>;
  GABBRO_REQUIRE_HOST_CALL("batched::gels");
  GABBRO_REQUIRE_OUTPUT_BATCH("batched::gels", A);
  GABBRO_REQUIRE_SIDES_LIKE("batched::gels", B, A);
  GABBRO_REQUIRE_OUTPUT_OF("batched::gels", info, 1, int, "int");
  impl::batched_gels(exec, impl::members_of(A), impl::sides_of(Side::Left, B),
                     impl::describe(info));
}

}  // namespace gabbro::batched
