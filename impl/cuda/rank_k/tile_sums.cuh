// A warp's share of a tile's sums, and their way from and back into shared memory.
#pragma once

#include <gabbro/impl/cuda/rank_k/term_factors.cuh>

#ifndef KSKIP
#define KSKIP 1
#endif
namespace gabbro::impl::cuda {

/// Where some rows and steps of an operand are in shared memory, in either layout.
struct StagedPanel {
  int start;
  int row_stride;
  int step_stride;
};

/// The warps of a tile take its 16 x 8 patches in turn, down and across, so that each has its part
/// of a tile that is cut short.
template <class T, int Size>
class TileSums {
  static constexpr int warps_down = Size / 32;
  static constexpr int warps_across = Size < 64 ? Size / 16 : Size / 32;
  static constexpr int row_step = 16 * warps_down;
  static constexpr int col_step = 8 * warps_across;
  static constexpr int patches_down = Size / row_step;
  static constexpr int patches_across = Size / col_step;

 public:
  static constexpr int warps = warps_down * warps_across;

  /// Patches beyond `rows` and `cols` are left out.
  __device__ __forceinline__ TileSums(unsigned warp, int rows, int cols)
      : first_row_(warp / warps_across * 16),
        // Every fourth warp shares a tensor core. Those get different rows and columns.
        first_col_((warp + warp / warps_across) % warps_across * 8),
        rows_(rows - first_row_),
        cols_(cols - first_col_) {}

  /// Adds eight steps of X Y^T.
  __device__ __forceinline__ void add(const T* ring, StagedPanel x, StagedPanel y, int first_step,
                                      const TermFactors<T>& factors) {
    const auto mine = [&](StagedPanel panel, int row) {
      return ring + (panel.start + (row + lane_.group) * panel.row_stride +
                     (first_step + lane_.member) * panel.step_stride);
    };
    const T* of_x = mine(x, first_row_);
    const T* of_y = mine(y, first_col_);
#pragma unroll
    for (int h = 0; h < 2; ++h, of_x += 4 * x.step_stride, of_y += 4 * y.step_stride) {
      Wide<T> ys[patches_across];
#pragma unroll
      for (int across = 0; across < patches_across; ++across) {
        ys[across] = factors.y(of_y[across * col_step * y.row_stride]);
      }
#pragma unroll
      for (int down = 0; down < patches_down; ++down) {
        const Wide<T> top = factors.x(of_x[down * row_step * x.row_stride]);
        const Wide<T> bottom = factors.x(of_x[(down * row_step + 8) * x.row_stride]);
#pragma unroll
        for (int across = 0; across < patches_across; ++across) {
          if (!KSKIP || has(down, across)) sums_[down][across].add(top, bottom, ys[across]);
        }
      }
    }
  }

  /// visit(i, j, sums) for this lane's sums, which are at (i, j) and (i, j + 1) in pairs.
  template <class Visit>
  __device__ __forceinline__ void each_pair(Visit visit) const {
#pragma unroll
    for (int down = 0; down < patches_down; ++down) {
#pragma unroll
      for (int across = 0; across < patches_across; ++across) {
        const MmaSums<Wide<T>>& sums = sums_[down][across];
#pragma unroll
        for (int r = 0; r < 2; ++r) {
          visit(first_row_ + lane_.group + down * row_step + 8 * r,
                first_col_ + 2 * lane_.member + across * col_step,
                Pack<Wide<T>, 2>{sums.at(r, 0), sums.at(r, 1)});
        }
      }
    }
  }

 private:
  [[nodiscard]] __device__ bool has(int down, int across) const {
    return (down * row_step < rows_) & (across * col_step < cols_);
  }

  int first_row_;
  int first_col_;
  int rows_;  // from those on
  int cols_;
  MmaLane lane_;
  MmaSums<Wide<T>> sums_[patches_down][patches_across];
};

}  // namespace gabbro::impl::cuda
