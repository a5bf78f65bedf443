#include <gabbro/impl/cuda/batched_qr.hpp>

#include <gabbro/impl/core/region.hpp>
#include <gabbro/impl/core/tuning/householder.hpp>
#include <gabbro/impl/cuda/householder/batched_plan.cuh>

#include <array>
#include <limits>

namespace gabbro::impl::cuda {
namespace {

/// The kernels copy whole elements, and find those of a block's members with 32-bit offsets.
template <class T>
bool can_be_staged(const Batch<T>& batch) {
  const Matrix<T>& a = batch.first;
  const Index span = a.rows * std::abs(a.row_stride) + a.cols * std::abs(a.col_stride) +
                     smaller(batch.count, warp_size) * std::abs(batch.stride);
  return span <= std::numeric_limits<int>::max() && larger(a.rows, 1) * a.cols < 1 << 16 &&
         reinterpret_cast<std::uintptr_t>(a.data) % sizeof(T) == 0;
}

template <class T>
constexpr auto member_tiles() {
  if constexpr (sizeof(T) == 4) {
    return std::to_array(tuning::qr_tiles_4);
  } else if constexpr (sizeof(T) == 8) {
    return std::to_array(tuning::qr_tiles_8);
  } else {
    return std::to_array(tuning::qr_tiles_16);
  }
}

struct TileChoice {
  std::size_t tile = 0;
  BlockPlan plan;
};

/// The tile with which a multiprocessor holds the most members.
template <class T>
TileChoice choose_tile(const Kokkos::Cuda& exec, const MemberParts<T>& parts) {
  TileChoice best;
  double least = std::numeric_limits<double>::infinity();
  for (std::size_t i = 0; i < member_tiles<T>().size(); ++i) {
    const tuning::TileShape tile = member_tiles<T>()[i];
    const BlockPlan plan = plan_block(exec, tile, parts);
    if (plan.threads == 0) continue;
    const double share = 1.0 * plan.threads / tile.most_threads / plan.members;
    if (share < least) best = {i, plan};
    least = std::min(least, share);
  }
  return best;
}

/// Calls launch<Tile, MostThreads>() for that one of `member_tiles`.
template <class T, std::size_t I = 0, class Launch>
void with_tile(std::size_t tile, Launch launch) {
  if constexpr (I < member_tiles<T>().size()) {
    constexpr tuning::TileShape shape = member_tiles<T>()[I];
    if (tile != I) return with_tile<T, I + 1>(tile, launch);
    launch.template operator()<RegisterTile<T, shape.rows, shape.cols>, shape.most_threads>();
  }
}

/// Only factors if the job has no info.
template <class T>
bool launch_for_job(const Kokkos::Cuda& exec, const char* routine, const LeastSquaresJob<T>& job,
                    const Batch<T>& tau = {}) {
  if (!can_be_staged(job.a) || !can_be_staged(job.b) || !can_be_staged(tau)) return false;
  const int room = job.info.data != nullptr ? SmallLeastSquares<T>::room_per_column : 1;
  const TileChoice choice = choose_tile<T>(exec, {job.a.as_const(), job.b.as_const(), true, room});
  if (choice.plan.threads == 0) return false;
  const Region region(routine, "cuda");
  with_tile<T>(choice.tile, [&]<class Tile, int MostThreads>() {
    launch<batched_factor_kernel<Tile, MostThreads, T>>(exec, launch_for(choice.plan, job.a), job,
                                                        tau, choice.plan);
  });
  return true;
}

template <class T>
bool launch_for_job(const Kokkos::Cuda& exec, const char* routine, const FactorJob<T>& job) {
  return launch_for_job(exec, routine, LeastSquaresJob<T>{false, job.a, {}, {}}, job.tau);
}

template <class T>
bool launch_for_job(const Kokkos::Cuda& exec, const char* routine, const MultiplyJob<T>& job) {
  if (!can_be_staged(job.a) || !can_be_staged(job.tau) || !can_be_staged(job.c)) return false;
  constexpr tuning::TileShape tile = member_tiles<T>()[0];
  const BlockPlan plan = plan_block<T>(exec, tile, {job.a, job.c.as_const(), false});
  if (plan.threads == 0) return false;
  const Region region(routine, "cuda");
  launch<batched_multiply_kernel<RegisterTile<T, tile.rows, tile.cols>, tile.most_threads, T>>(
      exec, launch_for(plan, job.a), job, plan);
  return true;
}

}  // namespace

template <class Exec, class Job>
bool run_in_blocks(const Exec& exec, const char* routine, const Job& job) {
  const bool fits_a_grid = job.a.count <= std::numeric_limits<int>::max();
  return fits_a_grid && !job.a.first.empty() && launch_for_job(exec, routine, job);
}

#define GABBRO_INSTANTIATE(T)                                                           \
  template bool run_in_blocks(const Kokkos::Cuda&, const char*, const FactorJob<T>&);   \
  template bool run_in_blocks(const Kokkos::Cuda&, const char*, const MultiplyJob<T>&); \
  template bool run_in_blocks(const Kokkos::Cuda&, const char*, const LeastSquaresJob<T>&);
GABBRO_FOR_EACH_SCALAR(GABBRO_INSTANTIATE)

}  // namespace gabbro::impl::cuda
