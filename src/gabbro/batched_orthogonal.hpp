// QR, QL and least squares of many matrices at once, each in LAPACK's storage.
//
// A, B and C may all be Ragged. tau then has at least as many columns as any member has
// reflectors, which are min(m, n), and the rest of a member's row is left alone.
#pragma once

#include <gabbro/flags.hpp>
#include <gabbro/impl/core/requirements.hpp>
#include <gabbro/impl/dense/qr/batched/batched.hpp>
#include <gabbro/impl/dense/qr/pivoted/pivoted.hpp>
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
  GABBRO_REQUIRE_SHARED("batched::ormqr", tau, 2);
  GABBRO_REQUIRE_SIDES_LIKE("batched::ormqr", C, C);
  impl::batched_ormqr(exec, impl::Factors::QR, side, op, impl::input_members(A, C),
                      impl::input_rows(tau, C), impl::sides_of(side, C));
}

/// The same with the k reflectors that geqlf left in the last columns of A.
template <class Exec, class AView, class TauView, class CView>
void ormql(const Exec& exec, Side side, Op op, const AView& A, const TauView& tau, const CView& C) {
  using T = impl::ScalarOf<CView>;
  GABBRO_REQUIRE_HOST_CALL("batched::ormql");
  GABBRO_REQUIRE_INPUT_LIKE("batched::ormql", A, C);
  GABBRO_REQUIRE_SHARED("batched::ormql", tau, 2);
  GABBRO_REQUIRE_SIDES_LIKE("batched::ormql", C, C);
  impl::batched_ormqr(exec, impl::Factors::QL, side, op, impl::input_members(A, C),
                      impl::input_rows(tau, C), impl::sides_of(side, C));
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
/// depends on those before it, to rounding, and then that member's B is unchanged: gelsy solves
/// those. Does not wait. Throws std::invalid_argument on a wrong shape, and if arguments overlap.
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

/// Overwrites each m x n member, with m >= n, by the first n columns of its Q. tau is batch x k,
/// with k <= n, and the reflectors are in its first k columns. A ragged member has n of them.
template <class Exec, class AView, class TauView>
void orgqr(const Exec& exec, const AView& A, const TauView& tau) {
  using T = impl::ScalarOf<AView>;
  GABBRO_REQUIRE_HOST_CALL("batched::orgqr");
  GABBRO_REQUIRE_OUTPUT_BATCH("batched::orgqr", A);
  GABBRO_REQUIRE_SHARED("batched::orgqr", tau, 2);
  impl::batched_orgqr(exec, impl::Factors::QR, impl::members_of(A), impl::input_rows(tau, A));
}

/// Overwrites each m x n member, with m >= n, by the last n columns of its Q. tau is batch x k,
/// with k <= n, and the reflectors are in its last k columns.
template <class Exec, class AView, class TauView>
void orgql(const Exec& exec, const AView& A, const TauView& tau) {
  using T = impl::ScalarOf<AView>;
  GABBRO_REQUIRE_HOST_CALL("batched::orgql");
  GABBRO_REQUIRE_OUTPUT_BATCH("batched::orgql", A);
  GABBRO_REQUIRE_SHARED("batched::orgql", tau, 2);
  impl::batched_orgqr(exec, impl::Factors::QL, impl::members_of(A), impl::input_rows(tau, A));
}

/// LAPACK's other name for orgqr.
template <class Exec, class AView, class TauView>
void ungqr(const Exec& exec, const AView& A, const TauView& tau) {
  batched::orgqr(exec, A, tau);
}

/// LAPACK's other name for orgql.
template <class Exec, class AView, class TauView>
void ungql(const Exec& exec, const AView& A, const TauView& tau) {
  batched::orgql(exec, A, tau);
}

/// A P = Q R in place, with the longest remaining column first in each step. Column j of A P is
/// column columns(member, j) of A, counted from 0. `columns` is batch x n ints, and only written.
template <class Exec, class AView, class ColumnView, class TauView>
void geqp3(const Exec& exec, const AView& A, const ColumnView& columns, const TauView& tau) {
  using T = impl::ScalarOf<AView>;
  GABBRO_REQUIRE_HOST_CALL("batched::geqp3");
  GABBRO_REQUIRE_OUTPUT_BATCH("batched::geqp3", A);
  GABBRO_REQUIRE_OUTPUT_OF("batched::geqp3", columns, 2, int, "int");
  GABBRO_REQUIRE_OUTPUT("batched::geqp3", tau, 2);
  impl::PivotedQr<Exec, T>::geqp3(exec, impl::members_of(A), impl::describe(columns),
                                  impl::describe(tau));
}

/// For each member, the X of least norm that minimizes ||A X - B||, at any rank. Shapes are those
/// of gels, and A is left undefined. `rank` gets the order of R's largest leading triangle whose
/// estimated condition is under 1 / rcond. Inf or NaN in a member gives it a rank of 0, and NaN for
/// X.
template <class Exec, class AView, class BView, class RankView>
void gelsy(const Exec& exec, const AView& A, const BView& B, double rcond, const RankView& rank) {
  using T = impl::ScalarOf<AView>;
  GABBRO_REQUIRE_HOST_CALL("batched::gelsy");
  GABBRO_REQUIRE_OUTPUT_BATCH("batched::gelsy", A);
  GABBRO_REQUIRE_SIDES_LIKE("batched::gelsy", B, A);
  GABBRO_REQUIRE_OUTPUT_OF("batched::gelsy", rank, 1, int, "int");
  impl::PivotedQr<Exec, T>::gelsy(exec, impl::members_of(A), impl::sides_of(Side::Left, B),
                                  static_cast<impl::Real<T>>(rcond), impl::describe(rank));
}

/// The same with an rcond of max(m, n) machine epsilons.
template <class Exec, class AView, class BView, class RankView>
void gelsy(const Exec& exec, const AView& A, const BView& B, const RankView& rank) {
  using T = impl::ScalarOf<AView>;
  GABBRO_REQUIRE_HOST_CALL("batched::gelsy");
  GABBRO_REQUIRE_OUTPUT_BATCH("batched::gelsy", A);
  GABBRO_REQUIRE_SIDES_LIKE("batched::gelsy", B, A);
  GABBRO_REQUIRE_OUTPUT_OF("batched::gelsy", rank, 1, int, "int");
  impl::PivotedQr<Exec, T>::gelsy(exec, impl::members_of(A), impl::sides_of(Side::Left, B),
                                  std::nullopt, impl::describe(rank));
}

}  // namespace gabbro::batched
