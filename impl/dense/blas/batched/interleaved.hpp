// Small products whose batch index is the fastest, and tiny ones: neighbouring lanes take
// neighbouring members.
#pragma once

#include <gabbro/impl/core/policy.hpp>
#include <gabbro/impl/dense/blas/tiling.hpp>

namespace gabbro::impl {

/// A lane sums one tile of its member in registers, straight from memory. A team's threads take
/// other tiles of the same members, and so find most operands in the cache.
template <class Exec, class T>
struct InterleavedProduct {
  static constexpr int tile = 4;
  static constexpr int lanes = 32;
  static constexpr int threads = 4;

  Product<T> product;
  int tiles_per_member;
  int tasks;  // a tile of `lanes` members each

  KOKKOS_FUNCTION void operator()(const TeamHandle<Exec>& team) const {
    const int first = team.league_rank() * threads;
    Kokkos::parallel_for(
        Kokkos::TeamThreadRange(team, first, smaller(first + threads, tasks)), [&](int task) {
          const Index first_member = Index{task / tiles_per_member} * lanes;
          const auto members = static_cast<int>(smaller(product.c.count - first_member, lanes));
          const TilePosition position = locate_tile(product, task % tiles_per_member, tile);
          Kokkos::parallel_for(Kokkos::ThreadVectorRange(team, members), [&](int lane) {
            multiply(first_member + lane, position.row * tile, position.col * tile);
          });
        });
  }

 private:
  using Sums = T[tile][tile];

  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION static void each_entry(Visit visit) {
    GABBRO_UNROLL
    for (int j = 0; j < tile; ++j) {
      GABBRO_UNROLL
      for (int i = 0; i < tile; ++i) visit(i, j);
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION static void add(Sums& sums, const Term<T>& term, Index member,
                                              int row, int col) {
    const Matrix<const T> x = term.x.batch[member].from(row, 0);
    const Matrix<const T> y = term.y.batch[member].from(col, 0);
    const auto x_rows = static_cast<int>(x.rows);
    const auto y_rows = static_cast<int>(y.rows);
    for (Index k = 0; k < x.cols; ++k) {
      T xs[tile];
      T ys[tile];
      GABBRO_UNROLL
      for (int r = 0; r < tile; ++r) {  // past the edge, the last row stands in
        xs[r] = conjugate_if(term.x.conjugated, x(smaller(r, x_rows - 1), k));
        ys[r] = term.alpha * conjugate_if(term.y.conjugated, y(smaller(r, y_rows - 1), k));
      }
      each_entry([&](int i, int j) { sums[j][i] = multiply_add(xs[i], ys[j], sums[j][i]); });
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void multiply(Index member, int row, int col) const {
    const Matrix<T> c = product.c[member].from(row, col);
    const auto wanted = [&](int i, int j) {
      return i < c.rows && j < c.cols &&
             (!product.triangular() || product.in_triangle(row + i, col + j));
    };
    Sums sums = {};
    add(sums, product.w, member, row, col);
    if (product.adds_mirror) add(sums, product.mirror(), member, row, col);
    if (product.beta != T(0)) {
      each_entry(
          [&](int i, int j) { sums[j][i] += times(product.beta, wanted(i, j) ? c(i, j) : T(0)); });
    }
    each_entry([&](int i, int j) {
      if (wanted(i, j)) c(i, j) = product.stored(sums[j][i], row + i == col + j);
    });
  }
};

template <class Exec, class T>
void multiply_interleaved(const Exec& exec, const Product<T>& product) {
  using Kernel = InterleavedProduct<Exec, T>;
  const int tiles = count_tiles(product, Kernel::tile);
  for_each_launch(product, tiles, [&](const Product<T>& part) {
    const int tasks = static_cast<int>(divide_up(part.c.count, Kernel::lanes)) * tiles;
    Kokkos::parallel_for(
        "gabbro::interleaved_product",
        team_policy(exec, divide_up(tasks, Kernel::threads), {Kernel::threads, Kernel::lanes}),
        Kernel{part, tiles, tasks});
  });
}

}  // namespace gabbro::impl
