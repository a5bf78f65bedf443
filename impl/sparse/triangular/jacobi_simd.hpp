// A Jacobi sweep on a CPU, whose thread takes the rows of a slice side by side. On a regular mesh
// their columns are adjacent too, and the loop needs no gather.
#pragma once

#include <gabbro/impl/host/threads.hpp>
#include <gabbro/impl/sparse/triangular/jacobi_sweep.hpp>

namespace gabbro::impl::ilu {

template <class T, class Stored>
struct SimdSweep {
  using Sweep = JacobiSweep<T, Stored>;

  Sweep sweep;

  void sweep_slice(int index) const {
    const Slice slice = sweep.layout.slices[index];
    if (slice.packed()) return;
    const Row row = interleaved_row(slice, 0);
    const int rows = sweep.layout.rows_in(index);
    prefetch_slice(smaller(index + tuning::ilu_prefetched_slices, sweep.layout.slice_count() - 1));
    T sums[slice_rows] = {};
    for (int e = sweep.first_entry(row); e < sweep.first_entry(row) + sweep.entries(row); ++e) {
      const int* const columns = sweep.layout.columns + row.slot(e);
      const Stored* const values = sweep.factors + row.slot(e);
      const int distance = distance_of(index, e - sweep.first_entry(row));
      if (sweep.previous.stride == 1 &&
          (distance != 0 || (rows == slice_rows && are_adjacent(columns)))) {
        const T* const x =
            sweep.previous.data + (distance != 0 ? index * slice_rows + distance : columns[0]);
        for (int lane = 0; lane < slice_rows; ++lane) {
          sums[lane] = multiply_add(T(values[lane]), x[lane], sums[lane]);
        }
        continue;
      }
      const Vector<const T> x = sweep.previous;
      for (int lane = 0; lane < rows; ++lane) {
        if (columns[lane] == padding_column) continue;
        sums[lane] = multiply_add(T(values[lane]), x[columns[lane]], sums[lane]);
      }
    }
    const Vector<const T> right = sweep.rhs.segment(Index{index} * slice_rows, rows);
    const Vector<T> result = sweep.next.segment(Index{index} * slice_rows, rows);
    const T* const diagonal = sweep.pivots + row.diagonal;
    const auto finish = [&](JacobiForm constant) {
      for (int lane = 0; lane < rows; ++lane) {
        const T pivot = Sweep::divides(constant) ? diagonal[lane] : T(1);
        result[lane] = Sweep::combine(constant, right[lane], sums[lane], pivot);
      }
    };
    // Each gets a loop without branches.
    if (sweep.form == JacobiForm::Lower) return finish(JacobiForm::Lower);
    if (sweep.form == JacobiForm::Upper) return finish(JacobiForm::Upper);
    finish(sweep.form);
  }

 private:
  [[nodiscard]] int distance_of(int slice, int entry) const {
    return sweep.has_distances() ? sweep.distances.of(slice, sweep.is_upper())[entry] : 0;
  }

  /// A sweep skips half of each slice, which the hardware does not foresee.
  void prefetch_slice(int index) const {
    const Slice slice = sweep.layout.slices[index];
    if (slice.packed()) return;
    const Row row = interleaved_row(slice, 0);
    constexpr int line = 64;
    for (int e = sweep.first_entry(row); e < sweep.first_entry(row) + sweep.entries(row); ++e) {
      const bool reads_columns = distance_of(index, e - sweep.first_entry(row)) == 0;
      for (int lane = 0; lane < slice_rows; lane += line / sizeof(Stored)) {
        if (reads_columns) host::prefetch(sweep.layout.columns + row.slot(e) + lane);
        host::prefetch(sweep.factors + row.slot(e) + lane);
      }
    }
    for (int lane = 0; lane < slice_rows && Sweep::divides(sweep.form); lane += line / sizeof(T)) {
      host::prefetch(sweep.pivots + row.diagonal + lane);
    }
  }
};

}  // namespace gabbro::impl::ilu
