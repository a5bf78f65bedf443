// The recursive factorization (Gustavson, IBM J. Res. Dev. 41, 1997) of one matrix or, on a GPU, of
// a uniform batch: each step is one call for all members. A member that fails goes on with NaN, so
// the host never waits.
#pragma once

#include <gabbro/impl/dense/blas/batched/multiply_members.hpp>
#include <gabbro/impl/dense/blas/batched/solve_members.hpp>
#include <gabbro/impl/dense/blas/look_ahead.hpp>
#include <gabbro/impl/dense/blas/members/run.hpp>
#include <gabbro/impl/dense/cholesky/batched/job.hpp>

namespace gabbro::impl {

template <class Exec, class T>
void factor_small_members(const Exec& exec, const CholeskyBatch<T>& batch, const Selection& some) {
  if constexpr (has_device<Exec>) {
    if (uses_device<Exec>() && some.rows <= tuning::cholesky_leaf) {
      return device::factor_in_lanes(exec, batch, some);
    }
  }
  run_on_members(exec, CholeskyJob<T>::of(batch), some);
}

/// Of the lower triangles.
template <class Exec, class T>
class CholeskyFactorization {
 public:
  CholeskyFactorization(Batch<T> a, Vector<int> info) : a_(a), info_(info) {}

  void run(const Exec& exec) const {
    const Index n = a_.first.rows;
    if (!uses_device<Exec>() || a_.count > 1 || n <= tuning::cholesky_look_ahead) {
      return factor(exec, 0, n);
    }
    constexpr Index block = tuning::cholesky_block;
    factor_panel(exec, 0, block);
    for (Index first = block; first < n; first += block) {
      const Index end = smaller(first + block, n);
      look_ahead(
          exec, end < n,
          [&](const Exec& side) {
            subtract_triangle(side, first - block, first, first, end);
            subtract_below(side, first - block, first, end);
            factor_panel(side, first, end);
          },
          [&] { subtract_triangle(exec, first - block, first, end, n); });
    }
  }

 private:
  /// The diagonal block [first, end).
  void factor(const Exec& exec, Index first, Index end) const {
    const Index n = end - first;
    if (n <= tuning::cholesky_leaf) {
      const CholeskyBatch<T> leaf{
          .a = {block(first, end, first, end)}, .info = info_, .first = static_cast<int>(first)};
      return factor_small_members(exec, leaf, {n, n, a_.count});
    }
    const Index grain = n <= 2 * tuning::cholesky_leaf ? 8 : tuning::cholesky_leaf;
    const Index middle = first + round_up(divide_up(n, 2), grain);
    factor(exec, first, middle);
    solve(exec, first, middle, end);
    subtract_triangle(exec, first, middle, middle, end);
    factor(exec, middle, end);
  }

  void factor_panel(const Exec& exec, Index first, Index end) const {
    factor(exec, first, end);
    solve(exec, first, end, a_.first.rows);
  }

  /// Finishes the columns [first, end) down to the row `last`.
  void solve(const Exec& exec, Index first, Index end, Index last) const {
    solve_with_triangles(exec, SolveSteps<T>{Side::Right, T(1), 1, {Uplo::Lower, Op::ConjTrans}},
                         Members<const T>{block(first, end, first, end).as_const()},
                         Members<T>{block(end, last, first, end)});
  }

  /// Takes the terms of the columns [from, to) from the diagonal block [first, end).
  void subtract_triangle(const Exec& exec, Index from, Index to, Index first, Index end) const {
    const Batch<const T> l = block(first, end, from, to).as_const();
    const Product<T> product{rank_k_term(Symmetry::Hermitian, Op::NoTrans, T(-1), l, l),
                             T(1),
                             block(first, end, first, end),
                             Symmetry::Hermitian,
                             Uplo::Lower,
                             false};
    if (a_.count == 1) return multiply(exec, "herk", product);
    multiply_members(exec, "batched::herk", MemberProducts<T>::of(product));
  }

  /// The same for what is below the diagonal block [to, end).
  void subtract_below(const Exec& exec, Index from, Index to, Index end) const {
    const Index n = a_.first.rows;
    gemm(exec, Op::NoTrans, Op::ConjTrans, T(-1), block(end, n, from, to).first.as_const(),
         block(to, end, from, to).first.as_const(), T(1), block(end, n, to, end).first);
  }

  [[nodiscard]] Batch<T> block(Index top, Index bottom, Index left, Index right) const {
    return a_.block(top, left, bottom - top, right - left);
  }

  Batch<T> a_;
  Vector<int> info_;
};

}  // namespace gabbro::impl
