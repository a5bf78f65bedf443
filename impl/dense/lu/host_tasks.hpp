// LU on a CPU's threads, with look-ahead: while one updates and factors the next block of columns,
// the others take strips of the rest as they come free. Each does its part alone, so threads meet
// once for each block, and the result does not depend on who took what.
#pragma once

#include <gabbro/impl/dense/lu/panel/panel.hpp>
#include <gabbro/impl/dense/lu/panel/plan.hpp>
#include <gabbro/impl/dense/lu/swap_rows.hpp>
#include <gabbro/impl/host/leaf_loops.hpp>
#include <gabbro/impl/host/triangular_leaf.hpp>

namespace gabbro::impl::host {

/// A factored block's L, packed once for all the columns that it updates.
template <class T>
class PackedBlock {
 public:
  static Index room(const Kernels<EntryOf<T>>& kernels, Index rows, Index order) {
    return triangle_room(kernels, order) + whole_lines<T>((rows + kernels.tile_rows) * order);
  }

  /// `l` is the block from its diagonal down.
  PackedBlock(const Kernels<EntryOf<T>>& kernels, Matrix<const T> l, T* room)
      : kernels_(&kernels), order_(l.cols) {
    triangle_ = pack_triangle(
        kernels, Triangular<T>{Action::Solve, T(1), l.row_range(0, order_), false, Diag::Unit, {}},
        room);
    if (l.rows == order_) return;
    below_ = pack(kernels, Factor<T>({batch_of_one(l), false}, 0), {order_, l.rows}, {0, order_},
                  kernels.tile_rows, kernels.lanes, room + triangle_room(kernels, order_));
  }

  /// Finishes U in the first rows of some columns, and updates the others. `room` holds those of U.
  void update(Matrix<T> columns, T* room) const {
    const Kernels<EntryOf<T>>& kernels = *kernels_;
    const Matrix<T> u = columns.row_range(0, order_).transposed();
    for_each_piece({0, u.rows}, kernels.tile_rows, [&](Range part) {
      const Matrix<T> sides = u.row_range(part.begin, part.size());
      const Matrix<T> solved = substitute_in_panel(kernels, triangle_, sides, room);
      copy(kernels, solved.as_const(), sides);
    });
    const auto y = pack(kernels, Factor<T>({batch_of_one(u.as_const()), false}, 0), {0, u.rows},
                        {0, order_}, kernels.tile_cols, 1, room);
    const Matrix<T> c = columns.from(order_, 0);
    const Index panels = larger(x_block_bytes() / Index{sizeof(T)} / below_stride(), 1);
    for_each_piece({0, c.rows}, panels * kernels.tile_rows, [&](Range rows) {
      const Panels<EntryOf<T>> x{below_[rows.begin / kernels.tile_rows], below_.stride};
      kernels.multiply({rows.size(),
                        c.cols,
                        order_,
                        as_entry(T(-1)),
                        1,
                        &x,
                        &y,
                        as_entry(T(1)),
                        as_strided(c).from(rows.begin, 0),
                        {}});
    });
  }

 private:
  [[nodiscard]] Index below_stride() const { return order_ * kernels_->tile_rows; }

  const Kernels<EntryOf<T>>* kernels_;
  Index order_;
  Panels<EntryOf<T>> triangle_{};
  Panels<EntryOf<T>> below_{};
};

template <class Exec, class T>
class LuInTasks {
 public:
  /// Whether the rest of the matrix is enough work to hide a block's, which one thread does.
  static bool pays(const Exec& exec, const Matrix<T>& a) {
    return exec.concurrency() > 1 && smaller(a.rows, a.cols) >= tuning::lu_tasks_side &&
           a.rows <= tuning::lu_tasks_aspect * a.cols;
  }

  LuInTasks(const Exec& exec, const Panel<T>& panel)
      : exec_(exec),
        kernels_(kernels_for<T>()),
        panel_(panel),
        all_{0, static_cast<int>(panel.pivots.size)},
        threads_(static_cast<int>(
            smaller(panel.a.cols / tuning::lu_tasks_least_block, exec.concurrency()))),
        width_(std::clamp(all_.end / (tuning::lu_tasks_blocks * threads_) / 8 * 8,
                          tuning::lu_tasks_least_block, tuning::lu_tasks_most_block)) {}

  void run() {
    const Matrix<T>& a = panel_.a;
    // A pitch of an odd number of lines keeps a row's entries in different sets of the cache.
    const Index pitch = (divide_up(a.rows, whole_lines<T>(1)) | 1) * whole_lines<T>(1);
    const Index packed_room = PackedBlock<T>::room(kernels_, a.rows, width_);
    const Index own_room =
        whole_lines<T>((width_ + kernels_.tile_rows + kernels_.tile_cols) * width_);
    Workspace workspace(exec_);
    T* const packed = workspace.template get<T>(
        Slot::Packing, 2 * packed_room + pitch * width_ + threads_ * own_room);
    const Matrix<T> copy{packed + 2 * packed_room, a.rows, width_, 1, pitch};
    T* const own = copy.data + pitch * width_;

    *panel_.info = 0;
    Columns block = all_.part(0, width_);
    PackedBlock<T> l = factor_block(block, copy, packed, own);
    for (int step = 1; block.width() > 0 && block.end < a.cols; ++step) {
      const Columns next = all_.part(block.end, width_);
      const Index wanted = (a.cols - next.end) / (Index{tuning::lu_tasks_strips} * threads_);
      const Index strip = round_up(std::clamp<Index>(wanted, tuning::lu_tasks_least_strip, width_),
                                   kernels_.tile_cols);
      PackedBlock<T> next_l = l;
      share_out(1 + divide_up(a.cols - next.end, strip), [&](Index task, int thread) {
        T* const room = own + thread * own_room;
        const Index first = next.end + (task - 1) * strip;
        if (task > 0) return update(l, block, {first, smaller(first + strip, a.cols)}, room);
        if (next.width() == 0) return;
        update(l, block, {next.begin, next.end}, room);
        next_l = factor_block(next, copy, packed + step % 2 * packed_room, room);
      });
      block = next;
      l = next_l;
    }
    share_out(divide_up(all_.end, width_), [&](Index task, int /*thread*/) {
      const Columns left = all_.part(static_cast<int>(task) * width_, width_);
      swap(a.block(0, left.begin, a.rows, left.width()), {left.end, all_.end});
    });
  }

 private:
  template <class Task>
  void share_out(Index tasks, const Task& task) const {
    in_handfuls(exec_, "gabbro::lu_tasks", static_cast<int>(smaller(tasks, threads_)), tasks, 1,
                task);
  }

  void swap(Matrix<T> columns, Columns steps) const {
    swap_rows_alone(columns, {panel_.pivots.as_const(), steps, SwapOrder::Forward});
  }

  void update(const PackedBlock<T>& l, Columns block, Range range, T* room) const {
    const Matrix<T> columns = panel_.a.block(0, range.begin, panel_.a.rows, range.size());
    swap(columns, block);
    l.update(columns.from(block.begin, 0), room);
  }

  /// Works in `contiguous`, and leaves L in `packed`.
  PackedBlock<T> factor_block(Columns block, Matrix<T> contiguous, T* packed, T* room) const {
    const Index rows = panel_.a.rows - block.begin;
    const Matrix<T> home = panel_.a.block(block.begin, block.begin, rows, block.width());
    const Matrix<T> a = contiguous.block(0, 0, panel_.a.rows, block.width());
    const Matrix<T> below = a.from(block.begin, 0);
    copy(kernels_, home.as_const(), below);
    factor(a, block, packed, room);
    copy(kernels_, below.as_const(), home);
    return {kernels_, below.as_const(), packed};
  }

  /// By halves. `a` has just those columns, and all rows.
  void factor(Matrix<T> a, Columns columns, T* packed, T* room) const {
    if (columns.width() <= tuning::lu_simd_leaf) return eliminate(a, columns);
    const Columns left = columns.part(columns.begin, half_of_columns(columns.width()));
    const Columns right{left.end, columns.end};
    const Matrix<T> of_left = a.block(0, 0, a.rows, left.width());
    const Matrix<T> of_right = a.from(0, left.width());
    factor(of_left, left, packed, room);
    swap(of_right, left);
    PackedBlock<T>(kernels_, of_left.from(left.begin, 0).as_const(), packed)
        .update(of_right.from(left.begin, 0), room);
    factor(of_right, right, packed, room);
    swap(of_left, right);
  }

  void eliminate(Matrix<T> a, Columns leaf) const {
    const LeafLoops<T> simd(kernels_);
    for (int c = 0, j = leaf.begin; j < leaf.end; ++c, ++j) {
      panel_.pivots[j] = simd.search(&a(0, c), j, static_cast<int>(a.rows)).row;
      swap(a, {j, j + 1});
      T u[tuning::lu_simd_leaf];
      for (int k = 0; k < a.cols; ++k) u[k] = a(j, k);
      if (u[c] == T(0)) note_zero_pivot(panel_.info, j);
      const bool moderate = is_moderate(u[c]);
      for (Index i = j + 1; !moderate && i < a.rows; ++i) a(i, c) = multiplier(a(i, c), u[c]);
      simd.eliminate(a.from(j + 1, 0), c, moderate ? divide(T(1), u[c]) : T(1), u);
    }
  }

  const Exec& exec_;
  const Kernels<EntryOf<T>>& kernels_;
  Panel<T> panel_;
  Columns all_;
  int threads_;
  int width_;  // of a block
};

}  // namespace gabbro::impl::host
