#include <gabbro/impl/dense/cholesky/panel/kernel.hpp>
#include <gabbro/impl/device/launch.hpp>

namespace gabbro::impl::device {

template <class Exec, class T>
void factor_cholesky_panel(const Exec& exec, const CholeskyPanel<T>& panel) {
  using Kernel = CholeskyPanelKernel<T>;
  make_blank(exec, panel.mailbox, 1);
  launch(exec,
         {divide_up(panel.a.rows, Kernel::side), Kernel::threads, sizeof(typename Kernel::Scratch)},
         Kernel{panel});
}

#define GABBRO_INSTANTIATE(T) \
  template void factor_cholesky_panel(const Space&, const CholeskyPanel<T>&);
GABBRO_FOR_EACH_SCALAR(GABBRO_INSTANTIATE)

}  // namespace gabbro::impl::device
