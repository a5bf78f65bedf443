// LU of a leaf by teams that cannot wait for one another: a CPU's, or a GPU's with no grid barrier.
#pragma once

#include <gabbro/impl/core/join.hpp>
#include <gabbro/impl/core/transfer.hpp>
#include <gabbro/impl/core/workspace.hpp>
#include <gabbro/impl/dense/blas/slabs.hpp>
#include <gabbro/impl/dense/lu/panel/panel.hpp>
#include <gabbro/impl/dense/lu/pivot.hpp>
#include <gabbro/impl/dense/lu/tuning.hpp>
#include <gabbro/impl/device/backend.hpp>
#include <gabbro/impl/host/leaf_loops.hpp>

namespace gabbro::impl {

using PivotChoice = Largest<int>;

/// A copy of a row, which other teams can read while its owner overwrites the original.
template <class T>
struct PostedRow {
  PivotChoice choice;
  T values[tuning::lu_stepwise_leaf];
};

/// Eliminates columns of a leaf. Each team owns a slab of rows, and after each column posts its
/// best row for the next.
///
/// Step 0 only searches column 0; step j + 1 eliminates column j and searches column j + 1.
template <class Exec, class T>
struct EliminateLeaf {
  static constexpr int max_width = tuning::lu_stepwise_leaf;

  Panel<T> panel;
  Columns leaf;
  Matrix<T> a;  // the leaf from its diagonal down, or a copy of that
  host::LeafLoops<T> simd;
  int slab_rows;
  Board<PostedRow<T>> board;
  int first_step;
  int last_step;

  KOKKOS_FUNCTION void operator()(const TeamHandle<Exec>& team) const {
    const int first = team.league_rank() * slab_rows;
    const Slab slab{first, first + static_cast<int>(smaller(a.rows - first, slab_rows))};
    for (int step = first_step; step <= last_step; ++step) {
      const PivotChoice best =
          step == 0 ? search_first(team, slab) : eliminate(team, slab, step - 1);
      team.team_barrier();
      if (step < leaf.width()) post(team, slab, step, best);
      team.team_barrier();
    }
  }

 private:
  struct Slab {
    int begin;
    int end;
    [[nodiscard]] KOKKOS_FUNCTION bool holds(int row) const { return row >= begin && row < end; }
  };

  KOKKOS_FUNCTION PivotChoice search_first(const TeamHandle<Exec>& team, Slab slab) const {
    if (leaf.begin == 0 && slab.holds(0) && team.team_rank() == 0) *panel.info = 0;
    return search(team, slab, 0);
  }

  [[nodiscard]] KOKKOS_FUNCTION PivotChoice search(const TeamHandle<Exec>& team, Slab slab,
                                                   int j) const {
#if !GABBRO_DEVICE_CODE
    if (simd) return simd.search(&a(0, j), slab.begin, slab.end);
#endif
    PivotChoice best;
    Kokkos::parallel_reduce(
        Kokkos::TeamThreadRange(team, slab.begin, slab.end),
        [&](int i, PivotChoice& choice) { choice.join({pivot_key(a(i, j)), i}); }, Join(best));
    return best;
  }

  KOKKOS_FUNCTION void post(const TeamHandle<Exec>& team, Slab slab, int j,
                            PivotChoice best) const {
    PostedRow<T>* const posts = board.of_column(j);
    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, leaf.width()), [&](int c) {
      if (c == 0) posts[team.league_rank()].choice = best;
      if (slab.holds(best.row)) posts[team.league_rank()].values[c] = a(best.row, c);
      if (slab.holds(j)) board.diagonal(j).values[c] = a(j, c);
    });
  }

  /// Finds column j's pivot among the posted rows, swaps it into place, and returns it.
  KOKKOS_FUNCTION const T* swap_in_pivot(const TeamHandle<Exec>& team, Slab slab, int j) const {
    const PostedRow<T>* const posts = board.of_column(j);
    PivotChoice pivot;
    Kokkos::parallel_reduce(
        Kokkos::TeamThreadRange(team, board.slabs),
        [&](int s, PivotChoice& choice) { choice.join(posts[s].choice); }, Join(pivot));
    const T* const pivot_row = posts[pivot.row / slab_rows].values;
    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, leaf.width()), [&](int c) {
      if (slab.holds(pivot.row)) a(pivot.row, c) = board.diagonal(j).values[c];
      if (!slab.holds(j)) return;
      a(j, c) = pivot_row[c];
      if (c != j) return;
      panel.pivots[leaf.begin + j] = leaf.begin + pivot.row;
      if (pivot.key == 0) note_zero_pivot(panel.info, leaf.begin + j);
    });
    team.team_barrier();
    return pivot_row;
  }

  KOKKOS_FUNCTION PivotChoice eliminate(const TeamHandle<Exec>& team, Slab slab, int j) const {
    const T* const u = swap_in_pivot(team, slab, j);
    const Slab below{smaller(larger(slab.begin, j + 1), slab.end), slab.end};
    PivotChoice best;
#if !GABBRO_DEVICE_CODE
    if (simd && is_moderate(u[j])) {
      simd.eliminate(a.row_range(below.begin, below.end - below.begin), j, divide(T(1), u[j]), u);
      return j + 1 < leaf.width() ? search(team, below, j + 1) : best;
    }
#endif
    Kokkos::parallel_reduce(
        Kokkos::TeamThreadRange(team, below.begin, below.end),
        [&](int i, PivotChoice& choice) {
          const T l = multiplier(a(i, j), u[j]);
          transfer<is_gpu<Exec> ? max_width : 1>(
              j + 1, leaf.width(), [&](int c) { return multiply_add(-l, u[c], a(i, c)); },
              [&](int c, T value) {
                a(i, c) = value;
                if (c == j + 1) choice.join({pivot_key(value), i});
              });
          a(i, j) = l;
        },
        Join(best));
    return best;
  }
};

template <class Exec, class T>
void eliminate_stepwise(const Exec& exec, const Panel<T>& panel, Columns leaf) {
  using Kernel = EliminateLeaf<Exec, T>;
  constexpr TeamShape shape{tuning::lu_stepwise_slab_gpu};
  constexpr int least_rows =
      is_gpu<Exec> ? tuning::lu_stepwise_slab_gpu : tuning::lu_stepwise_slab_cpu;
  const int most_slabs = is_gpu<Exec>
                             ? device_of(exec).compute_units * tuning::lu_stepwise_unit_teams
                             : exec.concurrency() / team_size(exec, shape);
  const Matrix<T> columns =
      panel.a.block(leaf.begin, leaf.begin, panel.a.rows - leaf.begin, leaf.width());
  const Slabs slabs(columns.rows, least_rows, most_slabs);
  Workspace workspace(exec);
  const auto board = slabs.board<PostedRow<T>>(workspace);

  const auto policy = team_policy(exec, slabs.count, shape);
  const auto slab_rows = static_cast<int>(slabs.rows);
  const auto simd = host::LeafLoops<T>::template of<Exec>(columns, panel.a.cols);
  simd.on_adjacent_rows(exec, columns, [&](Matrix<T> a) {
    slabs.each_launch(leaf.width(), [&](int first, int last) {
      Kokkos::parallel_for("gabbro::lu_stepwise_leaf", policy,
                           Kernel{panel, leaf, a, simd, slab_rows, board, first, last});
    });
  });
}

}  // namespace gabbro::impl
