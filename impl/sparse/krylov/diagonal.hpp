// The kernels of DiagonalPreconditioner.
#pragma once

#include <gabbro/impl/core/policy.hpp>
#include <gabbro/impl/sparse/csr/csr.hpp>

namespace gabbro::impl::krylov {

/// A Job for `sum_rows`, as duplicates add up.
template <class T>
struct DiagonalOfRow {
  using Value = T;

  Csr<T> a;
  T* diagonal;

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION T load(Index entry) const {
    const Index row = a.columns[entry];  // if this entry is on the diagonal
    return a.row_map[row] <= entry && entry < a.row_map[row + 1] ? a.values[entry] : T(0);
  }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION static T term(T loaded) { return loaded; }
  KOKKOS_FORCEINLINE_FUNCTION void store(Index row, T sum) const {
    diagonal[row] = sum == T(0) ? T(1) : sum;
  }
};

template <class T>
struct DivideByDiagonal {
  Vector<const T> diagonal;
  Vector<const T> b;
  Vector<T> x;

  KOKKOS_FUNCTION void operator()(Index i) const { x[i] = divide(b[i], diagonal[i]); }

  template <class Exec>
  void run(const Exec& exec) const {
    Kokkos::parallel_for("gabbro::divide_by_diagonal", range_policy(exec, x.size), *this);
  }
};

}  // namespace gabbro::impl::krylov
