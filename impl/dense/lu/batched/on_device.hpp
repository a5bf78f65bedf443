// How a GPU takes a batch: in one launch, by blocks, or a member at a time.
#pragma once

#include <gabbro/impl/dense/blas/relayout/relayout.hpp>
#include <gabbro/impl/dense/lu/batched/blocked.hpp>
#include <gabbro/impl/dense/lu/batched/by_size.hpp>

namespace gabbro::impl {

template <class Exec, class Job>
bool goes_one_by_one(const Job& job) {
  const auto a = job.a.batch.first;
  return largest_size(job) >= large_lu_size<Exec>(job) && are_few(job.a.count(), a.rows, a.cols);
}

/// Calls use(first, count) for parts of a batch that are small enough for a blocked algorithm.
template <class Use>
void for_each_blocked_part(Index count, Use use) {
  const Index part = chunk_size(count, tuning::blocked_members);
  for (Index first = 0; first < count; first += part) use(first, smaller(count - first, part));
}

/// With an info, X is computed in a copy of B, which returns only if the member is not singular.
template <class Exec, class T>
void solve_by_blocks(const Exec& exec, const LuSolveJob<T>& job) {
  const bool guarded = job.info.size > 0;
  Relaid<T> b = Relaid<T>::if_batch_fastest(job.b.batch, Access::ReadWrite, {.info = job.info});
  if (guarded) b.access = Access::ReadWrite;
  const std::array arguments{Relaid<T>::if_batch_fastest(job.a.batch, Access::Read), b};
  for_each_chunk(exec, Slot::Sides, arguments, [&](Index start, const auto& chunk) {
    for_each_blocked_part(chunk[0].count, [&](Index first, Index count) {
      solve_with_factors(exec, job.op, chunk[0].members(first, count).as_const(),
                         job.pivots.row_range(start + first, count), chunk[1].members(first, count),
                         guarded ? PivotsFrom::Factorization : PivotsFrom::Caller);
    });
  });
}

template <class Exec, class T>
void solve_on_device(const Exec& exec, const LuSolveJob<T>& job) {
  if (largest_size(job) <= 0) return;
  const Matrix<T> b = job.sides_of(job.b.batch.first);
  const bool is_large = b.rows > tuning::batched_lu_blocked_order ||
                        (b.rows > tuning::batched_lu_blocked_wide_order &&
                         b.cols >= tuning::batched_lu_blocked_sides);
  if (job.a.ragged || !is_large) return run_lu_by_size(exec, job);
  const bool has_room =
      b.rows * (b.rows + b.cols) * Index{sizeof(T)} < tuning::relayout_most_bytes / 2;
  if (!has_room || goes_one_by_one<Exec>(job)) return run_lu_by_size(exec, job, 1);
  if (job.finished_rows == 0) return solve_by_blocks(exec, job);
  for_each_blocked_part(job.a.count(), [&](Index first, Index count) {
    finish_rows_of_u(exec, job.b.batch.members(first, count), job.pivots.row_range(first, count),
                     {0, static_cast<int>(b.rows)}, b.rows, b.rows + b.cols);
  });
}

template <class Exec, class T>
void factor_uniform(const Exec& exec, const Device& gpu, const LuFactorJob<T>& job) {
  if (goes_one_by_one<Exec>(job)) return run_lu_by_size(exec, job, 1);
  const LuBatch<T> whole{job.a.batch, job.pivots, job.info, job.b.batch};
  const BatchedLuPlan plan = plan_batched_lu(gpu, whole);
  if (plan.kernel != BatchedLuKernel::None) {
    device::factor_batch(exec, plan, whole);
    if (!plan.solves) solve_on_device(exec, job.solving());
    return;
  }
  const int most_rows = largest_lu_in_one_launch<T>(gpu);
  const Columns all{0, static_cast<int>(job.pivots.cols)};
  const auto factor = [&](Index first, Index count) {
    const LuBatch<T> part{whole.a.members(first, count),
                          job.pivots.row_range(first, count),
                          job.info.segment(first, count),
                          {}};
    factor_by_blocks(exec, gpu, part, all, most_rows);
  };
  const auto rows = static_cast<int>(whole.a.first.rows);
  if (rows <= most_rows) {
    factor(0, whole.a.count);
  } else {
    for_each_blocked_part(whole.a.count, factor);
  }
  solve_on_device(exec, job.finishing(rows));
  solve_on_device(exec, job.solving());
}

/// A launch for each class of sizes that one takes, and teams that work in place for the rest.
template <class Exec, class T>
void factor_ragged(const Exec& exec, const Device& gpu, const LuFactorJob<T>& job) {
  const int most_rows = largest_lu_in_one_launch<T>(gpu);
  const auto class_of = [](const Selection& shape) -> std::pair<Index, Index> {
    if (shape.rows == 0 || shape.cols == 0) return {0, 0};
    if (shape.rows <= tuning::batched_lu_lanes<T>)
      return {shape.rows, smaller(shape.cols, shape.rows)};
    const bool resident = shape.rows <= tuning::batched_lu_resident;
    return {round_up(shape.rows, resident ? device::strip_width : warp_size), 0};
  };
  job.a.for_each_class(
      [&](const Selection& first, const Selection& shape) {
        return class_of(first) == class_of(shape);
      },
      [&](const Selection& members) {
        const Index rows = members.rows;
        if (rows > most_rows || job.a.on_host(members.on_host(0)).empty()) return;
        const Matrix<T> bounds{job.a.batch.first.data, rows, smaller(members.cols, rows), 1, rows};
        const LuBatch<T> batch{
            {bounds, members.count, 0}, job.pivots, job.info, {}, 0, job.a.table, members.list};
        device::factor_batch(exec, plan_batched_lu(gpu, batch), batch);
      });
  run_lu_by_size(exec, LuFactorJob<T>{job.a, job.pivots, job.info, {}, most_rows});
  solve_on_device(exec, job.finishing(most_rows));
  solve_on_device(exec, job.solving());
}

template <class Exec, class T>
void factor_on_device(const Exec& exec, const LuFactorJob<T>& job) {
  const Device gpu = device_of(exec);
  if (job.a.ragged) return factor_ragged(exec, gpu, job);
  if (job.pivots.empty()) return run_lu_by_size(exec, job);
  // Smaller members share a team, which reads them side by side.
  const bool moves = job.a.batch.first.rows > tuning::batched_lu_resident;
  const std::array a{
      Relaid<T>::if_batch_fastest(job.a.batch, moves ? Access::ReadWrite : Access::InPlace)};
  for_each_chunk(exec, Slot::Relayout, a, [&](Index first, const auto& chunk) {
    const Index count = chunk[0].count;
    const Members<T> b = job.b.count() > 0 ? job.b.members(first, count) : Members<T>{};
    factor_uniform(
        exec, gpu,
        LuFactorJob<T>{
            {chunk[0]}, job.pivots.row_range(first, count), job.info.segment(first, count), b});
  });
}

}  // namespace gabbro::impl
