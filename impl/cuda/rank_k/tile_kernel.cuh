// Products with a block for each tile of C.
//
// Panels of the operands stream through a ring of stages in shared memory. The tile of C follows
// the last of them, into stages that would otherwise fall idle. Of a rank-2k update, a tile off the
// diagonal sums both terms; one on it computes W alone, and adds its mirror image.
#pragma once

#include <gabbro/impl/blas/tiling.hpp>
#include <gabbro/impl/cuda/launch.cuh>
#include <gabbro/impl/cuda/rank_k/panel_stream.cuh>
#include <gabbro/impl/cuda/rank_k/tile_of_c.cuh>
#include <gabbro/impl/rank_k/schedule.hpp>

namespace gabbro::impl::cuda {

template <class Shape>
class BlockTile {
  using T = typename Shape::T;
  using Sums = typename Shape::Sums;
  static constexpr int depth = Shape::depth;
  static constexpr int stages = Shape::stages;

 public:
  __device__ __forceinline__ BlockTile(const Product<T>& product, PanelLayouts layouts,
                                       int first_member, int tile, T* rings)
      : product_(product),
        layouts_(Shape::known(layouts)),
        c_(product, first_member, locate_tile(product, tile, Shape::size), rings,
           Shape::ring_size(layouts_)),
        second_term_(product.adds_mirror && c_.row != c_.col ? 1 : 0),
        chunks_(divide_up(static_cast<unsigned>(product.depth()), depth) << second_term_),
        steps_(c_.has_member() ? static_cast<int>(product.depth()) : 0),
        x_(product.w.x.batch[c_.member], layouts_.x_along_depth, c_.row, c_.col),
        y_(product.w.y.batch[c_.member], layouts_.y_along_depth, c_.col, c_.row) {}

  __device__ __forceinline__ void run() {
    const auto after = [](int stage) { return stage + 1 == stages ? 0 : stage + 1; };
    // The ring starts where it must for C to arrive in its first stages.
    int free = static_cast<unsigned>(chunks_ * (stages - 1)) % stages;
#pragma unroll
    for (int chunk = 0; chunk + 1 < stages; ++chunk, free = after(free)) fetch(chunk, free);
    const int last_steps = (static_cast<unsigned>(product_.depth()) - 1) % depth + 1;
    const int whole_chunks = chunks_ - (last_steps > 8 ? 0 : 1 + second_term_);
#pragma unroll 1
    for (int chunk = 0; chunk < chunks_; ++chunk) {
      const int stage = after(free);
      wait_for_copies<stages - 2>();
      __syncthreads();
      multiply(chunk, stage, 0);
      fetch(chunk + stages - 1, free);
      if (depth > 8 && chunk < whole_chunks) multiply(chunk, stage, 8);
      free = stage;
    }
    wait_for_copies<0>();
    __syncthreads();
    finish();
  }

 private:
  /// Blocks differ in which warp has the most to do, as each stays with one tensor core.
  __device__ static unsigned warp() {
    return uniform(threadIdx.x / warp_size + blockIdx.x) % Sums::warps;
  }

  /// Chunks alternate between two terms.
  [[nodiscard]] __device__ bool is_mirror(int chunk) const { return (chunk & second_term_) != 0; }

  __device__ __forceinline__ void fetch(int chunk, int stage) {
    if (chunk < chunks_) {
      T* const to = c_.copied_ring + stage * Shape::stage_size(layouts_);
      const bool mirror = is_mirror(chunk);
      x_.fetch(to, mirror, steps_);
      y_.fetch(to + Shape::panel_size(layouts_.x_along_depth), mirror, steps_);
      if (mirror || second_term_ == 0) {
        x_.advance();
        y_.advance();
        steps_ -= depth;
      }
    } else if (const int j = (chunk - chunks_) * Shape::c_cols; j < Shape::size) {
      c_.fetch(j);
    }
    commit_copies();
  }

  __device__ static StagedPanel panel_at(int start, bool along_depth) {
    return {start, along_depth ? Shape::AlongCopy::pitch : Shape::DownCopy::pitch, along_depth};
  }

  /// Only Y is conjugated here, as conj(X) Y is the conjugate of X conj(Y).
  __device__ __forceinline__ void multiply(int chunk, int stage, int step) {
    const bool mirror = is_mirror(chunk);
    const int x = stage * Shape::stage_size(layouts_);
    const int y = x + Shape::panel_size(layouts_.x_along_depth);
    const auto add_to = [&](Sums& sums) {
      sums.add(c_.summed_ring,
               panel_at(mirror ? y : x, mirror ? layouts_.y_along_depth : layouts_.x_along_depth),
               panel_at(mirror ? x : y, mirror ? layouts_.x_along_depth : layouts_.y_along_depth),
               step, c_.rows(), product_.w.x.conjugated != product_.w.y.conjugated);
    };
    if (is_complex<T> && mirror) {
      add_to(mirror_sums_);
    } else {
      add_to(sums_);
    }
  }

  __device__ __forceinline__ void finish() const {
    const auto of = [](const Term<T>& term, const TileSquare<T>& sums, int r, int c) {
      return term.alpha * conjugate_if(term.x.conjugated, sums.at(r, c));
    };
    typename TileOfC<Shape>::Share w[Sums::squares];
#pragma unroll
    for (int square = 0; square < Sums::squares; ++square) {
      w[square].row = sums_.row(square);
      w[square].col = sums_.col(square);
#pragma unroll
      for (int e = 0; e < 8; ++e) {
        T& entry = w[square].at[e / 2].at[e % 2];
        entry = of(product_.w, sums_[square], e % 2, e / 2);
        if (is_complex<T> && second_term_ != 0)
          entry += of(product_.mirror(), mirror_sums_[square], e % 2, e / 2);
      }
    }
    c_.update(w);
  }

  const Product<T>& product_;
  PanelLayouts layouts_;
  TileOfC<Shape> c_;
  int second_term_;  // 1 if there is one
  int chunks_;
  int steps_;  // that are yet to be fetched
  PanelStream<Shape> x_;
  PanelStream<Shape> y_;
  Sums sums_{warp()};
  Sums mirror_sums_{warp()};  // apart only for complex scalars, where alpha may differ
};

template <class Shape, class T = typename Shape::T>
__global__ void __launch_bounds__(Shape::threads, Shape::blocks_per_sm)
    tile_kernel(const __grid_constant__ Product<T> product, PanelLayouts layouts,
                unsigned tiles_per_member) {
  BlockTile<Shape> tile(product, layouts,
                        static_cast<int>(blockIdx.x / tiles_per_member) * Shape::together,
                        static_cast<int>(blockIdx.x % tiles_per_member), &dynamic_shared<T>());
  wait_for_previous_kernel();
  tile.run();
}

/// A block for each task. Its description waits behind the ring, as registers are scarce.
template <class Shape, class T = typename Shape::T>
__global__ void __launch_bounds__(Shape::threads, Shape::blocks_per_sm)
    task_kernel(const __grid_constant__ Schedule<T> schedule, PanelLayouts layouts) {
  T* const ring = &dynamic_shared<T>();
  auto& task = *reinterpret_cast<typename Schedule<T>::Task*>(
      ring + Shape::ring_size(Shape::known(layouts)));
  wait_for_previous_kernel();
  if (threadIdx.x == 0) task = schedule[static_cast<int>(blockIdx.x)];
  __syncthreads();
  BlockTile<Shape>(task.product, layouts, 0, task.tile, ring).run();
}

}  // namespace gabbro::impl::cuda
