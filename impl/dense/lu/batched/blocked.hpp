// LU of a uniform batch whose members are too tall for one launch. Each step of the recursive
// factorization (Toledo, SIAM J. Matrix Anal. Appl. 18, 1997) is a call on the whole batch.
#pragma once

#include <gabbro/impl/dense/blas/multiply.hpp>
#include <gabbro/impl/dense/lu/batched/launches.hpp>
#include <gabbro/impl/dense/lu/panel/launches.hpp>
#include <gabbro/impl/dense/lu/solve.hpp>

namespace gabbro::impl {

/// Factors `columns`, and touches no others. One launch takes up to `most_rows`.
template <class Exec, class T>
void factor_by_blocks(const Exec& exec, const Device& gpu, const LuBatch<T>& batch, Columns columns,
                      int most_rows) {
  const LuBatch<T> part = batch.part(columns);
  const auto rows = static_cast<int>(part.a.first.rows);
  if (rows <= most_rows) return device::factor_batch(exec, plan_batched_lu(gpu, part), part);
  const LuLeafPlan leaf =
      plan_team_leaf<T>(gpu, part.a.count, rows, columns.width(), part.a.first.column_major());
  if (leaf.kernel != LuLeafKernel::None) return device::eliminate_in_teams(exec, leaf, part);

  const int excess = round_up(rows - most_rows, tuning::team_leaf_narrowest);
  const Columns left = columns.part(
      columns.begin, excess < columns.width() ? excess : half_of_columns(columns.width()));
  const Columns right{left.end, columns.end};
  const Batch<T>& a = batch.a;
  const Index below = a.first.rows - left.end;
  factor_by_blocks(exec, gpu, batch, left, most_rows);
  finish_rows_of_u(exec, a, batch.pivots.as_const(), left, right.begin, right.end);
  const Batch<T> l = a.block(left.end, left.begin, below, left.width());
  const Batch<T> u = a.block(left.begin, right.begin, left.width(), right.width());
  multiply(exec, "gemm",
           Product<T>{{T(-1), {l.as_const()}, {u.transposed().as_const()}},
                      T(1),
                      a.block(left.end, right.begin, below, right.width())});
  factor_by_blocks(exec, gpu, batch, right, most_rows);
  swap_rows(exec, a.block(0, left.begin, a.first.rows, left.width()), batch.pivots.as_const(),
            right);
}

}  // namespace gabbro::impl
