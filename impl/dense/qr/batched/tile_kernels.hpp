// A team fetches a few members into scratch, does all of a job there, and puts them back.
#pragma once

#include <gabbro/impl/dense/blas/members/staging.hpp>
#include <gabbro/impl/dense/qr/batched/jobs.hpp>
#include <gabbro/impl/dense/qr/batched/tile.hpp>
#include <gabbro/impl/dense/qr/small_least_squares.hpp>
#include <gabbro/impl/device/kernel.hpp>

namespace gabbro::impl::device {

template <class T>
GABBRO_DEVICE UniformQrJob<T> share_of_team(const UniformQrJob<T>& job, const TilePlan& plan) {
  const Index first = Index{Grid::rank()} * plan.members;
  return job.members(first, smaller(job.a.count - first, plan.members));
}

/// step(lanes, member, j) for `count` values of j in each member, by groups of `size` lanes.
template <class Step>
GABBRO_DEVICE void step_in_groups(Index members, Index count, int size, Step step) {
  const auto each = static_cast<unsigned>(count);
  const unsigned tasks = each * static_cast<unsigned>(members);
  const auto lanes = static_cast<unsigned>(size);
  for (unsigned task = Team::rank() / lanes; task < tasks; task += Team::size() / lanes) {
    step(WarpLanes(size), task / each, task % each);
  }
  Team::sync();
}

/// Factors the members. Then it solves with them, if that is the task, or else stores tau.
template <class Tile, int MostThreads, class T>
struct FactorKernel {
  static constexpr KernelTraits traits{"gabbro::batched_qr_tiles", MostThreads, 1,
                                       Needs::LargeScratch};

  UniformQrJob<T> whole;
  TilePlan plan;

  GABBRO_DEVICE void operator()(char* scratch) const {
    const UniformQrJob<T> job = share_of_team(whole, plan);
    const bool solves = whole.task == QrTask::LeastSquares;
    const Batch<T> a = copy_of(job.a, plan.a, scratch);
    const Batch<T> tau = copy_of(job.tau, plan.tau, scratch);
    const Batch<T> b = copy_of(job.c, plan.b, scratch);
    atom::wait_for_previous_kernel();
    start_fetching(job.a, a);
    if (solves) start_fetching(job.c, b);
    finish_fetching();
    const auto steps = [&](unsigned member) {
      return SmallLeastSquares<T>(job.wide, a[member], tau[member].data);
    };
    if (solves) {
      step_in_groups(a.count, a.first.cols, plan.grid.down,
                     [&](const WarpLanes& lanes, unsigned member, unsigned j) {
                       steps(member).scale_column(lanes, j);
                     });
    }
    Tile(plan.grid, a).factor(tau, scratch);
    Team::sync();
    if (!solves) {
      put_back(a, job.a);
      return put_back(tau, job.tau);
    }

    step_in_groups(a.count, 1, larger(plan.solving_lanes, plan.grid.down),
                   [&](const WarpLanes& lanes, unsigned member, unsigned /*only*/) {
                     steps(member).write_info(lanes, job.info[member]);
                   });
    step_in_groups(a.count, b.first.cols, plan.solving_lanes,
                   [&](const WarpLanes& lanes, unsigned member, unsigned j) {
                     if (job.info[member] == 0) steps(member).solve(lanes, b[member].column(j));
                   });
    step_in_groups(a.count, a.first.cols, 1,
                   [&](const WarpLanes& lanes, unsigned member, unsigned j) {
                     steps(member).restore_column(lanes, j);
                   });
    put_back(a, job.a);
    put_back(b, job.c);
  }
};

template <class Tile, int MostThreads, class T>
struct MultiplyKernel {
  static constexpr KernelTraits traits{"gabbro::batched_ormqr_tiles", MostThreads, 1,
                                       Needs::LargeScratch};

  UniformQrJob<T> whole;
  TilePlan plan;

  GABBRO_DEVICE void operator()(char* scratch) const {
    const UniformQrJob<T> job = share_of_team(whole, plan);
    const Batch<T> a = copy_of(job.a, plan.a, scratch);
    const Batch<T> tau = copy_of(job.tau, plan.tau, scratch);
    const Batch<T> c = copy_of(job.c, plan.b, scratch);
    atom::wait_for_previous_kernel();
    start_fetching(job.a, a);
    start_fetching(job.tau, tau);
    start_fetching(job.c, c);
    finish_fetching();
    Tile(plan.grid, c).multiply(job.form, a, tau);
    Team::sync();
    put_back(c, job.c);
  }
};

}  // namespace gabbro::impl::device
