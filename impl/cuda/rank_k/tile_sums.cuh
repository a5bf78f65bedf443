// A warp's share of a tile's sums.
#pragma once

#include <gabbro/impl/cuda/rank_k/tile_square.cuh>

namespace gabbro::impl::cuda {

/// The warps of a tile take its squares in turn, down and across, so that they share a triangle
/// evenly, and a tile that is cut short.
template <class T, int Size>
class TileSums {
  using Fragment = typename TileSquare<T>::Fragment;
  static constexpr int warps_down = Size == 64 ? 2 : Size / 16;
  static constexpr int warps_across = Size == 64 || sizeof(T) == 16 ? 2 : 1;
  static constexpr int squares_down = Size / 16 / warps_down;
  static constexpr int squares_across = Size / 16 / warps_across;

  // Only a branch spares the tensor cores, and float has no registers for what it keeps alive.
  static constexpr bool skips_rows = sizeof(T) > 4;

 public:
  static constexpr int warps = warps_down * warps_across;
  static constexpr int squares = squares_down * squares_across;

  __device__ explicit TileSums(unsigned warp)
      : first_row_(warp % warps_down * 16), first_col_(warp / warps_down * 16) {}

  /// Adds eight steps of X Y^T, for at least so many rows of X.
  __device__ __forceinline__ void add(const T* ring, StagedPanel x, StagedPanel y, int step,
                                      int rows, bool conjugates_y) {
    Fragment ys[squares_across];
#pragma unroll
    for (int across = 0; across < squares_across; ++across)
      ys[across] = Fragment::load(ring, y, col(across), step);
#pragma unroll
    for (int first = 0; first < squares; first += squares_across) {
      if (skips_rows && first > 0 && row(first) >= rows) break;
      const Fragment xs = Fragment::load(ring, x, row(first), step);
#pragma unroll
      for (int across = 0; across < squares_across; ++across)
        squares_[first + across].add(xs, ys[across], conjugates_y);
    }
  }

  // Where a square is in the tile.
  [[nodiscard]] __device__ int row(int square) const {
    return first_row_ + square / squares_across * warps_down * 16;
  }
  [[nodiscard]] __device__ int col(int square) const {
    return first_col_ + square % squares_across * warps_across * 16;
  }

  __device__ const TileSquare<T>& operator[](int square) const { return squares_[square]; }

 private:
  int first_row_;
  int first_col_;
  TileSquare<T> squares_[squares];
};

}  // namespace gabbro::impl::cuda
