// The one description of gemm, syr2k and her2k that every path takes.
#pragma once

#include <gabbro/flags.hpp>
#include <gabbro/impl/core/matrix.hpp>

#include <limits>

namespace gabbro::impl {

enum class Symmetry { General, Symmetric, Hermitian };

/// Its members are rows x depth.
template <class T>
struct Operand {
  Batch<const T> batch;
  bool conjugated = false;
};

/// W = alpha X Y^T.
template <class T>
struct Term {
  T alpha;
  Operand<T> x;
  Operand<T> y;

  [[nodiscard]] Term members(Index first, Index count) const {
    return {alpha,
            {x.batch.members(first, count), x.conjugated},
            {y.batch.members(first, count), y.conjugated}};
  }
};

/// C = W + beta C if General. Otherwise C = W + W^T + beta C, or W + W^H + beta C, on one triangle.
template <class T>
struct Product {
  Term<T> w;
  T beta;
  Batch<T> c;
  Symmetry symmetry = Symmetry::General;
  Uplo uplo = Uplo::Lower;

  [[nodiscard]] KOKKOS_FUNCTION Index depth() const { return w.x.batch.first.cols; }
  [[nodiscard]] KOKKOS_FUNCTION bool triangular() const { return symmetry != Symmetry::General; }
  [[nodiscard]] KOKKOS_FUNCTION bool hermitian() const {
    return is_complex<T> && symmetry == Symmetry::Hermitian;
  }

  /// W^T or W^H as a term of its own.
  [[nodiscard]] KOKKOS_FUNCTION Term<T> mirror() const {
    return {conjugate_if(hermitian(), w.alpha),
            {w.y.batch, w.y.conjugated != hermitian()},
            {w.x.batch, w.x.conjugated != hermitian()}};
  }

  /// The same update, stated for C^T.
  [[nodiscard]] Product transposed() const {
    return {{w.alpha, w.y, w.x},
            beta,
            c.transposed(),
            symmetry,
            uplo == Uplo::Lower ? Uplo::Upper : Uplo::Lower};
  }

  [[nodiscard]] Product members(Index first, Index count) const {
    return {w.members(first, count), beta, c.members(first, count), symmetry, uplo};
  }

  [[nodiscard]] KOKKOS_FUNCTION bool in_triangle(int i, int j) const {
    return (i - j) * (uplo == Uplo::Lower ? 1 : -1) >= 0;
  }

  /// An entry as it is stored: a Hermitian diagonal is real.
  [[nodiscard]] KOKKOS_FUNCTION T stored(T entry, bool on_diagonal) const {
    return hermitian() && on_diagonal ? T(real_part(entry)) : entry;
  }
};

struct TilePosition {
  int row;
  int col;
};

/// Counts the tiles of a triangle, outwards from its first corner.
KOKKOS_INLINE_FUNCTION TilePosition triangle_tile(int index, Uplo uplo) {
  int line = 0;
  while (index > line) index -= ++line;
  return uplo == Uplo::Lower ? TilePosition{line, index} : TilePosition{index, line};
}

template <class T>
int count_tiles(const Product<T>& product, int tile) {
  const Index rows = divide_up(product.c.first.rows, tile);
  return static_cast<int>(product.triangular() ? rows * (rows + 1) / 2
                                               : rows * divide_up(product.c.first.cols, tile));
}

/// Calls `launch` on parts of the batch whose tiles an int can count.
template <class T, class Launch>
void for_each_launch(const Product<T>& product, int tiles_per_member, Launch launch) {
  const Index most = larger(std::numeric_limits<int>::max() / 2 / tiles_per_member, 1);
  for (Index first = 0; first < product.c.count; first += most) {
    launch(product.members(first, smaller(most, product.c.count - first)));
  }
}

}  // namespace gabbro::impl
