// A sync-free triangular solve (Hogg, SIAM J. Sci. Comput. 35, 2013): L is read once, in one
// launch, while the unknowns arrive.
//
// A team takes 32 rows by ticket, so all that it waits for belongs to teams that have started. It
// loads four tiles of those rows into registers, and only then waits for their unknowns. The last
// four end at the diagonal, whose triangle one warp solves by shuffles, with a row in each lane.
#pragma once

#include <gabbro/impl/core/signals.hpp>
#include <gabbro/impl/core/transfer.hpp>
#include <gabbro/impl/core/triangular.hpp>
#include <gabbro/impl/device/groups.hpp>
#include <gabbro/impl/device/kernel.hpp>

namespace gabbro::impl::device {

template <class T>
class TeamRows {
 public:
  static constexpr int threads = 256;
  static constexpr int tiles = 4;
  static constexpr int span = tiles * warp_size;
  static constexpr int per_tile = warp_size * warp_size / threads;

  struct State {
    T triangle[warp_size][warp_size + 1];  // by columns
    T sums[warp_size][warp_size + 1];      // a column for each part of a row's sum
    T unknowns[2][span];
    int ticket;
  };

  /// `unknowns` are those of this column of B.
  GABBRO_DEVICE TeamRows(const Triangular<T>& problem, State& state, Index first, Index column,
                         T* unknowns)
      : problem_(problem),
        state_(state),
        first_(first),
        rows_(static_cast<int>(smaller(problem.l.rows - first, warp_size))),
        b_(problem.b.column(column).segment(first, rows_)),
        unknowns_(unknowns) {}

  GABBRO_DEVICE void solve() const {
    stage_triangle();
    const bool solves = Team::rank() < warp_size;
    const T given = solves && lane_ < rows_ ? times(problem_.alpha, b_[lane_]) : T(0);
    Team::sync();
    const T diagonal = state_.triangle[lane_][lane_];
    const bool moderate = Warp::all(is_moderate(diagonal));
    const T reciprocal = solves && moderate ? divide(T(1), diagonal) : T(0);
    multiply_rows();
    Team::sync();
    if (!solves) return;

    T x = given - row_sum();
    if (problem_.diag == Diag::Unit) {
      x = substitute<warp_size>(x, [](T entry) { return entry; });
    } else if (moderate) {
      x = substitute<warp_size>(x, [&](T entry) { return times_reciprocal(entry, reciprocal); });
    } else {
      x = substitute<1>(x, [&](T entry) { return divide(entry, diagonal); });
    }
    impl::post(unknowns_ + first_ + lane_, x);
    if (lane_ < rows_) b_[lane_] = x;
  }

 private:
  /// The row and column of this thread's entry e of a tile. Lanes follow the shorter stride.
  [[nodiscard]] GABBRO_DEVICE int row_of(int e) const { return by_columns_ ? lane_ : across_ + e; }
  [[nodiscard]] GABBRO_DEVICE int column_of(int e) const {
    return by_columns_ ? across_ + e : lane_;
  }

  GABBRO_DEVICE void stage_triangle() const {
    const int least = problem_.diag == Diag::Unit ? 1 : 0;
    transfer_group<per_tile>(
        0, per_tile,
        [&](int e) {
          const bool stored = row_of(e) < rows_ && row_of(e) - column_of(e) >= least;
          return stored ? problem_.l(first_ + row_of(e), first_ + column_of(e)) : T(1);
        },
        [&](int e, T entry) {
          state_.triangle[column_of(e)][row_of(e)] = conjugate_if(problem_.conjugated, entry);
        });
  }

  /// Leaves the parts of each row's product with the unknowns before it.
  GABBRO_DEVICE void multiply_rows() const {
    const Matrix<const T>& l = problem_.l;
    const Index entry_step = by_columns_ ? l.col_stride : l.row_stride;
    T sums[per_tile] = {};
    int buffer = 0;
#pragma unroll 1
    for (Index k = first_ - round_up(first_, span); k < first_; k += span, buffer ^= 1) {
      const T* const entries = &l(first_ + row_of(0), k + column_of(0));
      T values[tiles][per_tile];
#pragma unroll
      for (int t = 0; t < tiles; ++t) {
#pragma unroll
        for (int e = 0; e < per_tile; ++e) {
          const bool inside = k + t * warp_size >= 0 && row_of(e) < rows_;
          values[t][e] = inside ? entries[t * warp_size * l.col_stride + e * entry_step] : T(0);
        }
      }
      T* const x = state_.unknowns[buffer];
      if (Team::rank() < span) x[Team::rank()] = wait_for(k + Team::rank());
      Team::sync();
#pragma unroll
      for (int t = 0; t < tiles; ++t) {
#pragma unroll
        for (int e = 0; e < per_tile; ++e) {
          sums[e] = multiply_add(conjugate_if(problem_.conjugated, values[t][e]),
                                 x[t * warp_size + column_of(e)], sums[e]);
        }
      }
    }
#pragma unroll
    for (int e = 0; e < per_tile; ++e) state_.sums[column_of(e)][row_of(e)] = sums[e];
  }

  /// Teams far down have time, and would crowd the one line of the cache that all are watching.
  [[nodiscard]] GABBRO_DEVICE T wait_for(Index k) const {
    if (k < 0) return T(0);
    const auto pause = static_cast<unsigned>(smaller((first_ - k - 1) / span * 500, 4000));
    while (true) {
      if (const T x = peek(unknowns_ + k); has_arrived(x)) return x;
      atom::pause(pause);
    }
  }

  [[nodiscard]] GABBRO_DEVICE T row_sum() const {
    T parts[4] = {};
#pragma unroll
    for (int c = 0; c < warp_size; ++c) parts[c % 4] += state_.sums[c][lane_];
    return (parts[0] + parts[1]) + (parts[2] + parts[3]);
  }

  template <int Unrolled, class OverDiagonal>
  GABBRO_DEVICE T substitute(T x, OverDiagonal over_diagonal) const {
#pragma unroll Unrolled
    for (int k = 0; k < warp_size - 1; ++k) {
      const T updated =
          multiply_add(-state_.triangle[k][lane_], Warp::broadcast(over_diagonal(x), k), x);
      x = lane_ > k ? updated : x;
    }
    return over_diagonal(x);
  }

  const Triangular<T>& problem_;
  State& state_;
  Index first_;
  int rows_;
  Vector<T> b_;
  T* unknowns_;
  bool by_columns_ = problem_.l.column_major();
  int lane_ = Warp::rank();
  int across_ = Team::rank() / warp_size * per_tile;
};

template <class T>
struct TrsvKernel {
  using State = typename TeamRows<T>::State;
  static constexpr KernelTraits traits{"gabbro::trsv", TeamRows<T>::threads, sizeof(T) > 8 ? 2 : 3};

  Triangular<T> problem;
  T* unknowns;   // whole tiles of rows for each column of B, blank at first
  int* tickets;  // blank too

  GABBRO_DEVICE void operator()(char* scratch) const {
    auto& state = *reinterpret_cast<State*>(scratch);
    atom::wait_for_previous_kernel();
    if (Team::rank() == 0) state.ticket = next_number(tickets);
    Team::sync();
    const auto columns = static_cast<int>(problem.b.cols);
    const int column = state.ticket % columns;
    TeamRows<T>(problem, state, Index{state.ticket / columns} * warp_size, column,
                unknowns + column * round_up(problem.b.rows, warp_size))
        .solve();
  }
};

}  // namespace gabbro::impl::device
