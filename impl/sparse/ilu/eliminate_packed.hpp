#pragma once

#include <gabbro/impl/core/groups.hpp>
#include <gabbro/impl/sparse/triangular/layout.hpp>
#include <gabbro/impl/sparse/triangular/tasks.hpp>

namespace gabbro::impl::ilu {

/// Stands in for Lanes outside a team.
struct OneLane {
  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void each(Index first, Index last, Visit visit) const {
    for (; first < last; ++first) visit(first);
  }
};

/// Searches for the updates. A thread and its lanes take a row, and keep it in the pass's `work`.
/// Rows that GatherDenseRows has reduced are only finished here, a piece for each further task.
template <class Exec, class T, class Pass>
struct EliminatePacked {
  using Findings = typename Pass::Findings;

  Layout layout;
  Pass pass;

  KOKKOS_FUNCTION void operator()(const TeamHandle<Exec>& team) const {
    const int task = task_of(team);
    if (task >= layout.packed_tasks()) return;
    const bool is_piece = task >= layout.packed_count;
    const Piece piece = is_piece ? layout.piece(task - layout.packed_count) : whole_row(task);
    if (!is_piece && piece.count > 0) reduce(Lanes(team), piece.slots);
    pass.run(team, Kokkos::ThreadVectorRange(team, piece.count), layout.slice_count() + task,
             [&](int e, Findings& findings) {
               finish(piece.slots, piece.first + e, findings);
               return piece.row;
             });
  }

  /// Leaves the row of U in `work`, and that of L before its division by the pivots.
  template <class AnyLanes>
  KOKKOS_FORCEINLINE_FUNCTION void reduce(const AnyLanes& lanes, Row row) const {
    const int i = layout.columns[row.diagonal];
    lanes.each(row.slot(-row.lower), row.slot(row.upper + 1), [&](Index slot) {
      const bool mirrored = Pass::hermitian && slot < row.diagonal;
      pass.work[slot] =
          mirrored ? conjugate(pass.u[layout.find(layout.columns[slot], i)]) : pass.a[slot];
    });
    for (int t = -row.lower; t < 0; ++t) {
      const Index slot = row.slot(t);
      const Row other = layout.row(layout.columns[slot]);
      const T l = pass.multiplier(pass.work[slot], pass.u[other.diagonal], pass.stored(slot));
      subtract(lanes, row, Pass::hermitian ? 0 : t + 1, l, other);
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void finish(Row row, int t, Findings& findings) const {
    const Index slot = row.slot(t);
    const T entry = pass.work[slot];
    if (t >= 0 || !Pass::hermitian) pass.start(pass.a[slot], t == 0, findings);
    if (t < 0) {
      const T pivot = pass.u[layout.row(layout.columns[slot]).diagonal];
      pass.finish_l(slot, entry, pass.multiplier(entry, pivot, pass.stored(slot)), pivot, findings);
    } else {
      pass.finish_u(slot, entry, pass.stored(slot), t == 0, findings);
    }
  }

 private:
  [[nodiscard]] KOKKOS_FUNCTION Piece whole_row(int task) const {
    const PackedRow packed = layout.packed_rows[task];
    const Row row = slots_of(packed);
    const bool is_gathered = layout.dense.gathered && layout.is_dense(row);
    return {packed.row, row, -row.lower, is_gathered ? 0 : row.length()};
  }

  /// Updates the row from its entry `first` on. Walks the shorter of the two rows and searches the
  /// longer, so a dense one costs a logarithm.
  template <class AnyLanes>
  KOKKOS_FORCEINLINE_FUNCTION void subtract(const AnyLanes& lanes, Row row, int first, T l,
                                            Row other) const {
    const int targets = row.upper + 1 - first;
    if constexpr (!is_gpu<Exec>) {
      const Index reach = Index{tuning::ilu_merged_ratio} * smaller(other.upper, targets);
      if (larger(other.upper, targets) <= reach) return merge(row, first, l, other);
    }
    const bool walks_other = other.upper <= targets;
    lanes.each(0, walks_other ? other.upper : targets, [&](Index e) {
      int p = 1 + static_cast<int>(e);
      int q = first + static_cast<int>(e);
      if (walks_other) {
        q = find_column(layout.columns, row, first, layout.columns[other.slot(p)]);
      } else {
        p = find_column(layout.columns, other, 1, layout.columns[row.slot(q)]);
      }
      if (p > other.upper || q > row.upper) return;
      T& target = pass.work[row.slot(q)];
      target = multiply_add(-l, pass.u[other.slot(p)], target);
    });
  }

  /// A CPU's thread has one lane, and walks both rows faster than it searches one.
  KOKKOS_FORCEINLINE_FUNCTION void merge(Row row, int first, T l, Row other) const {
    Index q = row.slot(first);
    const Index last = row.slot(row.upper);
    for (int p = 1; p <= other.upper; ++p) {
      const auto column = static_cast<unsigned>(layout.columns[other.slot(p)]);  // padding is last
      while (static_cast<unsigned>(layout.columns[q]) < column) {
        if (++q > last) return;
      }
      if (static_cast<unsigned>(layout.columns[q]) != column) continue;
      pass.work[q] = multiply_add(-l, pass.u[other.slot(p)], pass.work[q]);
    }
  }
};

}  // namespace gabbro::impl::ilu
