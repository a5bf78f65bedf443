// A right-looking factorization. Columns are split into parts until those are leaves.
#pragma once

#include <gabbro/impl/core/workspace.hpp>
#include <gabbro/impl/dense/blas/look_ahead.hpp>
#include <gabbro/impl/dense/blas/multiply.hpp>
#include <gabbro/impl/dense/blas/tiles/launches.hpp>
#include <gabbro/impl/dense/lu/panel/launches.hpp>
#include <gabbro/impl/dense/lu/panel/stepwise_leaf.hpp>
#include <gabbro/impl/dense/lu/solve.hpp>

namespace gabbro::impl {

template <class Exec, class T>
class LuFactorization {
 public:
  LuFactorization(const Exec& exec, const Panel<T>& panel)
      : exec_(exec),
        workspace_(exec),
        panel_(panel),
        all_{0, static_cast<int>(panel.pivots.size)},
        gpu_(partition_of(exec)) {}

  void run() const {
    if (all_.width() == 0) {
      return Kokkos::deep_copy(exec_, Kokkos::View<int, Exec>(panel_.info), 0);
    }
    if (!uses_simd<Exec>() && all_.width() > tuning::lu_single_block_cols) return factor_blocks();
    factor(exec_, all_);
    update(exec_, {all_, 0, panel_.a.cols});
  }

 private:
  /// While one block updates most of the matrix, the next is brought up to date and factored.
  void factor_blocks() const {
    const Matrix<T>& a = panel_.a;
    const auto block_from = [&](int first) {
      const bool wide = all_.end - first >= tuning::lu_wide_block_cols;
      return all_.part(first, (wide && first > 0 ? 2 : 1) * tuning::lu_block);
    };
    Columns block = block_from(0);
    factor(exec_, block);
    while (block.end < all_.end) {
      const Columns next = block_from(block.end);
      const Matrix<T> rest = a.from(block.end, next.end);
      look_ahead(
          exec_, rest.rows * rest.cols >= tuning::lu_look_ahead_entries,
          [&](const Exec& instance) {
            update(instance, {block, block.begin, next.end});
            factor(instance, next);
          },
          [&] {
            apply_swaps(exec_, block, 0, block.begin);
            swap_and_solve(exec_, block, next.end, a.cols);
            subtract(exec_, block, next.end, a.cols);
          });
      block = next;
    }
    update(exec_, {block, 0, a.cols});
  }

  /// Factors `columns`, and touches no others.
  void factor(const Exec& exec, Columns columns) const {
    if (eliminate_leaf(exec, columns)) return;
    const int width = part_width(columns);
    for (int first = columns.begin; first < columns.end;) {
      const Columns part = columns.part(first, width);
      factor(exec, part);
      update(exec, {part, columns.begin, columns.end});
      first = part.end;
    }
  }

  [[nodiscard]] int rows_from(Columns columns) const {
    return static_cast<int>(panel_.a.rows) - columns.begin;
  }

  [[nodiscard]] int part_width(Columns columns) const {
    return uses_device<Exec>() ? plan_lu_parts<T>(gpu_, rows_from(columns), columns.width(),
                                                  panel_.a.column_major())
                               : half_of_columns(columns.width());
  }

  /// Returns false, having done nothing, if the columns are too many for a leaf.
  [[nodiscard]] bool eliminate_leaf(const Exec& exec, Columns leaf) const {
    if constexpr (has_device<Exec>) {
      if (uses_device<Exec>()) return eliminate_leaf_on(gpu_, exec, leaf);
    }
    if (leaf.width() > tuning::lu_simd_leaf) return false;
    eliminate_stepwise(exec, panel_, leaf);
    return true;
  }

  [[nodiscard]] bool eliminate_leaf_on(const Device& gpu, const Exec& exec, Columns leaf) const
    requires has_device<Exec>
  {
    const LuLeafPlan plan =
        plan_lu_leaf<T>(gpu, rows_from(leaf), leaf.width(), panel_.a.column_major());
    if (plan.kernel == LuLeafKernel::None) return false;
    if (plan.kernel == LuLeafKernel::Stepwise) {
      eliminate_stepwise(exec, panel_, leaf);
      return true;
    }
    if (plan.kernel == LuLeafKernel::Team) {
      const LuBatch<T> one{
          batch_of_one(panel_.a), as_column(panel_.pivots).transposed(), {panel_.info, 1, 1}, {}};
      device::eliminate_in_teams(exec, plan, one.part(leaf));
      return true;
    }
    return device::eliminate_leaf(exec, plan, panel_, leaf) ||
           eliminate_leaf_on(gpu.without(plan.launch.grouping), exec, leaf);
  }

  void update(const Exec& exec, UpdateRange around) const {
    if (around.count() == 0) return;
    const Columns factored = around.factored;
    if (!swap_and_solve_at_once(exec, around)) {
      apply_swaps(exec, factored, around.begin, factored.begin);
      swap_and_solve(exec, factored, factored.end, around.end);
    }
    subtract(exec, factored, factored.end, around.end);
  }

  /// One launch, which reads all of L's triangle for each column. Returns false if that loses.
  [[nodiscard]] bool swap_and_solve_at_once([[maybe_unused]] const Exec& exec,
                                            [[maybe_unused]] UpdateRange around) const {
    if constexpr (has_device<Exec>) {
      const int order = around.factored.width();
      const bool by_columns = panel_.a.column_major();
      const int most_work =
          by_columns ? tuning::lu_fused_solve_work : tuning::lu_fused_solve_work_by_rows;
      const bool pays = (by_columns && order <= device::leaf_width<T>) ||
                        around.count() <= most_work / order / order;
      if (uses_device<Exec>() && pays) {
        device::swap_and_solve(exec, panel_, around);
        return true;
      }
    }
    return false;
  }

  // The steps by which `factored` updates the columns [begin, end).

  void apply_swaps(const Exec& exec, Columns factored, Index begin, Index end) const {
    swap_rows(exec, panel_.a.block(0, begin, panel_.a.rows, end - begin), panel_.pivots.as_const(),
              factored);
  }

  void swap_and_solve(const Exec& exec, Columns factored, Index begin, Index end) const {
    finish_rows_of_u(exec, batch_of_one(panel_.a), as_column(panel_.pivots.as_const()).transposed(),
                     factored, begin, end);
  }

  /// C -= L U.
  void subtract(const Exec& exec, Columns factored, Index begin, Index end) const {
    const Matrix<T>& a = panel_.a;
    const Matrix<T> c = a.block(factored.end, begin, a.rows - factored.end, end - begin);
    if (c.empty()) return;
    const auto l = a.block(factored.end, factored.begin, c.rows, factored.width()).as_const();
    const auto u = a.block(factored.begin, begin, factored.width(), c.cols).as_const();
    if constexpr (has_device<Exec>) {
      if (uses_device<Exec>() && l.cols <= ThinTile<T>::depth) {
        return device::subtract_thin_product(exec, l, u, c);
      }
    }
    gemm(exec, Op::NoTrans, Op::NoTrans, T(-1), l, u, T(1), c);
  }

  const Exec& exec_;
  Workspace<Exec> workspace_;  // held throughout, so that other threads' calls do not interleave
  Panel<T> panel_;
  Columns all_;
  Device gpu_;
};

}  // namespace gabbro::impl
