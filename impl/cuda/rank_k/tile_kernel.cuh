// Products with a block for each tile of C.
//
// Panels of the operands stream through a ring of stages in shared memory. The tile of C follows
// the last of them, into stages that would otherwise fall idle, takes the sums there, and leaves as
// it came. Of a rank-2k update, a tile off the diagonal sums both terms; one on it computes W
// alone, and adds its mirror image.
#pragma once

#include <gabbro/impl/cuda/launch.cuh>
#include <gabbro/impl/cuda/rank_k/tile_shape.cuh>
#include <gabbro/impl/rank_k/schedule.hpp>

namespace gabbro::impl::cuda {

template <class Shape>
class BlockTile {
  using T = typename Shape::T;
  using CCopy = typename Shape::CCopy;
  static constexpr int size = Shape::size;
  static constexpr int depth = Shape::depth;
  static constexpr int stages = Shape::stages;
  static constexpr int c_cols = Shape::c_cols;

 public:
  __device__ __forceinline__ BlockTile(const Product<T>& product, PanelLayouts layouts,
                                       int first_member, TilePosition position, T* rings)
      : product_(product),
        layouts_(Shape::together > 1 ? PanelLayouts{} : layouts),
        member_(first_member + CCopy::slot()),
        row_(position.row * size),
        col_(position.col * size),
        copied_ring_(rings + CCopy::slot() * Shape::ring_size(layouts_)),
        summed_ring_(rings + (Shape::together > 1 ? warp_index() / Shape::Sums::warps : 0) *
                                 Shape::ring_size(layouts_)),
        chunks_(divide_up(static_cast<int>(product.depth()), depth) * (has_two_terms() ? 2 : 1)),
        x_(first_run(product.w.x, layouts_.x_along_depth)),
        y_(first_run(product.w.y, layouts_.y_along_depth)),
        // Blocks differ in which warp has the most to do, as each stays with one tensor core.
        sums_(uniform(threadIdx.x / warp_size + blockIdx.x) % Shape::Sums::warps, rows() - row_,
              cols() - col_) {}

  __device__ __forceinline__ void run() {
    const auto after = [](int stage) { return stage + 1 == stages ? 0 : stage + 1; };
    // The ring starts where it must for C to arrive in its first stages.
    int free = static_cast<unsigned>(chunks_ * (stages - 1)) % stages;
#pragma unroll
    for (int chunk = 0; chunk + 1 < stages; ++chunk, free = after(free)) fetch(chunk, free);
#pragma unroll 1
    for (int chunk = 0; chunk < chunks_; ++chunk) {
      const int stage = after(free);
      wait_for_copies<stages - 2>();
      __syncthreads();
      multiply(chunk, stage, 0);
      fetch(chunk + stages - 1, free);
      if (static_cast<int>(product_.depth()) - first_step(chunk) > 8) multiply(chunk, stage, 8);
      free = stage;
    }
    wait_for_copies<0>();
    __syncthreads();
    if (folds()) add_mirror_image();
    add_sums(folds() ? T(1) : product_.beta);
    store();
  }

 private:
  [[nodiscard]] __device__ int rows() const { return static_cast<int>(product_.c.first.rows); }
  [[nodiscard]] __device__ int cols() const { return static_cast<int>(product_.c.first.cols); }
  [[nodiscard]] __device__ bool has_member() const {
    return Shape::together == 1 || member_ < product_.c.count;
  }
  [[nodiscard]] __device__ bool diagonal() const { return product_.triangular() && row_ == col_; }
  [[nodiscard]] __device__ bool folds() const { return product_.adds_mirror && row_ == col_; }
  [[nodiscard]] __device__ bool has_two_terms() const {
    return product_.adds_mirror && row_ != col_;
  }

  // Chunks alternate between two terms.
  [[nodiscard]] __device__ bool is_mirror(int chunk) const {
    return has_two_terms() && chunk % 2 != 0;
  }
  [[nodiscard]] __device__ int first_step(int chunk) const {
    return (has_two_terms() ? chunk >> 1 : chunk) * depth;
  }

  [[nodiscard]] __device__ const T* first_run(const Operand<T>& operand, bool along_depth) const {
    const Matrix<const T> x = operand.batch[member_];
    return keep_address(x.data + (along_depth ? Shape::AlongCopy::first_offset(x.transposed())
                                              : Shape::DownCopy::first_offset(x)));
  }

  /// The panel from (i, j) on, of a matrix that is turned so that runs go down its columns.
  template <class Copy>
  __device__ __forceinline__ void copy_panel(T* to, Matrix<const T> from, const T* first_run, int i,
                                             int j) const {
    const bool has_rows = has_member() && i + Copy::row() < static_cast<int>(from.rows);
    Copy::start(to, first_run + Copy::offset(from, i, j), from.col_stride, 0,
                has_rows ? static_cast<int>(from.cols) - j : 0);
  }

  __device__ __forceinline__ void fetch_panel(T* to, const Operand<T>& operand, bool along_depth,
                                              const T* first_run, int row, int step) const {
    const Matrix<const T>& from = operand.batch.first;
    if (along_depth) {
      copy_panel<typename Shape::AlongCopy>(to, from.transposed(), first_run, step, row);
    } else {
      copy_panel<typename Shape::DownCopy>(to, from, first_run, row, step);
    }
  }

  struct Columns {
    int begin;
    int end;
  };

  /// Counted from column j of the tile, those in which C has any of rows [first, last] of it.
  [[nodiscard]] __device__ Columns columns_of(int first, int last, int j) const {
    const int end = has_member() && row_ + first < rows() ? cols() - col_ - j : 0;
    if (!diagonal()) return {0, end};
    if (product_.uplo == Uplo::Upper) return {first - j, end};
    return {0, smaller(last + 1 - j, end)};
  }

  [[nodiscard]] __device__ T* first_run_of_c(int j) const {
    const Matrix<T> c = product_.c[member_];
    return c.data + CCopy::offset(c.as_const(), row_ + CCopy::row(), col_ + j + CCopy::col());
  }

  __device__ __forceinline__ void fetch(int chunk, int stage) const {
    if (chunk < chunks_) {
      T* const to = copied_ring_ + stage * Shape::stage_size(layouts_);
      const bool mirror = is_mirror(chunk);
      const int step = first_step(chunk);
      fetch_panel(to, product_.w.x, layouts_.x_along_depth, x_, mirror ? col_ : row_, step);
      fetch_panel(to + Shape::panel_size(layouts_.x_along_depth), product_.w.y,
                  layouts_.y_along_depth, y_, mirror ? row_ : col_, step);
    } else if (const int j = (chunk - chunks_) * c_cols; j < size) {
      // Runs that the diagonal crosses are read whole.
      const auto [begin, end] = columns_of(CCopy::row(), CCopy::row() + Shape::run - 1, j);
      CCopy::start(copied_ring_ + j * CCopy::pitch, first_run_of_c(j), product_.c.first.col_stride,
                   begin, product_.beta == T(0) ? 0 : end);
    }
    commit_copies();
  }

  __device__ static StagedPanel panel_at(int start, bool along_depth) {
    return {start, along_depth ? Shape::AlongCopy::pitch : 1,
            along_depth ? 1 : Shape::DownCopy::pitch};
  }

  __device__ __forceinline__ void multiply(int chunk, int stage, int step) {
    const bool mirror = is_mirror(chunk);
    const int x = stage * Shape::stage_size(layouts_);
    const int y = x + Shape::panel_size(layouts_.x_along_depth);
    sums_.add(summed_ring_,
              panel_at(mirror ? y : x, mirror ? layouts_.y_along_depth : layouts_.x_along_depth),
              panel_at(mirror ? x : y, mirror ? layouts_.x_along_depth : layouts_.y_along_depth),
              step, TermFactors(mirror ? product_.mirror() : product_.w));
  }

  /// Turns the staged C into beta C + W^T, or beta C + W^H.
  __device__ __forceinline__ void add_mirror_image() const {
    const TermFactors factors(product_.w);
    const T beta = product_.beta;
    sums_.each_pair([&](int i, int j, Pack<Wide<T>, 2> sums) {
      auto& entries = *reinterpret_cast<Pack<T, 2>*>(summed_ring_ + i * CCopy::pitch + j);
      Pack<T, 2> updated = entries;
#pragma unroll
      for (int e = 0; e < 2; ++e) {
        updated.at[e] = times(beta, updated.at[e]) +
                        conjugate_if(product_.hermitian(), factors.finish(sums.at[e]));
      }
      entries = updated;
    });
    __syncthreads();
  }

  __device__ __forceinline__ void add_sums(T beta) const {
    const TermFactors factors(product_.w);
    sums_.each_pair([&](int i, int j, Pack<Wide<T>, 2> sums) {
#pragma unroll
      for (int e = 0; e < 2; ++e) {
        T& entry = summed_ring_[(j + e) * CCopy::pitch + i];
        entry = product_.stored(factors.finish(sums.at[e]) + times(beta, entry),
                                row_ + i == col_ + j + e);
      }
    });
    __syncthreads();
  }

  __device__ __forceinline__ void store() const {
#pragma unroll
    for (int j = 0; j < size; j += c_cols) {
      const auto [begin, end] = columns_of(CCopy::row() + Shape::run - 1, CCopy::row(), j);
      CCopy::store(first_run_of_c(j), product_.c.first.col_stride, copied_ring_ + j * CCopy::pitch,
                   begin, end);
    }
    if constexpr (Shape::run > 1) {
      if (diagonal()) store_around_diagonal();
    }
  }

  /// The runs that the diagonal crosses, with a thread for each row.
  __device__ __forceinline__ void store_around_diagonal() const {
    const auto i = static_cast<int>(threadIdx.x);
    if (i >= size || row_ + i >= rows()) return;
#pragma unroll
    for (int e = 0; e < Shape::run; ++e) {
      const int j = i - i % Shape::run + e;
      const bool was_whole = e == (product_.uplo == Uplo::Lower ? 0 : Shape::run - 1);
      if (was_whole || !product_.in_triangle(i, j)) continue;
      product_.c[member_](row_ + i, col_ + j) = copied_ring_[j * CCopy::pitch + i];
    }
  }

  const Product<T>& product_;
  PanelLayouts layouts_;
  int member_;  // that this thread copies
  int row_;
  int col_;
  T* copied_ring_;
  T* summed_ring_;
  int chunks_;
  const T* x_;  // this thread's first run of each operand
  const T* y_;
  typename Shape::Sums sums_;
};

template <class Shape, class T = typename Shape::T>
__global__ void __launch_bounds__(Shape::threads, Shape::blocks_per_sm)
    tile_kernel(const __grid_constant__ Product<T> product, PanelLayouts layouts,
                unsigned tiles_per_member) {
  BlockTile<Shape> tile(
      product, layouts, static_cast<int>(blockIdx.x / tiles_per_member) * Shape::together,
      locate_tile(product, static_cast<int>(blockIdx.x % tiles_per_member), Shape::size),
      &dynamic_shared<T>());
  wait_for_previous_kernel();
  tile.run();
}

/// A block for each task. Its description waits behind the ring, as registers are scarce.
template <class Shape, class T = typename Shape::T>
__global__ void __launch_bounds__(Shape::threads, Shape::blocks_per_sm)
    task_kernel(const __grid_constant__ Schedule<T> schedule, PanelLayouts layouts) {
  T* const ring = &dynamic_shared<T>();
  auto& task = *reinterpret_cast<typename Schedule<T>::Task*>(ring + Shape::ring_size(layouts));
  wait_for_previous_kernel();
  if (threadIdx.x == 0) task = schedule[static_cast<int>(blockIdx.x)];
  __syncthreads();
  BlockTile<Shape>(task.product, layouts, 0, locate_tile(task.product, task.tile, Shape::size),
                   ring)
      .run();
}

}  // namespace gabbro::impl::cuda
