#include <gabbro/impl/dense/qr/batched/launches.hpp>

#include <gabbro/impl/core/workspace.hpp>
#include <gabbro/impl/dense/blas/members/kernel.hpp>
#include <gabbro/impl/dense/qr/batched/form_job.hpp>
#include <gabbro/impl/dense/qr/batched/strip_kernel.hpp>
#include <gabbro/impl/dense/qr/batched/tile_kernels.hpp>
#include <gabbro/impl/device/launch.hpp>

namespace gabbro::impl::device {
namespace {

template <int Tile = 0, class T>
void launch_member_tiles(const Space& exec, const TilePlan& plan, const UniformQrJob<T>& job) {
  if constexpr (Tile + 1 < member_tiles<T>().size()) {
    if (plan.tile > Tile) return launch_member_tiles<Tile + 1>(exec, plan, job);
  }
  constexpr tuning::TileShape shape = member_tiles<T>()[Tile];
  using Held = RegisterTile<T, shape.rows, shape.cols>;
  if constexpr (Tile == 0) {
    if (job.task == QrTask::Multiply) {
      return launch(exec, plan.launch, MultiplyKernel<Held, shape.most_threads, T>{job, plan});
    }
  }
  launch(exec, plan.launch, FactorKernel<Held, shape.most_threads, T>{job, plan});
}

}  // namespace

template <class Exec, class T>
void run_in_tiles(const Exec& exec, const TilePlan& plan, const UniformQrJob<T>& job) {
  launch_member_tiles(exec, plan, job);
}

template <class Exec, class T>
void run_on_strips(const Exec& exec, const StripPlan& plan, const StripJob<T>& work) {
  if (plan.workspace == 0) {
    return launch(exec, plan.launch, StripKernel<T, true>{work, plan.pitch, nullptr, 0});
  }
  Workspace workspace(exec);
  T* const strips = workspace.template get<T>(Slot::Strips, plan.launch.teams * plan.workspace);
  launch(exec, plan.launch, StripKernel<T, false>{work, plan.pitch, strips, plan.workspace});
}

#define GABBRO_INSTANTIATE(T)                                                        \
  template void run_in_tiles(const Space&, const TilePlan&, const UniformQrJob<T>&); \
  template void run_on_strips(const Space&, const StripPlan&, const StripJob<T>&);   \
  GABBRO_COMPILE_STAGED(1, FormQJob<T>)
GABBRO_FOR_EACH_SCALAR(GABBRO_INSTANTIATE)

}  // namespace gabbro::impl::device
