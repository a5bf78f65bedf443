#include <gabbro/impl/dense/lu/batched/launches.hpp>

#include <gabbro/impl/core/workspace.hpp>
#include <gabbro/impl/dense/lu/batched/lanes_kernel.hpp>
#include <gabbro/impl/dense/lu/batched/packed_kernel.hpp>
#include <gabbro/impl/dense/lu/batched/panels_kernel.hpp>
#include <gabbro/impl/dense/lu/batched/resident_kernel.hpp>
#include <gabbro/impl/device/launch.hpp>

namespace gabbro::impl::device {

template <class Exec, class T>
void factor_batch(const Exec& exec, const BatchedLuPlan& plan, LuBatch<T> batch) {
  if (!plan.solves) batch.b.first.cols = 0;
  const auto run = [&](const auto& kernel) { launch(exec, plan.launch, kernel); };
  if (plan.kernel == BatchedLuKernel::Packed) {
    with_constant<1, 2>(plan.rows,
                        [&](auto size) { run(PackedKernel<T, decltype(size)::value>{batch}); });
  } else if (plan.kernel == BatchedLuKernel::Lanes) {
    with_constant<2, 4, 8, 12, 16, 20>(plan.rows, [&](auto size) {
      constexpr int side = decltype(size)::value;
      if constexpr (side <= tuning::batched_lu_lanes<T>) {
        if (batch.result.count > 0) return run(LanesKernel<T, side, true>{batch});
        run(LanesKernel<T, side, false>{batch});
      }
    });
  } else if (plan.kernel == BatchedLuKernel::Resident) {
    const int bytes = plan.launch.scratch / (plan.launch.threads / plan.rows);
    with_constant<1, 2>(plan.rows / warp_size, [&](auto depth) {
      run(ResidentKernel<T, decltype(depth)::value>{batch, bytes});
    });
  } else {
    Workspace workspace(exec);
    T* const multipliers = workspace.template get<T>(Slot::Multipliers, plan.multipliers);
    auto* const tickets = workspace.template get<unsigned>(Slot::MemberTickets, 1);
    with_constant<4, 8, 16>(plan.rows / warp_size, [&](auto warps) {
      constexpr int most = decltype(warps)::value;
      if (batch.table != nullptr)
        return run(PanelsKernel<T, most, true>{batch, multipliers, tickets});
      run(PanelsKernel<T, most, false>{batch, multipliers, tickets});
    });
  }
}

#define GABBRO_INSTANTIATE(T) \
  template void factor_batch(const Space&, const BatchedLuPlan&, LuBatch<T>);
GABBRO_FOR_EACH_SCALAR(GABBRO_INSTANTIATE)

}  // namespace gabbro::impl::device
