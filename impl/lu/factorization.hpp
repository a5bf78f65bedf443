// A right-looking factorization. Columns are split into parts until those are leaves.
#pragma once

#include <gabbro/impl/blas/multiply.hpp>
#include <gabbro/impl/blas/overlap.hpp>
#include <gabbro/impl/blas/triangular.hpp>
#include <gabbro/impl/core/tuning/lu.hpp>
#include <gabbro/impl/core/workspace.hpp>
#include <gabbro/impl/cuda/lu.hpp>
#include <gabbro/impl/lu/portable_leaf.hpp>
#include <gabbro/impl/lu/swap_rows.hpp>
#include <gabbro/path.hpp>

#include <bit>

namespace gabbro::impl {

template <class Exec, class T>
class LuFactorization {
 public:
  LuFactorization(const Exec& exec, const Panel<T>& panel)
      : exec_(exec),
        workspace_(exec),
        panel_(panel),
        all_{0, static_cast<int>(panel.pivots.size)},
        use_cuda_(cuda::uses_kernels<Exec>()) {}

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
    Columns block = all_.part(0, tuning::lu_block);
    factor(exec_, block);
    while (block.end < all_.end) {
      const Columns next = all_.part(block.end, tuning::lu_block);
      const Matrix<T> rest = a.from(block.end, next.end);
      overlap(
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

  /// Halving moves the least memory. Where launches cost more than that, parts are of a fixed size.
  [[nodiscard]] int part_width(Columns columns) const {
    const Index rows = panel_.a.rows - columns.begin;
    const int leaf = use_cuda_ ? cuda::leaf_width<T> : tuning::lu_portable_leaf;
    if (uses_simd<Exec>() || columns.width() <= leaf ||
        (use_cuda_ && rows > tuning::leaf_grid_blocks * tuning::leaf_most_rows)) {
      return static_cast<int>(std::bit_floor(static_cast<unsigned>(columns.width() - 1)));
    }
    const bool is_short = use_cuda_ && rows <= tuning::lu_single_block_rows;
    return is_short || columns.width() <= tuning::lu_panel_block ? leaf : tuning::lu_panel_block;
  }

  /// Returns false, having done nothing, if the columns are too many for a leaf.
  [[nodiscard]] bool eliminate_leaf(const Exec& exec, Columns leaf) const {
    if constexpr (cuda::has_kernels<Exec>) {
      if (use_cuda_) {
        if (leaf.width() > cuda::leaf_width<T>) return false;
        if (cuda::eliminate_leaf(exec, panel_, leaf)) return true;
        if (leaf.width() > tuning::tall_leaf_narrowest) return false;
      }
    }
    if (leaf.width() > (uses_simd<Exec>() ? tuning::lu_simd_leaf : tuning::lu_portable_leaf))
      return false;
    eliminate_portably(exec, leaf);
    return true;
  }

  void eliminate_portably(const Exec& exec, Columns leaf) const {
    using Kernel = EliminateLeaf<Exec, T>;
    constexpr TeamShape shape{tuning::lu_portable_slab_gpu};
    constexpr int least_rows =
        is_gpu<Exec> ? tuning::lu_portable_slab_gpu : tuning::lu_portable_slab_cpu;
    const int most_slabs =
        is_gpu<Exec> ? tuning::lu_portable_slabs_gpu : exec.concurrency() / team_size(exec, shape);
    const int rows = static_cast<int>(panel_.a.rows) - leaf.begin;
    const int slab_rows = larger(divide_up(rows, most_slabs), least_rows);
    const int slabs = divide_up(rows, slab_rows);
    Workspace workspace(exec);
    auto* const board =
        workspace.template get<PostedRow<T>>(Slot::Panel, Kernel::board_size(most_slabs));

    const auto policy = team_policy(exec, slabs, shape);
    const int steps_per_launch = slabs == 1 ? leaf.width() + 1 : 1;
    const Matrix<T> columns = panel_.a.block(leaf.begin, leaf.begin, rows, leaf.width());
    const auto simd = host::LeafLoops<T>::template of<Exec>(columns, panel_.a.cols);
    simd.on_adjacent_rows(exec, columns, [&](Matrix<T> a) {
      for (int step = 0; step <= leaf.width(); step += steps_per_launch) {
        Kokkos::parallel_for("gabbro::eliminate_leaf", policy,
                             Kernel{panel_, leaf, a, simd, slab_rows, slabs, board, step,
                                    step + steps_per_launch - 1});
      }
    });
  }

  void update(const Exec& exec, Surroundings around) const {
    if (around.count() == 0) return;
    const Columns factored = around.factored;
    if (!swap_and_solve_at_once(exec, around)) {
      apply_swaps(exec, factored, around.begin, factored.begin);
      swap_and_solve(exec, factored, factored.end, around.end);
    }
    subtract(exec, factored, factored.end, around.end);
  }

  /// One launch, which reads all of L's triangle for each column. Returns false if that loses.
  [[nodiscard]] bool swap_and_solve_at_once(const Exec& exec, Surroundings around) const {
    const int order = around.factored.width();
    const bool by_columns = panel_.a.column_major();
    const int most_work =
        by_columns ? tuning::lu_fused_solve_work : tuning::lu_fused_solve_work_by_rows;
    const bool pays =
        (by_columns && order <= cuda::leaf_width<T>) || around.count() <= most_work / order / order;
    if (uses_simd<Exec>() || !pays) return false;
    if constexpr (cuda::has_kernels<Exec>) {
      if (use_cuda_) {
        cuda::swap_and_solve(exec, panel_, around);
        return true;
      }
    }
    if (order > tuning::lu_portable_leaf) return false;
    Kokkos::parallel_for("gabbro::swap_and_solve", range_policy(exec, around.count()),
                         SwapAndSolve<T>{panel_, around});
    return true;
  }

  // The steps by which `factored` updates the columns [begin, end).

  void apply_swaps(const Exec& exec, Columns factored, Index begin, Index end) const {
    swap_rows(exec, panel_.a.block(0, begin, panel_.a.rows, end - begin), panel_.pivots.as_const(),
              factored);
  }

  void swap_and_solve(const Exec& exec, Columns factored, Index begin, Index end) const {
    apply_swaps(exec, factored, begin, end);
    const Matrix<T> rows = panel_.a.row_range(factored.begin, factored.width());
    apply_triangle(
        exec, "trsm",
        as_triangular(Action::Solve, Side::Left, Uplo::Lower, Op::NoTrans, Diag::Unit, T(1),
                      rows.block(0, factored.begin, rows.rows, rows.rows).as_const(),
                      rows.block(0, begin, rows.rows, end - begin)));
  }

  /// C -= L U.
  void subtract(const Exec& exec, Columns factored, Index begin, Index end) const {
    const Matrix<T>& a = panel_.a;
    const Matrix<T> c = a.block(factored.end, begin, a.rows - factored.end, end - begin);
    if (c.empty()) return;
    const auto l = a.block(factored.end, factored.begin, c.rows, factored.width()).as_const();
    const auto u = a.block(factored.begin, begin, factored.width(), c.cols).as_const();
    if constexpr (cuda::has_kernels<Exec>) {
      if (use_cuda_ && l.cols <= cuda::leaf_width<T> && cuda::has_fast_fp64(exec)) {
        return cuda::subtract_thin_product(exec, l, u, c);
      }
    }
    gemm(exec, Op::NoTrans, Op::NoTrans, T(-1), l, u, T(1), c);
  }

  const Exec& exec_;
  Workspace<Exec> workspace_;  // held throughout, so that other threads' calls do not interleave
  Panel<T> panel_;
  Columns all_;
  bool use_cuda_;
};

}  // namespace gabbro::impl
