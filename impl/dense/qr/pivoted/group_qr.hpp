// QR with column pivoting (Businger and Golub, Numer. Math. 7, 1965) by one group, with a worker
// for each column. The pass that updates a column also sums its squares, so norms are never
// downdated.
#pragma once

#include <gabbro/impl/core/pivot_key.hpp>
#include <gabbro/impl/core/sum_of_squares.hpp>
#include <gabbro/impl/dense/qr/group_reflectors.hpp>

namespace gabbro::impl {

/// The longest of the columns from j on, below row j, given their squares. Ties go to the first.
template <Group G, class T>
KOKKOS_FORCEINLINE_FUNCTION int longest_column(const G& group, const Matrix<T>& a, int j,
                                               const Real<T>* squares) {
  const auto longest = [&](auto size_of) {
    const auto found = group.template reduce<Largest<int>>(
        j, static_cast<int>(a.cols),
        [&](int k, Largest<int>& so_far) { so_far.join({pivot_key(size_of(k)), k}); });
    return found.row;
  };
  const int column = longest([&](int k) { return squares[k]; });
  constexpr Real<T> tiny = ScaledSquares<Real<T>>::tiny;
  const bool in_range = squares[column] > tiny && squares[column] < 1 / tiny;
  group.sync();
  if (in_range) return column;
  return longest([&](int k) {
    SumOfSquares sum;
    for (Index i = j; i < a.rows; ++i) sum.add(a(i, k));
    return sum.norm();
  });
}

/// A P = Q R in LAPACK's storage, and C = Q^H C. One worker calls note_swap(j, the column that
/// trades places with it). `squares` has a place for each column, or is null for no pivoting. Ends
/// with a barrier.
template <Group G, class T, class NoteSwap>
KOKKOS_FORCEINLINE_FUNCTION void group_factor_pivoted(const G& group, const Matrix<T>& a,
                                                      const Vector<T>& tau, const Matrix<T>& c,
                                                      Real<T>* squares, NoteSwap note_swap) {
  const auto rows = static_cast<int>(a.rows);
  const auto cols = static_cast<int>(a.cols);
  group.each(0, squares != nullptr ? cols : 0, [&](int k) {
    Real<T> sum = 0;
    for (int i = 0; i < rows; ++i) sum += squared_modulus(a(i, k));
    squares[k] = sum;
  });
  group.sync();
  for (int j = 0; j < smaller(rows, cols); ++j) {
    if (squares != nullptr) {
      const int other = longest_column(group, a, j, squares);
      group.sync();
      group.each(0, rows, [&](int i) {
        if (i == 0) note_swap(j, other);
        Kokkos::kokkos_swap(a(i, j), a(i, other));
      });
      group.sync();
    }
    eliminate_column(AsLanes<G>{group}, a, j, tau[j]);
    const Vector<const T> v = a.from(j, j).column(0).as_const();
    group.each(j + 1, cols + static_cast<int>(c.cols), [&](int k) {
      const Vector<T> x = k < cols ? a.from(j, k).column(0) : c.from(j, k - cols).column(0);
      const Real<T> rest = reflect_alone(v, tau[j], x);
      if (squares != nullptr && k < cols) squares[k] = rest;
    });
    group.sync();
  }
}

/// geqp3. The room has a place for each column. Ends with a barrier.
template <Group G, class T>
KOKKOS_FORCEINLINE_FUNCTION void group_geqp3(const G& group, const Matrix<T>& a,
                                             const Vector<int>& columns, const Vector<T>& tau,
                                             T* room) {
  group.each(0, static_cast<int>(a.cols), [&](int k) { columns[k] = k; });
  group_factor_pivoted(group, a, tau, a.block(0, 0, a.rows, 0), reinterpret_cast<Real<T>*>(room),
                       [&](int j, int other) { Kokkos::kokkos_swap(columns[j], columns[other]); });
}

}  // namespace gabbro::impl
