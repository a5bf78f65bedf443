// How a GPU computes a uniform batch of products.
#pragma once

#include <gabbro/impl/dense/blas/batched/tuning.hpp>
#include <gabbro/impl/dense/blas/tiling.hpp>
#include <gabbro/impl/dense/blas/tuning.hpp>
#include <gabbro/impl/device/device.hpp>

namespace gabbro::impl {

enum class BatchedProductMethod {
  Vendor,
  Schedule,     ///< of tiles over parts of the depth
  Interleaved,  ///< a lane for each member
  Entries,      ///< a thread for each entry of a vector
  Tiles
};

/// Whether a uniform batch is too small to fill the machine, unless its depth is split.
template <class T>
bool is_few_and_deep(const Product<T>& product) {
  return product.depth() >= tuning::batch_split_depth &&
         product.c.count * count_tiles(product, tuning::warp_product_side) <=
             tuning::batch_split_tiles;
}

/// Whether C is vectors whose entries are enough to fill the machine, or quick to sum.
template <class T>
bool has_many_short_sums(const Product<T>& product) {
  const Matrix<T>& c = product.c.first;
  const Index length = c.rows * c.cols;
  const bool many = length * product.c.count >= tuning::vector_entries_per_step * product.depth();
  return !product.triangular() && smaller(c.rows, c.cols) == 1 && length <= 1 << 30 &&
         product.depth() <= (many ? tuning::vector_depth : tuning::vector_short_depth);
}

template <class T>
bool vendor_is_faster(const Device& gpu, const Product<T>& product) {
  const Matrix<T>& c = product.c.first;
  const bool mma = gpu.has_fast_mma();
  if (!product.triangular()) {
    const Index side = larger(c.rows, c.cols);
    const bool splits =
        product.c.count > 1 && is_few_and_deep(product) && (mma || side <= tuning::gemm_vendor);
    const int own = mma ? tuning::gemm_vendor / (is_complex<T> ? 2 : 1) : tuning::warp_product_side;
    return product.depth() > 0 && !splits && side > own;
  }
  const bool tiles_win = (std::is_same_v<T, float> || !product.adds_mirror) && mma &&
                         c.rows * c.cols * product.c.count >= tuning::rank_k_tiled_entries;
  const bool folds_sooner = !mma && product.adds_mirror && !is_few_and_deep(product);
  const int least = folds_sooner ? tuning::rank_2k_vendor_plain : tuning::rank_k_vendor;
  return smaller(c.rows, product.depth()) >= least && !tiles_win;
}

template <class T>
bool is_worth_relayout(const Device& gpu, const Product<T>& product) {
  const Matrix<T>& c = product.c.first;
  const int least = gpu.has_fast_mma() ? tuning::relayout_side / (is_complex<T> ? 2 : 1)
                                       : tuning::relayout_side_plain;
  return is_interleaved(product, 2) && smaller(smaller(c.rows, c.cols), product.depth()) >= least;
}

template <class T>
BatchedProductMethod plan_batched_product(const Device& gpu, const Product<T>& product) {
  using enum BatchedProductMethod;
  if (has_many_short_sums(product)) return Entries;
  if (gpu.vendor_blas && vendor_is_faster(gpu, product)) return Vendor;
  if (is_few_and_deep(product)) return Schedule;
  const Index side = larger(product.c.first.rows, product.c.first.cols);
  if (product.c.count < tuning::interleaved_members) return Tiles;
  const bool tiny = larger(side, product.depth()) <= tuning::interleaved_any_layout_side;
  return tiny || (is_interleaved(product, 1) && side <= tuning::interleaved_side) ? Interleaved
                                                                                  : Tiles;
}

}  // namespace gabbro::impl
