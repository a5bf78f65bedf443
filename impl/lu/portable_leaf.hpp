// The portable steps of a panel factorization.
#pragma once

#include <gabbro/impl/core/join.hpp>
#include <gabbro/impl/core/transfer.hpp>
#include <gabbro/impl/core/tuning/lu.hpp>
#include <gabbro/impl/host/leaf_loops.hpp>
#include <gabbro/impl/lu/panel.hpp>
#include <gabbro/impl/lu/pivot.hpp>

namespace gabbro::impl {

using PivotChoice = Largest<int>;

/// A copy of a row, which other teams can read while its owner overwrites the original.
template <class T>
struct PostedRow {
  PivotChoice choice;
  T values[tuning::lu_portable_leaf];
};

/// Eliminates columns of a leaf. Each team owns a slab of rows, and after each column posts its
/// best row for the next. The end of a launch is the barrier between teams, so several teams take
/// one step a launch, and a single team takes them all.
///
/// Step 0 only searches column 0; step j + 1 eliminates column j and searches column j + 1.
template <class Exec, class T>
struct EliminateLeaf {
  static constexpr int max_width = tuning::lu_portable_leaf;

  Panel<T> panel;
  Columns leaf;
  Matrix<T> a;  // the leaf from its diagonal down, or a copy of that
  host::LeafLoops<T> simd;
  int slab_rows;
  int slabs;
  PostedRow<T>* board;  // for even and odd columns: a row from each slab, then the diagonal's row
  int first_step;
  int last_step;

  static Index board_size(int slabs) { return 2 * (Index{slabs} + 1); }

  KOKKOS_FUNCTION void operator()(const Member<Exec>& team) const {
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

  [[nodiscard]] KOKKOS_FUNCTION PostedRow<T>* posts_for(int j) const {
    return board + j % 2 * (slabs + 1);
  }

  KOKKOS_FUNCTION PivotChoice search_first(const Member<Exec>& team, Slab slab) const {
    if (leaf.begin == 0 && slab.holds(0) && team.team_rank() == 0) *panel.info = 0;
    return search(team, slab, 0);
  }

  [[nodiscard]] KOKKOS_FUNCTION PivotChoice search(const Member<Exec>& team, Slab slab,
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

  KOKKOS_FUNCTION void post(const Member<Exec>& team, Slab slab, int j, PivotChoice best) const {
    PostedRow<T>* const posts = posts_for(j);
    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, leaf.width()), [&](int c) {
      if (c == 0) posts[team.league_rank()].choice = best;
      if (slab.holds(best.row)) posts[team.league_rank()].values[c] = a(best.row, c);
      if (slab.holds(j)) posts[slabs].values[c] = a(j, c);
    });
  }

  /// Elects column j's pivot among the posted rows, swaps it into place, and returns it.
  KOKKOS_FUNCTION const T* swap_in_pivot(const Member<Exec>& team, Slab slab, int j) const {
    const PostedRow<T>* const posts = posts_for(j);
    PivotChoice pivot;
    Kokkos::parallel_reduce(
        Kokkos::TeamThreadRange(team, slabs),
        [&](int s, PivotChoice& choice) { choice.join(posts[s].choice); }, Join(pivot));
    const T* const pivot_row = posts[pivot.row / slab_rows].values;
    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, leaf.width()), [&](int c) {
      if (slab.holds(pivot.row)) a(pivot.row, c) = posts[slabs].values[c];
      if (!slab.holds(j)) return;
      a(j, c) = pivot_row[c];
      if (c != j) return;
      panel.pivots[leaf.begin + j] = leaf.begin + pivot.row;
      if (pivot.key == 0) note_zero_pivot(panel.info, leaf.begin + j);
    });
    team.team_barrier();
    return pivot_row;
  }

  KOKKOS_FUNCTION PivotChoice eliminate(const Member<Exec>& team, Slab slab, int j) const {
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

/// Applies the factored columns' swaps to one column around them and, if that is to their right,
/// finishes its rows of U.
template <class T>
struct SwapAndSolve {
  static constexpr int group = 8;

  Panel<T> panel;
  Surroundings around;

  KOKKOS_FUNCTION void operator()(Index index) const {
    const Columns factored = around.factored;
    const Index column = around.column(index);
    for (int j = factored.begin; j < factored.end; ++j) {
      Kokkos::kokkos_swap(panel.a(j, column), panel.a(panel.pivots[j], column));
    }
    if (column < factored.begin) return;
    for (int first = factored.begin; first < factored.end; first += group) {
      solve(factored.part(first, group), column);
    }
  }

  /// Forward substitution for a few rows, held in registers.
  KOKKOS_FUNCTION void solve(Columns rows, Index column) const {
    const Matrix<T>& a = panel.a;
    T x[group] = {};
    const auto each_row = [&](int first, auto visit) {
      GABBRO_UNROLL
      for (int r = 0; r < group; ++r) {
        if (r >= first && r < rows.width()) visit(x[r], rows.begin + r);
      }
    };
    const auto subtract = [&](int first, int k, T u) {
      each_row(first, [&](T& entry, int i) { entry = multiply_add(-a(i, k), u, entry); });
    };
    each_row(0, [&](T& entry, int i) { entry = a(i, column); });
    for (int k = around.factored.begin; k < rows.begin; ++k) subtract(0, k, a(k, column));
    GABBRO_UNROLL
    for (int r = 0; r < group; ++r) subtract(r + 1, rows.begin + r, x[r]);
    each_row(0, [&](T& entry, int i) { a(i, column) = entry; });
  }
};

}  // namespace gabbro::impl
