// What the warps of a block share while they eliminate a leaf, and how they elect a pivot.
#pragma once

#include <gabbro/impl/core/tuning/lu.hpp>
#include <gabbro/impl/cuda/lu.hpp>
#include <gabbro/impl/cuda/warp.cuh>
#include <gabbro/impl/lu/pivot.hpp>

namespace gabbro::impl::cuda {

inline constexpr unsigned no_row = ~0U;

/// An entry of the current column, and the row that it would be in had all swaps been made.
template <class T>
struct alignas(smaller(2 * sizeof(T), 16)) Contender {
  T value;
  unsigned position;

  __device__ static Contender none() { return {T(0), no_row}; }
};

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
  asm volatile("bar.sync %0, %1;" ::"r"(static_cast<int>(barrier)), "r"(blockDim.x) : "memory");
}

struct Winner {
  bool is_me;
  int lane;
};

/// The lane with the largest key, and among those the lowest position.
__device__ inline Winner elect(PivotKey key, unsigned position) {
  // Lanes with no row rank below all others, and apart, so that they never cause a tie. If all
  // of a block's rows have become pivots, lane 0 wins, which always stands for a warp.
  const unsigned rank = position == no_row ? warp_size - 1 - lane_index()
                                           : static_cast<unsigned>(key >> 32) + warp_size;
  bool ahead = rank == __reduce_max_sync(all_lanes, rank);
  unsigned leaders = __ballot_sync(all_lanes, ahead);
  if ((leaders & (leaders - 1)) != 0) [[unlikely]] {
    const auto low_half = static_cast<unsigned>(key);
    ahead &= low_half == __reduce_max_sync(all_lanes, ahead ? low_half : 0);
    ahead &= position == __reduce_min_sync(all_lanes, ahead ? position : no_row);
    leaders = __ballot_sync(all_lanes, ahead);
  }
  return {ahead, warp_size - 1 - __clz(static_cast<int>(leaders))};
}

template <class T>
__device__ Winner elect(const Contender<T>& contender) {
  return elect(pivot_key(contender.value), contender.position);
}

/// 1 / x where is_moderate(x). Having no branch, it overlaps with an election.
template <class T>
__device__ T moderate_reciprocal(T x) {
  if constexpr (is_complex<T>) {
    return conjugate(x) * moderate_reciprocal(x.real() * x.real() + x.imag() * x.imag());
  } else {
    T guess;
    if constexpr (std::is_same_v<T, float>) {
      asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(guess) : "f"(x));
    } else {
      asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(guess) : "d"(x));
      const T error = fma(-x, guess, T(1));  // 20 good bits become 60 with one cubic step
      guess = fma(guess, fma(error, error, error), guess);
    }
    return fma(guess, fma(-x, guess, T(1)), guess);
  }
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
