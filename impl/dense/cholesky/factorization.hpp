// The recursive factorization (Gustavson, IBM J. Res. Dev. 41, 1997) of one matrix or, on a GPU, of
// a uniform batch: each step is one call for all members. A member that fails goes on with NaN, so
// the host never waits.
#pragma once

#include <gabbro/impl/dense/blas/batched/multiply_members.hpp>
#include <gabbro/impl/dense/blas/batched/solve_members.hpp>
#include <gabbro/impl/dense/blas/look_ahead.hpp>
#include <gabbro/impl/dense/blas/members/run.hpp>
#include <gabbro/impl/dense/cholesky/batched/job.hpp>
#include <gabbro/impl/dense/cholesky/panel/launches.hpp>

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
    if constexpr (has_device<Exec>) {
      if (uses_device<Exec>() && a_.count == 1 && n > tuning::cholesky_leaf) {
        Workspace workspace(exec);
        return factor_by_panels(exec, workspace.template get<Mailbox>(Slot::Panel, 1));
      }
    }
    factor(exec, 0, n);
  }

 private:
  using Mailbox = device::CholeskyMailbox<T>;

  void factor_by_panels(const Exec& exec, Mailbox* mailbox) const
    requires has_device<Exec>
  {
    const Index n = a_.first.rows;
    if (n <= tuning::cholesky_look_ahead) return factor_columns(exec, 0, n, mailbox);
    const auto end_of = [&](Index first) {
      const Index panels = n - first > tuning::cholesky_wide_blocks ? 2 : 1;
      return smaller(first + panels * tuning::cholesky_panel, n);
    };
    factor_columns(exec, 0, end_of(0), mailbox);
    for (Index last = 0, first = end_of(0); first < n; last = first, first = end_of(first)) {
      const Index end = end_of(first);
      look_ahead(
          exec, end < n,
          [&](const Exec& side) {
            subtract_from_columns(side, last, first, end);
            factor_columns(side, first, end, mailbox);
          },
          [&] { subtract_triangle(exec, last, first, end, n); });
    }
  }

  /// The columns [first, end), from the diagonal down.
  void factor_columns(const Exec& exec, Index first, Index end, Mailbox* mailbox) const
    requires has_device<Exec>
  {
    constexpr Index panel = tuning::cholesky_panel;
    if (end - first <= panel) {
      return device::factor_cholesky_panel(
          exec, device::CholeskyPanel<T>{block(first, a_.first.rows, first, end).first,
                                         static_cast<int>(first), info_.data, mailbox});
    }
    const Index middle = first + divide_up(end - first, 2 * panel) * panel;
    factor_columns(exec, first, middle, mailbox);
    subtract_from_columns(exec, first, middle, end);
    factor_columns(exec, middle, end, mailbox);
  }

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

  /// The same for all of the columns [to, end) of one matrix.
  void subtract_from_columns(const Exec& exec, Index from, Index to, Index end) const {
    const Index n = a_.first.rows;
    subtract_triangle(exec, from, to, to, end);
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
