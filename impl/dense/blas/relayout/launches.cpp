#include <gabbro/impl/dense/blas/relayout/launches.hpp>

#include <gabbro/impl/dense/blas/relayout/kernel.hpp>
#include <gabbro/impl/device/launch.hpp>

namespace gabbro::impl::device {

template <class Exec, class T>
void copy_batch(const Exec& exec, Batch<const T> from, Batch<T> to, CopyMask mask) {
  using Kernel = CopyBatchKernel<T>;
  const Index groups = divide_up(to.count, Kernel::members);
  const Index teams = groups * divide_up(to.first.rows * to.first.cols, Kernel::entries);
  if (teams == 0) return;
  launch(exec, {teams, Kernel::warps * warp_size, sizeof(typename Kernel::State)},
         Kernel{from, to, mask, static_cast<int>(groups)});
}

#define GABBRO_INSTANTIATE(T) \
  template void copy_batch(const Space&, Batch<const T>, Batch<T>, CopyMask);
GABBRO_FOR_EACH_SCALAR(GABBRO_INSTANTIATE)

}  // namespace gabbro::impl::device
