#include <gabbro/impl/cuda/rank_k.hpp>

#include <gabbro/impl/blas/tiling.hpp>
#include <gabbro/impl/core/tuning/rank_k.hpp>
#include <gabbro/impl/cuda/rank_k/tile_kernel.cuh>
#include <gabbro/impl/cuda/rank_k/warp_kernel.cuh>

#include <algorithm>
#include <array>

namespace gabbro::impl::cuda {
namespace {

/// Whether every column of every member consists of whole, aligned runs of adjacent elements.
template <class T>
bool columns_hold_runs(const Batch<T>& batch, int run) {
  return batch.first.row_stride == 1 && batch.first.rows % run == 0 &&
         batch.first.col_stride % run == 0 && batch.stride % run == 0 &&
         reinterpret_cast<std::uintptr_t>(batch.first.data) % (run * sizeof(T)) == 0;
}

template <class T>
bool holds_runs(const Product<T>& product, int run, PanelLayouts layouts) {
  const auto operand_does = [&](const Batch<const T>& batch, bool along_depth) {
    return columns_hold_runs(along_depth ? batch.transposed() : batch, run);
  };
  return operand_does(product.w.x.batch, layouts.x_along_depth) &&
         operand_does(product.w.y.batch, layouts.y_along_depth) &&
         columns_hold_runs(product.c, run);
}

template <class T>
PanelLayouts layouts_of(const MemberProducts<T>& products) {
  return {products.x.along_depth(), products.y.along_depth()};
}

template <int Size, class T, bool Paired = (sizeof(T) < 16)>
void launch_warps(const Kokkos::Cuda& exec, const Product<T>& product) {
  if constexpr (Paired) {
    if (!holds_runs(product, 2, {})) return launch_warps<Size, T, false>(exec, product);
  }
  for_each_launch(product, 1, [&](const Product<T>& part) {
    const Launch how{static_cast<int>(divide_up(part.c.count, warps_per_block * 16 / Size)),
                     warps_per_block * warp_size};
    if (part.adds_mirror) return launch<warp_kernel<T, Size, Paired, true>>(exec, how, part);
    launch<warp_kernel<T, Size, Paired, false>>(exec, how, part);
  });
}

// Complex sums take twice the registers, and have the arithmetic to pay for narrow tiles.
template <class T>
constexpr int widest_tile = is_complex<T> ? 32 : 64;

/// Calls `launch` with a TileShape for these layouts. Narrower tiles wait for memory anyway.
template <class T, int Size, int Run, class LaunchShape>
void with_shape(PanelLayouts layouts, LaunchShape launch) {
  if constexpr (Size == widest_tile<T>) {
    if (layouts.x_along_depth && layouts.y_along_depth)
      return launch(TileShape<T, Size, Run, Layouts::AlongDepth>{});
    if (!layouts.x_along_depth && !layouts.y_along_depth)
      return launch(TileShape<T, Size, Run, Layouts::Down>{});
  }
  launch(TileShape<T, Size, Run, Layouts::Any>{});
}

template <class Shape, class T>
void launch_shape(const Kokkos::Cuda& exec, const Product<T>& product, PanelLayouts layouts) {
  const int tiles = count_tiles(product, Shape::size);
  for_each_launch(product, tiles, [&](const Product<T>& part) {
    const auto blocks = static_cast<int>(divide_up(part.c.count, Shape::together) * tiles);
    launch<tile_kernel<Shape>>(exec, {blocks, Shape::threads, Shape::shared_bytes(layouts)}, part,
                               layouts, static_cast<unsigned>(tiles));
  });
}

/// Takes the longest run, up to 16 bytes, that the strides and addresses allow.
template <int Size, class T, int Run = 16 / sizeof(T)>
void launch_tiles(const Kokkos::Cuda& exec, const Product<T>& product) {
  // Where the batch index is the fastest, a block takes enough members to use whole sectors.
  constexpr int together = Size == 32 && !is_complex<T> ? 8 : 4;
  if (is_interleaved(product, tuning::side_by_side_members)) {
    return launch_shape<TileShape<T, Size, 1, Layouts::Down, together>>(exec, product, {});
  }
  const PanelLayouts layouts = layouts_of(MemberProducts<T>::of(product));
  if constexpr (Run > 1) {
    if (!holds_runs(product, Run, layouts)) return launch_tiles<Size, T, Run / 2>(exec, product);
  }
  with_shape<T, Size, Run>(
      layouts, [&](auto shape) { launch_shape<decltype(shape)>(exec, product, layouts); });
}

/// Takes the tiles that cover C at the least cost.
template <class T>
void launch_cheapest_tiles(const Kokkos::Cuda& exec, const Product<T>& product) {
  static constexpr const auto& tiles = tuning::product_tiles;
  const std::array<void (*)(const Kokkos::Cuda&, const Product<T>&), 3> launches{
      launch_tiles<tiles[0].size, T>, launch_tiles<tiles[1].size, T>,
      launch_tiles<tiles[2].size, T>};
  static_assert(std::size(tiles) == 3);
  const auto cost = [&](const tuning::TileCost& tile) {
    const Matrix<T>& c = product.c.first;
    return tile.cost * tile.size * tile.size * count_tiles(c.rows, c.cols, false, tile.size);
  };
  launches[std::ranges::min_element(tiles, {}, cost) - tiles](exec, product);
}

template <int Size, class T>
void launch_tasks(const Kokkos::Cuda& exec, const Schedule<T>& schedule) {
  const PanelLayouts layouts = layouts_of(schedule.products);
  with_shape<T, Size, 1>(layouts, [&](auto shape) {
    using Shape = decltype(shape);
    const std::size_t bytes = Shape::shared_bytes(layouts) + sizeof(typename Schedule<T>::Task);
    launch<task_kernel<Shape>>(exec, {schedule.tasks, Shape::threads, bytes}, schedule, layouts);
  });
}

}  // namespace

template <class Exec, class T>
void multiply_batch(const Exec& exec, const Product<T>& product) {
  const Index side = larger(product.c.first.rows, product.c.first.cols);
  if (side <= tuning::warp_product_side / 2) return launch_warps<8>(exec, product);
  if (side <= tuning::warp_product_side) return launch_warps<16>(exec, product);
  if constexpr (is_complex<T>) {
    launch_tiles<widest_tile<T>>(exec, product);
  } else {
    launch_cheapest_tiles(exec, product);
  }
}

template <class T>
int scheduled_tile_size(const Product<T>& bounds) {
  return larger(bounds.c.first.rows, bounds.c.first.cols) <= 32 ? 32 : widest_tile<T>;
}

template <class Exec, class T>
void multiply_tasks(const Exec& exec, const Schedule<T>& schedule) {
  (schedule.cutter.tile == 32 ? launch_tasks<32, T> : launch_tasks<widest_tile<T>, T>)(exec,
                                                                                       schedule);
}

#define GABBRO_INSTANTIATE(T)                                           \
  template void multiply_batch(const Kokkos::Cuda&, const Product<T>&); \
  template int scheduled_tile_size(const Product<T>&);                  \
  template void multiply_tasks(const Kokkos::Cuda&, const Schedule<T>&);
GABBRO_FOR_EACH_SCALAR(GABBRO_INSTANTIATE)

}  // namespace gabbro::impl::cuda
