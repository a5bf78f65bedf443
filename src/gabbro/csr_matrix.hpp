#pragma once

#include <Kokkos_Core.hpp>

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
};

}  // namespace gabbro
