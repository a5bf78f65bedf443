// What the columns around a leaf get. V is a unit triangle V1 on top of a plain V2.
#pragma once

#include <gabbro/impl/core/transfer.hpp>
#include <gabbro/impl/dense/qr/panel/leaf.hpp>
#include <gabbro/impl/dense/qr/panel/scratch.hpp>
#include <gabbro/impl/dense/qr/reflector.hpp>
#include <gabbro/impl/device/kernel.hpp>
#include <gabbro/impl/device/mma.hpp>

namespace gabbro::impl::device {

/// V2^H times the columns around it, as a share from each chunk of rows.
template <class T>
struct Projections {
  Wide<T>* shares;
  int chunks;
  Index chunk_rows;
  Index columns;

  [[nodiscard]] GABBRO_DEVICE Wide<T>& share(int chunk, Index index, int i) const {
    return shares[(chunk * columns + index) * reflector_leaf<T> + i];
  }
};

/// Global memory goes straight into the products, as no two warps use the same entry.
template <class T>
struct ProjectKernel {
  using Shape = ProjectState<T>;
  static constexpr KernelTraits traits{"gabbro::qr_project", Shape::warps* warp_size, 2};

  ReflectorUpdate<T> update;
  Projections<T> out;

  GABBRO_DEVICE void operator()(char* scratch) const {
    using W = Sum<T>;
    constexpr int width = reflector_leaf<T>;
    constexpr int v_parts = width / 8;
    constexpr int c_parts = Shape::cols / 8;
    auto& of_warps = reinterpret_cast<Shape*>(scratch)->of_warps;

    const MmaLane lane;
    const int warp = Team::warp();
    const Matrix<T>& v = update.reflectors.v;
    const auto tiles = Grid::size() / out.chunks;
    const auto chunk = Grid::rank() / tiles;
    const Index first_col = Index{Grid::rank() % tiles} * Shape::cols;
    const Index begin = v.cols + chunk * out.chunk_rows;
    const Index end = smaller(begin + out.chunk_rows, v.rows);
    // Columns past the edge repeat the last one, and their sums are dropped.
    const T* columns[v_parts + c_parts];
#pragma unroll
    for (int p = 0; p < v_parts + c_parts; ++p) {
      const Index index = smaller(first_col + (p - v_parts) * 8 + lane.quad, out.columns - 1);
      columns[p] = p < v_parts ? &v(0, smaller(Index{p * 8 + lane.quad}, v.cols - 1))
                               : &update.rows(0, update.around.column(index));
    }
    atom::wait_for_previous_kernel();

    MmaSums<W> sums[v_parts / 2][c_parts];
    for (Index row = begin + warp * 16 + lane.place; row - lane.place < end; row += Shape::rows) {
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
      for (int step = 0; step < 4 * mma_passes; ++step) {
        const int h = step / mma_passes;
        const int pass = step % mma_passes;
        W x[v_parts];
#pragma unroll
        for (int p = 0; p < v_parts; ++p) x[p] = lane.share_x(pass, conjugate(W(loaded[p][h])));
#pragma unroll
        for (int q = 0; q < c_parts; ++q) {
          const auto y = lane.share_y(pass, W(loaded[v_parts + q][h]));
#pragma unroll
          for (int p = 0; p < v_parts / 2; ++p) sums[p][q].add(x[2 * p], x[2 * p + 1], y);
        }
      }
    }

#pragma unroll
    for (int e = 0; e < v_parts * c_parts * 2; ++e) {
      const int f = e % 2;
      const int q = e / 2 % c_parts;
      const int part = e / (2 * c_parts);
      of_warps[warp][8 * q + 2 * lane.place + f][8 * part + lane.quad] =
          sums[part / 2][q].at(part % 2, f);
    }
    Team::sync();
    for (auto e = Team::rank(); e < Shape::cols * width; e += Shape::warps * warp_size) {
      Wide<T> sum(0);
#pragma unroll
      for (const auto& of_warp : of_warps) sum += of_warp[e / width][e % width];
      if (first_col + e / width < out.columns)
        out.share(chunk, first_col + e / width, e % width) = sum;
    }
  }
};

/// Completes V^H a for a column a, with a warp for each column and a lane for each reflector. On
/// the right, it then finds the multiples of V that Q^H takes from a, and takes those of V1.
template <class T>
struct WeighKernel {
  static constexpr int warps = WeighState<T>::warps;
  static constexpr int threads = warps * warp_size;
  static constexpr KernelTraits traits{"gabbro::qr_weigh", threads};

  ReflectorUpdate<T> update;
  Projections<T> in;
  Matrix<T> weights;

  GABBRO_DEVICE void operator()(char* scratch) const {
    using W = Wide<T>;
    constexpr int width = reflector_leaf<T>;
    auto& below = *reinterpret_cast<WeighState<T>*>(scratch);
    const Reflectors<T>& leaf = update.reflectors;
    const auto count = static_cast<int>(leaf.v.cols);
    const int lane = Warp::rank();
    const int i = smaller(lane, count - 1);
    const Index index = Index{Grid::rank()} * warps + Team::warp();
    const Index column = update.around.column(smaller(index, in.columns - 1));
    atom::wait_for_previous_kernel();

    const W entry = update.rows(i, column);
    const W tau = leaf.tau[i];
    struct Pair {
      T v;
      T gram;
    };
    const auto row = Team::rank() % width;
    const auto col_of = [](int e) { return (Team::rank() + e * threads) / width; };
    transfer_group<width * width / threads>(
        0, width * width / threads,
        [&](int e) {
          const int c = col_of(e);
          return c < row && row < count ? Pair{leaf.v(row, c), leaf.gram(row, c)}
                                        : Pair{T(0), T(0)};
        },
        [&](int e, Pair pair) {
          below.v[row][col_of(e)] = pair.v;
          below.gram[row][col_of(e)] = pair.gram;
        });
    W sum = entry;
    transfer<16>(
        0, index < in.columns ? in.chunks : 0, [&](int chunk) { return in.share(chunk, index, i); },
        [&](int /*chunk*/, W share) { sum += share; });
    Team::sync();
    if (index >= in.columns) return;

#pragma unroll
    for (int r = 1; r < width; ++r) {
      const W its = Warp::broadcast(entry, r);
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
      const W weight = Warp::broadcast(h.weight(sum), k);
      if (i <= k) continue;
      sum = multiply_add(-below.gram[i][k], weight, sum);
      reflected = multiply_add(-below.v[i][k], weight, reflected);
    }
    if (lane >= count) return;
    weights(i, column - update.around.factored.end) = T(h.weight(sum));
    update.rows(i, column) = T(reflected - h.weight(sum));
  }
};

}  // namespace gabbro::impl::device
