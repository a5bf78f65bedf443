// What one warp does with a member's factored strips: update other columns, or solve.
#pragma once

#include <gabbro/impl/core/columns.hpp>
#include <gabbro/impl/core/matrix.hpp>
#include <gabbro/impl/cuda/lu/resident_state.cuh>
#include <gabbro/impl/cuda/mma.cuh>

namespace gabbro::impl::cuda {

/// Brings `columns`, which start at a multiple of eight, up to date with the strip from column j
/// on.
template <class T, int Depth>
__device__ __forceinline__ void apply_strip(ResidentState<T, Depth>& state, int j,
                                            Columns columns) {
  using W = Wide<T>;
  constexpr int pitch = ResidentState<T, Depth>::pitch;
  constexpr int slots = 4 * Depth;  // of eight rows, of which a lane has one each
  constexpr int at_once = is_complex<T> ? 4 : slots;
  const auto index = static_cast<int>(thread_afresh() % warp_size);
  const MmaLane lane{index / 4, index % 4};

  const auto origins =
      *reinterpret_cast<const Pack<std::uint16_t, strip_width>*>(&state.origins[j]);
#pragma unroll 1
  for (int c = columns.begin + index; c < columns.end; c += warp_size) {
    substitute_column(state.pivot_rows(j),
                      [&](int i) -> T& { return state.column(c)[origins.at[i]]; });
  }
  __syncwarp();

  // A lane's two columns are four apart, and so in different banks from its neighbours'.
  const T* const multipliers = state.column(j + lane.member) + lane.group;
  W l[slots][2];
#pragma unroll
  for (int e = 0; e < 2 * slots; ++e) l[e / 2][e % 2] = multipliers[e % 2 * 4 * pitch + e / 2 * 8];
  unsigned open[Depth];
#pragma unroll
  for (int r = 0; r < Depth; ++r) open[r] = state.open_rows[j / strip_width + 1][r] >> lane.group;
  const int rows_of_u[] = {state.origins[j + lane.member], state.origins[j + lane.member + 4]};

#pragma unroll 1
  for (int c = columns.begin; c < columns.end; c += 8) {
    const T* const u = state.column(c + lane.group / 2 + lane.group % 2 * 4);
    const W minus_u[] = {-u[rows_of_u[0]], -u[rows_of_u[1]]};
    T* const entries = state.column(c + lane.member) + lane.group;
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
      __syncwarp();  // keeps the loads together, ahead of the products
#pragma unroll
      for (int e = 0; e < at_once; ++e) {
        const int k = e / (at_once / 2);
        const int i = e % (at_once / 2) * 2;
        sums[i / 2].add(l[first + i][k], l[first + i + 1][k], minus_u[k]);
      }
      each_entry([](MmaSums<W>& sum, int r, int f, T& entry) { entry = T(sum.at(r, f)); });
    }
  }
  __syncwarp();
}

/// b = A^-1 b. A lane has every 32nd row, in their final order.
template <class T, int Depth>
__device__ __forceinline__ void solve_with_resident(ResidentState<T, Depth>& state, Vector<T> b) {
  constexpr int pitch = ResidentState<T, Depth>::pitch;
  const auto lane = static_cast<int>(thread_afresh() % warp_size);
  const auto n = static_cast<int>(b.size);
  const T* rows[Depth];
  T x[Depth];
#pragma unroll
  for (int r = 0; r < Depth; ++r) {
    const int origin = state.origins[smaller(r * warp_size + lane, n - 1)];
    rows[r] = state.column(0) + origin;
    x[r] = b[origin];
  }
  __syncwarp();
#pragma unroll
  for (int top = 0; top < Depth; ++top) {
#pragma unroll 4
    for (int k = top * warp_size; k < smaller(n, (top + 1) * warp_size); ++k) {
      const T solved = from_lane(x[top], k);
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
    const bool moderate = __all_sync(all_lanes, is_moderate(diagonal));
    const auto finished = [&] {
      return moderate ? x[top] * reciprocal : careful_quotient(x[top], diagonal);
    };
#pragma unroll 1
    for (int k = smaller(n, (top + 1) * warp_size) - 1; k >= top * warp_size; --k) {
      const T solved = from_lane(finished(), k);
#pragma unroll
      for (int r = 0; r <= top; ++r) {
        const T next = multiply_add(-rows[r][k * pitch], solved, x[r]);
        x[r] = r * warp_size + lane < k ? next : x[r];
      }
    }
    if (own < n) b[own] = finished();
  }
}

}  // namespace gabbro::impl::cuda
