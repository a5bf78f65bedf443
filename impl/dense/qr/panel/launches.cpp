#include <gabbro/impl/dense/qr/panel/launches.hpp>

#include <gabbro/impl/core/workspace.hpp>
#include <gabbro/impl/dense/blas/tiles/launches.hpp>
#include <gabbro/impl/dense/qr/panel/leaf_kernel.hpp>
#include <gabbro/impl/dense/qr/panel/update_kernels.hpp>
#include <gabbro/impl/device/exchange.hpp>

namespace gabbro::impl::device {

template <class Exec, class T>
bool reflect_leaf(const Exec& exec, const Launch& how, const Reflectors<T>& leaf) {
  return with_exchange<ClusterSums, GridSums>(exec, how.grouping, [&](auto sums, SumBoxes* boxes) {
    using Sums = typename decltype(sums)::type;
    return launch_if_it_fits(exec, how, ReflectorKernel<T, Sums>{leaf, boxes});
  });
}

template <class Exec, class T>
void update_around_leaf(const Exec& exec, const QrUpdatePlan& plan,
                        const ReflectorUpdate<T>& update) {
  constexpr int width = reflector_leaf<T>;
  const Matrix<T> v = update.reflectors.v;
  const Matrix<T> right = update.right();
  Workspace workspace(exec);
  const Projections<T> projections{workspace.template get<Wide<T>>(Slot::Shares, plan.shares),
                                   plan.chunks, plan.chunk_rows, update.around.count()};
  const Matrix<T> weights{workspace.template get<T>(Slot::Projections, width * update.rows.cols),
                          v.cols, right.cols, 1, width};
  if (plan.chunks > 0) launch(exec, plan.project, ProjectKernel<T>{update, projections});
  launch(exec, plan.weigh, WeighKernel<T>{update, projections, weights});
  if (v.rows > v.cols && right.cols > 0) {
    subtract_thin_product(exec, v.from(v.cols, 0).as_const(), weights.as_const(),
                          right.from(v.cols, 0));
  }
}

#define GABBRO_INSTANTIATE(T)                                                    \
  template bool reflect_leaf(const Space&, const Launch&, const Reflectors<T>&); \
  template void update_around_leaf(const Space&, const QrUpdatePlan&, const ReflectorUpdate<T>&);
GABBRO_FOR_EACH_SCALAR(GABBRO_INSTANTIATE)

}  // namespace gabbro::impl::device
