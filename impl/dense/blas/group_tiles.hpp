// How a group shares out a matrix in register tiles, and the update that LU and solves make of
// them.
#pragma once

#include <gabbro/impl/core/groups.hpp>
#include <gabbro/impl/core/matrix.hpp>

namespace gabbro::impl {

/// Height x Width entries that lie evenly spread over a matrix, `down` rows and `across` columns
/// apart, so that neighbouring tiles have neighbouring entries.
template <int Height, int Width>
struct SpreadTile {
  static constexpr int size = Height * Width;

  int rows;
  int cols;
  int down;
  int across;
  int top = 0;
  int left = 0;

  KOKKOS_FORCEINLINE_FUNCTION SpreadTile(Index matrix_rows, Index matrix_cols)
      : rows(static_cast<int>(matrix_rows)),
        cols(static_cast<int>(matrix_cols)),
        down(divide_up(rows, Height)),
        across(divide_up(cols, Width)) {}

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION SpreadTile at(int first_row, int first_col) const {
    SpreadTile moved = *this;
    moved.top = first_row;
    moved.left = first_col;
    return moved;
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool has_row(int r) const {
    return top + r * down < rows;
  }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool has_col(int s) const {
    return left + s * across < cols;
  }
  // Past an edge, a tile repeats its first row or column.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int row(int r) const {
    return has_row(r) ? top + r * down : top;
  }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int col(int s) const {
    return has_col(s) ? left + s * across : left;
  }
};

/// visit(tile) for all tiles. Those of neighbouring workers are neighbours in a column if
/// `down_columns`, and else in a row.
template <int Height, int Width, Group G, class Visit>
KOKKOS_FORCEINLINE_FUNCTION void each_tile(const G& group, Index rows, Index cols,
                                           bool down_columns, Visit visit) {
  const SpreadTile<Height, Width> first(rows, cols);
  const int run = down_columns ? first.down : first.across;
  group.each(0, first.down * first.across, [&](int tile) {
    visit(first.at(down_columns ? tile % run : tile / run, down_columns ? tile / run : tile % run));
  });
}

/// visit(tile) for one of each two tiles that mirror each other in a square matrix's diagonal, and
/// for those that mirror themselves. Each column of tiles takes the half from the diagonal down,
/// and goes on from the top.
template <int Side, Group G, class Visit>
KOKKOS_FORCEINLINE_FUNCTION void each_tile_of_half(const G& group, Index order, Visit visit) {
  const SpreadTile<Side, Side> first(order, order);
  const int run = first.down / 2 + 1;
  group.each(0, first.down * run, [&](int tile) {
    const int left = tile / run;
    const int below = tile % run;
    const bool wraps = left + below >= first.down;
    if (wraps && 2 * below == first.down) return;  // its mirror image did not have to wrap
    visit(first.at(wraps ? left + below - first.down : left + below, left));
  });
}

/// C -= L U, where L has Depth columns. A worker keeps a tile in registers, and at an edge stores
/// the same values twice.
template <int Depth, int Height, int Width, Group G, class T>
KOKKOS_FORCEINLINE_FUNCTION void subtract_in_tiles(const G& group, const Matrix<const T>& l,
                                                   const Matrix<const T>& u, const Matrix<T>& c,
                                                   bool down_columns) {
  each_tile<Height, Width>(group, c.rows, c.cols, down_columns,
                           [&](SpreadTile<Height, Width> tile) {
                             const auto row = [&](int e) { return tile.row(e / Width); };
                             const auto col = [&](int e) { return tile.col(e % Width); };
                             T sums[Height * Width];
                             GABBRO_UNROLL
                             for (int e = 0; e < Height * Width; ++e) sums[e] = c(row(e), col(e));
                             GABBRO_UNROLL
                             for (int p = 0; p < Depth; ++p) {
                               GABBRO_UNROLL
                               for (int e = 0; e < Height * Width; ++e) {
                                 sums[e] = multiply_add(-l(row(e), p), u(p, col(e)), sums[e]);
                               }
                             }
                             GABBRO_UNROLL
                             for (int e = 0; e < Height * Width; ++e) c(row(e), col(e)) = sums[e];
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
