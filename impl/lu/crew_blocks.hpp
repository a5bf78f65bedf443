// The two steps with which a crew applies a few columns of a triangle. Both subtract an entry's
// terms in the same order, so that equal rows stay equal, and cancel exactly.
#pragma once

#include <gabbro/impl/core/crew.hpp>
#include <gabbro/impl/core/matrix.hpp>

namespace gabbro::impl {

/// x = L^-1 x, for a lower triangle of at most Order rows. A worker takes a column of x.
template <int Order, class Crew, class T>
KOKKOS_FORCEINLINE_FUNCTION void solve_in_registers(const Crew& crew, const Matrix<const T>& l,
                                                    Diag diag, const Matrix<T>& x) {
  const auto order = static_cast<int>(l.rows);
  crew.each(0, static_cast<int>(x.cols), [&](int j) {
    // All loads come first, or a GPU would wait for each row in turn.
    T rows[Order][Order];
    T column[Order];
    GABBRO_UNROLL
    for (int i = 0; i < Order; ++i) {
      const int row = smaller(i, order - 1);
      column[i] = x(row, j);
      GABBRO_UNROLL
      for (int p = 0; p <= i; ++p) rows[i][p] = l(row, p < order ? p : 0);
    }
    GABBRO_UNROLL
    for (int i = 0; i < Order; ++i) {
      if (i >= order) break;
      GABBRO_UNROLL
      for (int p = 0; p < i; ++p) column[i] = multiply_add(-rows[i][p], column[p], column[i]);
      if (diag == Diag::NonUnit) column[i] = divide(column[i], rows[i][i]);
      x(i, j) = column[i];
    }
  });
}

/// C -= L U, where L has Depth columns. A worker keeps Height x Width entries in registers. They
/// lie evenly spread over C, so that neighbouring workers reach neighbouring entries: in a column
/// if `down_columns`, and else in a row.
template <int Depth, int Height, int Width, class Crew, class T>
KOKKOS_FORCEINLINE_FUNCTION void subtract_in_tiles(const Crew& crew, const Matrix<const T>& l,
                                                   const Matrix<const T>& u, const Matrix<T>& c,
                                                   bool down_columns) {
  const auto rows = static_cast<int>(c.rows);
  const auto cols = static_cast<int>(c.cols);
  const int down = divide_up(rows, Height);
  const int across = divide_up(cols, Width);
  const int run = down_columns ? down : across;
  crew.each(0, down * across, [&](int tile) {
    const int top = down_columns ? tile % run : tile / run;
    const int left = down_columns ? tile / run : tile % run;
    // Past an edge, a tile repeats its first row or column, and stores the same values twice.
    const auto row = [&](int r) { return top + r * down < rows ? top + r * down : top; };
    const auto col = [&](int s) { return left + s * across < cols ? left + s * across : left; };
    T sums[Height * Width];
    GABBRO_UNROLL
    for (int e = 0; e < Height * Width; ++e) sums[e] = c(row(e / Width), col(e % Width));
    GABBRO_UNROLL
    for (int p = 0; p < Depth; ++p) {
      GABBRO_UNROLL
      for (int e = 0; e < Height * Width; ++e) {
        sums[e] = multiply_add(-l(row(e / Width), p), u(p, col(e % Width)), sums[e]);
      }
    }
    GABBRO_UNROLL
    for (int e = 0; e < Height * Width; ++e) c(row(e / Width), col(e % Width)) = sums[e];
  });
}

/// A thread on its own has no neighbours, and goes straight down each column.
template <int Depth, int Height, int Width, class T>
KOKKOS_FORCEINLINE_FUNCTION void subtract_in_tiles(const OneThread& /*thread*/,
                                                   const Matrix<const T>& l,
                                                   const Matrix<const T>& u, const Matrix<T>& c,
                                                   bool /*down_columns*/) {
  if (c.empty()) return;  // a wide matrix's last U may have fewer than Depth rows
  for (Index j = 0; j < c.cols; ++j) {
    T negated[Depth];
    GABBRO_UNROLL
    for (int p = 0; p < Depth; ++p) negated[p] = -u(p, j);
    for (Index i = 0; i < c.rows; ++i) {
      T sum = c(i, j);
      GABBRO_UNROLL
      for (int p = 0; p < Depth; ++p) sum = multiply_add(l(i, p), negated[p], sum);
      c(i, j) = sum;
    }
  }
}

}  // namespace gabbro::impl
