// A team's tile of C: into scratch, where it meets the sums, and back.
#pragma once

#include <gabbro/impl/dense/blas/tiles/tile_shape.hpp>
#include <gabbro/impl/dense/blas/tiling.hpp>

namespace gabbro::impl::device {

/// If a team takes several members, a thread copies for one and sums for another.
template <class Shape>
class TileOfC {
  using T = typename Shape::T;
  using Sums = typename Shape::Sums;
  using Square = TileSquare<T>;
  using Copy = typename Shape::CCopy;

 public:
  /// A lane's entries of the square at (row, col) of the tile, by columns.
  struct Share {
    int row;
    int col;
    Pack<T, 2> at[4];
  };

  const Product<T>& product;
  int member;  // that this thread copies
  int row;
  int col;
  T* copied_ring;  // the tile is at its start
  T* summed_ring;

  GABBRO_DEVICE TileOfC(const Product<T>& of, int first_member, TilePosition position, T* rings,
                        int ring_size)
      : product(of),
        member(first_member + Copy::panel()),
        row(position.row * Shape::size),
        col(position.col * Shape::size),
        copied_ring(rings + Copy::panel() * ring_size),
        summed_ring(rings + (Shape::together > 1 ? Team::warp() / Sums::warps : 0) * ring_size) {}

  [[nodiscard]] GABBRO_DEVICE bool has_member() const {
    return Shape::together == 1 || member < product.c.count;
  }
  // Those of C from the tile's first on.
  [[nodiscard]] GABBRO_DEVICE int rows() const {
    return static_cast<int>(product.c.first.rows) - row;
  }
  [[nodiscard]] GABBRO_DEVICE int cols() const {
    return static_cast<int>(product.c.first.cols) - col;
  }

  /// Copies a stage's columns, from j on. Runs that the diagonal crosses are read whole.
  template <CopyPhase Phase>
  GABBRO_DEVICE void fetch(int j, typename Copy::V* held) const {
    const Columns own = columns_of(Copy::row(), Shape::run, j + Copy::col());
    Copy::template fill<Phase>(copied_ring + j * Copy::pitch, first_run(j),
                               product.c.first.col_stride, own.begin,
                               product.beta == T(0) ? 0 : own.end, held);
  }

  /// C = W + beta C.
  GABBRO_DEVICE void update(const Share (&w)[Sums::squares]) const {
    const bool folds = product.adds_mirror && row == col;
    if (folds) {
#pragma unroll
      for (const Share& share : w) {
        if (has_square(share.col, share.row)) add_mirror_image(share);
      }
      Team::sync();
    }
    const T beta = folds ? T(1) : product.beta;
#pragma unroll
    for (const Share& share : w) {
      if (has_square(share.row, share.col)) add(share, beta);
    }
    if constexpr (Shape::together > 1) store_side_by_side();
  }

 private:
  struct Columns {
    int begin;
    int end;
  };

  [[nodiscard]] GABBRO_DEVICE bool diagonal() const { return product.triangular() && row == col; }
  [[nodiscard]] GABBRO_DEVICE bool lower() const { return product.uplo == Uplo::Lower; }

  /// Counted from j, the columns in which C has any of the tile's `height` rows from i on.
  [[nodiscard]] GABBRO_DEVICE Columns columns_of(int i, int height, int j) const {
    const int begin = diagonal() && !lower() ? i : 0;
    const int end = diagonal() && lower() ? i + height : cols();
    return {begin - j, has_member() && i < rows() ? end - j : 0};
  }

  [[nodiscard]] GABBRO_DEVICE bool has_square(int i, int j) const {
    return (i < rows()) & (j < cols()) & (!diagonal() | product.in_triangle(i, j));
  }

  [[nodiscard]] GABBRO_DEVICE T* staged(int i, int j) const {
    return summed_ring + i + j * Copy::pitch;
  }

  [[nodiscard]] GABBRO_DEVICE Matrix<T> from(int i, int j) const {
    Matrix<T> c = product.c[member];
    if (Shape::run > 1) c.row_stride = 1;
    return c.from(row + i, col + j);
  }
  [[nodiscard]] GABBRO_DEVICE T* first_run(int j) const {
    return from(Copy::row(), j + Copy::col()).data;
  }

  /// Turns a square of the staged C into beta C + W^T, or beta C + W^H.
  GABBRO_DEVICE void add_mirror_image(const Share& w) const {
    T* const mine = staged(w.col + Square::col(lane_.place, 0), w.row + Square::row(lane_.quad, 0));
    constexpr int run = is_complex<T> ? 1 : 4;
#pragma unroll
    for (int e = 0; e < 8; e += run) {
      auto& entries = *reinterpret_cast<Pack<T, run>*>(mine + Square::col(0, e % 4) +
                                                       Square::row(0, e / 4) * Copy::pitch);
      Pack<T, run> updated = entries;
#pragma unroll
      for (int c = 0; c < run; ++c) {
        updated.at[c] = times(product.beta, updated.at[c]) +
                        conjugate_if(product.hermitian(), w.at[e % 4 + c].at[e / 4]);
      }
      entries = updated;
    }
  }

  /// Results go straight to C, unless they must leave side by side.
  GABBRO_DEVICE void add(const Share& w, T beta) const {
    constexpr int gap = Square::row(0, 1);
    const int i = w.row + Square::row(lane_.quad, 0);
    const int j = w.col + Square::col(lane_.place, 0);
    T* const old = staged(i, j);
    const auto write = [&](auto wanted) {
      Matrix<T> to = from(i, j);
#pragma unroll
      for (int c = 0; c < 4; ++c) {
        const int right = Square::col(0, c);
        T* const column = old + right * Copy::pitch;
        Pack<T, 2> pair = load_pair<(gap == 1)>(column, gap, true, true);
#pragma unroll
        for (int r = 0; r < 2; ++r) {
          pair.at[r] = product.stored(w.at[c].at[r] + times(beta, pair.at[r]),
                                      row + i + r * gap == col + j + right);
          if (Shape::together > 1) column[r * gap] = pair.at[r];
        }
        if (Shape::together > 1) continue;
        to.data = atom::keep_address(c == 0 ? to.data : &to(0, right - Square::col(0, c - 1)));
        store_pair<(Shape::run > 1 && gap == 1)>(to.data, gap * to.row_stride, pair,
                                                 wanted(0, right), wanted(1, right));
      }
    };
    if (Shape::together > 1 ||
        (!(diagonal() && w.row == w.col) && w.row + 16 <= rows() && w.col + 16 <= cols())) {
      return write([](int /*r*/, int /*right*/) { return true; });
    }
    const Columns own[] = {columns_of(i, 1, j), columns_of(i + gap, 1, j)};
    write([&](int r, int right) { return (right >= own[r].begin) & (right < own[r].end); });
  }

  GABBRO_DEVICE void store_side_by_side() const {
    Team::sync();
#pragma unroll
    for (int j = 0; j < Shape::size; j += Shape::c_cols) {
      const Columns own = columns_of(Copy::row(), 1, j + Copy::col());
      Copy::store(first_run(j), product.c.first.col_stride, copied_ring + j * Copy::pitch,
                  own.begin, own.end);
    }
  }

  MmaLane lane_;
};

}  // namespace gabbro::impl::device
