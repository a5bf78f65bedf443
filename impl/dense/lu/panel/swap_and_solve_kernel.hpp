// The swaps and the rows of U that the rest of a panel gets after each leaf.
#pragma once

#include <gabbro/impl/dense/lu/panel/leaf_state.hpp>
#include <gabbro/impl/dense/lu/panel/panel.hpp>
#include <gabbro/impl/device/groups.hpp>
#include <gabbro/impl/device/kernel.hpp>

namespace gabbro::impl::device {

/// The net effect of a leaf's swaps on the row of one lane, counted from the leaf's first. Rows
/// that leave the leaf's top all started in it, so this covers every move.
struct RowMoves {
  int source;       // of what ends in this row
  int destination;  // of what started here
};

/// Lane j brings the row that step j swapped with.
template <int Width>
GABBRO_DEVICE RowMoves trace_swaps(int pivot) {
  const auto follow = [pivot](int row, int j) {
    const int other = Warp::broadcast(pivot, j);
    return row == j ? other : (row == other ? j : row);
  };
  RowMoves moves{Warp::rank(), Warp::rank()};
#pragma unroll
  for (int j = 0; j < Width; ++j) {
    moves.destination = follow(moves.destination, j);
    moves.source = follow(moves.source, Width - 1 - j);
  }
  return moves;
}

/// Swaps and, if the column is to the right, solves one leaf's rows of it, with a lane for each.
/// The rows from `solved_from` up to the leaf already hold U.
template <class T>
GABBRO_DEVICE void swap_and_solve_rows(const Panel<T>& panel, Columns leaf, int solved_from,
                                       Index column) {
  constexpr int width = leaf_width<T>;
  const Matrix<T>& a = panel.a;
  const int lane = Warp::rank();
  const bool has_row = lane < leaf.width();
  const bool solves = column > leaf.begin;
  const int row = leaf.begin + (has_row ? lane : 0);
  const auto load_l = [&](T(&l)[width], int first, int count) {
    const T* entry = &a(row, first);
#pragma unroll
    for (int k = 0; k < width; ++k, entry = atom::keep_address(entry + a.col_stride)) {
      l[k] = k < count ? *entry : T(0);
    }
  };

  const int pivot = has_row ? panel.pivots[row] - leaf.begin : lane;
  const T displaced = a(row, column);
  T triangle[width];
  load_l(triangle, leaf.begin, solves ? leaf.width() : 0);
  const RowMoves moves = trace_swaps<width>(pivot);
  T x = has_row ? a(leaf.begin + moves.source, column) : T(0);
  Warp::sync();
  if (has_row && moves.destination >= leaf.width()) {
    a(leaf.begin + moves.destination, column) = displaced;
  }

  if (solves) {
    for (int first = solved_from; first < leaf.begin; first += width) {
      const T u = a(first + lane % width, column);
      T l[width];
      load_l(l, first, width);
#pragma unroll
      for (int k = 0; k < width; ++k) x = multiply_add(-l[k], Warp::broadcast(u, k), x);
    }
#pragma unroll
    for (int k = 0; k + 1 < width; ++k) {
      const T solved = Warp::broadcast(x, k);
      if (lane > k) x = multiply_add(-triangle[k], solved, x);
    }
  }
  if (has_row) a(row, column) = x;
  Warp::sync();
}

/// A warp for each column.
template <class T>
struct SwapAndSolveKernel {
  static constexpr int warps = 4;
  static constexpr KernelTraits traits{"gabbro::swap_and_solve", warps* warp_size, 1};

  Panel<T> panel;
  UpdateRange around;

  GABBRO_DEVICE void operator()(char* /*scratch*/) const {
    const Index index = Index{Grid::rank()} * warps + Team::warp();
    const Columns factored = around.factored;
    atom::wait_for_previous_kernel();
    if (index >= around.count()) return;
#pragma unroll 1
    for (int first = factored.begin; first < factored.end; first += leaf_width<T>) {
      swap_and_solve_rows(panel, factored.part(first, leaf_width<T>), factored.begin,
                          around.column(index));
    }
  }
};

}  // namespace gabbro::impl::device
