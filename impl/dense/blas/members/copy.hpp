#pragma once

#include <gabbro/impl/dense/blas/entrywise.hpp>
#include <gabbro/impl/dense/blas/members/run.hpp>
#include <gabbro/impl/dense/blas/relayout/launches.hpp>

namespace gabbro::impl {

/// Between any two layouts.
template <class Exec, class T>
void copy_members(const Exec& exec, Batch<const T> from, Batch<T> to) {
  if constexpr (has_device<Exec>) {
    if (uses_device<Exec>() && to.first.rows * to.first.cols <= INT_MAX) {
      return device::copy_batch(exec, from, to, {});
    }
  }
  if constexpr (!is_gpu<Exec>) {
    const auto entries = static_cast<double>(to.count * to.first.rows * to.first.cols);
    const int threads = host::threads_worth<T>(exec.concurrency(), 0, 2 * entries);
    host::on_threads(exec, "gabbro::copy_batch", threads, [&](int thread) {
      const host::Range own = host::share_of(to.count, 1, thread, threads);
      for (Index i = own.begin; i < own.end; ++i)
        host::copy(host::kernels_for<T>(), from[i], to[i]);
    });
  } else {
    for (Index i = 0; i < to.count; ++i) {
      update_entries(exec, "gabbro::copy_batch", Entries<T>{.c = to[i], .are_read = false},
                     CopyUnlessSingular<T>{from[i], nullptr});
    }
  }
}

}  // namespace gabbro::impl
