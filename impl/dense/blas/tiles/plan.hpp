// Which of a GPU's own kernels computes a uniform batch of products, or a single one.
#pragma once

#include <gabbro/impl/dense/blas/batched/member_products.hpp>
#include <gabbro/impl/dense/blas/tiles/geometry.hpp>
#include <gabbro/impl/dense/blas/tiling.hpp>
#include <gabbro/impl/dense/blas/tuning.hpp>

namespace gabbro::impl {

struct ProductPlan {
  int size;      // of a tile: up to warp_product_side it is a warp's, and above a team's
  int run;       // adjacent entries that a thread moves at once
  int together;  // members of a team
  int tiles;     // of a member
  PanelLayouts layouts;
  int threads;
  int scratch;

  [[nodiscard]] Launch launch(Index members) const {
    return {divide_up(members, together) * tiles, threads, scratch};
  }
};

template <class T>
PanelLayouts layouts_of(const MemberProducts<T>& products) {
  return {products.x.along_depth(), products.y.along_depth()};
}

/// The longest run, up to `most`, of which every column of every member consists, aligned.
template <class T>
int longest_run(const Product<T>& product, PanelLayouts layouts, int most) {
  int run = most;
  const auto shorten = [&](const auto& batch) {
    const auto& a = batch.first;
    const auto address = static_cast<Index>(reinterpret_cast<std::uintptr_t>(a.data));
    while (run > 1 && (a.row_stride != 1 || (a.rows | a.col_stride | batch.stride) % run != 0 ||
                       address % (run * Index{sizeof(T)}) != 0)) {
      run /= 2;
    }
  };
  const auto& [alpha, x, y] = product.w;
  shorten(layouts.x_along_depth ? x.batch.transposed() : x.batch);
  shorten(layouts.y_along_depth ? y.batch.transposed() : y.batch);
  shorten(product.c);
  return run;
}

/// The tiles that cover C at the least cost. An idle compute unit costs as much as a busy one.
template <class T>
int cheapest_tile(const Device& gpu, const Product<T>& product) {
  const Matrix<T>& c = product.c.first;
  int best = 0;
  double least = 0;
  for (const auto [size, cost] : tuning::product_tiles) {
    const Index tiles = product.c.count * count_tiles(c.rows, c.cols, false, size);
    const double total = cost * size * size * static_cast<double>(larger(tiles, gpu.compute_units));
    if (size > widest_tile<T> || (best != 0 && total >= least)) continue;
    best = size;
    least = total;
  }
  return best;
}

/// Its operands are general, and ints can count its rows and columns. It is fastest if C is stored
/// by columns.
template <class T>
ProductPlan plan_product(const Device& gpu, const Product<T>& product) {
  const Index side = larger(product.c.first.rows, product.c.first.cols);
  if (constexpr int most = tuning::warp_product_side; side <= most) {
    const int size = side <= most / 2 ? most / 2 : most;
    constexpr int warps = tuning::warp_product_warps;
    const int run = longest_run(product, {}, sizeof(T) < 16 ? 2 : 1);
    return {size, run, warps * most / size, 1, {}, warps * warp_size, 0};
  }
  const auto plan_for = [&](TileGeometry<T> tile, PanelLayouts layouts, int run) {
    return ProductPlan{tile.size,
                       run,
                       tile.together,
                       count_tiles(product, tile.size),
                       layouts,
                       tile.threads(),
                       tile.bytes(layouts)};
  };
  const TileGeometry<T> cheapest{gpu.tier, cheapest_tile(gpu, product)};
  if (is_interleaved(product, tuning::side_by_side_members)) {
    const int sizes[] = {cheapest.size, 32};
    for (const int size : sizes) {
      const ProductPlan plan = plan_for(TileGeometry<T>{gpu.tier, size}.side_by_side(), {}, 1);
      if (plan.together > 1 && gpu.holds(plan.launch(1))) return plan;
    }
  }
  const PanelLayouts layouts = layouts_of(MemberProducts<T>::of(product));
  return plan_for(cheapest, layouts, longest_run(product, layouts, 16 / sizeof(T)));
}

/// The tiles of a schedule's tasks, given the largest extents.
template <class T>
int scheduled_tile(const Product<T>& bounds) {
  return larger(bounds.c.first.rows, bounds.c.first.cols) <= 32 ? 32 : widest_tile<T>;
}

}  // namespace gabbro::impl
