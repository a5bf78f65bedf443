// What one warp does with a member's factored strips: update other columns, or solve.
#pragma once

#include <gabbro/impl/core/columns.hpp>
#include <gabbro/impl/core/matrix.hpp>
#include <gabbro/impl/cuda/lu/batched_pivot.cuh>
#include <gabbro/impl/cuda/lu/batched_storage.cuh>

namespace gabbro::impl::cuda {

/// Finishes a strip's rows of U, with a lane for each column. This is true substitution: a product
/// with an inverse would lose accuracy.
template <class T, int Depth>
__device__ __forceinline__ void substitute_strip(const MemberMemory<T, Depth>& memory, int first,
                                                 Columns columns, int lane) {
  using Shape = MemberShape<T, Depth>;
  const auto origins =
      *reinterpret_cast<const Pack<std::uint16_t, Shape::strip>*>(&memory.tables.origins[first]);
  const auto* const l = memory.pivot_rows(first);
#pragma unroll 1
  for (int c = columns.begin + lane; c < columns.end; c += warp_size) {
    T* const column = memory.panel + c * Shape::pitch;
    T x[Shape::strip];
#pragma unroll
    for (int i = 0; i < Shape::strip; ++i) x[i] = column[origins.at[i]];
#pragma unroll
    for (int i = 1; i < Shape::strip; ++i) {
      const auto row = l[i];
#pragma unroll
      for (int k = 0; k < i; ++k) x[i] = multiply_add(-row.at[k], x[k], x[i]);
    }
#pragma unroll
    for (int i = 1; i < Shape::strip; ++i) column[origins.at[i]] = x[i];
  }
  __syncwarp();
}

/// Part of L in a warp's registers, for the tensor cores: 8 Slots rows, by up to 4 Steps columns. A
/// lane has one row in each slot, and one column in each step.
template <class T, int Depth, int Slots, int Steps>
class Multipliers {
 public:
  static constexpr int pitch = MemberShape<T, Depth>::pitch;

  /// `row_of(slot)` is the lane's row. `columns` start at the member's column `first`.
  template <class RowOf>
  __device__ __forceinline__ Multipliers(const MemberMemory<T, Depth>& memory, MmaLane lane,
                                         const T* columns, int first, int steps, RowOf row_of)
      : memory_(memory), lane_(lane), first_(first), steps_(steps) {
#pragma unroll
    for (int k = 0; k < Steps; ++k) {
#pragma unroll
      for (int i = 0; i < Slots; ++i) {
        l_[i][k] = k < steps ? columns[(4 * k + lane.member) * pitch + row_of(i)] : T(0);
      }
    }
  }

  /// Subtracts L U from the panel's `columns`, which come in eights or are one strip of four, in
  /// the rows of the slots for which `wanted(slot)`.
  template <class RowOf, class Wanted>
  __device__ __forceinline__ void subtract(Columns columns, RowOf row_of, Wanted wanted) const {
    int origins[Steps];
#pragma unroll
    for (int k = 0; k < Steps; ++k)
      origins[k] = memory_.tables.origins[first_ + (k < steps_ ? 4 * k : 0) + lane_.member];
#pragma unroll 1
    for (int c = columns.begin; c < columns.end; c += 8) {
      // A lane's sums are four columns apart, and so in different banks from its neighbours'.
      const int apart = MemberShape<T, Depth>::strip == 8 || c + 8 <= columns.end ? 4 * pitch : 0;
      const T* const u = memory_.panel + (c + lane_.group / 2) * pitch + lane_.group % 2 * apart;
      W minus_u[Steps];
#pragma unroll
      for (int k = 0; k < Steps; ++k) minus_u[k] = k < steps_ ? -u[origins[k]] : T(0);
      T* const entries = memory_.panel + (c + lane_.member) * pitch;
#pragma unroll
      for (int first = 0; first < Slots; first += at_once) {
        MmaSums<W> sums[at_once / 2];
        const auto each_entry = [&](auto visit) {
#pragma unroll
          for (int e = 0; e < 2 * at_once; ++e) {
            const int i = first + e / 2;
            if (wanted(i) && (e % 2 == 0 || apart != 0))
              visit(sums[e / 4], i % 2, e % 2, entries[e % 2 * apart + row_of(i)]);
          }
        };
        each_entry([](MmaSums<W>& sum, int r, int f, T& entry) { sum.set(r, f, entry); });
        __syncwarp();  // keeps the loads together, ahead of the products
#pragma unroll
        for (int e = 0; e < Steps * at_once / 2; ++e) {
          const int k = e / (at_once / 2);
          const int i = e % (at_once / 2) * 2;
          sums[i / 2].add(l_[first + i][k], l_[first + i + 1][k], minus_u[k]);
        }
        each_entry([](MmaSums<W>& sum, int r, int f, T& entry) { entry = T(sum.at(r, f)); });
      }
    }
    __syncwarp();
  }

 private:
  using W = Wide<T>;
  static constexpr int at_once = Slots % 8 == 0 && !is_complex<T> ? 8 : smaller(Slots, 4);

  const MemberMemory<T, Depth>& memory_;
  MmaLane lane_;
  int first_;
  int steps_;
  W l_[Slots][Steps];
};

__device__ inline MmaLane mma_lane_afresh() {
  const auto lane = static_cast<int>(thread_afresh() % warp_size);
  return {lane / 4, lane % 4};
}

/// Brings the panel's `columns` up to date with one of its strips, which is at `strip`, and starts
/// at the member's column `first`.
template <class T, int Depth>
__device__ __forceinline__ void apply_strip(const MemberMemory<T, Depth>& memory, const T* strip,
                                            int first, Columns columns) {
  constexpr int width = MemberShape<T, Depth>::strip;
  const MmaLane lane = mma_lane_afresh();
  const auto row_of = [&](int i) { return 8 * i + lane.group; };
  const Multipliers<T, Depth, 4 * Depth, width / 4> l(memory, lane, strip, first, width / 4,
                                                      row_of);
  substitute_strip(memory, first, columns, 4 * lane.group + lane.member);
  unsigned open[Depth];
#pragma unroll
  for (int r = 0; r < Depth; ++r)
    open[r] = memory.tables.open_rows[first / width + 1][r] >> lane.group;
  l.subtract(columns, row_of, [&](int i) { return (open[i / 4] >> i % 4 * 8 & 1) != 0; });
}

/// The first half of applying columns of earlier panels: finishes the `earlier` columns' rows of U
/// in the panel's `columns`.
template <class T, int Depth>
__device__ __forceinline__ void solve_for_rows_of_u(const MemberMemory<T, Depth>& memory,
                                                    const T* factors, Columns earlier,
                                                    Columns columns) {
  using Shape = MemberShape<T, Depth>;
  constexpr int slots = Shape::applied_together / 8;
  const MmaLane lane = mma_lane_afresh();
  const auto position = [&](int i) { return earlier.begin + 8 * i + lane.group; };
  int rows[slots];
#pragma unroll
  for (int i = 0; i < slots; ++i)
    rows[i] = memory.tables.origins[smaller(position(i), earlier.end - 1)];
  const auto row_of = [&](int i) { return rows[i]; };
#pragma unroll 1
  for (int first = earlier.begin; first < earlier.end; first += Shape::strip) {
    const int next = first + Shape::strip;
    const Multipliers<T, Depth, slots, Shape::strip / 4> l(
        memory, lane, factors + first * Shape::pitch, first,
        next < earlier.end ? Shape::strip / 4 : 0, row_of);
    substitute_strip(memory, first, columns, 4 * lane.group + lane.member);
    if (next == earlier.end) break;
    l.subtract(columns, row_of,
               [&](int i) { return position(i) >= next && position(i) < earlier.end; });
  }
}

/// The second half, after a barrier: updates those of 32 rows that were not yet pivots.
template <class T, int Depth>
__device__ __forceinline__ void update_open_rows(const MemberMemory<T, Depth>& memory,
                                                 const T* factors, Columns earlier, int r,
                                                 Columns columns) {
  using Shape = MemberShape<T, Depth>;
  const MmaLane lane = mma_lane_afresh();
  const unsigned open = memory.tables.open_rows[earlier.end / Shape::strip][r];
  if (open == 0) return;
  const auto row_of = [&](int i) { return r * warp_size + 8 * i + lane.group; };
  const Multipliers<T, Depth, 4, Shape::applied_together / 4> l(
      memory, lane, factors + earlier.begin * Shape::pitch, earlier.begin, earlier.width() / 4,
      row_of);
  l.subtract(columns, row_of, [&](int i) { return (open >> lane.group >> 8 * i & 1) != 0; });
}

/// b = A^-1 b, for a member that is one panel. A lane has every 32nd row, in their final order.
template <class T, int Depth>
__device__ __forceinline__ void solve_with_panel(const MemberMemory<T, Depth>& memory,
                                                 Vector<T> b) {
  constexpr int pitch = MemberShape<T, Depth>::pitch;
  const auto lane = static_cast<int>(thread_afresh() % warp_size);
  const auto n = static_cast<int>(b.size);
  const T* rows[Depth];
  T x[Depth];
#pragma unroll
  for (int r = 0; r < Depth; ++r) {
    const int origin = memory.tables.origins[smaller(r * warp_size + lane, n - 1)];
    rows[r] = memory.panel + origin;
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
