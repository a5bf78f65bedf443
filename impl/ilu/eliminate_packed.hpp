#pragma once

#include <gabbro/impl/ilu/layout.hpp>

namespace gabbro::impl::ilu {

/// Searches for the updates. A thread and its lanes take a row, and keep it in the pass's `work`.
template <class Exec, class T, class Pass>
struct EliminatePacked {
  Layout layout;
  Pass pass;

  KOKKOS_FUNCTION void operator()(const Member<Exec>& team) const {
    const int task = task_of(team);
    if (task >= layout.packed_count) return;
    const PackedRow packed = layout.packed_rows[task];
    const Row row = slots_of(packed);
    const auto all_entries = Kokkos::ThreadVectorRange(team, row.lower + 1 + row.upper);
    T* const w = pass.work + row.diagonal;
    Kokkos::parallel_for(all_entries,
                         [&](int e) { w[e - row.lower] = pass.a[row.slot(e - row.lower)]; });

    for (int t = -row.lower; t < 0; ++t) {
      const Row other = layout.row(layout.columns[row.slot(t)]);
      const T l = pass.multiplier(w[t], pass.u[other.diagonal], pass.stored(row.slot(t)));
      subtract(team, row, t, l, other);
    }

    pass.run(team, all_entries, layout.slice_count() + task, [&](int e, auto& findings) {
      const int t = e - row.lower;
      const Index slot = row.slot(t);
      pass.start(pass.a[slot], findings);
      if (t < 0) {
        const T pivot = pass.u[layout.row(layout.columns[slot]).diagonal];
        pass.finish_l(slot, w[t], pass.multiplier(w[t], pivot, pass.stored(slot)), pivot, findings);
      } else {
        pass.finish_u(slot, w[t], pass.stored(slot), t == 0, findings);
      }
      return packed.row;
    });
  }

 private:
  /// Walks the shorter of the two rows and searches the longer, so a dense one costs a logarithm.
  KOKKOS_FORCEINLINE_FUNCTION void subtract(const Member<Exec>& team, Row row, int t, T l,
                                            Row other) const {
    const bool walks_other = other.upper <= row.upper - t;
    const int count = walks_other ? other.upper : row.upper - t;
    Kokkos::parallel_for(Kokkos::ThreadVectorRange(team, count), [&](int e) {
      int p = 1 + e;
      int q = t + 1 + e;
      if (walks_other) {
        q = find_column(layout.columns, row, t + 1, layout.columns[other.slot(p)]);
      } else {
        p = find_column(layout.columns, other, 1, layout.columns[row.slot(q)]);
      }
      if (p > other.upper || q > row.upper) return;
      T& target = pass.work[row.slot(q)];
      target = multiply_add(-l, pass.u[other.slot(p)], target);
    });
  }
};

}  // namespace gabbro::impl::ilu
