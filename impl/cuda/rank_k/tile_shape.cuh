// How a tile's block and its shared memory are laid out.
#pragma once

#include <gabbro/impl/cuda/async_copy.cuh>
#include <gabbro/impl/cuda/rank_k/tile_sums.cuh>

namespace gabbro::impl::cuda {

/// A panel is stored as its operand is: down its rows, or along the depth.
struct PanelLayouts {
  bool x_along_depth;
  bool y_along_depth;
};

/// A block takes the same tile of Together neighbouring members, which its lanes copy side by side.
/// Each copies Run adjacent elements at once.
template <class Scalar, int Size, int Run, int Together = 1>
struct TileShape {
  using T = Scalar;
  using Sums = TileSums<T, Size>;
  static constexpr int size = Size;
  static constexpr int run = Run;
  static constexpr int together = Together;
  static constexpr int member_threads = Sums::warps * warp_size;
  static constexpr int threads = Together * member_threads;
  static constexpr int resident_threads = is_complex<T> ? (sizeof(T) == 8 ? 384 : 256)
                                                        : (sizeof(T) == 4 ? 640
                                                           : Size == 48   ? 480
                                                                          : 512);
  static constexpr int blocks_per_sm = larger(resident_threads / threads, 1);

  static constexpr int depth = 16;                               // of a panel
  static constexpr int c_cols = Size % 32 == 0 ? 32 : Size / 2;  // in one stage
  static constexpr int c_stages = Size / c_cols;
  static constexpr int stages =
      larger(sizeof(T) * Size < 384 && Together == 1 ? 4 : 3, c_stages + 1);

  // Each pitch is padded so that the lanes of a warp read different banks.
  using DownCopy = PanelCopy<T, threads, Together, Size, depth, Size + 32 / sizeof(T), Run>;
  using AlongCopy = PanelCopy<T, threads, Together, depth, Size, depth + 4, Run>;
  using CCopy = PanelCopy<T, threads, Together, Size, c_cols, Size + 16 / sizeof(T), Run>;
  static_assert(CCopy::size <= 2 * smaller(DownCopy::size, AlongCopy::size));

  KOKKOS_FUNCTION static constexpr int panel_size(bool along_depth) {
    return along_depth ? AlongCopy::size : DownCopy::size;
  }
  KOKKOS_FUNCTION static constexpr int stage_size(PanelLayouts layouts) {
    return panel_size(layouts.x_along_depth) + panel_size(layouts.y_along_depth);
  }
  /// Of one member. Those that are copied together start in different banks.
  KOKKOS_FUNCTION static constexpr int ring_size(PanelLayouts layouts) {
    return stages * stage_size(layouts) + (Together > 1 ? 128 / sizeof(T) / Together : 0);
  }
  static constexpr std::size_t shared_bytes(PanelLayouts layouts) {
    return Together * ring_size(layouts) * sizeof(T);
  }
};

}  // namespace gabbro::impl::cuda
