// Which kernel factors a uniform batch on a GPU.
#pragma once

#include <gabbro/impl/dense/lu/batched/batch.hpp>
#include <gabbro/impl/dense/lu/batched/scratch.hpp>
#include <gabbro/impl/dense/lu/tuning.hpp>

namespace gabbro::impl {

/// Each has a header of its name.
enum class BatchedLuKernel { Packed, Lanes, Resident, Panels, None };

struct BatchedLuPlan {
  BatchedLuKernel kernel = BatchedLuKernel::None;
  int rows = 0;  // the most that the kernel's instance takes
  Launch launch{};
  bool solves = false;    // for B too
  Index multipliers = 0;  // entries of workspace
};

template <class T>
bool is_packed(const LuBatch<T>& batch) {
  const Matrix<T>& a = batch.a.first;
  const Index n = a.rows;
  const bool dense =
      n == 1 || (smaller(a.row_stride, a.col_stride) == 1 && a.row_stride * a.col_stride == n);
  return batch.table == nullptr && batch.result.count == 0 && n <= 2 && a.cols == n && dense &&
         batch.a.stride == n * n &&
         reinterpret_cast<std::uintptr_t>(a.data) % smaller(n * n * sizeof(T), 16) == 0;
}

template <class T>
BatchedLuPlan plan_lu_in_lanes(const LuBatch<T>& batch) {
  const auto side = static_cast<int>(larger(batch.a.first.rows, batch.a.first.cols));
  const bool solves = batch.b.first.cols <= tuning::batched_lu_lanes<T>;
  if (is_packed(batch) && (batch.b.first.cols == 0 || !solves)) {
    constexpr int threads = tuning::batched_lu_packed_threads;
    const Index teams = divide_up(batch.a.count * side, threads * tuning::batched_lu_packed_turns);
    return {BatchedLuKernel::Packed, side, {teams, threads}, solves};
  }
  const device::LanesShape<T> shape{side <= 2 ? 2 : round_up(side, 4)};
  return {BatchedLuKernel::Lanes,
          shape.size,
          {divide_up(batch.a.count, shape.members()), shape.threads,
           shape.members() * shape.staged_size() * static_cast<int>(sizeof(T))},
          solves};
}

/// Where the batch index is the fastest, a team takes neighbouring members, to use whole sectors.
template <int Depth, class T>
BatchedLuPlan plan_resident_lu(const Device& gpu, const LuBatch<T>& batch) {
  using State = device::ResidentState<T, Depth>;
  const Matrix<T>& a = batch.a.first;
  const int bytes = State::bytes(static_cast<int>(a.cols));
  const int room = smaller(gpu.team_scratch / bytes, gpu.team_threads / State::rows);
  // An even number of them straddles fewer sectors. Two teams on a unit hide each other's loads.
  const int most = Depth == 2 && room >= tuning::batched_lu_together
                       ? tuning::batched_lu_together / 2
                       : tuning::batched_lu_together;
  const bool shares = batch.a.batch_fastest() && room > 1;
  const int together = shares ? smaller(most, room / 2 * 2) : 1;
  return {BatchedLuKernel::Resident,
          State::rows,
          {divide_up(batch.a.count, together), together * State::rows, together * bytes},
          batch.b.first.cols <= tuning::batched_lu_fused_sides};
}

/// As many teams as the GPU holds at once, each with its own room for multipliers.
template <int MostWarps, int Width = 32, class T>
BatchedLuPlan plan_lu_by_panels(const Device& gpu, const LuBatch<T>& batch) {
  if constexpr (Width > 16) {
    if (device::panel_width<T>(gpu.tier, MostWarps) < Width) {
      return plan_lu_by_panels<MostWarps, Width / 2>(gpu, batch);
    }
  }
  using State = device::PanelsState<T, MostWarps, Width>;
  const auto cols = static_cast<int>(batch.a.first.cols);
  const int threads = round_up(static_cast<int>(batch.a.first.rows), warp_size);
  const int bytes = State::bytes(threads, cols);
  const Index resident =
      smaller(gpu.unit_scratch / (bytes + gpu.scratch_overhead), tuning::batched_lu_rows / threads);
  const Index per_team = larger(State::multipliers(threads, cols), 1);
  const Index teams = smaller(smaller(batch.a.count, resident * gpu.compute_units),
                              tuning::batched_lu_workspace / (per_team * Index{sizeof(T)}));
  return {BatchedLuKernel::Panels,
          State::most_rows,
          {teams, threads, bytes},
          batch.b.first.cols == 0,
          teams * per_team};
}

/// The first kernel, from the smallest members' on, that takes them and fits. They have entries.
template <class T>
BatchedLuPlan plan_batched_lu(const Device& gpu, const LuBatch<T>& batch) {
  const Matrix<T>& a = batch.a.first;
  const auto checked = [&](const BatchedLuPlan& plan) {
    return gpu.holds(plan.launch) ? plan : BatchedLuPlan{};
  };
  if (larger(a.rows, a.cols) <= tuning::batched_lu_lanes<T>)
    return checked(plan_lu_in_lanes(batch));
  if (a.rows < a.cols || a.rows > tuning::batched_lu_rows) return {};
  if (a.rows <= tuning::batched_lu_resident) {
    const BatchedLuPlan plan =
        a.rows <= warp_size ? plan_resident_lu<1>(gpu, batch) : plan_resident_lu<2>(gpu, batch);
    if (gpu.holds(plan.launch)) return plan;
  }
  if (a.rows <= 4 * warp_size) return checked(plan_lu_by_panels<4>(gpu, batch));
  if (a.rows <= 8 * warp_size) return checked(plan_lu_by_panels<8>(gpu, batch));
  return checked(plan_lu_by_panels<16>(gpu, batch));
}

/// The largest square members that one of those kernels takes, as it does all smaller ones.
template <class T>
int largest_lu_in_one_launch(const Device& gpu) {
  int n = tuning::batched_lu_rows;
  while (plan_batched_lu(gpu, LuBatch<T>{{{nullptr, n, n, 1, n}, 1, 0}, {}, {}, {}}).kernel ==
         BatchedLuKernel::None) {
    n -= warp_size;
  }
  return n;
}

}  // namespace gabbro::impl
