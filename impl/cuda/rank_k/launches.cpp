#include <gabbro/impl/cuda/rank_k.hpp>

#include <gabbro/impl/core/tuning.hpp>
#include <gabbro/impl/cuda/rank_k/tile_kernel.cuh>
#include <gabbro/impl/cuda/rank_k/warp_kernel.cuh>

#ifndef KS
#define KS 0
#define KG 4
#endif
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

template <int Size, class T>
void launch_warps(const Kokkos::Cuda& exec, const Product<T>& product) {
  for_each_launch(product, 1, [&](const Product<T>& part) {
    const Launch how{static_cast<int>(divide_up(part.c.count, warps_per_block * 16 / Size)),
                     warps_per_block * warp_size};
    if constexpr (sizeof(T) < 16) {
      if (holds_runs(part, 2, {})) return launch<warp_kernel<T, Size, true>>(exec, how, part);
    }
    launch<warp_kernel<T, Size, false>>(exec, how, part);
  });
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
  const PanelLayouts layouts = layouts_of(MemberProducts<T>::of(product));
  if constexpr (Run > 1) {
    if (!holds_runs(product, Run, layouts)) return launch_tiles<Size, T, Run / 2>(exec, product);
  } else if constexpr (Size <= 64) {
    if (is_interleaved(product, KG)) {
      if constexpr (Size == 32 && !is_complex<T>)
        if (KG == 8) return launch_shape<TileShape<T, Size, 1, 8>>(exec, product, {});
      if constexpr (Size == 32 || !is_complex<T>)
        return launch_shape<TileShape<T, Size, 1, 4>>(exec, product, {});
    }
  }
  launch_shape<TileShape<T, Size, Run>>(exec, product, layouts);
}

template <int Size, class T>
void launch_tasks(const Kokkos::Cuda& exec, const Schedule<T>& schedule) {
  using Shape = TileShape<T, Size, 1>;
  const PanelLayouts layouts = layouts_of(schedule.products);
  const std::size_t bytes = Shape::shared_bytes(layouts) + sizeof(typename Schedule<T>::Task);
  launch<task_kernel<Shape>>(exec, {schedule.tasks, Shape::threads, bytes}, schedule, layouts);
}

}  // namespace

template <class Exec, class T>
void multiply_batch(const Exec& exec, const Product<T>& product) {
  const Index side = larger(product.c.first.rows, product.c.first.cols);
  if (side <= tuning::rank_2k_warp / 2) return launch_warps<8>(exec, product);
  if (side <= tuning::rank_2k_warp) return launch_warps<16>(exec, product);
  const int size = KS ? KS : scheduled_tile_size(product);
  if (size == 48) return launch_tiles<48>(exec, product);
  if constexpr (!is_complex<T>) {
    if (size == 64) return launch_tiles<64>(exec, product);
    if constexpr (sizeof(T) == 8)
      if (size == 128) return launch_tiles<128>(exec, product);
  }
  launch_tiles<32>(exec, product);
}

// Complex sums take twice the registers, and have the arithmetic to pay for narrow tiles.
template <class T>
int scheduled_tile_size(const Product<T>& bounds) {
  const Index side = larger(bounds.c.first.rows, bounds.c.first.cols);
  return KS ? KS : is_complex<T> || side <= tuning::rank_2k_narrow_tile ? 32 : 64;
}

template <class Exec, class T>
void multiply_tasks(const Exec& exec, const Schedule<T>& schedule) {
  if constexpr (!is_complex<T>) {
    if (schedule.cutter.tile == 64) return launch_tasks<64>(exec, schedule);
    if constexpr (sizeof(T) == 8)
      if (schedule.cutter.tile == 128) return launch_tasks<128>(exec, schedule);
  }
  launch_tasks<32>(exec, schedule);
}

#define GABBRO_INSTANTIATE(T)                                           \
  template void multiply_batch(const Kokkos::Cuda&, const Product<T>&); \
  template int scheduled_tile_size(const Product<T>&);                  \
  template void multiply_tasks(const Kokkos::Cuda&, const Schedule<T>&);
GABBRO_FOR_EACH_SCALAR(GABBRO_INSTANTIATE)

}  // namespace gabbro::impl::cuda
