// QR, QL and least squares by one team, in LAPACK's storage. team.hpp has the rules of these calls.
#pragma once

#include <gabbro/flags.hpp>
#include <gabbro/impl/core/team_requirements.hpp>
#include <gabbro/impl/dense/qr/pivoted/least_norm.hpp>
#include <gabbro/impl/dense/qr/team_least_squares.hpp>

#define GABBRO_TEAM_FACTOR_CHECKS(routine)                                               \
  using Exec = typename Team::execution_space;                                           \
  using T = impl::ScalarOf<AView>;                                                       \
  GABBRO_REQUIRE_SCALAR(routine);                                                        \
  GABBRO_REQUIRE_OUTPUT(routine, A, 2);                                                  \
  GABBRO_REQUIRE_OUTPUT(routine, tau, 1);                                                \
  GABBRO_ABORT_UNLESS(routine, tau.extent(0) == impl::smaller(A.extent(0), A.extent(1)), \
                      "tau needs min(m, n) entries");                                    \
  GABBRO_ABORT_IF_REPEATS(routine, A, true);                                             \
  GABBRO_ABORT_IF_REPEATS(routine, tau, true);                                           \
  GABBRO_ABORT_IF_OVERLAP(routine, tau, A)

#define GABBRO_TEAM_MULTIPLY_CHECKS(routine, of_ql)                                             \
  using Exec = typename Team::execution_space;                                                  \
  using T = impl::ScalarOf<CView>;                                                              \
  GABBRO_REQUIRE_SCALAR(routine);                                                               \
  GABBRO_REQUIRE_INPUT(routine, A, 2);                                                          \
  GABBRO_REQUIRE_INPUT(routine, tau, 1);                                                        \
  GABBRO_REQUIRE_OUTPUT_EITHER(routine, C, 1, 2);                                               \
  GABBRO_ABORT_UNLESS_EITHER(routine, side, Side, Left, Right);                                 \
  GABBRO_ABORT_UNLESS_TRANSPOSE(routine, op, ConjTrans, Trans);                                 \
  GABBRO_ABORT_UNLESS(routine, tau.extent(0) <= impl::smaller(A.extent(0), A.extent(1)),        \
                      "tau has more entries than A has rows or columns");                       \
  GABBRO_ABORT_UNLESS(                                                                          \
      routine,                                                                                  \
      impl::facing(side, impl::describe_in_kernel(C)).rows == impl::describe_in_kernel(A).rows, \
      "C needs as many rows as A or, for Side::Right, that many columns");                      \
  GABBRO_ABORT_IF_REPEATS(routine, C, true);                                                    \
  GABBRO_ABORT_IF_PARTS_OVERLAP(                                                                \
      routine, C, {}, A,                                                                        \
      impl::UsedPart::reflectors(of_ql, A.extent_int(0), A.extent_int(1), tau.extent_int(0)));  \
  GABBRO_ABORT_IF_OVERLAP(routine, C, tau)

namespace gabbro::team {

/// A = Q R in place, for any m x n. tau has min(m, n) entries.
template <class Team, class AView, class TauView>
KOKKOS_FUNCTION void geqrf(const Team& member, const AView& A, const TauView& tau) {
  GABBRO_TEAM_FACTOR_CHECKS("team::geqrf");
  impl::team_factor_qr(member, impl::describe_in_kernel(A), impl::describe_in_kernel(tau));
}

/// A = Q L in place, for any m x n. tau has min(m, n) entries.
template <class Team, class AView, class TauView>
KOKKOS_FUNCTION void geqlf(const Team& member, const AView& A, const TauView& tau) {
  GABBRO_TEAM_FACTOR_CHECKS("team::geqlf");
  impl::team_factor_qr(member, impl::describe_in_kernel(A).reversed(),
                       impl::describe_in_kernel(tau).reversed());
}

/// C = op(Q) C or C op(Q), for the reflectors that geqrf left in the first columns of A, one for
/// each entry of tau. A rank-1 C is a column from the left, and a row from the right. Complex
/// scalars refuse Op::Trans.
template <class Team, class AView, class TauView, class CView>
KOKKOS_FUNCTION void ormqr(const Team& member, Side side, Op op, const AView& A, const TauView& tau,
                           const CView& C) {
  GABBRO_TEAM_MULTIPLY_CHECKS("team::ormqr", false);
  impl::team_multiply_by_q(member, impl::FormOfQ::of(side, op), impl::describe_input_in_kernel(A),
                           impl::describe_input_in_kernel(tau),
                           impl::facing(side, impl::describe_in_kernel(C)));
}

/// The same for the reflectors that geqlf left in the last columns of A.
template <class Team, class AView, class TauView, class CView>
KOKKOS_FUNCTION void ormql(const Team& member, Side side, Op op, const AView& A, const TauView& tau,
                           const CView& C) {
  GABBRO_TEAM_MULTIPLY_CHECKS("team::ormql", true);
  impl::team_multiply_by_q(member, impl::FormOfQ::of(side, op),
                           impl::describe_input_in_kernel(A).reversed(),
                           impl::describe_input_in_kernel(tau).reversed(),
                           impl::facing(side, impl::describe_in_kernel(C)).reversed(true, false));
}

/// LAPACK's other name for ormqr.
template <class Team, class AView, class TauView, class CView>
KOKKOS_FUNCTION void unmqr(const Team& member, Side side, Op op, const AView& A, const TauView& tau,
                           const CView& C) {
  team::ormqr(member, side, op, A, tau, C);
}

/// LAPACK's other name for ormql.
template <class Team, class AView, class TauView, class CView>
KOKKOS_FUNCTION void unmql(const Team& member, Side side, Op op, const AView& A, const TauView& tau,
                           const CView& C) {
  team::ormql(member, side, op, A, tau, C);
}

/// The entries of work that gels takes, for an A of m x n and so many right-hand sides.
template <class T>
KOKKOS_FUNCTION constexpr std::int64_t gels_work_size(std::int64_t m, std::int64_t n,
                                                      std::int64_t sides = 1) {
  return impl::team_least_squares_room<T>(impl::smaller(m, n), sides);
}

/// The X that minimizes ||A X - B|| or, if m < n, the solution of least norm. A is overwritten by
/// its factors. B is max(m, n) x nrhs, or of rank 1: its first m rows are read, and X fills the
/// first n. `work` is contiguous. Returns 0, or j + 1 if column j (row j, if m < n) is the first
/// that depends on those before it, to rounding, and then B is unchanged.
template <class Team, class AView, class BView, class WorkView>
[[nodiscard]] KOKKOS_FUNCTION int gels(const Team& member, const AView& A, const BView& B,
                                       const WorkView& work) {
  using Exec = typename Team::execution_space;
  using T = impl::ScalarOf<AView>;
  GABBRO_REQUIRE_SCALAR("team::gels");
  GABBRO_REQUIRE_OUTPUT("team::gels", A, 2);
  GABBRO_REQUIRE_OUTPUT_EITHER("team::gels", B, 1, 2);
  GABBRO_REQUIRE_OUTPUT("team::gels", work, 1);
  const impl::Matrix<T> a = impl::describe_in_kernel(A);
  const impl::Matrix<T> b = impl::facing(Side::Left, impl::describe_in_kernel(B));
  const impl::Vector<T> room = impl::describe_in_kernel(work);
  GABBRO_ABORT_UNLESS("team::gels", b.rows == impl::larger(a.rows, a.cols),
                      "B needs max(m, n) rows");
  GABBRO_ABORT_UNLESS("team::gels",
                      room.size >= gels_work_size<T>(a.rows, a.cols, b.cols) &&
                          (room.size <= 1 || room.stride == 1),
                      "work must be contiguous, with gels_work_size entries");
  GABBRO_ABORT_IF_REPEATS("team::gels", A, true);
  GABBRO_ABORT_IF_REPEATS("team::gels", B, true);
  GABBRO_ABORT_IF_OVERLAP("team::gels", B, A);
  GABBRO_ABORT_IF_OVERLAP("team::gels", work, A);
  GABBRO_ABORT_IF_OVERLAP("team::gels", work, B);
  const bool wide = a.rows < a.cols;
  return impl::TeamLeastSquares<Team, T>(member, wide, a.transposed_if(wide), b, room.data).run();
}

/// The entries of work that geqp3 and gelsy take, for an A with n columns.
KOKKOS_FUNCTION constexpr std::int64_t geqp3_work_size(std::int64_t n) { return n; }
KOKKOS_FUNCTION constexpr std::int64_t gelsy_work_size(std::int64_t n, std::int64_t nrhs) {
  return impl::least_norm_room(n, nrhs);
}

/// A P = Q R in place. Column j of A P is column columns(j) of A, counted from 0.
template <class Team, class AView, class ColumnView, class TauView, class WorkView>
KOKKOS_FUNCTION void geqp3(const Team& member, const AView& A, const ColumnView& columns,
                           const TauView& tau, const WorkView& work) {
  GABBRO_TEAM_FACTOR_CHECKS("team::geqp3");
  GABBRO_REQUIRE_OUTPUT_OF("team::geqp3", columns, 1, int, "int");
  GABBRO_ABORT_UNLESS("team::geqp3", columns.extent(0) == A.extent(1), "columns needs n entries");
  GABBRO_REQUIRE_OUTPUT("team::geqp3", work, 1);
  GABBRO_ABORT_UNLESS("team::geqp3",
                      work.extent_int(0) >= geqp3_work_size(A.extent_int(1)) &&
                          (work.extent(0) <= 1 || work.stride(0) == 1),
                      "work must be contiguous, with geqp3_work_size entries");
  GABBRO_ABORT_IF_REPEATS("team::geqp3", columns, true);
  GABBRO_ABORT_IF_OVERLAP("team::geqp3", columns, A);
  GABBRO_ABORT_IF_OVERLAP("team::geqp3", columns, work);
  GABBRO_ABORT_IF_OVERLAP("team::geqp3", work, A);
  GABBRO_ABORT_IF_OVERLAP("team::geqp3", work, tau);
  impl::group_geqp3(impl::WholeTeam<Team>(member), impl::describe_in_kernel(A),
                    impl::describe_in_kernel(columns), impl::describe_in_kernel(tau), work.data());
}

/// The X of least norm that minimizes ||A X - B||, as batched::gelsy finds it. Returns the rank.
template <class Team, class AView, class BView, class WorkView>
[[nodiscard]] KOKKOS_FUNCTION int gelsy(const Team& member, const AView& A, const BView& B,
                                        double rcond, const WorkView& work) {
  using Exec = typename Team::execution_space;
  using T = impl::ScalarOf<AView>;
  GABBRO_REQUIRE_SCALAR("team::gelsy");
  GABBRO_REQUIRE_OUTPUT("team::gelsy", A, 2);
  GABBRO_REQUIRE_OUTPUT_EITHER("team::gelsy", B, 1, 2);
  GABBRO_REQUIRE_OUTPUT("team::gelsy", work, 1);
  GABBRO_ABORT_UNLESS("team::gelsy",
                      work.extent_int(0) >= gelsy_work_size(A.extent_int(1), B.extent_int(1)) &&
                          (work.extent(0) <= 1 || work.stride(0) == 1),
                      "work must be contiguous, with gelsy_work_size entries");
  GABBRO_ABORT_IF_OVERLAP("team::gelsy", work, A);
  GABBRO_ABORT_UNLESS("team::gelsy", B.extent(0) == impl::larger(A.extent(0), A.extent(1)),
                      "B needs max(m, n) rows");
  GABBRO_ABORT_UNLESS("team::gelsy", rcond >= 0 && rcond < 1,
                      "rcond must be 0 or more, and under 1");
  GABBRO_ABORT_IF_REPEATS("team::gelsy", A, true);
  GABBRO_ABORT_IF_REPEATS("team::gelsy", B, true);
  GABBRO_ABORT_IF_OVERLAP("team::gelsy", B, A);
  GABBRO_ABORT_IF_OVERLAP("team::gelsy", work, B);
  return impl::group_least_norm(impl::WholeTeam<Team>(member), impl::describe_in_kernel(A),
                                impl::facing(Side::Left, impl::describe_in_kernel(B)),
                                static_cast<impl::Real<T>>(rcond), work.data());
}

/// The same with an rcond of max(m, n) machine epsilons.
template <class Team, class AView, class BView, class WorkView>
[[nodiscard]] KOKKOS_FUNCTION int gelsy(const Team& member, const AView& A, const BView& B,
                                        const WorkView& work) {
  return team::gelsy(member, A, B, impl::default_rcond(impl::describe_in_kernel(A)), work);
}

}  // namespace gabbro::team

#undef GABBRO_TEAM_FACTOR_CHECKS
#undef GABBRO_TEAM_MULTIPLY_CHECKS
