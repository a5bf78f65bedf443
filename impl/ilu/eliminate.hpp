// Eliminates every row against U, for either pass: interleaved rows by replaying their recorded
// updates, and packed rows by searching for them.
#pragma once

#include <gabbro/impl/ilu/layout.hpp>

#include <Kokkos_BitManipulation.hpp>

namespace gabbro::impl::ilu {

/// A lane for each row, which it keeps in scratch. Lanes share nothing, so there is no barrier.
template <class Exec, class T, class Pass>
struct EliminateInterleaved {
  using Findings = typename Pass::Findings;
  static constexpr int teams_per_sm = 6;

  Layout layout;
  Pass pass;

  KOKKOS_FUNCTION void operator()(const Member<Exec>& team) const {
    const int index = task_of(team);
    if (index >= layout.slice_count()) return;
    const Slice slice = layout.slices[index];
    T* const scratch = task_scratch<T>(team, layout.widest_span * slice_rows);
    const int rows = slice.packed() ? 0 : layout.rows_in(index);
    pass.run(team, Kokkos::ThreadVectorRange(team, rows), index, [&](int lane, Findings& findings) {
      eliminate(interleaved_row(slice, lane), scratch + lane, findings);
      return index * slice_rows + lane;
    });
  }

 private:
  // A GPU thread waits for memory three times an entry: for its column, that row's slice, and its
  // values. So a column is fetched one entry ahead, and values many at once.
  static constexpr int batch = !is_gpu<Exec> ? 1 : (sizeof(T) > 8 ? 8 : 14);
  static constexpr int group = is_gpu<Exec> ? 64 / larger(sizeof(T), 8) : 1;

  struct Step {
    int column = padding_column;
    Updates updates = {};
    T stored = T(0);
  };

  /// `w` holds the row from its first slot on, with the slots' stride.
  KOKKOS_FORCEINLINE_FUNCTION void eliminate(Row row, T* w, Findings& findings) const {
    const Index first_slot = row.slot(-row.lower);
    const int span = row.lower + 1 + row.upper;
    const auto slot = [&](int t) { return first_slot + t * slice_rows; };
    const auto fetch = [&](int t) {
      return t < row.lower
                 ? Step{layout.columns[slot(t)], layout.updates_at(slot(t)), pass.stored(slot(t))}
                 : Step{};
    };

    Step next = fetch(0);
    transfer<group>(
        0, span, [&](int t) { return pass.a[slot(t)]; },
        [&](int t, T entry) {
          pass.start(entry, findings);
          w[t * slice_rows] = entry;
        });

    for (int t = 0; t < row.lower; ++t) {
      const Step step = next;
      const Slice other = layout.slices[slice_of(larger(step.column, 0))];
      next = fetch(t + 1);
      if (step.column == padding_column) continue;
      if (other.packed()) {
        search(step, w, t, span, slot(t), findings);
      } else {
        replay(step, pass.u + interleaved_row(other, step.column).diagonal, w, t, slot(t),
               findings);
      }
    }

    transfer<group>(
        row.lower, span, [&](int t) { return pass.stored(slot(t)); },
        [&](int t, T stored) {
          pass.finish_u(slot(t), w[t * slice_rows], stored, t == row.lower, findings);
        });
  }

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
    each_source(load);
    const T entry = w[t * slice_rows];
    const T l = pass.multiplier(entry, pivot, step.stored);
    pass.finish_l(slot, entry, l, pivot, findings);
    while (true) {
      each_source([&](int p) {
        T& target = w[Kokkos::Experimental::countr_zero_builtin(targets) * slice_rows];
        target = multiply_add(-l, values[p], target);
        targets &= targets - 1;
      });
      if (targets == 0) return;
      sources >>= batch;
      u += batch * slice_rows;
      each_source(load);
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void search(Step step, T* w, int t, int span, Index slot,
                                          Findings& findings) const {
    const Row other = layout.row(step.column);
    const T pivot = pass.u[other.diagonal];
    const T l = pass.multiplier(w[t * slice_rows], pivot, step.stored);
    pass.finish_l(slot, w[t * slice_rows], l, pivot, findings);
    for (int q = t + 1; q < span; ++q) {
      const int p =
          find_column(layout.columns, other, 1, layout.columns[slot + (q - t) * slice_rows]);
      if (p > other.upper) continue;
      w[q * slice_rows] = multiply_add(-l, pass.u[other.slot(p)], w[q * slice_rows]);
    }
  }
};

/// A lane for each row, where only diagonals are updated. The entries of L then do not depend on
/// one another, and the row needs no scratch.
template <class Exec, class T, class Pass>
struct EliminateDiagonals {
  using Findings = typename Pass::Findings;
  static constexpr TeamShape shape{8, slice_rows};

  Layout layout;
  Pass pass;

  KOKKOS_FUNCTION void operator()(const Member<Exec>& team) const {
    const int index = task_of(team);
    if (index >= layout.slice_count()) return;
    const Slice slice = layout.slices[index];
    pass.run(team, Kokkos::ThreadVectorRange(team, layout.rows_in(index)), index,
             [&](int lane, Findings& findings) {
               eliminate(interleaved_row(slice, lane), findings);
               return index * slice_rows + lane;
             });
  }

 private:
  static constexpr int group = is_gpu<Exec> ? 2 : 1;

  struct Entry {
    T value;
    T stored;
  };

  struct Step {
    bool is_padding;
    Entry entry;
    T pivot;
    T source;
  };

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Entry entry_at(Index slot) const {
    return {pass.a[slot], pass.stored(slot)};
  }

  /// Free of branches, so that the loads of several steps overlap. Padding reads row 0.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Step step_at(Index slot) const {
    const int k = larger(layout.columns[slot], 0);
    const unsigned sources = layout.updates_at(slot).sources;
    const Row other = interleaved_row(layout.slices[slice_of(k)], k);
    const int source = Kokkos::Experimental::bit_width_builtin(sources);
    return {layout.columns[slot] == padding_column, entry_at(slot), pass.u[other.diagonal],
            source != 0 ? pass.unchanged_u()[other.slot(source)] : T(0)};
  }

  KOKKOS_FORCEINLINE_FUNCTION void eliminate(Row row, Findings& findings) const {
    Entry diagonal = entry_at(row.diagonal);
    pass.start(diagonal.value, findings);
    for (int first = -row.lower; first < 0; first += group) {
      // Steps past the last repeat it, and are dropped.
      transfer_group<group>(
          0, group, [&](int g) { return step_at(row.slot(smaller(first + g, -1))); },
          [&](int g, const Step& step) {
            if (first + g >= 0 || step.is_padding) return;
            const T l = pass.multiplier(step.entry.value, step.pivot, step.entry.stored);
            pass.start(step.entry.value, findings);
            pass.finish_l(row.slot(first + g), step.entry.value, l, step.pivot, findings);
            if (step.source != T(0)) diagonal.value = multiply_add(-l, step.source, diagonal.value);
          });
    }
    pass.finish_u(row.diagonal, diagonal.value, diagonal.stored, true, findings);
    if (!pass.needs_all()) return;
    transfer<group>(
        1, row.upper + 1, [&](int entry) { return entry_at(row.slot(entry)); },
        [&](int entry, Entry upper) {
          pass.start(upper.value, findings);
          pass.finish_u(row.slot(entry), upper.value, upper.stored, false, findings);
        });
  }
};

/// A thread and its lanes for each row, which they keep in the pass's `work`.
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

template <class T, class Exec, class Pass>
void eliminate_rows(const Exec& exec, const Layout& layout, TeamShape packed_team,
                    const Pass& pass) {
  if (layout.updates_only_diagonals) {
    using Kernel = EliminateDiagonals<Exec, T, Pass>;
    return Kokkos::parallel_for("gabbro::ilu::eliminate_diagonals",
                                task_policy<Kokkos::LaunchBounds<256, is_complex<T> ? 2 : 5>>(
                                    exec, layout.slice_count(), Kernel::shape),
                                Kernel{layout, pass});
  }
  using Kernel = EliminateInterleaved<Exec, T, Pass>;
  using Bounds =
      Kokkos::LaunchBounds<slice_team<Exec, T>.threads * slice_rows, Kernel::teams_per_sm>;
  Kokkos::parallel_for("gabbro::ilu::eliminate_interleaved",
                       staged_slice_policy<T, Bounds>(exec, layout), Kernel{layout, pass});
  if (layout.packed_count == 0) return;
  Kokkos::parallel_for("gabbro::ilu::eliminate_packed",
                       task_policy(exec, layout.packed_count, packed_team),
                       EliminatePacked<Exec, T, Pass>{layout, pass});
}

}  // namespace gabbro::impl::ilu
