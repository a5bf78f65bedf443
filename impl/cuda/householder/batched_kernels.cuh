// A block fetches a few members into shared memory, does all of a job there, and puts them back.
#pragma once

#include <gabbro/impl/cuda/householder/batched_staging.cuh>
#include <gabbro/impl/cuda/householder/batched_tile.cuh>
#include <gabbro/impl/cuda/launch.cuh>
#include <gabbro/impl/householder/batched_jobs.hpp>
#include <gabbro/impl/householder/small_least_squares.hpp>

namespace gabbro::impl::cuda {

struct BlockPlan {
  int threads = 0;
  int members = 0;
  ThreadGrid grid{};
  int solving_lanes = 0;  // that share a column of B
  SharedPlace a;          // before it is the tiles' mail
  SharedPlace tau;        // or all the room of gels
  SharedPlace b;          // or C

  template <class Job>
  [[nodiscard]] __device__ Job share_of_block(const Job& job) const {
    const Index first = Index{blockIdx.x} * members;
    return job.members(first, smaller(job.a.count - first, members));
  }
};

/// step(lanes, member, j) for `count` values of j in each member, by groups of `size` lanes.
template <class Step>
__device__ __forceinline__ void step_in_groups(Index members, Index count, int size, Step step) {
  const auto each = static_cast<unsigned>(count);
  const unsigned tasks = each * static_cast<unsigned>(members);
  for (unsigned task = threadIdx.x / size; task < tasks; task += blockDim.x / size) {
    step(LaneGroup(size), task / each, task % each);
  }
  __syncthreads();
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
  const auto steps = [&](unsigned member) {
    return SmallLeastSquares<T>(job.wide, a[member], tau[member].data);
  };
  if (solves) {
    step_in_groups(a.count, a.first.cols, plan.grid.down,
                   [&](const LaneGroup& lanes, unsigned member, unsigned j) {
                     steps(member).scale_column(lanes, j);
                   });
  }
  Tile(plan.grid, a).factor(tau, memory);
  __syncthreads();
  if (!solves) {
    put_back(a, job.a);
    return put_back(tau, tau_home);
  }

  step_in_groups(a.count, 1, larger(plan.solving_lanes, plan.grid.down),
                 [&](const LaneGroup& lanes, unsigned member, unsigned /*only*/) {
                   steps(member).write_info(lanes, job.info[member]);
                 });
  step_in_groups(a.count, b.first.cols, plan.solving_lanes,
                 [&](const LaneGroup& lanes, unsigned member, unsigned j) {
                   if (job.info[member] == 0) steps(member).solve(lanes, b[member].column(j));
                 });
  step_in_groups(a.count, a.first.cols, 1,
                 [&](const LaneGroup& lanes, unsigned member, unsigned j) {
                   steps(member).restore_column(lanes, j);
                 });
  put_back(a, job.a);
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
