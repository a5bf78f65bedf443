// Batched products on the FP64 tensor cores.
#pragma once

#include <gabbro/impl/cuda/available.hpp>
#include <gabbro/impl/rank_k/schedule.hpp>

namespace gabbro::impl::cuda {

/// The kernels move whole elements at once, which some builds of Kokkos::complex do not align for.
/// They count rows and columns in ints.
template <class Exec, class T>
bool kernels_take(const Exec& exec, const MemberProducts<T>& products) {
  const auto aligned = [](const auto& batch) {
    for (Index member = 0; alignof(T) < sizeof(T) && member < batch.shapes(); ++member) {
      if (reinterpret_cast<std::uintptr_t>(batch.on_host(member).data) % sizeof(T) != 0)
        return false;
    }
    return true;
  };
  const Matrix<T>& c = products.bounds.c.first;
  const Index longest = larger(larger(c.rows, c.cols), products.bounds.depth());
  return has_fast_fp64(exec) && longest <= std::numeric_limits<int>::max() / 2 &&
         aligned(products.x.stored) && aligned(products.y.stored) && aligned(products.c);
}

/// Computes a uniform batch that the kernels take. It is fastest if C is stored by columns.
template <class Exec, class T>
void multiply_batch(const Exec& exec, const Product<T>& product);

/// The tiles that `multiply_tasks` expects, given the largest extents.
template <class T>
int scheduled_tile_size(const Product<T>& bounds);

template <class Exec, class T>
void multiply_tasks(const Exec& exec, const Schedule<T>& schedule);

}  // namespace gabbro::impl::cuda
