#include <gabbro/impl/cuda/triangular.hpp>

#include <gabbro/impl/core/workspace.hpp>
#include <gabbro/impl/cuda/blas/trsv_kernel.cuh>

namespace gabbro::impl::cuda {

template <class Exec, class T>
void solve_for_vectors(const Exec& exec, const Triangular<T>& problem) {
  const Index unknowns = round_up(problem.b.rows, warp_size) * problem.b.cols;
  Workspace workspace(exec);
  T* const room = workspace.template get<T>(Slot::Unknowns, unknowns + 1);
  make_blank(exec, room, unknowns + 1);
  launch<trsv_kernel<T>>(exec, {static_cast<int>(unknowns / warp_size), BlockRow<T>::threads},
                         problem, room, reinterpret_cast<int*>(room + unknowns));
}

#define GABBRO_INSTANTIATE(T) \
  template void solve_for_vectors(const Kokkos::Cuda&, const Triangular<T>&);
GABBRO_FOR_EACH_SCALAR(GABBRO_INSTANTIATE)

}  // namespace gabbro::impl::cuda
