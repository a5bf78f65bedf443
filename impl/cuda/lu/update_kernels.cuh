// What the rest of a panel gets after each leaf.
#pragma once

#include <gabbro/impl/cuda/launch.cuh>
#include <gabbro/impl/cuda/lu.hpp>
#include <gabbro/impl/cuda/mma.cuh>

namespace gabbro::impl::cuda {

/// The net effect of a leaf's swaps on the row of one lane, counted from the leaf's first. Rows
/// that leave the leaf's top all started in it, so this covers every move.
struct RowMoves {
  int source;       // of what ends in this row
  int destination;  // of what started here
};

/// Lane j brings the row that step j swapped with.
template <int Width>
__device__ RowMoves trace_swaps(int pivot) {
  const auto follow = [pivot](int row, int j) {
    const int other = from_lane(pivot, j);
    return row == j ? other : (row == other ? j : row);
  };
  RowMoves moves{lane_index(), lane_index()};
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
__device__ __forceinline__ void swap_and_solve_rows(const Panel<T>& panel, Columns leaf,
                                                    int solved_from, Index column) {
  constexpr int width = leaf_width<T>;
  const Matrix<T>& a = panel.a;
  const int lane = lane_index();
  const bool has_row = lane < leaf.width();
  const bool solves = column > leaf.begin;
  const int row = leaf.begin + (has_row ? lane : 0);
  const auto load_l = [&](T(&l)[width], int first, int count) {
    const T* entry = &a(row, first);
#pragma unroll
    for (int k = 0; k < width; ++k, entry = keep_address(entry + a.col_stride)) {
      l[k] = k < count ? *entry : T(0);
    }
  };

  const int pivot = has_row ? panel.pivots[row] - leaf.begin : lane;
  const T displaced = a(row, column);
  T triangle[width];
  load_l(triangle, leaf.begin, solves ? leaf.width() : 0);
  const RowMoves moves = trace_swaps<width>(pivot);
  T x = has_row ? a(leaf.begin + moves.source, column) : T(0);
  __syncwarp();
  if (has_row && moves.destination >= leaf.width()) {
    a(leaf.begin + moves.destination, column) = displaced;
  }

  if (solves) {
    for (int first = solved_from; first < leaf.begin; first += width) {
      const T u = a(first + lane % width, column);
      T l[width];
      load_l(l, first, width);
#pragma unroll
      for (int k = 0; k < width; ++k) x = multiply_add(-l[k], from_lane(u, k), x);
    }
#pragma unroll
    for (int k = 0; k + 1 < width; ++k) {
      const T solved = from_lane(x, k);
      if (lane > k) x = multiply_add(-triangle[k], solved, x);
    }
  }
  if (has_row) a(row, column) = x;
  __syncwarp();
}

inline constexpr int solve_warps = 4;

/// A warp for each column.
template <class T>
__global__ void __launch_bounds__(solve_warps* warp_size, 1)
    swap_and_solve_kernel(Panel<T> panel, Surroundings around) {
  const Index index = Index{blockIdx.x} * solve_warps + warp_index();
  const Columns factored = around.factored;
  wait_for_previous_kernel();
  if (index >= around.count()) return;
#pragma unroll 1
  for (int first = factored.begin; first < factored.end; first += leaf_width<T>) {
    swap_and_solve_rows(panel, factored.part(first, leaf_width<T>), factored.begin,
                        around.column(index));
  }
}

/// A block takes 64 x 32 entries of C, and each of its warps 16 rows of them.
struct ThinTile {
  static constexpr int warps = 4;
  static constexpr int rows = 16 * warps;
  static constexpr int cols = 32;
};

/// C -= L U. Only U, which the warps share, passes through shared memory.
template <class T>
__global__ void __launch_bounds__(ThinTile::warps* warp_size)
    thin_product_kernel(Matrix<const T> l, Matrix<const T> u, Matrix<T> c, int tiles_across) {
  using W = Wide<T>;
  constexpr int depth = leaf_width<T>;
  constexpr int threads = ThinTile::warps * warp_size;
  constexpr int staged_per_thread = depth * ThinTile::cols / threads;
  __shared__ Pack<char, 16> memory[ThinTile::cols * (depth + 4) * sizeof(W) / 16];
  auto* const minus_u = reinterpret_cast<W(*)[depth + 4]>(memory);  // padded against conflicts

  const MmaLane lane;
  const auto thread = static_cast<int>(threadIdx.x);
  const auto tile = static_cast<int>(blockIdx.x);
  const int first_row = tile / tiles_across * ThinTile::rows + thread / warp_size * 16 + lane.group;
  const int first_col = tile % tiles_across * ThinTile::cols;
  const int rows = static_cast<int>(c.rows) - first_row;
  const int cols = static_cast<int>(c.cols) - first_col;
  const auto steps = static_cast<int>(l.cols);
  l = l.from(first_row, lane.member);
  u = u.from(thread % depth, first_col + thread / depth);
  c = c.from(first_row, first_col + 2 * lane.member);
  MmaSums<W> sums[ThinTile::cols / 8];
  const auto each_entry = [&](auto visit) {
#pragma unroll
    for (int e = 0; e < ThinTile::cols / 2; ++e) {
      const int r = e % 2;
      const int f = e / 2 % 2;
      const int j = e / 4 * 8 + f;
      if (8 * r < rows && j + 2 * lane.member < cols) visit(sums[e / 4], r, f, c(8 * r, j));
    }
  };
  wait_for_previous_kernel();

  T staged[staged_per_thread];
#pragma unroll
  for (int s = 0; s < staged_per_thread; ++s) {
    const int j = s * (threads / depth);
    staged[s] = thread % depth < steps && j + thread / depth < cols ? u(0, j) : T(0);
  }
  W x[depth / 8][2][2];
#pragma unroll
  for (int e = 0; e < depth / 2; ++e) {
    const int r = e % 2;
    const int k = e / 2 * 4;
    x[e / 4][r][e / 2 % 2] = 8 * r < rows && k + lane.member < steps ? l(8 * r, k) : T(0);
  }
  each_entry([](MmaSums<W>& sum, int r, int f, T& entry) { sum.set(r, f, entry); });
#pragma unroll
  for (int s = 0; s < staged_per_thread; ++s) {
    minus_u[s * (threads / depth) + thread / depth][thread % depth] = -staged[s];
  }
  __syncthreads();

#pragma unroll
  for (int k = 0; k < depth; k += 8) {
#pragma unroll
    for (int j = 0; j < ThinTile::cols; j += 8) {
      const W* const column = &minus_u[j + lane.group][k + lane.member];
      sums[j / 8].add(x[k / 8], {column[0], column[4]});
    }
  }
  each_entry([](MmaSums<W>& sum, int r, int f, T& entry) { entry = T(sum.at(r, f)); });
}

}  // namespace gabbro::impl::cuda
