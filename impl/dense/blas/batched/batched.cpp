// Checks the arguments of a batched product or solve, and restates it.
#include <gabbro/impl/dense/blas/batched/batched.hpp>

#include <gabbro/impl/core/disjoint.hpp>
#include <gabbro/impl/dense/blas/batched/multiply_members.hpp>
#include <gabbro/impl/dense/blas/batched/solve_members.hpp>

namespace gabbro::impl {
namespace {

template <class T>
MemberProducts<T> rank_k_products(const char* routine, Symmetry symmetry, Uplo uplo, Op op, T alpha,
                                  const Named<Members<const T>>& a,
                                  const Named<Members<const T>>& b, T beta, Members<T> c) {
  require_valid(routine, uplo);
  require_valid<T>(routine, op, symmetry == Symmetry::Hermitian);
  const bool transposed = op != Op::NoTrans;
  const Named named_c{"C", c};
  require_shapes(routine, b, a, "they must have one shape", [](auto of_b, auto of_a) {
    return of_b.rows == of_a.rows && of_b.cols == of_a.cols;
  });
  require_shapes(
      routine, named_c, a, "C must be n x n where op(A) is n x k", [&](auto of_c, auto of_a) {
        return of_c.rows == of_a.transposed_if(transposed).rows && of_c.cols == of_c.rows;
      });
  require_disjoint(routine, {{named_c, UsedPart::triangle(uplo)}}, {a, b});
  const Term<T> w = rank_k_term(symmetry, op, alpha, a.value.batch, b.value.batch);
  return {{w, beta, c.batch, symmetry, uplo}, {a.value, transposed}, {b.value, transposed}, c};
}

}  // namespace

template <class Exec, class T>
void BatchedProducts<Exec, T>::gemm(const Exec& exec, Op op_a, Op op_b, T alpha, In a, In b, T beta,
                                    Out c) {
  const char* const routine = "batched::gemm";
  const Named named_a{"A", a};
  const Named named_b{"B", b};
  const Named named_c{"C", c};
  require_valid(routine, op_a);
  require_valid(routine, op_b);
  const bool transposes_a = op_a != Op::NoTrans;
  const bool transposes_b = op_b != Op::NoTrans;
  require_shapes(routine, named_b, named_a, "op(B) needs a row for each column of op(A)",
                 [&](auto of_b, auto of_a) {
                   return of_b.transposed_if(transposes_b).rows ==
                          of_a.transposed_if(transposes_a).cols;
                 });
  require_shapes(
      routine, named_c, named_a, "C needs as many rows as op(A)",
      [&](auto of_c, auto of_a) { return of_c.rows == of_a.transposed_if(transposes_a).rows; });
  require_shapes(
      routine, named_c, named_b, "C needs as many columns as op(B)",
      [&](auto of_c, auto of_b) { return of_c.cols == of_b.transposed_if(transposes_b).cols; });
  require_disjoint(routine, {named_c}, {named_a, named_b});
  const Term<T> w{alpha, operand(op_a, a.batch), operand(op_b, b.batch).transposed()};
  multiply_members(exec, routine,
                   MemberProducts<T>{{w, beta, c.batch}, {a, transposes_a}, {b, !transposes_b}, c});
}

template <class Exec, class T>
void BatchedProducts<Exec, T>::gemv(const Exec& exec, Op op, T alpha, In a, In x, T beta, Out y) {
  const char* const routine = "batched::gemv";
  const Named named_a{"A", a};
  const Named named_x{"x", x};
  const Named named_y{"y", y};
  require_valid(routine, op);
  const bool transposed = op != Op::NoTrans;
  require_shapes(routine, named_x, named_a,
                 "x needs one column, with an entry for each column of op(A)",
                 [&](auto of_x, auto of_a) {
                   return of_x.cols == 1 && of_x.rows == of_a.transposed_if(transposed).cols;
                 });
  require_shapes(routine, named_y, named_a,
                 "y needs one column, with an entry for each row of op(A)",
                 [&](auto of_y, auto of_a) {
                   return of_y.cols == 1 && of_y.rows == of_a.transposed_if(transposed).rows;
                 });
  require_disjoint(routine, {named_y}, {named_a, named_x});
  const Term<T> w{alpha, operand(op, a.batch), operand(Op::Trans, x.batch)};
  multiply_members(exec, routine,
                   MemberProducts<T>{{w, beta, y.batch}, {a, transposed}, {x, true}, y});
}

template <class Exec, class T>
void BatchedProducts<Exec, T>::trsm(const Exec& exec, Side side, Uplo uplo, Op op, Diag diag,
                                    T alpha, In a, Out b) {
  const char* const routine = "batched::trsm";
  require_valid(routine, side);
  require_valid(routine, uplo);
  require_valid(routine, op);
  require_valid(routine, diag);
  require_square(routine, Named{"A", a});
  require_shapes(
      routine, Named{"B", b}, Named{"A", a},
      side == Side::Left ? "B needs as many rows as A" : "B needs a column for each row of A",
      [&](auto of_b, auto of_a) { return facing(side, of_b).rows == of_a.rows; });
  require_disjoint(routine, {Named{"B", b}}, {{Named{"A", a}, UsedPart::triangle(uplo, diag)}});
  const Region region(routine, kernels_label<Exec>());
  solve_with_triangles(exec, SolveSteps<T>{side, alpha, 1, {uplo, op, diag}}, a, b);
}

template <class Exec, class T>
void BatchedProducts<Exec, T>::syrk(const Exec& exec, Symmetry symmetry, Uplo uplo, Op op, T alpha,
                                    In a, T beta, Out c) {
  const char* const routine = symmetry == Symmetry::Hermitian ? "batched::herk" : "batched::syrk";
  auto products = rank_k_products(routine, symmetry, uplo, op, alpha, {"A", a}, {"A", a}, beta, c);
  products.bounds.adds_mirror = false;
  multiply_members(exec, routine, products);
}

template <class Exec, class T>
void BatchedProducts<Exec, T>::syr2k(const Exec& exec, Symmetry symmetry, Uplo uplo, Op op, T alpha,
                                     In a, In b, T beta, Out c) {
  const char* const routine = symmetry == Symmetry::Hermitian ? "batched::her2k" : "batched::syr2k";
  multiply_members(
      exec, routine,
      rank_k_products(routine, symmetry, uplo, op, alpha, {"A", a}, {"B", b}, beta, c));
}

#define GABBRO_INSTANTIATE(Exec, T) template struct BatchedProducts<Exec, T>;
GABBRO_FOR_EACH_SPACE_AND_SCALAR(GABBRO_INSTANTIATE)

}  // namespace gabbro::impl
