#include <gabbro/impl/dense/lu/panel/launches.hpp>

#include <gabbro/impl/core/workspace.hpp>
#include <gabbro/impl/dense/lu/panel/cluster_exchange.hpp>
#include <gabbro/impl/dense/lu/panel/grid_exchange.hpp>
#include <gabbro/impl/dense/lu/panel/leaf_kernel.hpp>
#include <gabbro/impl/dense/lu/panel/swap_and_solve_kernel.hpp>
#include <gabbro/impl/dense/lu/panel/tall_leaf_kernel.hpp>
#include <gabbro/impl/device/launch.hpp>

namespace gabbro::impl::device {
namespace {

template <class Exchange, class T>
bool launch_leaf(const Space& exec, const LuLeafPlan& plan, const Panel<T>& panel, Columns leaf,
                 PivotBoxes* boxes = nullptr, T* finished = nullptr) {
  constexpr int most = tuning::leaf_most_rows;
  return plan.slab_rows > most / 2
             ? launch_if_it_fits(exec, plan.launch,
                                 LeafKernel<T, Exchange, most>{panel, leaf, boxes, finished})
             : launch_if_it_fits(exec, plan.launch,
                                 LeafKernel<T, Exchange, most / 2>{panel, leaf, boxes, finished});
}

}  // namespace

template <class Exec, class T>
bool eliminate_leaf(const Exec& exec, const LuLeafPlan& plan, const Panel<T>& panel, Columns leaf) {
#ifdef GABBRO_HAS_CLUSTERS
  if (plan.launch.grouping == Teams::Cluster) {
    return launch_leaf<ClusterExchange<T>>(exec, plan, panel, leaf);
  }
#endif
  if constexpr (has_roles) {
    Workspace workspace(exec);
    auto* const boxes = workspace.template get<PivotBoxes>(Slot::PivotBoxes, 1);
    if (plan.kernel == LuLeafKernel::Registers) {
      const Index rows = keeps_finished_columns(tier) ? 0 : plan.launch.teams * plan.slab_rows;
      return launch_leaf<GridExchange<T>>(
          exec, plan, panel, leaf, boxes,
          workspace.template get<T>(Slot::Multipliers, rows * leaf_width<T>));
    }
    return launch_if_it_fits(
        exec, plan.launch,
        TallLeafKernel<T>{panel, leaf, boxes, plan.slab_rows, plan.scratch_rows});
  } else {
    throw std::logic_error("gabbro: this backend has no kernel for such a leaf");
  }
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
