// How a tile's block and its shared memory are laid out.
#pragma once

#include <gabbro/impl/cuda/rank_k/panel_copy.cuh>
#include <gabbro/impl/cuda/rank_k/tile_sums.cuh>

namespace gabbro::impl::cuda {

/// A panel is stored as its operand is: down its rows, or along the depth.
struct PanelLayouts {
  bool x_along_depth;
  bool y_along_depth;
};

/// The layouts that a kernel is compiled for. Any costs it a tenth of its arithmetic.
enum class Layouts { Down, AlongDepth, Any };

/// A block takes the same tile of Together neighbouring members, whose entries it copies side by
/// side. A thread copies Run adjacent entries of a member at once.
template <class Scalar, int Size, int Run, Layouts Compiled, int Together = 1>
struct TileShape {
  using T = Scalar;
  using Sums = TileSums<T, Size>;
  static constexpr int size = Size;
  static constexpr int together = Together;
  static constexpr int run = Run;

  static constexpr int threads = Together * Sums::warps * warp_size;
  // As many as shared memory allows, or else the registers that the sums need.
  static constexpr int resident_threads = Size == 48                           ? 480
                                          : sizeof(T) == 4                     ? 640
                                          : is_complex<T> && Sums::squares > 1 ? 256
                                          : Compiled != Layouts::Down&& Size * sizeof(T) == 512
                                              ? 384
                                              : 512;
  static constexpr int blocks_per_sm = larger(resident_threads / threads, 1);

  // Copies of less than 16 bytes wait in the first cache, which is what shared memory leaves over.
  static constexpr int depth = Together > 1 && Size * sizeof(T) >= 512 && !is_complex<T> ? 8 : 16;
  static constexpr int c_cols = (Size == 48 ? 24 : 32) * depth / 16;  // in one stage
  static constexpr int stages =
      larger(sizeof(T) * Size < 384 && Together == 1 ? 4 : 3, Size / c_cols + 1);

  // Each pitch is padded so that the lanes of a warp read different banks. A panel's is also whole
  // sectors, without which its copies are a tenth slower.
  template <int Rows, int Cols, int Padding, bool EvenFirst = false>
  using Copy = PanelCopy<T, threads, Rows, Cols, Rows + Padding, Run, Together, EvenFirst>;
  using DownCopy = Copy<Size, depth, 32 / sizeof(T), Compiled == Layouts::Any && !is_complex<T>>;
  using AlongCopy = Copy<depth, Size, 4>;
  using CCopy = Copy<Size, c_cols, 16 / sizeof(T)>;
  static_assert(CCopy::size <= 2 * smaller(DownCopy::size, AlongCopy::size));

  KOKKOS_FUNCTION static constexpr PanelLayouts known(PanelLayouts layouts) {
    if (Compiled == Layouts::Any) return layouts;
    return {Compiled == Layouts::AlongDepth, Compiled == Layouts::AlongDepth};
  }

  KOKKOS_FUNCTION static constexpr int panel_size(bool along_depth) {
    return along_depth ? AlongCopy::size : DownCopy::size;
  }
  KOKKOS_FUNCTION static constexpr int stage_size(PanelLayouts layouts) {
    return panel_size(layouts.x_along_depth) + panel_size(layouts.y_along_depth);
  }
  /// Rings that are filled together start in different banks.
  KOKKOS_FUNCTION static constexpr int ring_size(PanelLayouts layouts) {
    return stages * stage_size(layouts) + (Together > 1 ? 128 / sizeof(T) / Together : 0);
  }
  static constexpr std::size_t shared_bytes(PanelLayouts layouts) {
    return Together * ring_size(layouts) * sizeof(T);
  }
};

}  // namespace gabbro::impl::cuda
