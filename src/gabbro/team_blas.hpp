// Products and triangular solves inside a kernel, with the flags of blas.hpp. team.hpp has the
// rules of these calls. alpha and beta are real numbers or, for complex Views, also
// Kokkos::complex.
#pragma once

#include <gabbro/flags.hpp>
#include <gabbro/impl/core/team_requirements.hpp>
#include <gabbro/impl/dense/blas/group_product.hpp>
#include <gabbro/impl/dense/blas/group_solve.hpp>

#define GABBRO_TEAM_PRODUCT_CHECKS(routine, of_c)                         \
  using T = impl::ScalarOf<CView>;                                        \
  GABBRO_REQUIRE_SCALAR(routine);                                         \
  GABBRO_REQUIRE_COEFFICIENT(routine, alpha);                             \
  GABBRO_REQUIRE_INPUT(routine, A, 2);                                    \
  GABBRO_REQUIRE_INPUT(routine, B, 2);                                    \
  GABBRO_REQUIRE_COEFFICIENT(routine, beta);                              \
  GABBRO_REQUIRE_OUTPUT(routine, C, 2);                                   \
  GABBRO_ABORT_IF_REPEATS(routine, C, (of_c).diagonal == impl::no_bound); \
  GABBRO_ABORT_IF_PARTS_OVERLAP(routine, C, of_c, A, {});                 \
  GABBRO_ABORT_IF_PARTS_OVERLAP(routine, C, of_c, B, {})

#define GABBRO_TEAM_RANK_2K_CHECKS(routine, taken, refused)                                      \
  using Exec = typename Team::execution_space;                                                   \
  GABBRO_TEAM_PRODUCT_CHECKS(routine, impl::UsedPart::triangle(uplo));                           \
  GABBRO_ABORT_UNLESS_EITHER(routine, uplo, Uplo, Lower, Upper);                                 \
  GABBRO_ABORT_UNLESS_TRANSPOSE(routine, op, taken, refused);                                    \
  GABBRO_ABORT_UNLESS(routine, B.extent(0) == A.extent(0) && B.extent(1) == A.extent(1),         \
                      "A and B must have one shape");                                            \
  GABBRO_ABORT_UNLESS(                                                                           \
      routine, C.extent(0) == A.extent(op == Op::NoTrans ? 0 : 1) && C.extent(1) == C.extent(0), \
      "C must be n x n where op(A) is n x k")

// Each of these checks its arguments, and declares the `problem` that they describe.

#define GABBRO_GROUP_GEMM(routine)                                                   \
  GABBRO_TEAM_PRODUCT_CHECKS(routine, impl::UsedPart{});                             \
  GABBRO_ABORT_UNLESS_OP(routine, op_a);                                             \
  GABBRO_ABORT_UNLESS_OP(routine, op_b);                                             \
  const auto problem = impl::product_in_kernel(op_a, op_b, alpha, A, B, beta, C);    \
  GABBRO_ABORT_UNLESS(routine, problem.w.y.batch.first.cols == problem.depth(),      \
                      "op(B) needs a row for each column of op(A)");                 \
  GABBRO_ABORT_UNLESS(routine, problem.c.first.rows == problem.w.x.batch.first.rows, \
                      "C needs as many rows as op(A)");                              \
  GABBRO_ABORT_UNLESS(routine, problem.c.first.cols == problem.w.y.batch.first.rows, \
                      "C needs as many columns as op(B)")

#define GABBRO_GROUP_GEMV(routine)                                                     \
  using T = impl::ScalarOf<YView>;                                                     \
  GABBRO_REQUIRE_SCALAR(routine);                                                      \
  GABBRO_REQUIRE_COEFFICIENT(routine, alpha);                                          \
  GABBRO_REQUIRE_INPUT(routine, A, 2);                                                 \
  GABBRO_REQUIRE_INPUT(routine, x, 1);                                                 \
  GABBRO_REQUIRE_COEFFICIENT(routine, beta);                                           \
  GABBRO_REQUIRE_OUTPUT(routine, y, 1);                                                \
  GABBRO_ABORT_UNLESS_OP(routine, op);                                                 \
  const auto problem = impl::product_in_kernel(op, Op::NoTrans, alpha, A, x, beta, y); \
  GABBRO_ABORT_UNLESS(routine, problem.w.y.batch.first.cols == problem.depth(),        \
                      "x needs an entry for each column of op(A)");                    \
  GABBRO_ABORT_UNLESS(routine, problem.c.first.rows == problem.w.x.batch.first.rows,   \
                      "y needs an entry for each row of op(A)");                       \
  GABBRO_ABORT_IF_REPEATS(routine, y, true);                                           \
  GABBRO_ABORT_IF_OVERLAP(routine, y, A);                                              \
  GABBRO_ABORT_IF_OVERLAP(routine, y, x)

#define GABBRO_GROUP_TRSM(routine)                                                         \
  using T = impl::ScalarOf<BView>;                                                         \
  GABBRO_REQUIRE_SCALAR(routine);                                                          \
  GABBRO_REQUIRE_COEFFICIENT(routine, alpha);                                              \
  GABBRO_REQUIRE_INPUT(routine, A, 2);                                                     \
  GABBRO_REQUIRE_OUTPUT(routine, B, 2);                                                    \
  GABBRO_ABORT_UNLESS_EITHER(routine, side, Side, Left, Right);                            \
  GABBRO_ABORT_UNLESS_EITHER(routine, uplo, Uplo, Lower, Upper);                           \
  GABBRO_ABORT_UNLESS_OP(routine, op);                                                     \
  GABBRO_ABORT_UNLESS_EITHER(routine, diag, Diag, NonUnit, Unit);                          \
  GABBRO_ABORT_UNLESS(routine, A.extent(0) == A.extent(1), "A must be square");            \
  GABBRO_ABORT_UNLESS(routine, B.extent(side == Side::Left ? 0 : 1) == A.extent(0),        \
                      "B needs as many rows as A or, for Side::Right, that many columns"); \
  GABBRO_ABORT_IF_REPEATS(routine, B, true);                                               \
  GABBRO_ABORT_IF_PARTS_OVERLAP(routine, B, {}, A, impl::UsedPart::triangle(uplo, diag));  \
  const auto problem = impl::as_triangular(                                                \
      impl::Action::Solve, side, uplo, op, diag, impl::coefficient_in_kernel<T>(alpha),    \
      impl::describe_input_in_kernel(A), impl::describe_in_kernel(B))

namespace gabbro::impl {

/// B and C may be vectors.
template <class Alpha, class AView, class BView, class Beta, class CView, class T = ScalarOf<CView>>
KOKKOS_FORCEINLINE_FUNCTION Product<T> product_in_kernel(Op op_a, Op op_b, Alpha alpha,
                                                         const AView& A, const BView& B, Beta beta,
                                                         const CView& C) {
  return {{coefficient_in_kernel<T>(alpha), operand(op_a, describe_input_in_kernel(A)),
           operand(op_b, facing(Side::Left, describe_input_in_kernel(B))).transposed()},
          coefficient_in_kernel<T>(beta),
          batch_of_one(facing(Side::Left, describe_in_kernel(C)))};
}

template <class Team, class T>
KOKKOS_FORCEINLINE_FUNCTION void team_rank_2k(const Team& member, Symmetry symmetry, Uplo uplo,
                                              Op op, T alpha, Matrix<const T> a, Matrix<const T> b,
                                              T beta, Matrix<T> c) {
  const Term<T> w = rank_k_term(symmetry, op, alpha, batch_of_one(a), batch_of_one(b));
  group_multiply<true>(WholeTeam<Team>(member),
                       Product<T>{w, beta, batch_of_one(c), symmetry, uplo});
}

}  // namespace gabbro::impl

namespace gabbro::team {

/// y = alpha op(A) x + beta y.
template <class Team, class AView, class XView, class YView, class Alpha = impl::ScalarOf<YView>,
          class Beta = impl::ScalarOf<YView>>
KOKKOS_FUNCTION void gemv(const Team& member, Op op, Alpha alpha, const AView& A, const XView& x,
                          Beta beta, const YView& y) {
  using Exec = typename Team::execution_space;
  GABBRO_GROUP_GEMV("team::gemv");
  impl::group_multiply_vector(impl::WholeTeam<Team>(member), problem);
}

/// C = alpha op_a(A) op_b(B) + beta C, where op_a(A) is m x k, op_b(B) is k x n and C is m x n.
template <class Team, class AView, class BView, class CView, class Alpha = impl::ScalarOf<CView>,
          class Beta = impl::ScalarOf<CView>>
KOKKOS_FUNCTION void gemm(const Team& member, Op op_a, Op op_b, Alpha alpha, const AView& A,
                          const BView& B, Beta beta, const CView& C) {
  using Exec = typename Team::execution_space;
  GABBRO_GROUP_GEMM("team::gemm");
  impl::group_multiply<false>(impl::WholeTeam<Team>(member), problem);
}

/// C = alpha (op(A) op(B)^T + op(B) op(A)^T) + beta C on the triangle `uplo`, where op(A) and op(B)
/// are n x k. Complex scalars refuse ConjTrans.
template <class Team, class AView, class BView, class CView, class Alpha = impl::ScalarOf<CView>,
          class Beta = impl::ScalarOf<CView>>
KOKKOS_FUNCTION void syr2k(const Team& member, Uplo uplo, Op op, Alpha alpha, const AView& A,
                           const BView& B, Beta beta, const CView& C) {
  GABBRO_TEAM_RANK_2K_CHECKS("team::syr2k", Trans, ConjTrans);
  impl::team_rank_2k(member, impl::Symmetry::Symmetric, uplo, op,
                     impl::coefficient_in_kernel<T>(alpha), impl::describe_input_in_kernel(A),
                     impl::describe_input_in_kernel(B), impl::coefficient_in_kernel<T>(beta),
                     impl::describe_in_kernel(C));
}

/// C = alpha op(A) op(B)^H + conj(alpha) op(B) op(A)^H + beta C on the triangle `uplo`, with a real
/// beta. The imaginary part of C's diagonal is ignored and stored as zero. Complex scalars refuse
/// Trans.
template <class Team, class AView, class BView, class CView, class Alpha = impl::ScalarOf<CView>,
          class Beta = impl::Real<impl::ScalarOf<CView>>>
KOKKOS_FUNCTION void her2k(const Team& member, Uplo uplo, Op op, Alpha alpha, const AView& A,
                           const BView& B, Beta beta, const CView& C) {
  GABBRO_TEAM_RANK_2K_CHECKS("team::her2k", ConjTrans, Trans);
  GABBRO_REQUIRE_REAL("team::her2k", beta);
  impl::team_rank_2k(member, impl::Symmetry::Hermitian, uplo, op,
                     impl::coefficient_in_kernel<T>(alpha), impl::describe_input_in_kernel(A),
                     impl::describe_input_in_kernel(B), impl::coefficient_in_kernel<T>(beta),
                     impl::describe_in_kernel(C));
}

/// B = alpha op(A)^-1 B, or with Side::Right alpha B op(A)^-1. Only the triangle `uplo` of the
/// square A is used, and with Diag::Unit not its diagonal. A zero there gives Inf or NaN.
template <class Team, class AView, class BView, class Alpha = impl::ScalarOf<BView>>
KOKKOS_FUNCTION void trsm(const Team& member, Side side, Uplo uplo, Op op, Diag diag, Alpha alpha,
                          const AView& A, const BView& B) {
  using Exec = typename Team::execution_space;
  GABBRO_GROUP_TRSM("team::trsm");
  impl::group_solve(impl::WholeTeam<Team>(member), problem);
}

}  // namespace gabbro::team

namespace gabbro::thread_vector {

template <class Team, class AView, class XView, class YView, class Alpha = impl::ScalarOf<YView>,
          class Beta = impl::ScalarOf<YView>>
KOKKOS_FUNCTION void gemv(const Team& member, Op op, Alpha alpha, const AView& A, const XView& x,
                          Beta beta, const YView& y) {
  using Exec = typename Team::execution_space;
  GABBRO_GROUP_GEMV("thread_vector::gemv");
  impl::group_multiply_vector(impl::Lanes<Team>(member), problem);
}

template <class Team, class AView, class BView, class CView, class Alpha = impl::ScalarOf<CView>,
          class Beta = impl::ScalarOf<CView>>
KOKKOS_FUNCTION void gemm(const Team& member, Op op_a, Op op_b, Alpha alpha, const AView& A,
                          const BView& B, Beta beta, const CView& C) {
  using Exec = typename Team::execution_space;
  GABBRO_GROUP_GEMM("thread_vector::gemm");
  impl::group_multiply<false>(impl::Lanes<Team>(member), problem);
}

template <class Team, class AView, class BView, class Alpha = impl::ScalarOf<BView>>
KOKKOS_FUNCTION void trsm(const Team& member, Side side, Uplo uplo, Op op, Diag diag, Alpha alpha,
                          const AView& A, const BView& B) {
  using Exec = typename Team::execution_space;
  GABBRO_GROUP_TRSM("thread_vector::trsm");
  impl::group_solve(impl::Lanes<Team>(member), problem);
}

}  // namespace gabbro::thread_vector

namespace gabbro::serial {

template <class AView, class XView, class YView, class Alpha = impl::ScalarOf<YView>,
          class Beta = impl::ScalarOf<YView>>
KOKKOS_FORCEINLINE_FUNCTION void gemv(Op op, Alpha alpha, const AView& A, const XView& x, Beta beta,
                                      const YView& y) {
  using Exec = Kokkos::AnonymousSpace;
  GABBRO_GROUP_GEMV("serial::gemv");
  impl::thread_multiply(problem);
}

template <class AView, class BView, class CView, class Alpha = impl::ScalarOf<CView>,
          class Beta = impl::ScalarOf<CView>>
KOKKOS_FORCEINLINE_FUNCTION void gemm(Op op_a, Op op_b, Alpha alpha, const AView& A, const BView& B,
                                      Beta beta, const CView& C) {
  using Exec = Kokkos::AnonymousSpace;
  GABBRO_GROUP_GEMM("serial::gemm");
  impl::thread_multiply(problem);
}

template <class AView, class BView, class Alpha = impl::ScalarOf<BView>>
KOKKOS_FORCEINLINE_FUNCTION void trsm(Side side, Uplo uplo, Op op, Diag diag, Alpha alpha,
                                      const AView& A, const BView& B) {
  using Exec = Kokkos::AnonymousSpace;
  GABBRO_GROUP_TRSM("serial::trsm");
  impl::group_solve(impl::OneThread{}, problem);
}

}  // namespace gabbro::serial

#undef GABBRO_GROUP_GEMM
#undef GABBRO_GROUP_GEMV
#undef GABBRO_GROUP_TRSM
#undef GABBRO_TEAM_PRODUCT_CHECKS
#undef GABBRO_TEAM_RANK_2K_CHECKS
