// How strips are applied to a panel. A warp has 32 of its rows, in four slots of eight.
#pragma once

#include <gabbro/impl/cuda/async_copy.cuh>
#include <gabbro/impl/cuda/lu/panels_state.cuh>
#include <gabbro/impl/cuda/mma.cuh>

namespace gabbro::impl::cuda {

/// A lane's part of its warp's rows: one in each slot, and two adjacent columns in every eight.
struct TileLane {
  int thread = static_cast<int>(thread_afresh());
  int lane = thread % warp_size;
  int group = lane / 4;
  int col = lane % 4 * 2;
  // Neighbouring groups are four rows apart, and so in different banks.
  int first_row = thread - lane + group % 2 * 4 + group / 2;

  [[nodiscard]] __device__ int row(int slot) const { return first_row + 8 * slot; }
};

/// A lane's pair of entries in each slot, given those in the first.
template <class T>
__device__ __forceinline__ void load_pairs(const T* first, Pack<T, 2> (&pairs)[4]) {
#pragma unroll
  for (int slot = 0; slot < 4; ++slot) {
    pairs[slot] = *reinterpret_cast<const Pack<T, 2>*>(first + 8 * slot * PanelShape<T>::pitch);
  }
}

/// Eight columns of a warp's rows, as the tensor cores' sums.
template <class T>
struct TileColumns {
  using Pair = typename PanelShape<T>::Pair;
  using W = Wide<T>;

  MmaSums<W> halves[2];

  __device__ __forceinline__ void load(int slot, const T* entries) {
    const Pair pair = *reinterpret_cast<const Pair*>(entries);
    halves[slot / 2].set(slot % 2, 0, pair.at[0]);
    halves[slot / 2].set(slot % 2, 1, pair.at[1]);
  }

  __device__ __forceinline__ void store(int slot, T* entries) const {
    const MmaSums<W>& half = halves[slot / 2];
    *reinterpret_cast<Pair*>(entries) = {{T(half.at(slot % 2, 0)), T(half.at(slot % 2, 1))}};
  }

  /// `u` are the entries, in the group's column, of the two rows that the lane's pairs of L meet.
  __device__ __forceinline__ void subtract(const Pair (&l)[4], T u0, T u1) {
#pragma unroll
    for (int e = 0; e < 4; ++e) {
      const int half = e % 2;
      const int k = e / 2;
      halves[half].add(W(l[2 * half].at[k]), W(l[2 * half + 1].at[k]), -W(k == 0 ? u0 : u1));
    }
  }
};

/// Brings the panel up to date with the `first` columns before it. Its sums stay in registers, and
/// each strip's rows leave them when they are ready to become U. `earlier` has the multipliers: for
/// each panel, a row of them for each row of A.
template <class T, class State>
__device__ __forceinline__ void apply_earlier_panels(State& state, const T* earlier, int first,
                                                     int cols) {
  using Shape = PanelShape<T>;
  constexpr int parts = Shape::width / 8;
  const TileLane lane;
  const int top = warp_index() * warp_size;
  T* const own = state.panel_row(lane.row(0)) + lane.col;
  TileColumns<T> sums[parts];
  unsigned sources[4];
#pragma unroll
  for (int slot = 0; slot < 4; ++slot) {
    sources[slot] = state.origins[lane.row(slot)] * Shape::width + lane.col;
#pragma unroll
    for (int p = 0; p < parts; ++p) sums[p].load(slot, own + 8 * slot * Shape::pitch + 8 * p);
  }
  const auto store_slots = [&](auto wanted) {
#pragma unroll
    for (int slot = 0; slot < 4; ++slot) {
      if (!wanted(top + 8 * slot)) continue;
#pragma unroll
      for (int p = 0; p < parts; ++p) sums[p].store(slot, own + 8 * slot * Shape::pitch + 8 * p);
    }
  };

  // Until a slot's sums return, its place holds the multipliers that it needs next.
  using Pair = typename Shape::Pair;
  const auto start_copy = [&](int k) {
    const T* const strip =
        earlier + k / Shape::width * (Shape::width * blockDim.x) + k % Shape::width;
#pragma unroll
    for (int slot = 0; slot < 4; ++slot) {
      if (k >= first || top + 8 * slot <= k) continue;
#pragma unroll
      for (int e = 0; e < 2; e += Shape::run) {
        copy_async<smaller(sizeof(Pair), 16)>(own + 8 * slot * Shape::pitch + k % Shape::width + e,
                                              strip + sources[slot] + e, true);
      }
    }
    commit_copies();
  };
#pragma unroll
  for (int k = 0; k < Shape::width; k += strip_width) start_copy(k);

#pragma unroll 1
  for (int k = 0; k < first; k += strip_width) {
    const bool below = top + warp_size > k + strip_width;
    Pair l[4];
    if (below) {
      wait_for_copies<parts - 1>();
      load_pairs(own + k % Shape::width, l);
    }
    if (k >= top && k < top + warp_size) {
      store_slots([&](int row) { return row == k; });
      __syncwarp();
      if (lane.lane < cols) {
        substitute_column(state.pivot_rows() + k,
                          [&](int i) -> T& { return state.panel_row(k + i)[lane.lane]; });
      }
    }
    __syncthreads();
    if (!below) continue;
    const T* const u = state.panel_row(k + lane.col) + lane.group;
#pragma unroll
    for (int p = 0; p < parts; ++p) {
      if (p < 2 || cols > 16) sums[p].subtract(l, u[8 * p], u[Shape::pitch + 8 * p]);
    }
    start_copy(k + Shape::width);
  }
  store_slots([&](int row) { return row >= first; });
  __syncwarp();
}

/// Applies the panel's own strip, from column c on, to the columns after it in the rows that have a
/// bit in `open`. Its rows of U are ready, and start at position j.
template <class T, class State>
__device__ __forceinline__ void apply_own_strip(State& state, int j, int c, int cols,
                                                unsigned open) {
  using Shape = PanelShape<T>;
  const TileLane lane;
  T* const own = state.panel_row(lane.row(0)) + lane.col;
  const T* const u0 = state.panel_row(state.holders[j + lane.col]) + lane.group;
  const T* const u1 = state.panel_row(state.holders[j + lane.col + 1]) + lane.group;
  open >>= lane.row(0) % warp_size;
  typename Shape::Pair l[4];
  load_pairs(own + c, l);
#pragma unroll 1
  for (int next = c + strip_width; next < cols; next += 8) {
    TileColumns<T> sums;
#pragma unroll
    for (int slot = 0; slot < 4; ++slot) sums.load(slot, own + 8 * slot * Shape::pitch + next);
    sums.subtract(l, u0[next], u1[next]);
#pragma unroll
    for (int slot = 0; slot < 4; ++slot) {
      if ((open >> 8 * slot & 1) != 0) sums.store(slot, own + 8 * slot * Shape::pitch + next);
    }
  }
  __syncwarp();
}

}  // namespace gabbro::impl::cuda
