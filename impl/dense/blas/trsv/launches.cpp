#include <gabbro/impl/dense/blas/trsv/launches.hpp>

#include <gabbro/impl/core/workspace.hpp>
#include <gabbro/impl/dense/blas/trsv/kernel.hpp>
#include <gabbro/impl/device/launch.hpp>

namespace gabbro::impl::device {

template <class Exec, class T>
void solve_for_vectors(const Exec& exec, const Triangular<T>& problem) {
  const Index unknowns = round_up(problem.b.rows, warp_size) * problem.b.cols;
  Workspace workspace(exec);
  T* const room = workspace.template get<T>(Slot::Unknowns, unknowns + 1);
  make_blank(exec, room, unknowns + 1);
  using Kernel = TrsvKernel<T>;
  launch(exec, {unknowns / warp_size, Kernel::traits.most_threads, sizeof(typename Kernel::State)},
         Kernel{problem, room, reinterpret_cast<int*>(room + unknowns)});
}

#define GABBRO_INSTANTIATE(T) template void solve_for_vectors(const Space&, const Triangular<T>&);
GABBRO_FOR_EACH_SCALAR(GABBRO_INSTANTIATE)

}  // namespace gabbro::impl::device
