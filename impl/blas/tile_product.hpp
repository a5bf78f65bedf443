// The portable product: a team for each tile of C.
#pragma once

#include <gabbro/impl/blas/product.hpp>
#include <gabbro/impl/core/team.hpp>

namespace gabbro::impl {

/// Panels of both operands are packed into scratch, so that only the loads see strides. The sums
/// rest in scratch between panels, which lets a team have any size.
template <class Exec, class T>
struct TileProduct {
  static constexpr int tile = 32;
  static constexpr int depth =
      sizeof(T) > 8 ? 8 : 32;             // to fit the 32 KB of scratch that all backends grant
  static constexpr int pitch = tile + 1;  // odd, to spread rows over the banks
  static constexpr int scratch_size = (2 * depth + tile) * pitch;
  static constexpr TeamShape shape{2, 32};

  Product<T> product;
  int tiles_per_member;

  KOKKOS_FUNCTION void operator()(const Member<Exec>& team) const {
    const int member = team.league_rank() / tiles_per_member;
    const TilePosition position = locate(team.league_rank() % tiles_per_member);
    const Index i = Index{position.row} * tile;
    const Index j = Index{position.col} * tile;
    const Matrix<T> whole = product.c[member];
    const auto rows = static_cast<int>(smaller(whole.rows - i, tile));
    const auto cols = static_cast<int>(smaller(whole.cols - j, tile));
    // On the diagonal, the mirror term is the transpose of the sums.
    const bool diagonal = product.triangular() && i == j;
    const int terms = product.triangular() && !diagonal ? 2 : 1;

    T* const sums = team_scratch<T>(team, scratch_size);
    T* const x = sums + tile * pitch;
    T* const y = x + depth * pitch;
    for (int t = 0; t < terms; ++t) {
      const bool mirror = t == 1;  // in which the operands trade places
      for (Index k = 0; k == 0 || k < product.depth(); k += depth) {
        const auto steps = static_cast<int>(smaller(product.depth() - k, depth));
        pack(team, product.w.x.batch[member].block(mirror ? j : i, k, mirror ? cols : rows, steps),
             product.w.y.batch[member].block(mirror ? i : j, k, mirror ? rows : cols, steps),
             mirror ? y : x, mirror ? x : y, mirror && product.hermitian());
        team.team_barrier();
        accumulate(team, x, y, sums, rows, cols, steps, t == 0 && k == 0);
        team.team_barrier();
      }
    }
    store(team, sums, whole.block(i, j, rows, cols), diagonal);
  }

 private:
  static constexpr int group = is_gpu<Exec> ? depth / shape.threads : 1;
  // A thread sums micro x micro entries: adjacent ones for a CPU's SIMD, spread ones on a GPU, so
  // that neighbouring threads read neighbouring words.
  static constexpr int micro = 4;
  static constexpr int micro_tiles = tile / micro;
  static constexpr int micro_origin = is_gpu<Exec> ? 1 : micro;
  static constexpr int micro_spacing = is_gpu<Exec> ? micro_tiles : 1;

  [[nodiscard]] KOKKOS_FUNCTION TilePosition locate(int index) const {
    if (product.triangular()) return triangle_tile(index, product.uplo);
    const auto across = static_cast<int>(divide_up(product.c.first.cols, tile));
    return {index / across, index % across};
  }

  /// Both panels in one pass, so that a GPU waits for memory once. Rows that a micro-tile reads
  /// past the edge become zeros.
  KOKKOS_FORCEINLINE_FUNCTION void pack(const Member<Exec>& team, Matrix<const T> x,
                                        Matrix<const T> y, T* packed_x, T* packed_y,
                                        bool conjugated) const {
    const Term<T>& w = product.w;
    const T alpha = conjugate_if(conjugated, w.alpha);
    struct Entries {
      T x;
      T y;
    };
    const auto x_rows = static_cast<int>(x.rows);
    const auto y_rows = static_cast<int>(y.rows);
    transfer_block<group>(
        team, is_gpu<Exec> ? tile : divide_up(larger(x_rows, y_rows), micro) * micro,
        static_cast<int>(x.cols), x.column_major(),
        [&](int i, int k) {
          return Entries{i < x_rows ? x(i, k) : T(0), i < y_rows ? y(i, k) : T(0)};
        },
        [&](int i, int k, Entries entries) {
          packed_x[k * pitch + i] = conjugate_if(w.x.conjugated != conjugated, entries.x);
          packed_y[k * pitch + i] =
              times(alpha, conjugate_if(w.y.conjugated != conjugated, entries.y));
        });
  }

  KOKKOS_FORCEINLINE_FUNCTION static void accumulate(const Member<Exec>& team, const T* x,
                                                     const T* y, T* sums, int rows, int cols,
                                                     int steps, bool from_zero) {
    Kokkos::parallel_for(Kokkos::TeamVectorRange(team, micro_tiles * micro_tiles), [&](int task) {
      const int i = task % micro_tiles * micro_origin;
      const int j = task / micro_tiles * micro_origin;
      if (i >= rows || j >= cols) return;
      const auto each_entry = [](auto visit) {
        GABBRO_UNROLL
        for (int c = 0; c < micro; ++c) {
          GABBRO_UNROLL
          for (int r = 0; r < micro; ++r)
            visit(c * micro + r, r * micro_spacing, c * micro_spacing);
        }
      };
      T* const mine = sums + j * pitch + i;
      T sum[micro * micro] = {};
      if (!from_zero) each_entry([&](int e, int r, int c) { sum[e] = mine[c * pitch + r]; });
      for (int k = 0; k < steps; ++k) {
        each_entry([&](int e, int r, int c) {
          sum[e] = multiply_add(x[k * pitch + i + r], y[k * pitch + j + c], sum[e]);
        });
      }
      each_entry([&](int e, int r, int c) { mine[c * pitch + r] = sum[e]; });
    });
  }

  KOKKOS_FORCEINLINE_FUNCTION void store(const Member<Exec>& team, const T* sums, Matrix<T> c,
                                         bool diagonal) const {
    const auto wanted = [&](int i, int j) { return !diagonal || product.in_triangle(i, j); };
    const bool reads_c = product.beta != T(0);
    transfer_block<group>(
        team, static_cast<int>(c.rows), static_cast<int>(c.cols), c.column_major(),
        [&](int i, int j) { return reads_c && wanted(i, j) ? c(i, j) : T(0); },
        [&](int i, int j, T old) {
          if (!wanted(i, j)) return;
          T sum = sums[j * pitch + i];
          if (diagonal) sum += conjugate_if(product.hermitian(), sums[i * pitch + j]);
          c(i, j) = product.stored(sum + times(product.beta, old), diagonal && i == j);
        });
  }
};

}  // namespace gabbro::impl
