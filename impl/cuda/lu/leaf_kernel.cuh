// Eliminates a leaf with one row in each thread's registers. Rows move once, at the end.
//
// The time for a column is the latency of electing its pivot, so little else may be on that path:
// a pivot is applied at once to the next column only, and to the others while the next election's
// messages travel. The Exchange says how they travel.
#pragma once

#include <gabbro/impl/cuda/launch.cuh>
#include <gabbro/impl/cuda/lu/leaf_state.cuh>

namespace gabbro::impl::cuda {

template <class T, class Exchange>
class RowInRegisters {
 public:
  using State = typename Exchange::State;

  /// `finished` is this thread's first place in shared memory; one follows for each column.
  __device__ RowInRegisters(State& state, T* finished, Matrix<T> a, int row)
      : state_(state), finished_(finished), position_(row < a.rows ? row : no_row) {
    const T* entry = &a(smaller(Index{row}, a.rows - 1), 0);
    const auto columns = static_cast<int>(a.cols);
    current_ = *entry;
#pragma unroll
    for (int c = 0; c < width; ++c) {
      entry = keep_address(entry + a.col_stride);
      stale_[c] = c + 1 < columns ? *entry : T(0);
    }
  }

  /// Registers shift left with each column, so the loop stays rolled and in the instruction cache.
  /// It comes in four lengths, for fewer and fewer columns left.
  template <int Remaining = leaf_width<T>>
  __device__ __forceinline__ void eliminate(int columns, int warp) {
    constexpr int first = width - Remaining;
    constexpr int stretch = width / 4;
#pragma unroll 1
    for (int j = first; j < smaller(columns, first + stretch); ++j) {
      const bool leads_warp = post_candidate(j, warp);
      if (elect(state_.warp_contender()).lane == warp && leads_warp) post_stale_row<Remaining>();
      Exchange::stale_row_posted();
      const T next = apply_previous_pivot<Remaining>(j);
      meet(Barrier::PivotPosted);
      apply_pivot_to(next, j);
    }
    if constexpr (Remaining > stretch) eliminate<Remaining - stretch>(columns, warp);
  }

  /// A pivot row's own registers are stale from then on, so its part of U is the delivered copy.
  __device__ void store(Matrix<T> a) const {
    if (position_ == no_row) return;
    const auto row = static_cast<int>(position_);
    const auto columns = static_cast<int>(a.cols);
#pragma unroll 8
    for (int c = 0; c < columns; ++c) {
      a(row, c) = *(c <= row ? &finished_[c * row_threads()] : &state_.pivot_row(row)[c - row]);
    }
  }

 private:
  static constexpr int width = leaf_width<T>;
  using Pair = Pack<T, 2>;

  __device__ static int row_threads() { return static_cast<int>(blockDim.x) - warp_size; }

  __device__ __forceinline__ bool post_candidate(int j, int warp) {
    const Contender<T> mine{current_, position_ >= j ? position_ : no_row};
    const bool leads = elect(mine).is_me;
    if (leads) state_.of_warps[warp] = {mine, stale_[0], multiplier_};
    meet(Barrier::CandidatesPosted);
    return leads;
  }

  template <int Remaining>
  __device__ __forceinline__ void post_stale_row() {
    auto* const pairs = reinterpret_cast<Pair*>(state_.stale_row);
#pragma unroll
    for (int c = 0; c < Remaining; c += 2) pairs[c / 2] = {{stale_[c], stale_[c + 1]}};
  }

  /// Updates and shifts the columns after j, and returns column j + 1.
  template <int Remaining>
  __device__ __forceinline__ T apply_previous_pivot(int j) {
    Exchange::wait_for_previous_row(state_, j);
    const auto* const above = reinterpret_cast<const Pair*>(state_.pivot_row(j - 1) + 2);
    T next;
#pragma unroll
    for (int c = 0; c < Remaining; c += 2) {
      const Pair u = above[c / 2];
      (c == 0 ? next : stale_[c - 1]) = multiply_add(-multiplier_, u.at[0], stale_[c]);
      if (c + 2 < Remaining) stale_[c] = multiply_add(-multiplier_, u.at[1], stale_[c + 1]);
    }
    return next;
  }

  __device__ __forceinline__ void apply_pivot_to(T next, int j) {
    const Pivot<T> pivot = state_.pivot;
    multiplier_ = current_ * pivot.reciprocal;
    if (!is_moderate(pivot.contender.value)) [[unlikely]] {
      multiplier_ = multiplier_for_extreme_pivot(current_, pivot.contender.value);
    }
    const bool is_pivot = position_ == pivot.contender.position;
    finished_[j * row_threads()] = is_pivot ? current_ : multiplier_;
    current_ = multiply_add(-multiplier_, pivot.next, next);
    if (position_ == j) position_ = pivot.contender.position;
    if (is_pivot) position_ = j;
  }

  State& state_;
  T* finished_;
  unsigned position_;    // where the swaps so far have put this row
  T current_;            // column j
  T stale_[width];       // the columns after j, lacking the update by pivot j - 1
  T multiplier_ = T(0);  // for that update
};

template <class T, class Exchange>
__device__ void run_messenger(typename Exchange::State& state, Exchange exchange,
                              const Panel<T>& panel, Columns leaf) {
  // Lane j keeps column j's outcome, so that global memory is written once, at the end.
  Contender<T> outcome{T(1), 0};
  exchange.open();
#pragma unroll 1
  for (int j = 0; j < leaf.width(); ++j) {
    meet(Barrier::CandidatesPosted);
    exchange.deliver_pivot(state, j, j + 1 == leaf.width(), elect(state.warp_contender()).lane);
    if (lane_index() == j) outcome = state.pivot.contender;
  }
  exchange.close();
  record_outcomes(panel, leaf, outcome);
}

template <class T, class Exchange>
constexpr std::size_t leaf_shared_bytes(int rows) {
  return sizeof(typename Exchange::State) + sizeof(T) * leaf_width<T> * rows;
}

/// Blocks of fewer rows leave each thread more registers.
template <class T, class Exchange, int MostRows>
__global__ void __launch_bounds__(MostRows + warp_size, 1)
    leaf_kernel(Panel<T> panel, Columns leaf, Exchange exchange) {
  using State = typename Exchange::State;
  auto& state = dynamic_shared<State>();
  const auto thread = static_cast<int>(threadIdx.x);
  const int rows = static_cast<int>(blockDim.x) - warp_size;
  const int warp = warp_index();

  if (thread < State::pitch) state.pivot_row(-1)[thread] = T(0);
  Exchange::prepare(state);
  __syncthreads();
  wait_for_previous_kernel();
  if (warp * warp_size == rows) {
    Exchange::join();
    return run_messenger(state, exchange, panel, leaf);
  }

  const Matrix<T> a =
      panel.a.block(leaf.begin, leaf.begin, panel.a.rows - leaf.begin, leaf.width());
  RowInRegisters<T, Exchange> row(state, reinterpret_cast<T*>(&state + 1) + thread, a,
                                  static_cast<int>(blockIdx.x) * rows + thread);
  Exchange::join();
  row.eliminate(leaf.width(), warp);
  row.store(a);
}

}  // namespace gabbro::impl::cuda
