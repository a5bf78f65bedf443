#include <gabbro/impl/dense/lu/panel/launches.hpp>

#include <gabbro/impl/core/workspace.hpp>
#include <gabbro/impl/dense/lu/panel/cluster_exchange.hpp>
#include <gabbro/impl/dense/lu/panel/grid_exchange.hpp>
#include <gabbro/impl/dense/lu/panel/leaf_kernel.hpp>
#include <gabbro/impl/dense/lu/panel/swap_and_solve_kernel.hpp>
#include <gabbro/impl/dense/lu/panel/tall_leaf_kernel.hpp>
#include <gabbro/impl/device/exchange.hpp>

namespace gabbro::impl::device {
namespace {

template <class Exchange, class T>
bool launch_leaf(const Space& exec, const LuLeafPlan& plan, const Panel<T>& panel, Columns leaf,
                 PivotBoxes* boxes) {
  if (plan.kernel == LuLeafKernel::Tall) {
    return launch_if_it_fits(
        exec, plan.launch,
        TallLeafKernel<T>{panel, leaf, boxes, plan.slab_rows, plan.scratch_rows});
  }
  const auto launch_with = [&](T* finished) {
    constexpr int most = tuning::leaf_most_rows;
    return plan.slab_rows > most / 2
               ? launch_if_it_fits(exec, plan.launch,
                                   LeafKernel<T, Exchange, most>{panel, leaf, boxes, finished})
               : launch_if_it_fits(exec, plan.launch,
                                   LeafKernel<T, Exchange, most / 2>{panel, leaf, boxes, finished});
  };
  if (keeps_finished_columns(tier)) return launch_with(nullptr);
  Workspace workspace(exec);
  const Index rows = plan.launch.teams * plan.slab_rows;
  return launch_with(workspace.template get<T>(Slot::Multipliers, rows * leaf_width<T>));
}

}  // namespace

template <class Exec, class T>
bool eliminate_leaf(const Exec& exec, const LuLeafPlan& plan, const Panel<T>& panel, Columns leaf) {
  return with_exchange<ClusterExchange<T>, GridExchange<T>>(
      exec, plan.launch.grouping, [&](auto exchange, PivotBoxes* boxes) {
        return launch_leaf<typename decltype(exchange)::type>(exec, plan, panel, leaf, boxes);
      });
}

template <class Exec, class T>
void eliminate_in_teams(const Exec& exec, const LuLeafPlan& plan, const LuBatch<T>& batch) {
  launch(exec, plan.launch, TeamLeafKernel<T>{batch, plan.scratch_rows});
}

template <class Exec, class T>
void swap_and_solve(const Exec& exec, const Panel<T>& panel, UpdateRange around) {
  using Kernel = SwapAndSolveKernel<T>;
  launch(exec, {divide_up(around.count(), Kernel::warps), Kernel::warps * warp_size},
         Kernel{panel, around});
}

#define GABBRO_INSTANTIATE(T)                                                              \
  template bool eliminate_leaf(const Space&, const LuLeafPlan&, const Panel<T>&, Columns); \
  template void eliminate_in_teams(const Space&, const LuLeafPlan&, const LuBatch<T>&);    \
  template void swap_and_solve(const Space&, const Panel<T>&, UpdateRange);
GABBRO_FOR_EACH_SCALAR(GABBRO_INSTANTIATE)

}  // namespace gabbro::impl::device
