#include <gabbro/impl/sparse/triangular/chain/launches.hpp>

#include <gabbro/impl/device/launch.hpp>
#include <gabbro/impl/sparse/triangular/chain/kernel.hpp>

namespace gabbro::impl::device {

template <class Exec, class T>
// NOLINTNEXTLINE(readability-non-const-parameter): the kernel draws the tickets
void substitute_chain(const Exec& exec, const ilu::TriangularSystem<T>& system, int* tickets) {
  using Kernel = ChainKernel<T>;
  const Index teams = divide_up(system.rhs.rows, Kernel::window) * system.rhs.cols;
  launch(exec, {teams, Kernel::window, sizeof(typename Kernel::State)}, Kernel{system, tickets});
}

#define GABBRO_INSTANTIATE(T) \
  template void substitute_chain(const Space&, const ilu::TriangularSystem<T>&, int*);
GABBRO_FOR_EACH_SCALAR(GABBRO_INSTANTIATE)

}  // namespace gabbro::impl::device
