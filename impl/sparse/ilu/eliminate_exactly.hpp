// The exact factorization is one sweep in place, in which each row waits for those that it needs.
#pragma once

#include <gabbro/impl/sparse/ilu/eliminate_interleaved.hpp>
#include <gabbro/impl/sparse/ilu/eliminate_packed.hpp>
#include <gabbro/impl/sparse/ilu/tiny_pivots.hpp>
#include <gabbro/impl/sparse/triangular/sync_free.hpp>

namespace gabbro::impl::ilu {

/// A job for SyncFree. The pass reads and writes one and the same generation.
template <class Exec, class T, class Pass>
struct EliminateExactly {
  struct Task {
    int row;
    int awaited;  // entries of L whose rows are not known to be finished
  };

  Layout layout;
  Pass pass;
  const int* backwards = nullptr;
  int* finished = nullptr;  // blank until a row is, and then whether its pivot was replaced
  bool replaces_pivots = false;

  /// A CPU takes the rows as they are stored.
  void run_in_order(int first, int end) const {
    for (int i = first; i < end; ++i) {
      if (is_packed(i)) {
        eliminate_packed(OneLane{}, i);
      } else {
        eliminate_interleaved(i);
      }
      finished[i] = mend_pivot(i);
    }
  }

  [[nodiscard]] KOKKOS_FUNCTION Task start(int position) const {
    const int i = backwards[layout.rows - 1 - position];
    return {i, layout.row(i).lower};
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Progress advance(Task& task) const {
    if (is_packed(task.row)) return Progress::NeedsLanes;
    const Row row = layout.row(task.row);
    for (; task.awaited > 0; --task.awaited) {
      const int k = layout.columns[row.slot(-task.awaited)];
      if (k != padding_column && !has_arrived(peek(finished + k))) return Progress::Waiting;
    }
    Kokkos::memory_fence();
    eliminate_interleaved(task.row);
    announce(task.row);
    return Progress::Done;
  }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void finish(const Lanes<Team>& lanes, int position) const {
    const int i = start(position).row;
    const Row row = layout.row(i);
    lanes.each(row.slot(-row.lower), row.diagonal,
               [&](Index slot) { await(finished + layout.columns[slot]); });
    Kokkos::memory_fence();
    eliminate_packed(lanes, i);
    lanes.once([&] { announce(i); });
  }

 private:
  [[nodiscard]] KOKKOS_FUNCTION bool is_packed(int i) const {
    return layout.slices[slice_of(i)].packed();
  }

  KOKKOS_FORCEINLINE_FUNCTION void eliminate_interleaved(int i) const {
    T w[tuning::ilu_slice_width];
    typename Pass::Findings unused;
    EliminateInterleaved<Exec, T, Pass, true, 1>{layout, pass}.eliminate(i, layout.row(i), w,
                                                                         unused);
  }

  template <class AnyLanes>
  KOKKOS_FORCEINLINE_FUNCTION void eliminate_packed(const AnyLanes& lanes, int i) const {
    const EliminatePacked<Exec, T, Pass> packed{layout, pass};
    const Row row = layout.row(i);
    packed.reduce(lanes, row);
    lanes.each(-row.lower, row.upper + 1, [&](Index t) {
      typename Pass::Findings unused;
      packed.finish(row, static_cast<int>(t), unused);
    });
  }

  KOKKOS_FORCEINLINE_FUNCTION void announce(int i) const {
    const int replaced = mend_pivot(i);
    Kokkos::memory_fence();
    post(finished + i, replaced);
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int mend_pivot(int i) const {
    return replaces_pivots && replace_if_tiny(pass.work[layout.row(i).diagonal]) ? 1 : 0;
  }
};

struct CountReplacedPivots {
  const int* finished;

  KOKKOS_FUNCTION void operator()(Index i, int& count) const { count += finished[i]; }
};

}  // namespace gabbro::impl::ilu
