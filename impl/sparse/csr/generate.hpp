// Fills a sparse matrix on the device, from a description of its rows.
#pragma once

#include <gabbro/impl/core/error.hpp>
#include <gabbro/impl/core/policy.hpp>
#include <gabbro/impl/core/region.hpp>
#include <gabbro/impl/sparse/csr/allocate.hpp>

#include <limits>

namespace gabbro::impl {

template <class Rows>
struct ScanRowLengths {
  Rows rows;
  int* row_map;

  KOKKOS_FUNCTION void operator()(Index i, int& offset, bool final) const {
    if (i > 0) rows.for_each_entry(static_cast<int>(i - 1), [&](int, double) { ++offset; });
    if (final) row_map[i] = offset;
  }
};

template <class T, class Rows>
struct FillRows {
  Rows rows;
  const int* row_map;
  int* columns;
  T* values;

  KOKKOS_FUNCTION void operator()(Index row) const {
    int entry = row_map[row];
    rows.for_each_entry(static_cast<int>(row), [&](int column, double value) {
      columns[entry] = column;
      values[entry++] = static_cast<Real<T>>(value);
    });
  }
};

/// Rejects a side that is negative, or gives too many entries. Those are counted in floating point,
/// so that no n overflows them, and are exact wherever they fit an int.
inline int checked_side(const char* routine, Index n, double entries) {
  if (n < 0) reject(routine, "n is " + std::to_string(n) + ", and must not be negative");
  if (entries > std::numeric_limits<int>::max()) {
    reject(routine, "n = " + std::to_string(n) +
                        " gives more than the 2147483647 entries that int offsets can count");
  }
  return static_cast<int>(n);
}

/// Rows has count(), and for_each_entry(row, visit), which calls visit(column, value) in ascending
/// order.
template <class T, class Exec, class Rows>
CsrOn<T, Exec> generate(const Exec& exec, const char* routine, const Rows& rows, double entries) {
  const Region region(routine, "portable");
  const int n = rows.count();
  auto a = allocate_csr<T>(exec, n, n, n == 0 ? 0 : static_cast<std::size_t>(entries));
  Kokkos::parallel_scan("gabbro::grid::row_map", range_policy(exec, Index{n} + 1),
                        ScanRowLengths<Rows>{rows, a.row_map.data()});
  Kokkos::parallel_for(
      "gabbro::grid::fill", range_policy(exec, n),
      FillRows<T, Rows>{rows, a.row_map.data(), a.entries.data(), a.values.data()});
  return a;
}

}  // namespace gabbro::impl
