// How a product is shared out: its tiles among teams, and its members among lanes and launches.
#pragma once

#include <gabbro/impl/core/product.hpp>

#include <limits>

namespace gabbro::impl {

struct TilePosition {
  int row;
  int col;
};

KOKKOS_INLINE_FUNCTION int count_tiles(Index rows, Index cols, bool triangular, int tile) {
  const Index down = divide_up(rows, tile);
  return static_cast<int>(triangular ? down * (down + 1) / 2 : down * divide_up(cols, tile));
}

template <class T>
int count_tiles(const Product<T>& product, int tile) {
  return count_tiles(product.c.first.rows, product.c.first.cols, product.triangular(), tile);
}

/// Counts tiles along the rows of C, or outwards from the first corner of its triangle.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION TilePosition locate_tile(const Product<T>& product, int index,
                                                     int tile) {
  if (!product.triangular()) {
    const auto across = static_cast<int>(divide_up(product.c.first.cols, tile));
    return {index / across, index % across};
  }
  int line = 0;
  while (index > line) index -= ++line;
  return product.uplo == Uplo::Lower ? TilePosition{line, index} : TilePosition{index, line};
}

/// Whether there are at least so many members, and their index is the fastest in X or Y.
template <class T>
bool is_interleaved(const Product<T>& product, Index members) {
  return product.c.count >= members &&
         (product.w.x.batch.batch_fastest() || product.w.y.batch.batch_fastest());
}

/// Calls `launch` on parts of the batch whose tiles an int can count.
template <class T, class Launch>
void for_each_launch(const Product<T>& product, int tiles_per_member, Launch launch) {
  const Index most = larger(std::numeric_limits<int>::max() / 2 / tiles_per_member, 1);
  for (Index first = 0; first < product.c.count; first += most) {
    launch(product.members(first, smaller(most, product.c.count - first)));
  }
}

}  // namespace gabbro::impl
