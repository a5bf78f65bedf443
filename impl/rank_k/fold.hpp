// A rank-2k update as one batched gemm of cuBLAS, and a fold of its result into C.
#pragma once

#include <gabbro/impl/core/team.hpp>
#include <gabbro/impl/core/tuning.hpp>
#include <gabbro/impl/core/workspace.hpp>
#include <gabbro/impl/cuda/cublas.hpp>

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
    const TilePosition position = locate_tile(product, team.league_rank() % tiles_per_member, tile);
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

/// A gemm for W or for its mirror image, whichever cuBLAS takes, with its result yet to be placed.
template <class T>
std::optional<Product<T>> gemm_to_fold(const Product<T>& product) {
  const Index n = product.c.first.rows;
  const Index members =
      smaller(tuning::rank_2k_fold_bytes / (n * n * Index{sizeof(T)}), product.c.count);
  if (!product.adds_mirror || members == 0) return std::nullopt;
  const Term<T> terms[] = {product.w, product.mirror()};
  for (const Term<T>& term : terms) {
    const Product<T> gemm{term, T(0), {{nullptr, n, n, 1, n}, members, n * n}};
    const auto call = as_blas_call_in_place(gemm);
    if (call && cuda::cublas_can_address(*call)) return gemm;
  }
  return std::nullopt;
}

/// As many members at a time as `gemm` has room for.
template <class Exec, class T>
void multiply_and_fold(const Exec& exec, const Product<T>& product, const Product<T>& gemm) {
  using Kernel = Fold<Exec, T>;
  Workspace workspace(exec);
  Batch<T> w = gemm.c;
  w.first.data = workspace.template get<T>(Slot::Fold, w.count * w.stride);
  const int tiles = count_tiles(product, Kernel::tile);
  for (Index first = 0; first < product.c.count; first += w.count) {
    const Index count = smaller(product.c.count - first, w.count);
    const Product<T> part{gemm.w.members(first, count), T(0), w.members(0, count)};
    cuda::call_cublas(exec, as_blas_call_in_place(part).value());
    Kokkos::parallel_for(
        "gabbro::fold",
        team_policy(exec, count * tiles, Kernel::shape, scratch_bytes<T>(Kernel::scratch_size)),
        Kernel{product.members(first, count), w.as_const(), tiles});
  }
}

}  // namespace gabbro::impl
