// What the warps of a block share while they eliminate a leaf.
#pragma once

#include <gabbro/impl/core/tuning/lu.hpp>
#include <gabbro/impl/cuda/lu.hpp>
#include <gabbro/impl/cuda/lu/election.cuh>
#include <gabbro/impl/lu/pivot.hpp>

namespace gabbro::impl::cuda {

/// A contender, with enough to derive its row's next entry from the previous pivot row.
template <class T>
struct alignas(16) Candidate {
  Contender<T> contender;
  T stale_next;
  T last_multiplier;
};

/// All that rows need to finish one column and search the next.
template <class T>
struct alignas(16) Pivot {
  Contender<T> contender;
  T reciprocal;
  T next;
};

template <class T>
struct alignas(16) LeafState {
  static constexpr int width = leaf_width<T>;
  static constexpr int pitch = width + 4;  // shifted reads run past the width

  Candidate<T> of_warps[tuning::leaf_most_rows / warp_size];
  Pivot<T> pivot;
  /// The row of the block's best candidate from column j + 1 on, lacking the last update.
  alignas(16) T stale_row[pitch];
  /// Rows of U, each from its diagonal on, after a row of zeros for the update before the first.
  alignas(16) T shifted_rows[width + 1][pitch];

  __device__ T* pivot_row(int j) { return shifted_rows[j + 1]; }

  /// The contender of this lane's warp.
  [[nodiscard]] __device__ Contender<T> warp_contender() const {
    const int lane = lane_index();
    const int row_warps = static_cast<int>(blockDim.x) / warp_size - 1;
    return lane < row_warps ? of_warps[lane].contender : Contender<T>::none();
  }

  /// Column j + c of the row of the block's best candidate.
  __device__ T best_row_entry(const Candidate<T>& best, int j, int c) {
    const T entry =
        multiply_add(-best.last_multiplier, pivot_row(j - 1)[c + 1], stale_row[larger(c - 1, 0)]);
    return c == 0 ? best.contender.value : entry;
  }
};

/// Named barriers. The block's last warp is its messenger; all others hold rows.
enum class Barrier { CandidatesPosted = 1, StaleRowPosted, PivotPosted };

__device__ inline void meet(Barrier barrier) {
  asm volatile("barrier.sync %0, %1;" ::"r"(static_cast<int>(barrier)), "r"(blockDim.x) : "memory");
}

template <class T>
__device__ __noinline__ T multiplier_for_extreme_pivot(T entry, T pivot) {
  return multiplier(entry, pivot);
}

/// Writes the leaf's pivots and info. Lane j of one warp in each block brings column j's pivot.
template <class T>
__device__ void record_outcomes(const Panel<T>& panel, Columns leaf, Contender<T> outcome) {
  if (blockIdx.x != 0) return;
  const int column = leaf.begin + lane_index();
  if (column < leaf.end) panel.pivots[column] = leaf.begin + static_cast<int>(outcome.position);
  const unsigned zeros = __ballot_sync(all_lanes, outcome.value == T(0));
  if (column == 0) *panel.info = 0;
  if (column == leaf.begin && zeros != 0) {
    note_zero_pivot(panel.info, leaf.begin + __ffs(static_cast<int>(zeros)) - 1);
  }
}

}  // namespace gabbro::impl::cuda
