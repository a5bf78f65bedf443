// A rank-2k update as one batched gemm of the vendor's, and a fold of its result into C.
#pragma once

#include <gabbro/impl/core/workers.hpp>
#include <gabbro/impl/core/workspace.hpp>
#include <gabbro/impl/dense/blas/batched/tuning.hpp>
#include <gabbro/impl/dense/blas/multiply.hpp>
#include <gabbro/impl/dense/blas/tiling.hpp>
#include <gabbro/impl/device/vendor_blas.hpp>

namespace gabbro::impl {

/// Finishes a rank-2k update from a whole W: C = W + W^T + beta C, or with W^H. A team takes a
/// tile, and turns its mirror image over in scratch.
template <class Exec, class T>
struct Fold {
  static constexpr int tile = 32;
  static constexpr int pitch = tile + 1;
  static constexpr int scratch_size = tile * pitch;
  static constexpr int workers = 128;
  static constexpr int own_cols = tile * tile / workers;

  Product<T> product;
  Batch<const T> w;
  int tiles_per_member;

  KOKKOS_FUNCTION void operator()(const TeamHandle<Exec>& team) const {
    // Backwards, as the end of W is still in the cache.
    const int rank = team.league_size() - 1 - team.league_rank();
    const int member = rank / tiles_per_member;
    const TilePosition position = locate_tile(product, rank % tiles_per_member, tile);
    const int row = position.row * tile;
    const int col = position.col * tile;
    const Matrix<T> c = product.c[member].from(row, col);
    const Matrix<const T> direct = w[member].from(row, col);
    const Matrix<const T> opposite = w[member].from(col, row);
    const auto wanted = [&](int i, int j) {
      return i < c.rows && j < c.cols && product.in_triangle(row + i, col + j);
    };
    const auto each_entry = [](int worker, auto visit) {
      GABBRO_UNROLL
      for (int e = 0; e < own_cols; ++e)
        visit(e, worker % tile, worker / tile + e * (workers / tile));
    };

    T* const mirror = team_scratch<T>(team, scratch_size);
    Workers<Exec, workers, Loaded> all(team);
    all.each([&](int worker, Loaded& own) {
      each_entry(worker, [&](int e, int i, int j) {
        if (wanted(j, i)) own.opposite[e] = opposite(i, j);
        if (wanted(i, j)) own.direct[e] = direct(i, j);
        if (wanted(i, j) && product.beta != T(0)) own.c[e] = c(i, j);
      });
      each_entry(worker, [&](int e, int i, int j) {
        mirror[i * pitch + j] = conjugate_if(product.hermitian(), own.opposite[e]);
      });
    });
    team.team_barrier();
    all.each([&](int worker, Loaded& own) {
      each_entry(worker, [&](int e, int i, int j) {
        const T sum = own.direct[e] + mirror[j * pitch + i] + times(product.beta, own.c[e]);
        if (wanted(i, j)) c(i, j) = product.stored(sum, row + i == col + j);
      });
    });
  }

 private:
  struct Loaded {
    T opposite[own_cols];
    T direct[own_cols];
    T c[own_cols];
  };
};

/// A gemm for W or for its mirror image, whichever the vendor takes, with its result yet to be
/// placed.
template <class T>
std::optional<Product<T>> gemm_to_fold(const Product<T>& product) {
  const Index n = product.c.first.rows;
  const Index members =
      smaller(tuning::product_sums_bytes / (n * n * Index{sizeof(T)}), product.c.count);
  if (!product.adds_mirror || members == 0) return std::nullopt;
  const Term<T> terms[] = {product.w, product.mirror()};
  for (const Term<T>& term : terms) {
    const Product<T> gemm{term, T(0), {{nullptr, n, n, 1, n}, members, n * n}};
    const auto call = as_blas_call_in_place(gemm);
    if (call && device::blas_takes(*call)) return gemm;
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
    if (!device::call_blas(exec, as_blas_call_in_place(part).value()))
      multiply_portably(exec, part);
    Kokkos::parallel_for(
        "gabbro::fold",
        team_policy(exec, count * tiles, {Kernel::workers}, scratch_bytes<T>(Kernel::scratch_size)),
        Kernel{product.members(first, count), w.as_const(), tiles});
  }
}

}  // namespace gabbro::impl
