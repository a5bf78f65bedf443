// A Jacobi sweep with a thread for each interleaved row. Short rows leave it bound by its
// instructions and by the latency of loads that depend on each other, so it spares both.
#pragma once

#include <gabbro/impl/sparse/triangular/jacobi_sweep.hpp>

namespace gabbro::impl::ilu {

/// Neighbouring warps take a slice for one vector each. A contiguous sweep is compiled for its
/// Form, which frees registers. A paired one takes only rows whose halves are one group of entries.
template <class T, class Stored, SweepKind Kind, JacobiForm Form>
struct InterleavedSweep {
  using Sweep = JacobiSweep<T, Stored>;

  JacobiSweeps<T, Stored> sweeps;
  unsigned slots = static_cast<unsigned>(sweeps.first.layout.slice_count()) * slice_rows;

  /// An int can count the entries of all vectors.
  [[nodiscard]] unsigned tasks() const { return slots * sweeps.count; }

  KOKKOS_FUNCTION void operator()(unsigned task) const {
    if constexpr (Kind == SweepKind::Any) {
      const unsigned run = task / slice_rows;
      const auto vectors = static_cast<unsigned>(sweeps.count);
      run_row(sweeps.of(run % vectors), run / vectors * slice_rows + task % slice_rows);
    } else {
      Sweep sweep = sweeps.first;
      if (Kind == SweepKind::Contiguous) sweep.form = Form;
      run_row(sweep, task);
    }
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION void run_row(const Sweep& sweep, unsigned task) const {
    const auto i = static_cast<int>(sweep.backwards ? slots - 1 - task : task);
    if (i >= sweep.layout.rows) return;
    const auto previous = [&](int j) { return at<Kind>(sweep.previous, j); };
    const auto store = [&](T result) { at<Kind>(sweep.next, i) = result; };
    if constexpr (Kind == SweepKind::Paired) {
      const JacobiForm first_form = sweep.is_upper() ? JacobiForm::Upper : JacobiForm::Lower;
      const auto after_first = [&](int j) {
        T value = 0;
        sweep_row(sweep, first_form, j, previous, [&](T result) { value = result; });
        return value;
      };
      sweep_row(sweep, sweep.form, i, after_first, store);
    } else {
      sweep_row(sweep, sweep.form, i, previous, store);
    }
  }

  template <class Unknown, class Store>
  KOKKOS_FORCEINLINE_FUNCTION static void sweep_row(const Sweep& sweep, JacobiForm form, int i,
                                                    const Unknown& unknown, const Store& store) {
    const int* table = sweep.distances.of(slice_of(i), sweep.is_upper());
    int distances[entry_group] = {};
    const auto load_distances = [&] {
      if (!sweep.has_distances()) return;
      GABBRO_UNROLL
      for (int g = 0; g < entry_group; ++g) distances[g] = table[g];
      table += entry_group;
    };
    load_distances();
    const Slice slice = sweep.layout.slices[slice_of(i)];
    const T right = at<Kind>(sweep.rhs, i);
    if (Kind != SweepKind::Paired && slice.packed()) return;
    const Row row = interleaved_row(slice, i);
    const T pivot = Sweep::divides(form) ? sweep.pivots[row.diagonal] : T(1);
    const int* columns = sweep.layout.columns + row.slot(sweep.first_entry(row));
    const Stored* values = sweep.factors + row.slot(sweep.first_entry(row));
    int left = sweep.entries(row);
    T sum = 0;

    const auto add_group = [&] {
      Stored value[entry_group] = {};
      int column[entry_group];
      T x[entry_group] = {};
      GABBRO_UNROLL
      for (int g = 0; g < entry_group; ++g) {
        const Index slot = Index{g} * slice_rows;
        if (g < left) value[g] = values[slot];
        column[g] = distances[g] == 0 ? padding_column : i + distances[g];
        if ((distances[g] == 0) & (g < left)) column[g] = columns[slot];
      }
      GABBRO_UNROLL
      for (int g = 0; g < entry_group; ++g) {
        if (column[g] >= 0) x[g] = unknown(column[g]);
      }
      GABBRO_UNROLL
      for (int g = 0; g < entry_group; ++g) {
        // Only compact factors are sure to have zeros in their padding.
        const bool is_padding = !Sweep::is_compact && column[g] < 0;
        sum = multiply_add(is_padding ? T(0) : T(value[g]), x[g], sum);
      }
    };
    // In the loop, the first distances would wait for the slice.
    add_group();
    GABBRO_NO_UNROLL
    while (Kind != SweepKind::Paired && (left -= entry_group) > 0) {
      values += Index{entry_group} * slice_rows;
      columns += Index{entry_group} * slice_rows;
      load_distances();
      add_group();
    }
    store(Sweep::combine(form, right, sum, pivot));
  }
};

}  // namespace gabbro::impl::ilu
