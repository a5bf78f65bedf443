// How a tile's team and its scratch are laid out.
#pragma once

#include <gabbro/impl/device/device.hpp>

namespace gabbro::impl {

/// A panel is stored as its operand is: down its rows, or along the depth.
struct PanelLayouts {
  bool x_along_depth;
  bool y_along_depth;
};

/// Complex sums take twice the registers, and have the arithmetic to pay for narrow tiles.
template <class T>
inline constexpr int widest_tile = is_complex<T> ? 32 : 64;

/// A team takes the same tile of `together` neighbouring members. Each has a ring of stages, and a
/// stage has a panel of X and one of Y, or some columns of C.
template <class T>
struct TileGeometry {
  static constexpr int entry = sizeof(T);

  Tier tier;
  int size;
  int together = 1;

  [[nodiscard]] KOKKOS_FUNCTION constexpr int warps_down() const {
    return size == 64 ? 2 : size / 16;
  }
  [[nodiscard]] KOKKOS_FUNCTION constexpr int warps_across() const {
    return size == 64 || entry == 16 ? 2 : 1;
  }
  [[nodiscard]] KOKKOS_FUNCTION constexpr int threads() const {
    return together * warps_down() * warps_across() * warp_size;
  }

  /// Copies of less than 16 bytes wait in the first cache, which is what scratch leaves over.
  [[nodiscard]] KOKKOS_FUNCTION constexpr int depth() const {
    const bool large = tier == Tier::Plain || (size * entry >= 512 && !is_complex<T>);
    return together > 1 && large ? 8 : 16;
  }
  [[nodiscard]] KOKKOS_FUNCTION constexpr int c_cols() const {
    return (size == 48 ? 24 : 32) * depth() / 16;
  }
  [[nodiscard]] KOKKOS_FUNCTION constexpr int stages() const {
    const bool runs_ahead = tier != Tier::Plain && entry * size < 384 && together == 1;
    return larger(runs_ahead ? 4 : 3, size / c_cols() + 1);
  }

  // Each pitch is padded so that the lanes of a warp read different banks. That of a panel stored
  // down its rows is also whole sectors, without which its copies are a tenth slower.
  [[nodiscard]] KOKKOS_FUNCTION constexpr int pitch(bool along_depth) const {
    if (!along_depth) return size + 32 / entry;
    return depth() + (tier == Tier::Plain ? 16 / entry : 4);
  }
  [[nodiscard]] KOKKOS_FUNCTION constexpr int c_pitch() const { return size + 16 / entry; }

  [[nodiscard]] KOKKOS_FUNCTION constexpr int panel_size(bool along_depth) const {
    return along_depth ? size * pitch(true) : depth() * pitch(false);
  }
  [[nodiscard]] KOKKOS_FUNCTION constexpr int stage_size(PanelLayouts layouts) const {
    return panel_size(layouts.x_along_depth) + panel_size(layouts.y_along_depth);
  }
  /// Rings that are filled together start in different banks.
  [[nodiscard]] KOKKOS_FUNCTION constexpr int ring_size(PanelLayouts layouts) const {
    return stages() * stage_size(layouts) + (together > 1 ? 128 / entry / together : 0);
  }
  [[nodiscard]] KOKKOS_FUNCTION constexpr int bytes(PanelLayouts layouts) const {
    return together * ring_size(layouts) * entry;
  }

  /// Where the batch index is the fastest: enough members to use whole sectors, or as many as the
  /// tier has room for. Only the narrowest tile settles for fewer than four.
  [[nodiscard]] constexpr TileGeometry side_by_side() const {
    TileGeometry wide{tier, size, size == 32 && !is_complex<T> ? 8 : 4};
    while (wide.bytes({}) > scratch_of(tier)) wide.together /= 2;
    return size == 32 || wide.together == 4 ? wide : TileGeometry{tier, size};
  }
};

/// A team of the thin product takes 64 x 32 entries of C, and each of its warps 16 rows of them.
template <class T>
struct ThinTile {
  static constexpr int warps = 4;
  static constexpr int rows = 16 * warps;
  static constexpr int cols = 32;
  static constexpr int depth = sizeof(T) > 8 ? 16 : 32;  // at most
  static constexpr int pitch = depth + 4;                // padded against conflicts
};

}  // namespace gabbro::impl
