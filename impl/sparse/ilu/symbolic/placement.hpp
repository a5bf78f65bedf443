// Moves columns and values between CSR and their slots.
#pragma once

#include <gabbro/flags.hpp>
#include <gabbro/impl/core/transfer.hpp>
#include <gabbro/impl/sparse/csr/csr.hpp>
#include <gabbro/impl/sparse/triangular/layout.hpp>
#include <gabbro/impl/sparse/triangular/tasks.hpp>

namespace gabbro::impl::ilu {

/// Copies one array of a regular CSR matrix into its slots, a slice at a time. An interleaved slice
/// passes through scratch, so that both its reads and its writes are adjacent.
template <class Exec, class V>
struct PlaceSlices {
  Layout layout;
  RowMap row_map;
  const V* from;
  V* to;
  V padding;

  KOKKOS_FUNCTION void operator()(const TeamHandle<Exec>& team) const {
    const int index = task_of(team);
    if (index >= layout.slice_count()) return;
    const Slice slice = layout.slices[index];
    const int first_row = index * slice_rows;
    const Index begin = row_map[first_row];
    const Index entries = row_map[first_row + layout.rows_in(index)] - begin;
    if (slice.packed()) {
      const Row first = slots_of(layout.packed_rows[slice.origin]);
      return copy(team, from + begin, to + first.slot(-first.lower), entries);
    }

    V* const staged = task_scratch<V>(team, layout.longest_row * slice_rows);
    copy(team, from + begin, staged, static_cast<int>(entries));
    Kokkos::parallel_for(Kokkos::ThreadVectorRange(team, layout.rows_in(index)), [&](int lane) {
      const int i = first_row + lane;
      const auto row_begin = static_cast<int>(row_map[i] - begin);
      const auto row_end = static_cast<int>(row_map[i + 1] - begin);
      const int diagonal = row_begin + layout.lower_counts[i];
      const Row row = interleaved_row(slice, i);
      for (int entry = -row.lower; entry <= row.upper; ++entry) {
        const int e = diagonal + entry;
        to[row.slot(entry)] = e >= row_begin && e < row_end ? staged[e] : padding;
      }
    });
  }

 private:
  template <class Count>
  KOKKOS_FORCEINLINE_FUNCTION static void copy(const TeamHandle<Exec>& team, const V* source,
                                               V* target, Count count) {
    constexpr int group = loads_in_flight<Exec>;
    for (Count first = 0; first < count; first += group * slice_rows) {
      const auto left = static_cast<int>(smaller(count - first, group * slice_rows));
      Kokkos::parallel_for(Kokkos::ThreadVectorRange(team, slice_rows), [&](int lane) {
        transfer_group<group>(
            0, (left - lane + slice_rows - 1) / slice_rows,
            [&](int g) { return source[first + lane + g * slice_rows]; },
            [&](int g, V value) { target[first + lane + g * slice_rows] = value; });
      });
    }
  }
};

template <class Exec, class V>
void place_slices(const Exec& exec, const Layout& layout, RowMap row_map, const V* from, V* to,
                  V padding) {
  Kokkos::parallel_for("gabbro::ilu::place_slices", staged_slice_policy<V>(exec, layout),
                       PlaceSlices<Exec, V>{layout, row_map, from, to, padding});
}

/// Sums the values of a row into its slots, by walking both in the order of columns. Slots that A
/// has no entry for get a zero.
template <class T>
struct PlaceByColumn {
  Layout layout;
  Csr<T> a;
  const int* order;  // none if A's rows are sorted
  T* to;

  KOKKOS_FUNCTION void operator()(Index i) const {
    const Row row = layout.row(static_cast<int>(i));
    const Index begin = a.row_map[i];
    const Index end = a.row_map[i + 1];
    const auto sorted = [&](Index e) { return order == nullptr ? e : begin + order[e]; };
    Index e = begin;
    for (int entry = -row.lower; entry <= row.upper; ++entry) {
      const int column = layout.columns[row.slot(entry)];
      T sum = 0;
      for (; e < end && a.columns[sorted(e)] == column; ++e) sum += a.values[sorted(e)];
      to[row.slot(entry)] = sum;
    }
  }
};

/// A scan that counts the entries of L or U and, once it is given arrays, writes them as CSR.
template <class T>
struct ExportTriangle {
  Layout layout;
  const T* factors;
  Uplo uplo;
  int* row_map = nullptr;
  int* columns = nullptr;
  T* values = nullptr;

  KOKKOS_FUNCTION void operator()(Index i, Index& count, bool final) const {
    const bool writes = final && row_map != nullptr;
    const bool lower = uplo == Uplo::Lower;
    const Row row = layout.row(static_cast<int>(i));
    for (int entry = lower ? -row.lower : 0; entry <= (lower ? 0 : row.upper); ++entry) {
      const int column = layout.columns[row.slot(entry)];
      if (column == padding_column) continue;
      if (writes) {
        columns[count] = column;
        values[count] = lower && entry == 0 ? T(1) : factors[row.slot(entry)];
      }
      ++count;
    }
    if (writes) row_map[i + 1] = static_cast<int>(count);
  }
};

}  // namespace gabbro::impl::ilu
