// Left-looking LU of members that are too large to stay in shared memory, with a block for each.
//
// A panel is loaded with its rows in their current order, so finished rows gather in the first
// warps, which then rest. Its rows of U go straight to A. Its multipliers wait in global memory, by
// rows, for later panels to gather, and go to A at the end, when every row's place is known.
#pragma once

#include <gabbro/impl/core/transfer.hpp>
#include <gabbro/impl/core/tuning/lu.hpp>
#include <gabbro/impl/cuda/async_copy.cuh>
#include <gabbro/impl/cuda/launch.cuh>
#include <gabbro/impl/cuda/lu/panels_strip.cuh>
#include <gabbro/impl/lu/batch.hpp>

namespace gabbro::impl::cuda {

template <class T, int MostWarps>
class MemberByPanels {
 public:
  using Shape = PanelShape<T>;
  using State = PanelsState<T, MostWarps>;
  static constexpr int width = Shape::width;

  __device__ MemberByPanels(const LuBatch<T>& batch, Index member, T* multipliers,
                            unsigned* tickets)
      : batch_(batch), member_(member), multipliers_(multipliers), tickets_(tickets) {}

  __device__ __forceinline__ void factor() const {
    const auto thread = static_cast<int>(threadIdx.x);
    state_.origins[thread] = state_.positions[thread] = static_cast<std::uint16_t>(thread);
    int info = 0;
#pragma unroll 1
    for (int first = 0; first < cols(); first += width) {
      const int count = smaller(cols() - first, width);
      __syncthreads();
      load(first, count);
      if (first > 0) apply_earlier_panels(state_, multipliers_, first, count);
      const bool last = first + count == cols();
      prefetch(last ? state_.next_member : member_, last ? 0 : first + count);
      if (last && warp_ < resting_warps()) {
        for (int earlier = 0; earlier < first; earlier += width) store_multipliers(warp_, earlier);
      }
      factor_panel(first, count, info);
      store(warp_, first, count, 0, last ? rows() : first + count,
            [&](int i) { return state_.panel_row(i < first ? i : state_.holders[i]); });
    }
#pragma unroll 1
    for (int warp = resting_warps(); warp < warps(); ++warp) {
#pragma unroll 1
      for (int first = warp_ * width; first + width < cols(); first += warps() * width) {
        store_multipliers(warp, first);
      }
    }
    if (thread + 1 == threads()) batch_.info[member_] = info;
    __syncthreads();
  }

 private:
  using Run = typename Shape::Run;
  static constexpr int runs = width / Shape::run;

  [[nodiscard]] __device__ int rows() const { return static_cast<int>(batch_.a.first.rows); }
  [[nodiscard]] __device__ int cols() const { return static_cast<int>(batch_.a.first.cols); }
  [[nodiscard]] __device__ static int threads() { return static_cast<int>(blockDim.x); }
  [[nodiscard]] __device__ static int warps() { return threads() / warp_size; }
  /// Those whose rows are final, and that have no barrier to keep, while the last panel is
  /// factored.
  [[nodiscard]] __device__ int resting_warps() const {
    return (cols() - 1) / width * width + warp_size >= threads() ? warps() - 1 : 0;
  }
  [[nodiscard]] __device__ T* multipliers_of(int first, int origin) const {
    return multipliers_ + (first * threads() + origin * width);
  }

  /// One ticket is drawn for each member, so their counter ends at zero, as it began.
  __device__ __forceinline__ void draw_next_member() const {
    state_.next_member = gridDim.x + atomicInc(tickets_, static_cast<unsigned>(batch_.a.count - 1));
  }

  /// The panel that the block will load next.
  __device__ __forceinline__ void prefetch(Index member, int first) const {
    if (member >= batch_.a.count) return;
    const Matrix<T> a = batch_.a[member].from(0, first);
    const auto thread = static_cast<int>(thread_afresh());
    const int i = a.column_major() ? thread - thread % width : thread;
    const int j = a.column_major() ? thread % width : 0;
    if (i < a.rows && j < a.cols) prefetch_to_l2(&a(i, j), width * sizeof(T));
  }

  __device__ __forceinline__ void load(int first, int count) const {
    const Matrix<T> a = batch_.a[member_].from(0, first);
    const auto thread = static_cast<int>(thread_afresh());
    if (a.column_major()) {
      const T* entry = &a(thread, 0);
      T* const row = state_.panel_row(state_.positions[thread]);
#pragma unroll
      for (int c = 0; c < width; ++c, entry = keep_address(entry + a.col_stride)) {
        copy_async<sizeof(T)>(row + c, entry, (c < count) & (thread < rows()));
      }
    } else {
      const int c = thread % width;
#pragma unroll 4
      for (int i = thread / width; i < threads(); i += threads() / width) {
        copy_async<sizeof(T)>(state_.panel_row(state_.positions[i]) + c, &a(i, c),
                              (c < count) & (i < rows()));
      }
    }
    commit_copies();
    if (first > 0) prefetch_to_l2(multipliers_of(0, state_.origins[thread]), width * sizeof(T));
    if (thread < 2 * MostWarps) state_.keys[thread % 2].at[thread / 2] = -1;
    if (thread == 0 && first + count == cols()) draw_next_member();
    wait_for_copies<0>();
    __syncthreads();
  }

  __device__ __forceinline__ void factor_panel(int first, int count, int& info) const {
    RowOfPanel<T, MostWarps> row(state_, rows(), first);
    row.factor(count, info);

    const auto thread = static_cast<int>(thread_afresh());
    const int position = row.position();
    const int origin = state_.origins[thread];
    __syncwarp();
    if (first + count < cols() && (thread | (warp_size - 1)) >= first)
      keep_multipliers(first, thread);
    __syncthreads();
    if (position >= first) {
      state_.origins[position] = static_cast<std::uint16_t>(origin);
      state_.positions[origin] = static_cast<std::uint16_t>(position);
      state_.holders[position] = static_cast<std::uint16_t>(thread);
      if (position < first + count) batch_.pivots(member_, position) = row.swapped_from();
    }
    __syncthreads();
  }

  /// Those of this warp's rows.
  __device__ __forceinline__ void keep_multipliers(int first, int thread) const {
    const int lane = thread % warp_size;
#pragma unroll 4
    for (int i = lane / runs; i < warp_size; i += warp_size / runs) {
      const int row = thread - lane + i;
      reinterpret_cast<Run*>(multipliers_of(first, state_.origins[row]))[lane % runs] =
          reinterpret_cast<const Run*>(state_.panel_row(row))[lane % runs];
    }
  }

  /// Writes L, for that warp's rows, in the panel from column `first` on.
  __device__ __forceinline__ void store_multipliers(int warp, int first) const {
    store(warp, first, width, first + width, rows(),
          [&](int i) { return multipliers_of(first, state_.origins[i]); });
  }

  /// Writes `count` columns of A from `first` on, from source(row), for those of that warp's rows
  /// that are in [begin, end).
  template <class Source>
  __device__ __forceinline__ void store(int warp, int first, int count, int begin, int end,
                                        Source source) const {
    const Matrix<T> a = batch_.a[member_].from(0, first);
    const auto lane = static_cast<int>(thread_afresh() % warp_size);
    if (!a.column_major()) {
      constexpr int step = warp_size / width;
      const int c = lane % width;
      const int top = larger(begin, warp * warp_size) + lane / width;
      if (c >= count) return;
      return transfer<16>(
          0, (smaller(end, (warp + 1) * warp_size) - top + step - 1) / step,
          [&](int e) { return source(top + e * step)[c]; },
          [&](int e, T entry) { a(top + e * step, c) = entry; });
    }
    const int i = warp * warp_size + lane;
    if (i < begin || i >= end) return;
    const auto* const row = reinterpret_cast<const Run*>(source(i));
    T* entry = &a(i, 0);
    transfer_group<runs>(
        0, runs, [&](int r) { return row[r]; },
        [&](int r, Run run) {
#pragma unroll
          for (int e = 0; e < Shape::run; ++e, entry = keep_address(entry + a.col_stride)) {
            if (r * Shape::run + e < count) *entry = run.at[e];
          }
        });
  }

  const LuBatch<T>& batch_;
  Index member_;
  T* multipliers_;
  unsigned* tickets_;
  int warp_ = warp_index();
  State& state_ = dynamic_shared<State>();
};

/// Entries of `multipliers` for each block: every panel but the last, for as many rows as threads.
template <class T>
__host__ __device__ int multipliers_per_block(int threads, Index cols) {
  return static_cast<int>(cols - 1) / PanelShape<T>::width * PanelShape<T>::width * threads;
}

/// Blocks differ in speed, so each takes another member when it is ready for one.
template <class T, int MostWarps>
__global__ void __launch_bounds__(MostWarps* warp_size,
                                  tuning::batched_lu_rows / warp_size / MostWarps)
    // NOLINTNEXTLINE(readability-non-const-parameter): the tickets are counted
    panels_kernel(const __grid_constant__ LuBatch<T> batch, T* multipliers, unsigned* tickets) {
  multipliers += Index{blockIdx.x} *
                 multipliers_per_block<T>(static_cast<int>(blockDim.x), batch.a.first.cols);
  wait_for_previous_kernel();
  const auto& state = dynamic_shared<PanelsState<T, MostWarps>>();
  for (Index member = blockIdx.x; member < batch.a.count; member = state.next_member) {
    MemberByPanels<T, MostWarps>(batch, member, multipliers, tickets).factor();
  }
}

}  // namespace gabbro::impl::cuda
