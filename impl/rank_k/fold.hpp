#pragma once

#include <gabbro/impl/blas/product.hpp>
#include <gabbro/impl/core/team.hpp>

namespace gabbro::impl {

/// Finishes a rank-2k update from a whole W: C = W + W^T + beta C, or with W^H. A team takes a
/// tile, and turns its mirror image over in scratch.
template <class Exec, class T>
struct Fold {
  static constexpr int tile = 32;
  static constexpr int pitch = tile + 1;
  static constexpr int scratch_size = tile * pitch;
  static constexpr TeamShape shape{4, 32};

  Product<T> product;
  Batch<const T> w;
  int tiles_per_member;

  KOKKOS_FUNCTION void operator()(const Member<Exec>& team) const {
    constexpr int group = loads_in_flight<Exec>;
    const int member = team.league_rank() / tiles_per_member;
    const TilePosition position =
        triangle_tile(team.league_rank() % tiles_per_member, product.uplo);
    const int row = position.row * tile;
    const int col = position.col * tile;
    const Matrix<T> c = product.c[member].from(row, col);
    const Matrix<const T> direct = w[member].from(row, col);
    const Matrix<const T> mirror = w[member].transposed().from(row, col);
    const auto rows = static_cast<int>(smaller(c.rows, tile));
    const auto cols = static_cast<int>(smaller(c.cols, tile));
    const auto wanted = [&](int i, int j) { return product.in_triangle(row + i, col + j); };

    T* const sums = team_scratch<T>(team, scratch_size);
    transfer_block<group>(
        team, rows, cols, mirror.column_major(), [&](int i, int j) { return mirror(i, j); },
        [&](int i, int j, T value) {
          sums[j * pitch + i] = conjugate_if(product.hermitian(), value);
        });
    team.team_barrier();
    const bool reads_c = product.beta != T(0);
    transfer_block<group>(
        team, rows, cols, c.column_major(),
        [&](int i, int j) {
          return direct(i, j) + times(product.beta, reads_c && wanted(i, j) ? c(i, j) : T(0));
        },
        [&](int i, int j, T value) {
          if (!wanted(i, j)) return;
          c(i, j) = product.stored(value + sums[j * pitch + i], row + i == col + j);
        });
  }
};

}  // namespace gabbro::impl
