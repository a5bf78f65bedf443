// What the columns around a leaf get. V is a unit triangle V1 on top of a plain V2.
#pragma once

#include <gabbro/impl/core/transfer.hpp>
#include <gabbro/impl/cuda/householder.hpp>
#include <gabbro/impl/cuda/launch.cuh>
#include <gabbro/impl/cuda/mma.cuh>
#include <gabbro/impl/householder/reflector.hpp>

namespace gabbro::impl::cuda {

/// V2^H times the columns around it, as a share from each chunk of rows.
template <class T>
struct Projections {
  static constexpr int warps = 4;
  static constexpr int cols = 32;          // of a block
  static constexpr int rows = 16 * warps;  // that it takes at a time

  Wide<T>* shares;
  int chunks;
  Index chunk_rows;
  Index columns;

  __device__ Wide<T>& share(int chunk, Index index, int i) const {
    return shares[(chunk * columns + index) * reflector_leaf<T> + i];
  }
};

/// Global memory goes straight into the tensor cores' fragments, as nothing is used twice.
template <class T>
__global__ void __launch_bounds__(Projections<T>::warps* warp_size, 2)
    project_kernel(const __grid_constant__ ReflectorUpdate<T> update, Projections<T> out) {
  using W = Wide<T>;
  using Shape = Projections<T>;
  constexpr int width = reflector_leaf<T>;
  constexpr int v_parts = width / 8;
  constexpr int c_parts = Shape::cols / 8;
  auto& of_warps = dynamic_shared<W[Shape::warps][Shape::cols][width + 1]>();

  const MmaLane lane;
  const int warp = warp_index();
  const Matrix<T>& v = update.reflectors.v;
  const auto tiles = static_cast<int>(gridDim.x) / out.chunks;
  const auto chunk = static_cast<int>(blockIdx.x) / tiles;
  const Index first_col = Index{static_cast<int>(blockIdx.x) % tiles} * Shape::cols;
  const Index begin = v.cols + chunk * out.chunk_rows;
  const Index end = smaller(begin + out.chunk_rows, v.rows);
  // Columns past the edge repeat the last one, and their sums are dropped.
  const T* columns[v_parts + c_parts];
#pragma unroll
  for (int p = 0; p < v_parts + c_parts; ++p) {
    const Index index = smaller(first_col + (p - v_parts) * 8 + lane.group, out.columns - 1);
    columns[p] = p < v_parts ? &v(0, smaller(Index{p * 8 + lane.group}, v.cols - 1))
                             : &update.rows(0, update.around.column(index));
  }
  wait_for_previous_kernel();

  MmaSums<W> sums[v_parts / 2][c_parts];
  for (Index row = begin + warp * 16 + lane.member; row - lane.member < end; row += Shape::rows) {
    T loaded[v_parts + c_parts][4];
#pragma unroll
    for (int h = 0; h < 4; ++h) {
      const Index offset = (row + 4 * h) * v.row_stride;
#pragma unroll
      for (int p = 0; p < v_parts + c_parts; ++p) {
        loaded[p][h] = row + 4 * h < end ? columns[p][offset] : T(0);
      }
    }
#pragma unroll
    for (int e = 0; e < v_parts * c_parts; ++e) {
      const int q = e % c_parts;
      const int p = e / c_parts % (v_parts / 2);
      const int h = e / (c_parts * v_parts / 2) * 2;
      const auto x = [&](int r, int k) { return conjugate(W(loaded[2 * p + r][h + k])); };
      sums[p][q].add({{x(0, 0), x(0, 1)}, {x(1, 0), x(1, 1)}},
                     {W(loaded[v_parts + q][h]), W(loaded[v_parts + q][h + 1])});
    }
  }

#pragma unroll
  for (int e = 0; e < v_parts * c_parts * 2; ++e) {
    const int f = e % 2;
    const int q = e / 2 % c_parts;
    const int part = e / (2 * c_parts);
    of_warps[warp][8 * q + 2 * lane.member + f][8 * part + lane.group] =
        sums[part / 2][q].at(part % 2, f);
  }
  __syncthreads();
  for (auto e = static_cast<int>(threadIdx.x); e < Shape::cols * width;
       e += Shape::warps * warp_size) {
    W sum = W(0);
#pragma unroll
    for (const auto& of_warp : of_warps) sum += of_warp[e / width][e % width];
    if (first_col + e / width < out.columns)
      out.share(chunk, first_col + e / width, e % width) = sum;
  }
}

inline constexpr int weigh_warps = 8;

template <class T>
struct LeafTriangles {
  Wide<T> v[reflector_leaf<T>][reflector_leaf<T> + 1];  // by rows
  Wide<T> gram[reflector_leaf<T>][reflector_leaf<T> + 1];
};

/// Completes V^H a for a column a, with a warp for each column and a lane for each reflector. On
/// the right, it then finds the multiples of V that Q^H takes from a, and takes those of V1.
template <class T>
__global__ void __launch_bounds__(weigh_warps* warp_size)
    weigh_kernel(const __grid_constant__ ReflectorUpdate<T> update, Projections<T> in,
                 Matrix<T> weights) {
  using W = Wide<T>;
  constexpr int width = reflector_leaf<T>;
  constexpr int threads = weigh_warps * warp_size;
  auto& below = dynamic_shared<LeafTriangles<T>>();
  const Reflectors<T>& leaf = update.reflectors;
  const auto count = static_cast<int>(leaf.v.cols);
  const int lane = lane_index();
  const int i = smaller(lane, count - 1);
  const Index index = Index{blockIdx.x} * weigh_warps + warp_index();
  const Index column = update.around.column(smaller(index, in.columns - 1));
  wait_for_previous_kernel();

  const W entry = update.rows(i, column);
  const W tau = leaf.tau[i];
  struct Pair {
    T v;
    T gram;
  };
  const auto row = static_cast<int>(threadIdx.x % width);
  const auto col_of = [](int e) { return static_cast<int>((threadIdx.x + e * threads) / width); };
  transfer_group<width * width / threads>(
      0, width * width / threads,
      [&](int e) {
        const int c = col_of(e);
        return c < row && row < count ? Pair{leaf.v(row, c), leaf.gram(row, c)} : Pair{T(0), T(0)};
      },
      [&](int e, Pair pair) {
        below.v[row][col_of(e)] = pair.v;
        below.gram[row][col_of(e)] = pair.gram;
      });
  W sum = entry;
  transfer<16>(
      0, index < in.columns ? in.chunks : 0, [&](int chunk) { return in.share(chunk, index, i); },
      [&](int /*chunk*/, W share) { sum += share; });
  __syncthreads();
  if (index >= in.columns) return;

#pragma unroll
  for (int r = 1; r < width; ++r) {
    const W its = from_lane(entry, r);
    if (r > i && r < count) sum = multiply_add(conjugate(below.v[r][i]), its, sum);
  }
  if (column < update.around.factored.begin) {
    if (lane < count) update.left_gram(i, column) = T(sum);
    return;
  }
  const Reflector<W> h{W(0), tau, W(0)};
  W reflected = entry;
#pragma unroll
  for (int k = 0; k + 1 < width; ++k) {
    const W weight = from_lane(h.weight(sum), k);
    if (i <= k) continue;
    sum = multiply_add(-below.gram[i][k], weight, sum);
    reflected = multiply_add(-below.v[i][k], weight, reflected);
  }
  if (lane >= count) return;
  weights(i, column - update.around.factored.end) = T(h.weight(sum));
  update.rows(i, column) = T(reflected - h.weight(sum));
}

}  // namespace gabbro::impl::cuda
