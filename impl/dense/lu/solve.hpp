// Solves with the factors of one matrix or of a uniform batch, by swaps and blocked triangular
// solves.
#pragma once

#include <gabbro/impl/dense/blas/triangular.hpp>
#include <gabbro/impl/dense/lu/swap_rows.hpp>

namespace gabbro::impl {

/// Each row of `pivots` is a member's.
template <class Exec, class T>
void solve_with_factors(const Exec& exec, Op op, Batch<const T> lu, Matrix<const int> pivots,
                        Batch<T> b, PivotsFrom from) {
  const auto solve = [&](Uplo uplo) {
    const Diag diag = uplo == Uplo::Lower ? Diag::Unit : Diag::NonUnit;
    apply_triangle(exec, "trsm", as_triangular_solves(uplo, op, diag, lu, b));
  };
  const Columns all{0, static_cast<int>(b.first.rows)};
  const bool plain = op == Op::NoTrans;
  if (plain) swap_rows(exec, b, pivots, all, from);
  solve(plain ? Uplo::Lower : Uplo::Upper);
  solve(plain ? Uplo::Upper : Uplo::Lower);
  if (!plain) swap_rows(exec, b, pivots, all, from, SwapOrder::Backward);
}

/// Gives the columns [begin, end) the swaps of the `factored` ones, and finishes their rows of U.
template <class Exec, class T>
void finish_rows_of_u(const Exec& exec, Batch<T> a, Matrix<const int> pivots, Columns factored,
                      Index begin, Index end) {
  swap_rows(exec, a.block(0, begin, a.first.rows, end - begin), pivots, factored);
  const int order = factored.width();
  apply_triangle(
      exec, "trsm",
      as_triangular_solves(Uplo::Lower, Op::NoTrans, Diag::Unit,
                           a.block(factored.begin, factored.begin, order, order).as_const(),
                           a.block(factored.begin, begin, order, end - begin)));
}

}  // namespace gabbro::impl
