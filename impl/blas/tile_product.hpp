// The portable product: a team for each tile of C.
#pragma once

#include <gabbro/impl/blas/tiling.hpp>
#include <gabbro/impl/core/workers.hpp>

namespace gabbro::impl {

/// Panels of both operands are packed into scratch, so that only their loads see strides and
/// symmetry. Each worker keeps the sums of a few rows and columns, spread over the tile.
///
/// Without symmetric operands, how a worker loads is the same for every panel, and is worked out
/// once.
template <class Exec, class T, int Tile, bool TakesSymmetric>
struct TileProduct {
  static constexpr int own_rows = Tile > 32 && !is_complex<T> ? 8 : 4;
  static constexpr int own_cols = Tile > 32 && sizeof(T) <= 8 ? 8 : 4;
  static constexpr int workers_down = Tile / own_rows;
  static constexpr int workers_across = Tile / own_cols;
  static constexpr int workers = workers_down * workers_across;
  static constexpr int resident_threads =
      workers == 256 ? 512 : (own_rows == 8 && sizeof(T) == 8 ? 256 : 384);
  // The panels fit the 32 KB of scratch that all backends grant.
  static constexpr int depth = (sizeof(T) > 8 ? 512 : 1024) / Tile;
  static constexpr int pitch = Tile + 1;  // odd, to spread rows over the banks
  static constexpr int scratch_size = 2 * depth * pitch;
  /// Whether the sums fit there too. On the diagonal, the mirror term is then their transpose.
  static constexpr bool can_fold = Tile <= 2 * depth;

  Product<T> product;
  int tiles_per_member;

  KOKKOS_FUNCTION void operator()(const Member<Exec>& team) const {
    multiply(team, team.league_rank() / tiles_per_member, team.league_rank() % tiles_per_member);
  }

  KOKKOS_FORCEINLINE_FUNCTION void multiply(const Member<Exec>& team, int member, int tile) const {
    const TilePosition position = locate_tile(product, tile, Tile);
    const Index i = Index{position.row} * Tile;
    const Index j = Index{position.col} * Tile;
    const Matrix<T> c = product.c[member].from(i, j);
    const auto rows = static_cast<int>(smaller(c.rows, Tile));
    const auto cols = static_cast<int>(smaller(c.cols, Tile));
    const bool diagonal = product.triangular() && i == j;
    const bool folds = can_fold && diagonal && product.adds_mirror;
    const int terms = product.adds_mirror && !folds ? 2 : 1;

    T* const packed_x = team_scratch<T>(team, scratch_size);
    T* const packed_y = packed_x + depth * pitch;
    Workers<Exec, workers, Registers> all(team);
    for (int t = 0; t < terms; ++t) {
      const bool mirror = t == 1;  // in which the operands trade places
      const bool conjugated = mirror && product.hermitian();
      const T alpha = conjugate_if(conjugated, product.w.alpha);
      const Index x_row = mirror ? j : i;
      const Index y_row = mirror ? i : j;
      const auto steps_from = [&](Index k) {
        return static_cast<int>(smaller(product.depth() - k, depth));
      };
      // Each panel is loaded while the one before it is multiplied.
      for (Index k = -depth; k < product.depth(); k += depth) {
        if (k >= 0) {
          all.each([&](int /*worker*/, Registers& own) {
            own.x.pack(mirror ? packed_y : packed_x, conjugated, [](T entry) { return entry; });
            own.y.pack(mirror ? packed_x : packed_y, conjugated,
                       [&](T entry) { return times(alpha, entry); });
          });
          team.team_barrier();
        }
        all.each([&](int worker, Registers& own) {
          if (const Index next = k + depth; next < product.depth()) {
            own.x = load(worker, product.w.x, member, x_row, next, steps_from(next));
            own.y = load(worker, product.w.y, member, y_row, next, steps_from(next));
          }
          if (k >= 0 && row_of(worker) < rows && col_of(worker) < cols) {
            accumulate(packed_x + row_of(worker), packed_y + col_of(worker), steps_from(k),
                       own.sums);
          }
        });
        if (k >= 0) team.team_barrier();
      }
    }
    if constexpr (can_fold) {
      if (folds) fold(team, all, packed_x);
    }
    all.each([&](int worker, Registers& own) { store(worker, own.sums, c, rows, cols, diagonal); });
  }

 private:
  struct Sums {
    T at[own_cols][own_rows];
  };

  /// What one worker brings of a panel.
  struct Share {
    static constexpr int size = Tile * depth / workers;

    T entries[size];
    int first;  // in the packed panel
    int step;
    bool conjugated;

    template <class Scale>
    KOKKOS_FORCEINLINE_FUNCTION void pack(T* panel, bool conjugated_again, Scale scale) const {
      GABBRO_UNROLL
      for (int e = 0; e < size; ++e) {
        panel[first + e * step] = scale(conjugate_if(conjugated != conjugated_again, entries[e]));
      }
    }
  };

  struct Registers {
    Sums sums;
    Share x;
    Share y;
  };

  // Workers form squares of four. A GPU serves two lanes in a square with one read of scratch.
  KOKKOS_FORCEINLINE_FUNCTION static int row_of(unsigned worker) {
    return static_cast<int>(worker % 2 + worker / 4 % (workers_down / 2) * 2);
  }
  KOKKOS_FORCEINLINE_FUNCTION static int col_of(unsigned worker) {
    return static_cast<int>(worker / 2 % 2 + worker / (2 * workers_down) * 2);
  }

  /// visit(sum, i, j) for a worker's sums, with i and j counted from its first.
  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION static void each_sum(Sums& sums, Visit visit) {
    GABBRO_UNROLL
    for (int c = 0; c < own_cols; ++c) {
      GABBRO_UNROLL
      for (int r = 0; r < own_rows; ++r) visit(sums.at[c][r], r * workers_down, c * workers_across);
    }
  }

  /// Neighbouring workers read neighbouring entries. Those past the edge become zeros.
  KOKKOS_FORCEINLINE_FUNCTION static Share load(unsigned worker, const Operand<T>& operand,
                                                int member, Index first_row, Index first_step,
                                                int steps) {
    const Matrix<const T> stored = operand.batch[member];
    const bool symmetric = TakesSymmetric && operand.symmetric();
    const bool above = symmetric && first_row + Tile <= first_step;
    const bool crosses = symmetric && !above && first_row < first_step + depth;
    const Matrix<const T> x = above ? stored.transposed() : stored;
    const auto rows = static_cast<int>(smaller(x.rows - first_row, Tile));
    const bool down = x.column_major();
    const auto i = static_cast<int>(down ? worker % Tile : worker / depth);
    const auto k = static_cast<int>(down ? worker / Tile : worker % depth);
    const int i_step = down ? 0 : workers / depth;
    const int k_step = down ? workers / Tile : 0;
    const auto exists = [&](int e) { return i + e * i_step < rows && k + e * k_step < steps; };

    Share share{{},
                k * pitch + i,
                k_step * pitch + i_step,
                operand.conjugated != (above && operand.hermitian())};
    if (crosses) {
      GABBRO_UNROLL
      for (int e = 0; e < Share::size; ++e) {
        if (!exists(e)) continue;
        // NOLINTBEGIN(bugprone-implicit-widening-of-multiplication-result): within a panel
        share.entries[e] = symmetric_entry(x, operand.hermitian(), first_row + i + e * i_step,
                                           first_step + k + e * k_step);
        // NOLINTEND(bugprone-implicit-widening-of-multiplication-result)
      }
      return share;
    }
    const T* entry = &x(first_row + i, first_step + k);
    const Index stride = i_step * x.row_stride + k_step * x.col_stride;
    const int count = down ? (i < rows ? (steps - k + workers / Tile - 1) / (workers / Tile) : 0)
                           : (k < steps ? (rows - i + workers / depth - 1) / (workers / depth) : 0);
    GABBRO_UNROLL
    for (int e = 0; e < Share::size; ++e, entry += stride) {
      if (e < count) share.entries[e] = *entry;
    }
    return share;
  }

  KOKKOS_FORCEINLINE_FUNCTION static T symmetric_entry(Matrix<const T> lower, bool hermitian,
                                                       Index i, Index k) {
    const T entry = lower(larger(i, k), smaller(i, k));
    return hermitian && i == k ? T(real_part(entry)) : conjugate_if(hermitian && i < k, entry);
  }

  KOKKOS_FORCEINLINE_FUNCTION static void accumulate(const T* x, const T* y, int steps,
                                                     Sums& sums) {
    for (int k = 0; k < steps; ++k, x += pitch, y += pitch) {
      each_sum(sums, [&](T& sum, int i, int j) { sum = multiply_add(x[i], y[j], sum); });
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void fold(const Member<Exec>& team,
                                        Workers<Exec, workers, Registers>& all, T* scratch) const {
    all.each([&](int worker, Registers& own) {
      T* const mine = scratch + col_of(worker) * pitch + row_of(worker);
      each_sum(own.sums, [&](T& sum, int i, int j) { mine[j * pitch + i] = sum; });
    });
    team.team_barrier();
    all.each([&](int worker, Registers& own) {
      const T* const mirror = scratch + row_of(worker) * pitch + col_of(worker);
      each_sum(own.sums, [&](T& sum, int i, int j) {
        sum += conjugate_if(product.hermitian(), mirror[i * pitch + j]);
      });
    });
  }

  KOKKOS_FORCEINLINE_FUNCTION void store(int worker, Sums& sums, Matrix<T> tile, int rows, int cols,
                                         bool diagonal) const {
    const int row = row_of(worker);
    const int col = col_of(worker);
    const Matrix<T> c = tile.from(row, col);
    const auto wanted = [&](int i, int j) {
      return row + i < rows && col + j < cols &&
             (!diagonal || product.in_triangle(row + i, col + j));
    };
    if (product.beta != T(0)) {
      each_sum(sums, [&](T& sum, int i, int j) {
        sum += times(product.beta, wanted(i, j) ? c(i, j) : T(0));
      });
    }
    each_sum(sums, [&](T& sum, int i, int j) {
      if (wanted(i, j)) c(i, j) = product.stored(sum, diagonal && row + i == col + j);
    });
  }
};

}  // namespace gabbro::impl
