// LU and its solve by one crew, in place, in any memory. Both go a block of columns at a time,
// which spares most of the loads and stores that single columns would take.
#pragma once

#include <gabbro/impl/blas/crew_solve.hpp>
#include <gabbro/impl/core/crew.hpp>
#include <gabbro/impl/core/tuning/lu.hpp>
#include <gabbro/impl/lu/pivot.hpp>

namespace gabbro::impl {

/// Eliminates the first column of a block of at most Depth below its first row. Returns the
/// largest of the entries that this leaves in the second column, if there is one.
template <int Depth, class Crew, class T>
KOKKOS_FORCEINLINE_FUNCTION Largest<int> eliminate_in_block(const Crew& crew, const Matrix<T>& a) {
  const auto rows = static_cast<int>(a.rows);
  const auto cols = static_cast<int>(a.cols);
  if (cols == 1) {
    crew.each(1, rows, [&](int i) { a(i, 0) = multiplier(a(i, 0), a(0, 0)); });
    return {};
  }
  const auto load = [&](int i, T* row) {
    GABBRO_UNROLL
    for (int j = 0; j < Depth; ++j) row[j] = j < cols ? a(i, j) : T(0);
  };
  T pivot_row[Depth];
  load(0, pivot_row);
  return crew.template join<Largest<int>>(1, rows, [&](int i, Largest<int>& largest) {
    T row[Depth];
    load(i, row);
    const T factor = multiplier(row[0], pivot_row[0]);
    a(i, 0) = factor;
    GABBRO_UNROLL
    for (int j = 1; j < Depth; ++j) {
      if (j < cols) a(i, j) = row[j] = multiply_add(-factor, pivot_row[j], row[j]);
    }
    largest.join({pivot_key(row[1]), i - 1});
  });
}

/// Returns LAPACK's info on every worker, after a barrier.
template <int Block = tuning::lu_crew_block, class Crew, class T>
KOKKOS_FORCEINLINE_FUNCTION int crew_factor_lu(const Crew& crew, const Matrix<T>& a,
                                               const Vector<int>& pivots) {
  const auto rows = static_cast<int>(a.rows);
  const auto cols = static_cast<int>(a.cols);
  const int steps = smaller(rows, cols);
  int info = 0;
  for (int first = 0; first < steps; first += Block) {
    const int width = smaller(steps - first, Block);
    const int end = first + width;
    auto largest = crew.template join<Largest<int>>(first, rows, [&](int i, Largest<int>& so_far) {
      so_far.join({pivot_key(a(i, first)), i - first});
    });
    for (int j = first; j < end; ++j) {
      const int pivot = j + largest.row;
      if (largest.key == 0) note_zero_pivot(&info, j);
      crew.barrier();
      crew.each(0, cols, [&](int k) {
        if (k == j) pivots[j] = pivot;
        if (pivot != j) Kokkos::kokkos_swap(a(j, k), a(pivot, k));
      });
      crew.barrier();
      largest = eliminate_in_block<Block>(crew, a.block(j, j, rows - j, end - j));
    }
    if (end == cols) break;
    const Matrix<const T> l = a.block(first, first, rows - first, width).as_const();
    const Matrix<T> u = a.block(first, end, width, cols - end);
    solve_in_registers<Block>(crew, l.row_range(0, width), Diag::Unit, u);
    crew.barrier();
    subtract_in_tiles<Block, 4, 2>(crew, l.from(width, 0), u.as_const(), a.from(end, end),
                                   a.column_major());
    crew.barrier();
  }
  crew.barrier();
  return info;
}

/// Applies the swaps to each column of b, the last first if `backwards`. A pivot that names no row
/// makes b NaN. Ends with a barrier.
template <class Crew, class T>
KOKKOS_FORCEINLINE_FUNCTION void crew_swap_rows(const Crew& crew, const Vector<const int>& pivots,
                                                bool backwards, const Matrix<T>& b) {
  const auto order = static_cast<int>(b.rows);
  crew.each(0, static_cast<int>(b.cols), [&](int j) {
    int step = 0;
    for (; step < order; ++step) {
      const int i = backwards ? order - 1 - step : step;
      const int pivot = pivots[i];
      if (!names_a_row(pivot, order)) break;
      Kokkos::kokkos_swap(b(i, j), b(pivot, j));
    }
    if (step == order) return;
    for (int i = 0; i < order; ++i) b(i, j) = not_a_number<T>();
  });
  crew.barrier();
}

/// b = op(A)^-1 b from A's factors. Ends with a barrier. The steps depend only on op and the order.
template <int Block = tuning::lu_crew_block, class Crew, class T>
KOKKOS_FORCEINLINE_FUNCTION void crew_solve_lu(const Crew& crew, Op op, const Matrix<const T>& lu,
                                               const Vector<const int>& pivots,
                                               const Matrix<T>& b) {
  const bool transposed = op != Op::NoTrans;
  const bool conjugated = is_complex<T> && op == Op::ConjTrans;  // A^T conj(x) = conj(b)
  if (conjugated) crew_conjugate(crew, b);
  if (!transposed) crew_swap_rows(crew, pivots, false, b);
  const Matrix<const T> factors = transposed ? lu.transposed() : lu;
  crew_substitute<Block>(crew, factors, transposed ? Diag::NonUnit : Diag::Unit, b);
  crew_substitute<Block>(crew, factors.reversed(), transposed ? Diag::Unit : Diag::NonUnit,
                         b.reversed(true, false));
  if (transposed) crew_swap_rows(crew, pivots, true, b);
  if (conjugated) crew_conjugate(crew, b);
}

/// Factors a and, unless it is singular, solves for b if that has columns.
template <class Crew, class T>
KOKKOS_FORCEINLINE_FUNCTION int crew_factor_and_solve(const Crew& crew, const Matrix<T>& a,
                                                      const Vector<int>& pivots,
                                                      const Matrix<T>& b) {
  const int info = crew_factor_lu(crew, a, pivots);
  if (info == 0 && b.cols > 0) crew_solve_lu(crew, Op::NoTrans, a.as_const(), pivots.as_const(), b);
  return info;
}

}  // namespace gabbro::impl
