// Rank-2k updates of the smallest members: from global memory straight into the tensor cores.
#pragma once

#include <gabbro/impl/cuda/launch.cuh>
#include <gabbro/impl/cuda/rank_k/square_sums.cuh>

namespace gabbro::impl::cuda {

inline constexpr int warps_per_block = 4;

// As many as leave each thread the registers to have all its loads in flight.
template <class T, int Size, bool Paired>
inline constexpr int warp_blocks_per_sm =
    is_complex<T> ? 3
                  : (Size == 8 ? 5 : 4) + (Paired && sizeof(T) == 4 ? Size == 8 ? 2 : 1 : 0) -
                        (!Paired && sizeof(T) * Size == 128 ? 1 : 0);

/// A warp takes one member of up to 16 rows, or two of up to 8, along the diagonal of its square.
/// If Paired, n is even, and in all three matrices rows 2i and 2i + 1 are aligned neighbours.
template <class T, int Size, bool Paired>
__global__ void __launch_bounds__(warps_per_block* warp_size, warp_blocks_per_sm<T, Size, Paired>)
    rank_2k_warp_kernel(const __grid_constant__ Product<T> product) {
  constexpr int members_per_warp = 16 / Size;
  constexpr int loads = Size / 4;
  const MmaLane lane;
  const int slot = 2 * lane.group / Size;
  const int member =
      static_cast<int>(blockIdx.x * warps_per_block + threadIdx.x / warp_size) * members_per_warp +
      slot;
  const int i = 2 * lane.group % Size;
  const int j = 4 * lane.member % Size;
  const int n = member < product.c.count ? static_cast<int>(product.c.first.rows) : 0;
  const int columns = 4 * lane.member / Size == slot ? n : 0;  // other sums mix two members
  const auto depth = static_cast<int>(product.depth());

  const auto cursor = [&](auto matrix, int col) {
    if (Paired) matrix.row_stride = 1;
    matrix.data = keep_address(&matrix(i, col));
    return matrix;
  };
  const auto move = [](auto& matrix, int cols) { matrix.data = keep_address(&matrix(0, cols)); };
  Matrix<const T> x = cursor(product.w.x.batch[member], lane.member);
  Matrix<const T> y = cursor(product.w.y.batch[member], lane.member);
  Matrix<T> c = cursor(product.c[member], j);
  const auto has_row = [&](int r) { return (Paired ? i : i + r) < n; };
  const auto mine = LaneEntries::find(product.uplo, i, j, n, columns);
  wait_for_previous_kernel();

  const LaneEntries read = product.beta != T(0) ? mine : LaneEntries{};
  Pack<T, 2> entries[4];
#pragma unroll
  for (int col = 0; col < 4; ++col) {
    entries[col] = load_pair<Paired>(c.data, c.row_stride, read.has(0, col), read.has(1, col));
    move(c, 1);
  }

  const TermFactors factors(product.w);
  SquareSums<T> sums;
#pragma unroll 1
  for (int first = 0; first < depth; first += Size) {
    Pack<T, 2> xs[loads];
    Pack<T, 2> ys[loads];
#pragma unroll
    for (int l = 0; l < loads; ++l) {
      const int k = first + 4 * l;
      const bool top = k + lane.member < depth && has_row(0);
      const bool bottom = k + lane.member < depth && has_row(1);
      xs[l] = load_pair<Paired>(x.data, x.row_stride, top, bottom);
      ys[l] = load_pair<Paired>(y.data, y.row_stride, top, bottom);
      move(x, 4);
      move(y, 4);
    }
#pragma unroll
    for (int l = 0; l < loads; ++l) {
      // Both terms in one product: [X Y] [Y X]^T.
      Fragment<T> left;
      Fragment<T> right;
#pragma unroll
      for (int r = 0; r < 2; ++r) {
        left.at[r][0] = factors.x(xs[l].at[r]);
        right.at[r][0] = factors.y(ys[l].at[r]);
        left.at[r][1] = conjugate_if(product.hermitian(), right.at[r][0]);
        right.at[r][1] = conjugate_if(product.hermitian(), left.at[r][0]);
      }
      sums.add(left, right);
    }
  }

#pragma unroll
  for (int col = 3; col >= 0; --col) {
    move(c, -1);
#pragma unroll
    for (int r = 0; r < 2; ++r) {
      T& entry = entries[col].at[r];
      entry = product.stored(factors.finish(sums.at(r, col)) + times(product.beta, entry),
                             i + r == j + col);
    }
    store_pair<Paired>(c.data, c.row_stride, entries[col], mine.has(0, col), mine.has(1, col));
  }
}

}  // namespace gabbro::impl::cuda
