// What one warp does with a member's factored strips: update other columns, or solve.
#pragma once

#include <gabbro/impl/core/columns.hpp>
#include <gabbro/impl/core/matrix.hpp>
#include <gabbro/impl/dense/lu/batched/strip.hpp>
#include <gabbro/impl/device/mma.hpp>

namespace gabbro::impl::device {

/// Brings `columns`, which start at a multiple of eight, up to date with the strip from column j
/// on.
template <class T, int Depth>
GABBRO_DEVICE void apply_strip(ResidentState<T, Depth>& state, int j, Columns columns) {
  using W = Sum<T>;
  constexpr int pitch = ResidentState<T, Depth>::pitch;
  constexpr int slots = 4 * Depth;  // of eight rows, of which a lane has one each
  constexpr int at_once = is_complex<T> ? 4 : slots;
  const int index = atom::rank_afresh() % warp_size;
  const MmaLane lane = MmaLane::of(index);

  const auto origins =
      *reinterpret_cast<const Pack<std::uint16_t, strip_width>*>(&state.origins[j]);
#pragma unroll 1
  for (int c = columns.begin + index; c < columns.end; c += warp_size) {
    substitute_column(state.pivot_rows(j),
                      [&](int i) -> T& { return state.column(c)[origins.at[i]]; });
  }
  Warp::sync();

  // A lane's two columns are four apart, and so in different banks from its neighbours'.
  const auto l = lane.keep_x<2 * slots>([&](MmaLane of, int e) {
    return W((state.column(j + of.place) + of.quad)[e % 2 * 4 * pitch + e / 2 * 8]);
  });
  unsigned open[Depth];
#pragma unroll
  for (int r = 0; r < Depth; ++r) open[r] = state.open_rows[j / strip_width + 1][r] >> lane.quad;
  int rows_of_u[2][mma_passes];
#pragma unroll
  for (int e = 0; e < 2 * mma_passes; ++e) {
    rows_of_u[e % 2][e / 2] = state.origins[j + lane.for_x(e / 2).place + e % 2 * 4];
  }

#pragma unroll 1
  for (int c = columns.begin; c < columns.end; c += 8) {
    MmaColumns<W> minus_u[2][mma_passes];
#pragma unroll
    for (int e = 0; e < 2 * mma_passes; ++e) {
      minus_u[e % 2][e / 2] = lane.load_y(e / 2, [&](MmaLane of) {
        return W(-state.column(c + of.quad / 2 + of.quad % 2 * 4)[rows_of_u[e % 2][e / 2]]);
      });
    }
    T* const entries = state.column(c + lane.place) + lane.quad;
#pragma unroll
    for (int first = 0; first < slots; first += at_once) {
      MmaSums<W> sums[at_once / 2];
      const auto each_entry = [&](auto visit) {
#pragma unroll
        for (int e = 0; e < 2 * at_once; ++e) {
          const int i = first + e / 2;
          if ((open[i / 4] >> i % 4 * 8 & 1) == 0) continue;
          visit(sums[e / 4], i % 2, e % 2, entries[e % 2 * 4 * pitch + 8 * i]);
        }
      };
      each_entry([](MmaSums<W>& sum, int r, int f, T& entry) { sum.set(r, f, entry); });
      Warp::sync();  // keeps the loads together, ahead of the products
#pragma unroll
      for (int e = 0; e < at_once * mma_passes; ++e) {
        const int i = e % (at_once / 2) * 2;
        const int k = e / (at_once / 2) % 2;
        const int pass = e / at_once;
        sums[i / 2].add(l(pass, 2 * (first + i) + k), l(pass, 2 * (first + i + 1) + k),
                        minus_u[k][pass]);
      }
      each_entry([](MmaSums<W>& sum, int r, int f, T& entry) { entry = T(sum.at(r, f)); });
    }
  }
  Warp::sync();
}

/// b = A^-1 b. A lane has every 32nd row, in their final order.
template <class T, int Depth>
GABBRO_DEVICE void solve_with_resident(ResidentState<T, Depth>& state, Vector<T> b) {
  constexpr int pitch = ResidentState<T, Depth>::pitch;
  const int lane = atom::rank_afresh() % warp_size;
  const auto n = static_cast<int>(b.size);
  const T* rows[Depth];
  T x[Depth];
#pragma unroll
  for (int r = 0; r < Depth; ++r) {
    const int origin = state.origins[smaller(r * warp_size + lane, n - 1)];
    rows[r] = state.column(0) + origin;
    x[r] = b[origin];
  }
  Warp::sync();
#pragma unroll
  for (int top = 0; top < Depth; ++top) {
#pragma unroll 4
    for (int k = top * warp_size; k < smaller(n, (top + 1) * warp_size); ++k) {
      const T solved = Warp::broadcast(x[top], k);
#pragma unroll
      for (int r = top; r < Depth; ++r) {
        const T next = multiply_add(-rows[r][k * pitch], solved, x[r]);
        x[r] = r * warp_size + lane > k ? next : x[r];
      }
    }
  }
#pragma unroll
  for (int top = Depth - 1; top >= 0; --top) {
    const int own = top * warp_size + lane;
    const T diagonal = rows[top][smaller(own, n - 1) * pitch];
    const T reciprocal = moderate_reciprocal(diagonal);
    const bool moderate = Warp::all(is_moderate(diagonal));
    const auto finished = [&] {
      return moderate ? times_reciprocal(x[top], reciprocal) : careful_quotient(x[top], diagonal);
    };
#pragma unroll 1
    for (int k = smaller(n, (top + 1) * warp_size) - 1; k >= top * warp_size; --k) {
      const T solved = Warp::broadcast(finished(), k);
#pragma unroll
      for (int r = 0; r <= top; ++r) {
        const T next = multiply_add(-rows[r][k * pitch], solved, x[r]);
        x[r] = r * warp_size + lane < k ? next : x[r];
      }
    }
    if (own < n) b[own] = finished();
  }
}

}  // namespace gabbro::impl::device
