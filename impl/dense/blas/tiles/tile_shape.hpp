// What an instance of the tile kernel is compiled for.
#pragma once

#include <gabbro/impl/dense/blas/tiles/panel_copy.hpp>
#include <gabbro/impl/dense/blas/tiles/tile_sums.hpp>

namespace gabbro::impl::device {

/// Of X and Y. In Mixed only Y is stored along the depth. Any costs a kernel a tenth of its
/// arithmetic, and a third without tensor cores.
enum class Layouts { Down, AlongDepth, Mixed, Any };

/// A team copies the entries of Together members side by side. A thread copies Run adjacent entries
/// of a member at once.
template <class Scalar, int Size, int Run, Layouts Compiled, int Together = 1>
struct TileShape {
  using T = Scalar;
  using Sums = TileSums<T, Size>;
  static constexpr int size = Size;
  static constexpr int together = Together;
  static constexpr int run = Run;

  KOKKOS_FUNCTION static constexpr TileGeometry<T> geometry() { return {tier, Size, Together}; }
  static constexpr int threads = TileGeometry<T>{tier, Size, Together}.threads();
  static constexpr int depth = TileGeometry<T>{tier, Size, Together}.depth();
  static constexpr int c_cols = TileGeometry<T>{tier, Size, Together}.c_cols();
  static constexpr int stages = TileGeometry<T>{tier, Size, Together}.stages();

  /// As many as scratch allows, or else the registers that the sums and their operands need.
  static constexpr int resident_threads() {
    if (!has_mma) return sizeof(T) == 4 ? 512 : 384;
    if (Size == 48) return 480;
    if (sizeof(T) == 4) return 640;
    if (is_complex<T> && Sums::squares > 1) return 256;
    return Compiled != Layouts::Down && Size * sizeof(T) == 512 ? 384 : 512;
  }

  template <int Rows, int Cols, int Pitch, bool EvenFirst = false>
  using Copy = PanelCopy<T, threads, Rows, Cols, Pitch, Run, Together, EvenFirst>;
  using DownCopy = Copy<Size, depth, TileGeometry<T>{tier, Size, Together}.pitch(false),
                        Compiled >= Layouts::Mixed && !is_complex<T>>;
  using AlongCopy = Copy<depth, Size, TileGeometry<T>{tier, Size, Together}.pitch(true)>;
  using CCopy = Copy<Size, c_cols, TileGeometry<T>{tier, Size, Together}.c_pitch()>;
  static_assert(CCopy::size <= 2 * smaller(DownCopy::size, AlongCopy::size));

  KOKKOS_FUNCTION static constexpr PanelLayouts known(PanelLayouts layouts) {
    if (Compiled == Layouts::Any) return layouts;
    return {Compiled == Layouts::AlongDepth, Compiled != Layouts::Down};
  }
};

}  // namespace gabbro::impl::device
