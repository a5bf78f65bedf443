// The product that follows each leaf of LU or QR, which is as deep as the leaf is wide.
#pragma once

#include <gabbro/impl/cuda/launch.cuh>
#include <gabbro/impl/cuda/lu.hpp>
#include <gabbro/impl/cuda/mma.cuh>

namespace gabbro::impl::cuda {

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
