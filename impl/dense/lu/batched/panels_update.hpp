// How strips are applied to a panel. A warp has 32 of its rows, in four slots of eight.
#pragma once

#include <gabbro/impl/dense/lu/batched/strip.hpp>
#include <gabbro/impl/device/mma.hpp>

namespace gabbro::impl::device {

/// A lane's part of its warp's rows: one in each slot, and two adjacent columns in every eight.
struct TileLane {
  int thread = atom::rank_afresh();
  int lane = thread % warp_size;
  MmaLane mma = MmaLane::of(lane);
  int col = 2 * mma.place;
  // Neighbouring quads are four rows apart, and so in different banks.
  int first_row = thread - lane + mma.quad % 2 * 4 + mma.quad / 2;

  [[nodiscard]] GABBRO_DEVICE int row(int slot) const { return first_row + 8 * slot; }
};

/// A lane's pair of entries in each slot, given those in the first.
template <int Pitch, class T>
GABBRO_DEVICE void load_pairs(const T* first, Pack<T, 2> (&pairs)[4]) {
#pragma unroll
  for (int slot = 0; slot < 4; ++slot) {
    pairs[slot] = *reinterpret_cast<const Pack<T, 2>*>(first + 8 * slot * Pitch);
  }
}

/// Eight columns of a warp's rows, as the sums of a product.
template <class T>
struct TileColumns {
  using Pair = Pack<T, 2>;

  MmaSums<Sum<T>> halves[2];

  GABBRO_DEVICE void load(int slot, const T* entries) {
    const Pair pair = *reinterpret_cast<const Pair*>(entries);
    halves[slot / 2].set(slot % 2, 0, pair.at[0]);
    halves[slot / 2].set(slot % 2, 1, pair.at[1]);
  }

  GABBRO_DEVICE void store(int slot, T* entries) const {
    const MmaSums<Sum<T>>& half = halves[slot / 2];
    *reinterpret_cast<Pair*>(entries) = {{T(half.at(slot % 2, 0)), T(half.at(slot % 2, 1))}};
  }
};

/// Takes L U from Parts times eight columns. Entry k of a lane's pairs of L meets the row of U
/// that starts at u_row(pass, k).
template <int Parts, class T, class URow>
GABBRO_DEVICE void subtract_strip(MmaLane lane, TileColumns<T>* sums, const Pack<T, 2> (&l)[4],
                                  URow u_row) {
  using W = Sum<T>;
#pragma unroll
  for (int step = 0; step < 2 * mma_passes; ++step) {
    const int k = step % 2;
    const int pass = step / 2;
    W x[4];
#pragma unroll
    for (int slot = 0; slot < 4; ++slot) x[slot] = lane.share_x(pass, W(l[slot].at[k]));
#pragma unroll
    for (int p = 0; p < Parts; ++p) {
      const auto y =
          lane.load_y(pass, [&](MmaLane of) { return -W(u_row(pass, k)[8 * p + of.quad]); });
      sums[p].halves[0].add(x[0], x[1], y);
      sums[p].halves[1].add(x[2], x[3], y);
    }
  }
}

/// Brings the panel up to date with the `first` columns before it. Its sums stay in registers, and
/// each strip's rows leave them when they are ready to become U. `earlier` has the multipliers: for
/// each panel, a row of them for each row of A.
template <class T, class State>
GABBRO_DEVICE void apply_earlier_panels(State& state, const T* earlier, int first, int cols) {
  constexpr int parts = State::width / 8;
  const TileLane lane;
  const int top = Team::warp() * warp_size;
  T* const own = state.panel_row(lane.row(0)) + lane.col;
  TileColumns<T> sums[parts];
  unsigned sources[4];
#pragma unroll
  for (int slot = 0; slot < 4; ++slot) {
    sources[slot] = state.origins[lane.row(slot)] * State::width + lane.col;
#pragma unroll
    for (int p = 0; p < parts; ++p) sums[p].load(slot, own + 8 * slot * State::pitch + 8 * p);
  }
  const auto store_slots = [&](auto wanted) {
#pragma unroll
    for (int slot = 0; slot < 4; ++slot) {
      if (!wanted(top + 8 * slot)) continue;
#pragma unroll
      for (int p = 0; p < parts; ++p) sums[p].store(slot, own + 8 * slot * State::pitch + 8 * p);
    }
  };

  // Until a slot's sums return, its place holds the multipliers that it needs next.
  using Pair = Pack<T, 2>;
  const auto start_copy = [&](int k) {
    const T* const strip =
        earlier + k / State::width * (State::width * Team::size()) + k % State::width;
#pragma unroll
    for (int slot = 0; slot < 4; ++slot) {
      if (k >= first || top + 8 * slot <= k) continue;
#pragma unroll
      for (int e = 0; e < 2; e += State::run) {
        using V = std::conditional_t<sizeof(T) == 16, T, Pair>;
        atom::copy_async(reinterpret_cast<V*>(own + 8 * slot * State::pitch + k % State::width + e),
                         reinterpret_cast<const V*>(strip + sources[slot] + e), true);
      }
    }
    atom::commit_copies();
  };
#pragma unroll
  for (int k = 0; k < State::width; k += strip_width) start_copy(k);

#pragma unroll 1
  for (int k = 0; k < first; k += strip_width) {
    const bool below = top + warp_size > k + strip_width;
    Pair l[4];
    if (below) {
      atom::wait_for_copies<parts - 1>();
      load_pairs<State::pitch>(own + k % State::width, l);
    }
    if (k >= top && k < top + warp_size) {
      store_slots([&](int row) { return row == k; });
      Warp::sync();
      if (lane.lane < cols) {
        substitute_column(state.pivot_rows(Team::size()) + k,
                          [&](int i) -> T& { return state.panel_row(k + i)[lane.lane]; });
      }
    }
    Team::sync();
    if (!below) continue;
    const auto subtract_from = [&](int part) {
      subtract_strip<2>(lane.mma, sums + part, l, [&](int pass, int h) {
        return state.panel_row(k + 2 * lane.mma.for_x(pass).place + h) + 8 * part;
      });
    };
    subtract_from(0);
    if constexpr (parts > 2) {
      if (cols > 16) subtract_from(2);
    }
    start_copy(k + State::width);
  }
  store_slots([&](int row) { return row >= first; });
  Warp::sync();
}

/// Applies the panel's own strip, from column c on, to the columns after it in the rows that have a
/// bit in `open`. Its rows of U are ready, and start at position j.
template <class T, class State>
GABBRO_DEVICE void apply_own_strip(State& state, int j, int c, int cols, unsigned open) {
  const TileLane lane;
  T* const own = state.panel_row(lane.row(0)) + lane.col;
  const T* rows_of_u[2 * mma_passes];
#pragma unroll
  for (int e = 0; e < 2 * mma_passes; ++e) {
    rows_of_u[e] = state.panel_row(state.holders[j + 2 * lane.mma.for_x(e / 2).place + e % 2]);
  }
  open >>= lane.row(0) % warp_size;
  Pack<T, 2> l[4];
  load_pairs<State::pitch>(own + c, l);
#pragma unroll 1
  for (int next = c + strip_width; next < cols; next += 8) {
    TileColumns<T> sums;
#pragma unroll
    for (int slot = 0; slot < 4; ++slot) sums.load(slot, own + 8 * slot * State::pitch + next);
    subtract_strip<1>(lane.mma, &sums, l,
                      [&](int pass, int k) { return rows_of_u[2 * pass + k] + next; });
#pragma unroll
    for (int slot = 0; slot < 4; ++slot) {
      if ((open >> 8 * slot & 1) != 0) sums.store(slot, own + 8 * slot * State::pitch + next);
    }
  }
  Warp::sync();
}

}  // namespace gabbro::impl::device
