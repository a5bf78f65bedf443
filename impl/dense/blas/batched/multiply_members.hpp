// Sends a batch of products on its way.
#pragma once

#include <gabbro/impl/dense/blas/batched/by_entries.hpp>
#include <gabbro/impl/dense/blas/batched/fold.hpp>
#include <gabbro/impl/dense/blas/batched/interleaved.hpp>
#include <gabbro/impl/dense/blas/batched/plan.hpp>
#include <gabbro/impl/dense/blas/batched/ragged_simd.hpp>
#include <gabbro/impl/dense/blas/batched/scheduled_product.hpp>
#include <gabbro/impl/dense/blas/multiply.hpp>
#include <gabbro/impl/dense/blas/relayout/relayout.hpp>
#include <gabbro/impl/dense/blas/vendor.hpp>

namespace gabbro::impl {

/// Returns false if the vendor cannot take the layouts.
template <class Exec, class T>
bool multiply_with_vendor([[maybe_unused]] const Exec& exec, [[maybe_unused]] const char* routine,
                          [[maybe_unused]] const Product<T>& product) {
  if constexpr (device::has_blas<Exec>) {
    // Its own syr2k reaches its gemm's rate only on members too large to fold.
    if (const auto gemm = gemm_to_fold(product)) {
      const Region region(routine, device::blas_label);
      multiply_and_fold(exec, product, *gemm);
      return true;
    }
    const auto call = as_blas_call_in_place(product);
    return call && device::blas_takes(*call) && call_vendor(exec, routine, call);
  } else {
    return false;
  }
}

/// Members of any shapes, and any depth.
template <class Exec, class T>
void multiply_uneven(const Exec& exec, const char* routine, const MemberProducts<T>& products) {
  const Region region(routine, kernels_label<Exec>());
  if constexpr (has_device<Exec>) {
    if (uses_device<Exec>()) return multiply_by_schedule(exec, products);
  }
  if constexpr (!is_gpu<Exec>) host::multiply_ragged(exec, products);
}

template <class Exec, class T>
void multiply_uniform(const Exec& exec, const char* routine, const Product<T>& any_layout) {
  using Method = BatchedProductMethod;
  const Product<T> product =
      any_layout.c.first.column_major() ? any_layout : any_layout.transposed();
  Device gpu = device_of(exec);
  if (plan_batched_product(gpu, product) == Method::Vendor) {
    if (multiply_with_vendor(exec, routine, product)) return;
    gpu.vendor_blas = false;
  }
  const Method method = plan_batched_product(gpu, product);
  if (method == Method::Schedule ||
      (!uses_device<Exec>() && product.depth() > tuning::host_long_depth)) {
    return multiply_uneven(exec, routine, MemberProducts<T>::of(product));
  }
  if (method == Method::Entries && !uses_simd<Exec>()) {
    const Region region(routine, "portable");
    return multiply_by_entries(exec, product.c.first.cols == 1 ? product : product.transposed());
  }
  if (method == Method::Interleaved && !uses_simd<Exec>()) {
    const Region region(routine, "portable");
    return multiply_interleaved(exec, product);
  }
  const Region region(routine, kernels_label<Exec>());
  if constexpr (has_device<Exec>) {
    if (uses_device<Exec>()) return multiply_on_device(exec, product);
  }
  multiply_portably(exec, product);
}

/// Large members whose batch index is the fastest are copied, which costs less than the small tiles
/// that a team can take of several.
template <class Exec, class T>
void multiply_relaid(const Exec& exec, const char* routine, const Product<T>& product) {
  const Batch<const T>& x = product.w.x.batch;
  const Batch<const T>& y = product.w.y.batch;
  const bool same = product.triangular() && !product.adds_mirror;
  const std::array arguments{
      Relaid<T>::if_batch_fastest(x, Access::Read),
      Relaid<T>::if_batch_fastest(y, same ? Access::InPlace : Access::Read),
      Relaid<T>::if_batch_fastest(product.c,
                                  product.beta == T(0) ? Access::Write : Access::ReadWrite,
                                  {product.triangular(), product.uplo})};
  const Region region(routine, kernels_label<Exec>());
  for_each_chunk(exec, Slot::Relayout, arguments, [&](Index /*first*/, const auto& chunk) {
    Term<T> w = product.w;
    w.x.batch = chunk[0].as_const();
    w.y.batch = chunk[same ? 0 : 1].as_const();
    multiply_uniform(exec, routine, product.with(w, product.beta, chunk[2]));
  });
}

/// Returns false, having done nothing, unless all members share X, and theirs of Y and C lie like a
/// few large matrices.
template <class Exec, class T>
bool multiply_shared(const Exec& exec, const char* routine, const Product<T>& product) {
  const auto& [alpha, x, y] = product.w;
  if (product.triangular() || product.c.count == 1 || x.batch.stride != 0 || y.batch.stride == 0) {
    return false;
  }
  const bool even = have_even_columns(y.batch.transposed()) && have_even_columns(product.c);
  const auto wide_y = side_by_side(y.batch.transposed(), even);
  const auto wide_c = side_by_side(product.c, even);
  if (!wide_y || !wide_c) return false;
  const Product<T> all =
      product.with({alpha, x, {wide_y->transposed(), y.conjugated}}, product.beta, *wide_c);
  for (Index i = 0; i < wide_c->count; ++i) multiply(exec, routine, all.members(i, 1));
  return true;
}

template <class Exec, class T>
void multiply_members(const Exec& exec, const char* routine, const MemberProducts<T>& products) {
  if (products.bounds.changes_nothing()) return;
  if (products.c.ragged) return multiply_uneven(exec, routine, products);
  const Product<T> product = products.bounds.without_zero_term();
  if (multiply_shared(exec, routine, product) ||
      multiply_shared(exec, routine, product.transposed()))
    return;
  if constexpr (has_device<Exec>) {
    if (uses_device<Exec>() && is_worth_relayout(device_of(exec), product)) {
      return multiply_relaid(exec, routine, product);
    }
  }
  multiply_uniform(exec, routine, product);
}

}  // namespace gabbro::impl
