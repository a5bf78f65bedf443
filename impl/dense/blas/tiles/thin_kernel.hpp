// The product that follows each leaf of LU or QR, which is as deep as the leaf is wide.
#pragma once

#include <gabbro/impl/core/matrix.hpp>
#include <gabbro/impl/dense/blas/tiles/geometry.hpp>
#include <gabbro/impl/device/kernel.hpp>
#include <gabbro/impl/device/mma.hpp>

namespace gabbro::impl::device {

/// C -= L U. Only U, which the warps share, passes through scratch.
template <class T>
struct ThinKernel {
  using Tile = ThinTile<T>;
  static constexpr int threads = Tile::warps * warp_size;
  static constexpr KernelTraits traits{"gabbro::thin_product", threads};

  Matrix<const T> all_l;
  Matrix<const T> all_u;
  Matrix<T> all_c;
  int tiles_across;

  GABBRO_DEVICE void operator()(char* scratch) const {
    using W = Sum<T>;
    constexpr int depth = Tile::depth;
    constexpr int staged_per_thread = depth * Tile::cols / threads;
    auto* const minus_u = reinterpret_cast<W(*)[Tile::pitch]>(scratch);

    const MmaLane lane;
    const int thread = Team::rank();
    const int tile = Grid::rank();
    const int first_row = tile / tiles_across * Tile::rows + thread / warp_size * 16 + lane.quad;
    const int first_col = tile % tiles_across * Tile::cols;
    const int rows = static_cast<int>(all_c.rows) - first_row;
    const int cols = static_cast<int>(all_c.cols) - first_col;
    const auto steps = static_cast<int>(all_l.cols);
    const Matrix<const T> l = all_l.from(first_row, lane.place);
    const Matrix<const T> u = all_u.from(thread % depth, first_col + thread / depth);
    const Matrix<T> c = all_c.from(first_row, first_col + 2 * lane.place);
    MmaSums<W> sums[Tile::cols / 8];
    const auto each_entry = [&](auto visit) {
#pragma unroll
      for (int e = 0; e < Tile::cols / 2; ++e) {
        const int r = e % 2;
        const int f = e / 2 % 2;
        const int j = e / 4 * 8 + f;
        if (8 * r < rows && j + 2 * lane.place < cols) visit(sums[e / 4], r, f, c(8 * r, j));
      }
    };
    atom::wait_for_previous_kernel();

    T staged[staged_per_thread];
#pragma unroll
    for (int s = 0; s < staged_per_thread; ++s) {
      const int j = s * (threads / depth);
      staged[s] = thread % depth < steps && j + thread / depth < cols ? u(0, j) : T(0);
    }
    W x[depth / 4][2];
#pragma unroll
    for (int e = 0; e < depth / 2; ++e) {
      const int r = e % 2;
      const int k = e / 2 * 4;
      x[e / 2][r] = 8 * r < rows && k + lane.place < steps ? l(8 * r, k) : T(0);
    }
    each_entry([](MmaSums<W>& sum, int r, int f, T& entry) { sum.set(r, f, entry); });
#pragma unroll
    for (int s = 0; s < staged_per_thread; ++s) {
      minus_u[s * (threads / depth) + thread / depth][thread % depth] = -staged[s];
    }
    Team::sync();

    // With several passes, an unrolled loop would fetch more operands ahead than registers hold.
    [[maybe_unused]] constexpr int unrolled = has_mma ? depth / 4 : 1;
#pragma unroll unrolled
    for (int k = 0; k < depth; k += 4) {
#pragma unroll
      for (int pass = 0; pass < mma_passes; ++pass) {
        const W own[] = {lane.share_x(pass, x[0][0]), lane.share_x(pass, x[0][1])};
#pragma unroll
        for (int j = 0; j < Tile::cols; j += 8) {
          const auto load = [&](MmaLane of) { return minus_u[j + of.quad][k + of.place]; };
          sums[j / 8].add(own[0], own[1], lane.load_y(pass, load));
        }
      }
#pragma unroll
      for (int e = 2; e < depth / 2; ++e) x[e / 2 - 1][e % 2] = x[e / 2][e % 2];
    }
    each_entry([](MmaSums<W>& sum, int r, int f, T& entry) { entry = T(sum.at(r, f)); });
  }
};

}  // namespace gabbro::impl::device
