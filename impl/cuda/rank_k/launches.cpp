#include <gabbro/impl/cuda/rank_2k.hpp>

#include <gabbro/impl/core/tuning.hpp>
#include <gabbro/impl/cuda/rank_k/tile_kernel.cuh>
#include <gabbro/impl/cuda/rank_k/warp_kernel.cuh>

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
bool holds_runs(const Product<T>& product, int run, bool along_depth) {
  const auto operand_does = [&](const Batch<const T>& batch) {
    return columns_hold_runs(along_depth ? batch.transposed() : batch, run);
  };
  return operand_does(product.w.x.batch) && operand_does(product.w.y.batch) &&
         columns_hold_runs(product.c, run);
}

template <int Size, class T>
void launch_warps(const Kokkos::Cuda& exec, const Product<T>& product) {
  for_each_launch(product, 1, [&](const Product<T>& part) {
    const Launch how{static_cast<int>(divide_up(part.c.count, warps_per_block * 16 / Size)),
                     warps_per_block * warp_size};
    if constexpr (sizeof(T) < 16) {
      if (holds_runs(part, 2, false)) {
        return launch<rank_2k_warp_kernel<T, Size, true>>(exec, how, part);
      }
    }
    launch<rank_2k_warp_kernel<T, Size, false>>(exec, how, part);
  });
}

/// Takes the longest run, up to 16 bytes, that the strides and addresses allow.
template <int Size, bool AlongDepth, class T, int Run = 16 / sizeof(T)>
void launch_tiles(const Kokkos::Cuda& exec, const Product<T>& product) {
  if constexpr (Run > 1) {
    if (!holds_runs(product, Run, AlongDepth)) {
      return launch_tiles<Size, AlongDepth, T, Run / 2>(exec, product);
    }
  }
  using Tile = Rank2kTile<T, Size, Run, AlongDepth>;
  const int tiles = count_tiles(product, Size);
  for_each_launch(product, tiles, [&](const Product<T>& part) {
    launch<rank_2k_tile_kernel<Tile, T>>(
        exec, {static_cast<int>(part.c.count * tiles), Tile::threads, Tile::shared_bytes}, part,
        static_cast<unsigned>(tiles));
  });
}

template <int Size, class T>
void launch_tiles(const Kokkos::Cuda& exec, const Product<T>& product) {
  if (product.w.x.batch.first.column_major()) return launch_tiles<Size, false>(exec, product);
  launch_tiles<Size, true>(exec, product);
}

}  // namespace

template <class Exec, class T>
void rank_2k(const Exec& exec, const Product<T>& any_layout) {
  const Product<T> product =
      any_layout.c.first.column_major() ? any_layout : any_layout.transposed();
  const Index n = product.c.first.rows;
  if (n <= tuning::rank_2k_warp / 2) return launch_warps<8>(exec, product);
  if (n <= tuning::rank_2k_warp) return launch_warps<16>(exec, product);
  // Complex sums take twice the registers, and have the arithmetic to pay for narrow tiles.
  if (n <= tuning::rank_2k_narrow_tile) return launch_tiles<32>(exec, product);
  launch_tiles<is_complex<T> ? 32 : 64>(exec, product);
}

#define GABBRO_INSTANTIATE(T) template void rank_2k(const Kokkos::Cuda&, const Product<T>&);
GABBRO_FOR_EACH_SCALAR(GABBRO_INSTANTIATE)

}  // namespace gabbro::impl::cuda
