// Chooses the path and the kernel for a batch of products.
#pragma once

#include <gabbro/impl/blas/multiply.hpp>
#include <gabbro/impl/blas/tiling.hpp>
#include <gabbro/impl/blas/vendor.hpp>
#include <gabbro/impl/core/tuning/blas.hpp>
#include <gabbro/impl/core/tuning/rank_k.hpp>
#include <gabbro/impl/cuda/rank_k.hpp>
#include <gabbro/impl/host/ragged_product.hpp>
#include <gabbro/impl/rank_k/fold.hpp>
#include <gabbro/impl/rank_k/interleaved.hpp>
#include <gabbro/impl/rank_k/scheduled_product.hpp>

namespace gabbro::impl {

/// Whether a uniform batch is too small to fill the machine, unless its depth is split.
template <class T>
bool is_few_and_deep(const Product<T>& product) {
  return product.depth() >= tuning::batch_split_depth &&
         product.c.count * count_tiles(product, tuning::warp_product_side) <=
             tuning::batch_split_tiles;
}

template <class Exec, class T>
bool cuda_kernels_take([[maybe_unused]] const Exec& exec,
                       [[maybe_unused]] const MemberProducts<T>& products) {
  if constexpr (cuda::has_kernels<Exec>) {
    return current_path() == Path::Best && cuda::kernels_take(exec, products);
  } else {
    return false;
  }
}

template <class T>
bool cublas_is_faster(const Product<T>& product, bool than_cuda_kernels) {
  const Matrix<T>& c = product.c.first;
  if (!product.triangular()) {
    const Index side = larger(c.rows, c.cols);
    const bool splits = product.c.count > 1 && is_few_and_deep(product) &&
                        (than_cuda_kernels || side <= tuning::gemm_cublas);
    const int own = than_cuda_kernels ? tuning::gemm_cublas / (is_complex<T> ? 2 : 1)
                                      : tuning::warp_product_side;
    return product.depth() > 0 && !splits && side > own;
  }
  const bool tiles_win = (std::is_same_v<T, float> || !product.adds_mirror) && than_cuda_kernels &&
                         c.rows * c.cols * product.c.count >= tuning::rank_k_tiled_entries;
  return smaller(c.rows, product.depth()) >= tuning::rank_k_cublas && !tiles_win;
}

/// Returns false if cuBLAS cannot take the layouts.
template <class Exec, class T>
bool multiply_with_cublas(const Exec& exec, const char* routine, const Product<T>& product) {
  // cuBLAS's own syr2k reaches its gemm's rate only on members too large to fold.
  if (const auto gemm = gemm_to_fold(product)) {
    const Region region(routine, "cublas");
    multiply_and_fold(exec, product, *gemm);
    return true;
  }
  const auto call = as_blas_call_in_place(product);
  return call && cuda::cublas_takes(*call) && call_vendor(exec, routine, call);
}

/// Members of any shapes, and any depth.
template <class Exec, class T>
void multiply_uneven(const Exec& exec, const char* routine, const MemberProducts<T>& products) {
  if constexpr (cuda::has_kernels<Exec>) {
    if (cuda_kernels_take(exec, products)) {
      const Region region(routine, "cuda");
      return multiply_by_schedule(exec, products, cuda::scheduled_tile_size(products.bounds),
                                  cuda::multiply_tasks<Exec, T>);
    }
  }
  const Region region(routine, "portable");
  if constexpr (!is_gpu<Exec>) {
    if (uses_simd<Exec>()) return host::multiply_ragged(exec, products);
  }
  multiply_by_schedule(exec, products, ScheduledTiles<Exec, T>::size, multiply_tasks<Exec, T>);
}

template <class Exec, class T>
void multiply_uniform(const Exec& exec, const char* routine, const Product<T>& any_layout) {
  const Product<T> product =
      any_layout.c.first.column_major() ? any_layout : any_layout.transposed();
  const auto products = MemberProducts<T>::of(product);
  const bool on_cuda = cuda_kernels_take(exec, products);
  if constexpr (cuda::has_cublas<Exec>) {
    if (current_path() == Path::Best && cublas_is_faster(product, on_cuda) &&
        multiply_with_cublas(exec, routine, product)) {
      return;
    }
  }
  const bool on_teams = !uses_simd<Exec>();
  if (is_few_and_deep(product) || (!on_teams && product.depth() > tuning::host_long_depth)) {
    return multiply_uneven(exec, routine, products);
  }

  const Index side = larger(product.c.first.rows, product.c.first.cols);
  const bool by_lanes =
      on_teams && is_interleaved(product, tuning::interleaved_members) &&
      side <= (on_cuda ? tuning::interleaved_side_cuda : tuning::interleaved_side);
  const Region region(routine, on_cuda && !by_lanes ? "cuda" : "portable");
  if (by_lanes) return multiply_interleaved(exec, product);
  if constexpr (cuda::has_kernels<Exec>) {
    if (on_cuda) return cuda::multiply_batch(exec, product);
  }
  multiply_portably(exec, product);
}

template <class Exec, class T>
void multiply_members(const Exec& exec, const char* routine, const MemberProducts<T>& products) {
  if (products.bounds.changes_nothing()) return;
  if (products.c.ragged) return multiply_uneven(exec, routine, products);
  multiply_uniform(exec, routine, products.bounds.without_zero_term());
}

}  // namespace gabbro::impl
