// The microkernel, which keeps a tile of C in registers, and the loops around it.
#pragma once

#include <gabbro/impl/host/simd/vector.hpp>
#include <gabbro/impl/host/tuning.hpp>

#include <algorithm>

namespace gabbro::impl::host {

/// The part of a block product that starts at (i, j), and is at most a tile.
template <class E>
struct Tile {
  const BlockProduct<E>& block;
  Index i;
  Index j;
  Index rows;
  Index cols;
};

/// For a tile whose rows fill Vectors vectors, the last perhaps in part.
template <class Isa, class E, int Vectors>
class TileKernel {
 public:
  GABBRO_INLINE static void run(const Tile<E>& tile) {
    const BlockProduct<E>& block = tile.block;
    const Strided<E> c = block.c.from(tile.i, tile.j);
    if (c.row_stride == 1) {
      for (Index j = 0; j < tile.cols; ++j) prefetch(c.at(0, j), tile.rows);
    }
    Sums sums;
    unroll<cols * Vectors>([&](int s) GABBRO_INLINE { sums[s] = Sum<V, E::parts>(); });

    for (int term = 0; term < block.terms; ++term) {
      const Strided<const E> x_panel =
          block.x[term][tile.i / tile_rows].from(tile.i % tile_rows, 0);
      const Strided<const E> y_panel = block.y[term][tile.j / cols];
      const bool packed =
          x_panel.col_stride == tile_rows && y_panel.row_stride == 1 && y_panel.col_stride == cols;
      if (height == tile_rows && tile.cols == cols && packed) {
        add_packed(sums, x_panel.data, y_panel.data, block.depth);
      } else {
        add_strided(sums, x_panel, y_panel, block.depth, tile.cols);
      }
    }

    alignas(V) E values[cols * height];
    unroll<cols * Vectors>([&](int s) GABBRO_INLINE {
      sums[s].value(block.x->conjugated, block.y->conjugated).store(values + Index{s} * lanes);
    });
    store(tile, values, c);
  }

 private:
  static constexpr int lanes = Shape<Isa, E>::lanes;
  static constexpr int tile_rows = Shape<Isa, E>::tile_rows;
  static constexpr int cols = Shape<Isa, E>::tile_cols;
  static constexpr Index height = Index{Vectors} * lanes;
  using V = Simd<E, lanes>;
  using Sums = Sum<V, E::parts>[cols * Vectors];

  /// One step of the depth. y(j) is the address of Y's entry for column j.
  template <class Y>
  GABBRO_INLINE static void add_step(Sums& sums, const E* x, const Y& y) {
    V column[Vectors];
    unroll<Vectors>([&](int v) GABBRO_INLINE { column[v] = V::load(x + Index{v} * lanes); });
    unroll<cols * Vectors>(
        [&](int s) GABBRO_INLINE { sums[s].add_product(column[s % Vectors], y(s / Vectors)); });
  }

  /// Constant strides take fewer instructions, which counts where two threads share a core.
  GABBRO_INLINE static void add_packed(Sums& sums, const E* x, const E* y, Index depth) {
#ifndef __NVCC__  // which does not know it
#pragma GCC unroll 4
#endif
    for (; depth > 0; --depth, x += tile_rows, y += cols) {
      add_step(sums, x, [&](int j) GABBRO_INLINE { return y + j; });
    }
  }

  GABBRO_INLINE static void add_strided(Sums& sums, Strided<const E> x, Strided<const E> y,
                                        Index depth, Index width) {
    Index offsets[cols];  // a column past the edge repeats the last
    unroll<cols>([&](int j)
                     GABBRO_INLINE { offsets[j] = std::min<Index>(j, width - 1) * y.row_stride; });
    for (; depth > 0; --depth, x.data += x.col_stride, y.data += y.col_stride) {
      add_step(sums, x.data, [&](int j) GABBRO_INLINE { return y.data + offsets[j]; });
    }
  }

  GABBRO_INLINE static void prefetch(const E* column, Index rows) {
    constexpr Index line = 64 / sizeof(E);
    for (Index i = 0; i < height; i += line) __builtin_prefetch(column + i);
    __builtin_prefetch(column + rows - 1);
  }

  struct Update {
    E alpha;
    E beta;
    bool reads_c = beta.part[0] != 0 || beta.part[E::parts - 1] != 0;

    template <int Lanes>
    GABBRO_INLINE void apply(const E* value, E* c) const {
      using W = Simd<E, Lanes>;
      const W term = W::load(value).times(alpha);
      (reads_c ? term + W::load(c).times(beta) : term).store(c);
    }
  };

  GABBRO_INLINE static void store(const Tile<E>& tile, const E* values, Strided<E> c) {
    const Update update{tile.block.alpha, tile.block.beta};
    const Band band = tile.block.band.from(tile.i, tile.j);
    const Index rows = tile.rows;
    const Index width = tile.cols;
    if (c.row_stride == 1 && rows == height && band.lowest <= 1 - width && band.highest >= rows) {
      for (Index j = 0; j < width; ++j, values += height) {
        unroll<Vectors>([&](Index v) GABBRO_INLINE {
          update.template apply<lanes>(values + v * lanes, c.at(0, j) + v * lanes);
        });
      }
      return;
    }
    for (Index j = 0; j < width; ++j, values += height) {
      Index i = std::max<Index>(j + band.lowest, 0);
      const Index end = std::min(j + band.highest + 1, rows);
      if (c.row_stride == 1) {
        for (; i + lanes <= end; i += lanes) update.template apply<lanes>(values + i, c.at(i, j));
        if (i < end) store_rest<lanes / 2>(update, values + i, c.at(i, j), end - i);
      } else {
        for (; i < end; ++i) update.template apply<1>(values + i, c.at(i, j));
      }
    }
  }

  /// Fewer than twice Lanes adjacent entries, in ever narrower vectors.
  template <int Lanes>
  GABBRO_INLINE static void store_rest(const Update& update, const E* values, E* c, Index count) {
    if constexpr (Lanes > 0) {
      const Index taken = count & Lanes;
      if (taken != 0) update.template apply<Lanes>(values, c);
      store_rest<Lanes / 2>(update, values + taken, c + taken, count);
    }
  }
};

/// With the narrowest kernel that covers the tile.
template <class Isa, class E, int Vectors = Isa::tile_vectors>
void multiply_tile(const Tile<E>& tile) {
  if constexpr (Vectors > 1) {
    if (tile.rows <= Index{Vectors - 1} * Shape<Isa, E>::lanes) {
      return multiply_tile<Isa, E, Vectors - 1>(tile);
    }
  }
  Isa::template run<TileKernel<Isa, E, Vectors>>(tile);
}

/// Asks for one part of a packed panel of Y, which would otherwise keep its first tile waiting for
/// the third cache.
template <class E>
GABBRO_INLINE inline void prefetch_part(const Panels<E>& y, Index panel, Index part) {
  constexpr Index line = 64 / sizeof(E);
  constexpr Index length = tuning::host_prefetched_lines * line;
  const Index end = std::min((part + 1) * length, y.stride);
  for (Index i = part * length; i < end; i += line) __builtin_prefetch(y[panel].data + i, 0, 2);
}

/// A panel of Y stays in the first cache while those of X come from the second.
template <class Isa, class E>
void multiply_block(const BlockProduct<E>& block) {
  using S = Shape<Isa, E>;
  const bool prefetches = block.cols * block.depth * Index{sizeof(E)} > tuning::host_x_bytes &&
                          block.y->first.col_stride == S::tile_cols;
  for (Index j = 0; j < block.cols; j += S::tile_cols) {
    const Index cols = std::min<Index>(block.cols - j, S::tile_cols);
    const Index end = std::min(block.rows, j + cols + block.band.highest);
    Index i = std::max<Index>(j + block.band.lowest, 0) / S::lanes * S::lanes;
    for (Index part = 0; i < end; ++part) {
      if (prefetches && j + cols < block.cols) prefetch_part(*block.y, j / S::tile_cols + 1, part);
      const Index rows = std::min(end - i, S::tile_rows - i % S::tile_rows);
      multiply_tile<Isa, E>({block, i, j, rows, cols});
      i += rows;
    }
  }
}

}  // namespace gabbro::impl::host
