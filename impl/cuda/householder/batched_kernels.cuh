// A block fetches a few members into shared memory, does all of a job there, and puts them back.
#pragma once

#include <gabbro/impl/cuda/householder/batched_staging.cuh>
#include <gabbro/impl/cuda/householder/batched_tile.cuh>
#include <gabbro/impl/cuda/launch.cuh>
#include <gabbro/impl/householder/batched_jobs.hpp>

namespace gabbro::impl::cuda {

struct BlockPlan {
  int threads = 0;
  int members = 0;
  ThreadGrid grid{};
  int solving_lanes = 0;  // that share a column of B
  SharedPlace a;          // before it is the tiles' mail
  SharedPlace tau;
  SharedPlace b;  // or C

  template <class Job>
  [[nodiscard]] __device__ Job share_of_block(const Job& job) const {
    const Index first = Index{blockIdx.x} * members;
    return job.members(first, smaller(job.a.count - first, members));
  }
};

/// Solves for each column of the block's B, where it lies, by a group of lanes.
template <class T>
__device__ __forceinline__ void solve_in_shared(bool wide, const Batch<T>& a, const Batch<T>& tau,
                                                const Batch<T>& b, int lanes) {
  const auto cols = static_cast<unsigned>(b.first.cols);
  const unsigned count = cols * static_cast<unsigned>(b.count);
  for (unsigned task = threadIdx.x / lanes; task < count; task += blockDim.x / lanes) {
    const unsigned member = task / cols;
    const Matrix<const T> qr = a[member].as_const();
    if (first_zero_on_diagonal(qr) != 0) continue;
    solve_with_qr(LaneGroup(lanes), wide, qr, Vector<const T>{tau[member].data, qr.cols, 1},
                  b[member].column(task % cols));
  }
}

/// Factors the members. Then it solves with them, if the job has an info, or else stores tau.
template <class Tile, int MostThreads, class T>
__global__ __launch_bounds__(MostThreads, 1) void batched_factor_kernel(LeastSquaresJob<T> whole,
                                                                        Batch<T> all_tau,
                                                                        BlockPlan plan) {
  const LeastSquaresJob<T> job = plan.share_of_block(whole);
  const bool solves = whole.info.data != nullptr;
  const Batch<T> tau_home = all_tau.members(Index{blockIdx.x} * plan.members, job.a.count);
  char* const memory = &dynamic_shared<char>();
  const Batch<T> a = plan.a.for_copy_of(job.a, memory);
  const Batch<T> tau = plan.tau.for_copy_of(tau_home, memory);
  const Batch<T> b = plan.b.for_copy_of(job.b, memory);
  wait_for_previous_kernel();
  start_fetching(job.a, a);
  if (solves) start_fetching(job.b, b);
  finish_fetching();
  Tile(plan.grid, a).factor(tau, memory);
  __syncthreads();
  put_back(a, job.a);
  if (!solves) return put_back(tau, tau_home);

  const unsigned member = threadIdx.x;
  if (member < a.count) job.info[member] = first_zero_on_diagonal(a[member].as_const());
  solve_in_shared(job.wide, a, tau, b, plan.solving_lanes);
  __syncthreads();
  put_back(b, job.b);
}

template <class Tile, int MostThreads, class T>
__global__ __launch_bounds__(MostThreads, 1) void batched_multiply_kernel(MultiplyJob<T> whole,
                                                                          BlockPlan plan) {
  const MultiplyJob<T> job = plan.share_of_block(whole);
  char* const memory = &dynamic_shared<char>();
  const Batch<T> a = plan.a.for_copy_of(job.a, memory);
  const Batch<T> tau = plan.tau.for_copy_of(job.tau, memory);
  const Batch<T> c = plan.b.for_copy_of(job.c, memory);
  wait_for_previous_kernel();
  start_fetching(job.a, a);
  start_fetching(job.tau, tau);
  start_fetching(job.c, c);
  finish_fetching();
  Tile(plan.grid, c).multiply(job.form, a, tau);
  __syncthreads();
  put_back(c, job.c);
}

}  // namespace gabbro::impl::cuda
