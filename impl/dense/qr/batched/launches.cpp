#include <gabbro/impl/dense/qr/batched/launches.hpp>

#include <gabbro/impl/dense/qr/batched/kernels.hpp>
#include <gabbro/impl/device/launch.hpp>

namespace gabbro::impl::device {
namespace {

/// Only factors if the job has no info.
template <int Tile = 0, class T>
void launch_job(const Space& exec, const TilePlan& plan, const LeastSquaresJob<T>& job,
                const Batch<T>& tau = {}) {
  if constexpr (Tile + 1 < member_tiles<T>().size()) {
    if (plan.tile > Tile) return launch_job<Tile + 1>(exec, plan, job, tau);
  }
  constexpr tuning::TileShape shape = member_tiles<T>()[Tile];
  using Kernel = FactorKernel<RegisterTile<T, shape.rows, shape.cols>, shape.most_threads, T>;
  launch(exec, plan.launch, Kernel{job, tau, plan});
}

template <class T>
void launch_job(const Space& exec, const TilePlan& plan, const FactorJob<T>& job) {
  launch_job(exec, plan, LeastSquaresJob<T>{false, job.a, {}, {}}, job.tau);
}

template <class T>
void launch_job(const Space& exec, const TilePlan& plan, const MultiplyJob<T>& job) {
  constexpr tuning::TileShape shape = member_tiles<T>()[0];
  using Kernel = MultiplyKernel<RegisterTile<T, shape.rows, shape.cols>, shape.most_threads, T>;
  launch(exec, plan.launch, Kernel{job, plan});
}

}  // namespace

template <class Exec, class Job>
void run_in_tiles(const Exec& exec, const TilePlan& plan, const Job& job) {
  launch_job(exec, plan, job);
}

#define GABBRO_INSTANTIATE(T)                                                       \
  template void run_in_tiles(const Space&, const TilePlan&, const FactorJob<T>&);   \
  template void run_in_tiles(const Space&, const TilePlan&, const MultiplyJob<T>&); \
  template void run_in_tiles(const Space&, const TilePlan&, const LeastSquaresJob<T>&);
GABBRO_FOR_EACH_SCALAR(GABBRO_INSTANTIATE)

}  // namespace gabbro::impl::device
