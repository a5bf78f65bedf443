// What the kernels for a leaf keep in scratch.
#pragma once

#include <gabbro/impl/core/pivot_key.hpp>
#include <gabbro/impl/dense/lu/tuning.hpp>
#include <gabbro/impl/device/message.hpp>

namespace gabbro::impl::device {

/// The columns of a row that fit a thread's registers.
template <class T>
inline constexpr int leaf_width = sizeof(T) > 8 ? 16 : 32;

/// An entry of the current column, and the row that it would be in had all swaps been made.
template <class T>
struct alignas(smaller(2 * sizeof(T), 16)) Contender {
  T value;
  unsigned position;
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

/// Whether the finished columns of a team's rows have room in scratch, or wait in workspace.
KOKKOS_FUNCTION constexpr bool keeps_finished_columns(Tier of) { return of != Tier::Plain; }

/// Those columns follow this.
template <class T>
struct alignas(16) LeafState {
  static constexpr int width = leaf_width<T>;
  static constexpr int pitch = width + 4;  // shifted reads run past the width

  Candidate<T> of_warps[tuning::leaf_most_rows / warp_size];
  Pivot<T> pivot;
  /// The row of the team's best candidate from column j + 1 on, lacking the last update.
  alignas(16) T stale_row[pitch];
  /// Rows of U, each from its diagonal on, after a row of zeros for the update before the first.
  alignas(16) T shifted_rows[width + 1][pitch];

  KOKKOS_FORCEINLINE_FUNCTION T* pivot_row(int j) { return shifted_rows[j + 1]; }

  /// Column j + c of the row of the team's best candidate.
  KOKKOS_FORCEINLINE_FUNCTION T best_row_entry(const Candidate<T>& best, int j, int c) {
    const T entry =
        multiply_add(-best.last_multiplier, pivot_row(j - 1)[c + 1], stale_row[larger(c - 1, 0)]);
    return c == 0 ? best.contender.value : entry;
  }
};

template <class T>
struct ClusterLeafState : LeafState<T> {
  // A team can be one column ahead of another, so even and odd columns have their own.
  Candidate<T> of_teams[2][most_cluster_teams];
  Arrival candidates_arrival[leaf_width<T>];
  Arrival row_arrival[leaf_width<T>];  // of the row before
};

/// So many that one warp can compare the best rows of all.
inline constexpr int tall_leaf_threads = 1024;

/// A team posts one row of messages: its best row in the first half, and the diagonal's in the
/// rest.
template <class T>
inline constexpr int tall_leaf_width = leaf_width<T> / 2;

/// The leaf's square of U follows this, and then the slab.
struct alignas(16) TallLeafState {
  Largest<unsigned> of_warps[tall_leaf_threads / warp_size];
};

/// Of that square. It is odd, so that a row's entries are in different banks.
KOKKOS_FUNCTION constexpr int tall_leaf_pitch(int cols) { return cols | 1; }

/// All that comes before the slab.
template <class T>
int tall_leaf_state_bytes(int cols) {
  return static_cast<int>(sizeof(TallLeafState) + sizeof(T) * tall_leaf_pitch(cols) * cols);
}

}  // namespace gabbro::impl::device
