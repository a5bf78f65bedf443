// A real product by a user's team on tensor cores, which need a fraction of the loads that register
// tiles do. Each warp takes 32 x 16 entries of C at a time, straight from memory.
#pragma once

#include <gabbro/impl/core/product.hpp>
#include <gabbro/impl/dense/blas/tuning.hpp>
#include <gabbro/impl/device/user_lanes.hpp>

#if GABBRO_HAS_USER_MMA
namespace gabbro::impl {

template <class T>
class MmaTile {
  using Warp = device::UserWarp;
  static constexpr int down = 4;  // squares of 8 x 8
  static constexpr int across = 2;

 public:
  static constexpr int rows = 8 * down;
  static constexpr int cols = 8 * across;

  KOKKOS_FORCEINLINE_FUNCTION MmaTile(int row, int col) : row_(row), col_(col) {}

  /// Past an edge, the last row stands in. Past the depth, both factors are zeros.
  KOKKOS_FORCEINLINE_FUNCTION void add(const Matrix<const T>& x, const Matrix<const T>& y) {
    if (x.cols == 0) return;  // they may have no address
    const T* from[down + across];
    GABBRO_UNROLL
    for (int f = 0; f < down + across; ++f) {
      const Matrix<const T>& of = f < down ? x : y;
      const int first = f < down ? row_ + 8 * f : col_ + 8 * (f - down);
      from[f] = of.from(smaller(Index{first + Warp::quad()}, of.rows - 1), 0).data;
    }
    GABBRO_UNROLL_SOME
    for (Index step = 0; step < x.cols; step += 4) {
      const Index p = step + Warp::place();
      double entries[down + across];
      GABBRO_UNROLL
      for (int f = 0; f < down + across; ++f) {
        entries[f] = p < x.cols ? from[f][p * (f < down ? x : y).col_stride] : T(0);
      }
      GABBRO_UNROLL
      for (int e = 0; e < down * across; ++e) {
        Warp::mma(sums_[e], entries[e % down], entries[down + e / down]);
      }
    }
  }

  /// All loads come first, or a GPU would wait for each in turn.
  KOKKOS_FORCEINLINE_FUNCTION void add_to(const Product<T>& product) {
    each_entry(product, [&](double& sum, const T& entry) {
      sum *= product.w.alpha;
      if (product.beta != T(0)) sum += product.beta * entry;
    });
    each_entry(product, [](const double& sum, T& entry) { entry = static_cast<T>(sum); });
  }

 private:
  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void each_entry(const Product<T>& product, Visit visit) {
    const Matrix<T>& c = product.c.first;
    GABBRO_UNROLL
    for (int e = 0; e < 2 * down * across; ++e) {
      const int i = row_ + e / 2 % down * 8 + Warp::quad();
      const int j = col_ + e / 2 / down * 8 + 2 * Warp::place() + e % 2;
      if (i < c.rows && j < c.cols && (!product.triangular() || product.in_triangle(i, j)))
        visit(sums_[e / 2][e % 2], c(i, j));
    }
  }

  int row_;
  int col_;
  double sums_[down * across][2] = {};
};

/// Returns false, having done nothing, unless the group is a team of whole warps and C is large.
template <class G, class T>
KOKKOS_FORCEINLINE_FUNCTION bool multiply_by_mma(const G& /*group*/,
                                                 const Product<T>& /*product*/) {
  return false;
}

template <class Team, std::floating_point T>
KOKKOS_FORCEINLINE_FUNCTION bool multiply_by_mma(const WholeTeam<Team>& /*team*/,
                                                 const Product<T>& product) {
  using Tile = MmaTile<T>;
  const Matrix<T>& c = product.c.first;
  const int warps = device::UserWarp::in_team();
  if (warps == 0 || smaller(c.rows, c.cols) < tuning::group_mma_side) return false;
  const int down = divide_up(static_cast<int>(c.rows), Tile::rows);
  const int tiles = down * divide_up(static_cast<int>(c.cols), Tile::cols);
  for (int index = device::UserWarp::rank(); index < tiles; index += warps) {
    const int row = index % down * Tile::rows;
    const int col = index / down * Tile::cols;
    if (product.triangular() && !product.in_triangle(row + Tile::rows - 1, col) &&
        !product.in_triangle(row, col + Tile::cols - 1)) {
      continue;
    }
    Tile tile(row, col);
    tile.add(product.w.x.batch.first, product.w.y.batch.first);
    if (product.adds_mirror) tile.add(product.w.y.batch.first, product.w.x.batch.first);
    tile.add_to(product);
  }
  return true;
}

}  // namespace gabbro::impl
#endif
