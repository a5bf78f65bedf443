#pragma once

#include <gabbro/impl/core/transfer.hpp>
#include <gabbro/impl/sparse/triangular/layout.hpp>
#include <gabbro/impl/sparse/triangular/tasks.hpp>

#include <Kokkos_BitManipulation.hpp>

namespace gabbro::impl::ilu {

// NOLINTBEGIN(bugprone-implicit-widening-of-multiplication-result): a slice has few slots
/// Replays the recorded updates. A lane takes a row and keeps it in scratch; lanes share nothing,
/// so there is no barrier. Stride is that of the row in scratch. A Skewed kernel takes any layout.
template <class Exec, class T, class Pass, bool Skewed, int Stride = slice_rows>
struct EliminateInterleaved {
  using Findings = typename Pass::Findings;
  using Bounds = RegistersFor<is_complex<T> ? 768 : 1024>;

  Layout layout;
  Pass pass;

  KOKKOS_FUNCTION void operator()(const TeamHandle<Exec>& team) const {
    const int index = task_of(team);
    if (index >= layout.slice_count()) return;
    const Slice slice = layout.slices[index];
    T* const scratch = task_scratch<T>(team, layout.longest_row * slice_rows);
    const int rows = slice.packed() ? 0 : layout.rows_in(index);
    pass.run(team, Kokkos::ThreadVectorRange(team, rows), index, [&](int lane, Findings& findings) {
      const int i = index * slice_rows + lane;
      eliminate(i, interleaved_row(slice, lane), scratch + lane, findings);
      return i;
    });
  }

  /// `w` holds the slots of the row that count, Stride apart.
  KOKKOS_FORCEINLINE_FUNCTION void eliminate(int i, Row row, T* w, Findings& findings) const {
    const Index first_slot = row.slot(-row.lower);
    const int span = row.length();
    const int skipped = Skewed ? layout.skipped_slots(i, row) : 0;
    const auto is_held = [&](int t) {
      return !Skewed || (t >= skipped && t - skipped < layout.longest_row);
    };
    const auto slot = [&](int t) { return first_slot + t * slice_rows; };
    const auto fetch = [&](int t) {
      return t < row.lower
                 ? Step{layout.columns[slot(t)], layout.updates_at(slot(t)), pass.stored(slot(t))}
                 : Step{};
    };

    Step next = fetch(0);
    transfer<group>(
        Pass::hermitian ? row.lower : 0, span, [&](int t) { return pass.a[slot(t)]; },
        [&](int t, T entry) {
          pass.start(entry, t == row.lower, findings);
          if (is_held(t)) w[(t - skipped) * Stride] = entry;
        });

    for (int t = 0; t < row.lower; ++t) {
      const Step step = next;
      const Slice other = layout.slices[slice_of(larger(step.column, 0))];
      next = fetch(t + 1);
      if (step.column == padding_column) continue;
      if (other.packed()) {
        search(step, {row.diagonal, row.stride, row.lower - skipped, row.upper}, w, t - skipped,
               findings);
      } else {
        replay(step, pass.u + interleaved_row(other, step.column).diagonal, w, t - skipped, slot(t),
               findings);
      }
    }

    transfer<group>(
        row.lower, span, [&](int t) { return pass.stored(slot(t)); },
        [&](int t, T stored) {
          const T entry = is_held(t) ? w[(t - skipped) * Stride] : T(0);
          pass.finish_u(slot(t), entry, stored, t == row.lower, findings);
        });
  }

 private:
  // A GPU thread waits for memory three times an entry: for its column, that row's slice, and its
  // values. So a column is fetched one entry ahead, and values many at once.
  static constexpr int batch = is_gpu<Exec> ? 7 : 1;
  static constexpr int group = is_gpu<Exec> ? 64 / larger(sizeof(T), 8) : 1;

  struct Step {
    int column = padding_column;
    Updates updates = {};
    T stored = T(0);
  };

  KOKKOS_FORCEINLINE_FUNCTION void replay(Step step, const T* u, T* w, int t, Index slot,
                                          Findings& findings) const {
    unsigned sources = step.updates.sources;
    unsigned targets = step.updates.targets;
    T values[batch] = {};
    // Slot by slot, not source by source, so that neighbouring lanes read neighbouring values.
    const auto each_source = [&](auto visit) {
      GABBRO_UNROLL
      for (int p = 0; p < batch; ++p) {
        if ((sources >> p & 1) != 0) visit(p);
      }
    };
    const auto load = [&](int p) { values[p] = u[(p + 1) * slice_rows]; };
    const T pivot = *u;
    if constexpr (Pass::hermitian) {  // the first source is the mirror image of this entry
      const int skipped = Kokkos::Experimental::countr_zero_builtin(sources);
      sources >>= skipped;
      u += skipped * slice_rows;
    }
    each_source(load);
    const T entry = Pass::hermitian ? conjugate(values[0]) : w[t * Stride];
    const T l = pass.multiplier(entry, pivot, step.stored);
    pass.finish_l(slot, entry, l, pivot, findings);
    while (true) {
      each_source([&](int p) {
        T& target = w[Kokkos::Experimental::countr_zero_builtin(targets) * Stride];
        target = multiply_add(-l, values[p], target);
        targets &= targets - 1;
      });
      if (targets == 0) return;
      sources >>= batch;
      u += batch * slice_rows;
      each_source(load);
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void search(Step step, Row row, T* w, int t,
                                          Findings& findings) const {
    const Row other = layout.row(step.column);
    const auto source_of = [&](int q) {
      return find_column(layout.columns, other, 1, layout.columns[row.slot(q - row.lower)]);
    };
    const T pivot = pass.u[other.diagonal];
    const T entry =
        Pass::hermitian ? conjugate(pass.u[other.slot(source_of(row.lower))]) : w[t * Stride];
    const T l = pass.multiplier(entry, pivot, step.stored);
    pass.finish_l(row.slot(t - row.lower), entry, l, pivot, findings);
    for (int q = Pass::hermitian ? row.lower : t + 1; q < row.length(); ++q) {
      const int p = source_of(q);
      if (p > other.upper) continue;
      w[q * Stride] = multiply_add(-l, pass.u[other.slot(p)], w[q * Stride]);
    }
  }
};
// NOLINTEND(bugprone-implicit-widening-of-multiplication-result)

}  // namespace gabbro::impl::ilu
