// Right-looking LU of members that stay in shared memory. A is written at the end, when every row's
// place is known.
#pragma once

#include <gabbro/impl/core/tuning/lu.hpp>
#include <gabbro/impl/cuda/async_copy.cuh>
#include <gabbro/impl/cuda/launch.cuh>
#include <gabbro/impl/cuda/lu/resident_strip.cuh>
#include <gabbro/impl/cuda/lu/resident_update.cuh>
#include <gabbro/impl/lu/batch.hpp>

namespace gabbro::impl::cuda {

/// A block takes blockDim.y neighbouring members in step. It is more than one where the batch index
/// is the fastest, so that their entries are loaded and stored together.
template <class T, int Depth>
class ResidentMembers {
 public:
  using State = ResidentState<T, Depth>;
  static constexpr int threads = State::rows;

  __device__ ResidentMembers(const LuBatch<T>& batch, int bytes) : batch_(batch), bytes_(bytes) {}

  __device__ __forceinline__ void factor() const {
    for_each_entry([](State&, int i) { return i; },
                   [](T* kept, T* entry) { copy_async<sizeof(T)>(kept, entry, true); });
    commit_copies();
    reset_tables();
    wait_for_copies<0>();
    __syncthreads();
    factor_strips();
    for_each_entry([](State& state, int i) { return state.origins[i]; },
                   [](T* kept, T* entry) { *entry = *kept; });
    if (first_member() + threadIdx.y < batch_.a.count) finish(first_member() + threadIdx.y);
  }

 private:
  [[nodiscard]] __device__ int rows() const { return static_cast<int>(batch_.a.first.rows); }
  [[nodiscard]] __device__ int cols() const { return static_cast<int>(batch_.a.first.cols); }
  [[nodiscard]] __device__ static Index first_member() { return Index{blockIdx.x} * blockDim.y; }
  [[nodiscard]] __device__ State& state_of(unsigned member) const {
    return *reinterpret_cast<State*>(shared_ + member * bytes_);
  }

  __device__ __forceinline__ void reset_tables() const {
    const auto i = static_cast<int>(threadIdx.x);
    state_.origins[i] = state_.positions[i] = static_cast<std::uint16_t>(i);
    const unsigned open = __ballot_sync(all_lanes, i < rows());
    if (i % warp_size == 0) state_.open_rows[0][i / warp_size] = open;
    if (i == 0) state_.info = 0;
  }

  /// Two warps take turns: one updates and factors the next strip, while the other updates the
  /// rest.
  __device__ __forceinline__ void factor_strips() const {
    static_assert(Depth <= 2);
#pragma unroll 1
    for (int next = 0; next < cols(); next += strip_width) {
      const bool factors = Depth == 1 || next / strip_width % 2 == warp_;
      const Columns mine{factors ? next : next + strip_width,
                         factors && Depth == 2 ? next + strip_width : cols()};
      if (next > 0 && mine.width() > 0) apply_strip(state_, next - strip_width, mine);
      if (factors) StripInRegisters<T, Depth>(state_, next).factor(cols() - next);
      if (Depth == 1) {
        __syncwarp();
      } else {
        __syncthreads();
      }
    }
    if (Depth == 1) __syncthreads();
  }

  /// move(place in shared memory, entry of A) for this thread's entries of the block's members,
  /// which are next to its neighbours'. Row i of A goes with the row kept_row(state, i).
  template <class KeptRow, class Move>
  __device__ __forceinline__ void for_each_entry(KeptRow kept_row, Move move) const {
    const unsigned thread = threadIdx.y * threads + thread_afresh();
    const unsigned index = blockDim.y == 1 ? thread : thread / blockDim.y;
    const unsigned member = thread - index * blockDim.y;
    if (first_member() + member >= batch_.a.count) return;
    const Matrix<T> a = batch_.a[first_member() + member];
    State& state = state_of(member);
    const auto move_row = [&](int i, int first, auto step) {
      T* kept = state.column(first) + kept_row(state, i);
      T* entry = &a(i, first);
#pragma unroll 4
      for (int j = first; j < cols(); j += step) {
        move(kept, entry);
        kept += step * State::pitch;
        entry = keep_address(entry + step * a.col_stride);
      }
    };
    if (a.column_major()) {
      if (index < rows()) move_row(static_cast<int>(index), 0, 1);
      return;
    }
#pragma unroll 1
    for (auto i = static_cast<int>(index / 8); i < rows(); i += threads / 8) {
      move_row(i, static_cast<int>(index % 8), 8);
    }
  }

  __device__ __forceinline__ void finish(Index member) const {
    const auto j = static_cast<int>(threadIdx.x);
    if (j < cols()) batch_.pivots(member, j) = state_.pivots[j];
    if (j == 0) batch_.info[member] = state_.info;
    for (Index c = warp_; c < batch_.b.first.cols && state_.info == 0; c += Depth) {
      solve_with_resident(state_, batch_.b[member].column(c));
    }
  }

  const LuBatch<T>& batch_;
  int bytes_;
  char* shared_ = &dynamic_shared<char>();
  State& state_ = state_of(uniform(threadIdx.y));
  int warp_ = warp_index();
};

template <class T, int Depth>
__global__ void __launch_bounds__(tuning::batched_lu_together* Depth* warp_size,
                                  Depth == 2 ? 1 : (is_complex<T> ? 2 : 3))
    resident_kernel(const __grid_constant__ LuBatch<T> batch, int bytes) {
  const ResidentMembers<T, Depth> members(batch, bytes);
  wait_for_previous_kernel();
  members.factor();
}

}  // namespace gabbro::impl::cuda
