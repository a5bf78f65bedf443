#pragma once

#include <Kokkos_Core.hpp>

#include <type_traits>

namespace gabbro {

/// A sparse matrix in compressed rows: row i holds the columns `entries` and the `values` from
/// row_map(i) up to row_map(i + 1). Rows may be unsorted, and duplicates add up. `Space` is an
/// execution or a memory space. Copies share their arrays, as Views do.
template <class T, class Space, class Offset = int>
struct CsrMatrix {
  int rows = 0;
  int cols = 0;
  Kokkos::View<Offset*, Space> row_map;
  Kokkos::View<int*, Space> entries;
  Kokkos::View<T*, Space> values;

  /// The same arrays, under another name for their memory space.
  template <class Other>
    requires std::is_same_v<typename Other::memory_space, typename Space::memory_space>
  operator CsrMatrix<T, Other, Offset>() const {
    return {rows, cols, row_map, entries, values};
  }
};

/// Stands for the matrix B(i, j) = row_scales(i) A(rows(i), columns(j)) column_scales(j). The
/// scales are powers of two.
template <class Real, class Space>
struct IluTransform {
  Kokkos::View<int*, Space> rows;
  Kokkos::View<int*, Space> columns;
  Kokkos::View<Real*, Space> row_scales;
  Kokkos::View<Real*, Space> column_scales;
};

}  // namespace gabbro
