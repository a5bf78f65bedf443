#pragma once

#include <gabbro/impl/core/matrix.hpp>

namespace gabbro::impl {

/// The Job for `sum_rows` that gives y = alpha A x + beta y.
template <class T>
struct RowTimesVector {
  using Value = T;

  const int* columns;
  const T* values;
  Vector<const T> x;
  Vector<T> y;
  T alpha = 1;
  T beta = 0;

  struct Entry {
    int column;
    T value;
  };

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Entry load(Index entry) const {
    return {columns[entry], values[entry]};
  }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION T term(Entry entry) const {
    return entry.value * x[entry.column];
  }
  KOKKOS_FORCEINLINE_FUNCTION void store(Index row, T sum) const {
    y[row] = beta == T(0) ? alpha * sum : multiply_add(beta, y[row], alpha * sum);
  }
};

}  // namespace gabbro::impl
