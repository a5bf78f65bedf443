// LU with partial pivoting of a leaf, with one row in each thread's registers. Rows move once, at
// the end: the "lazy swap" of Abdelfattah, Haidar, Tomov and Dongarra, ICCS 2017. A team's last
// warp holds no rows, and exchanges candidates for the pivot with the other teams.
//
// The time for a column is the latency of finding its pivot, so little else may be on that path:
// a pivot is applied at once to the next column only, and to the others while the next search's
// messages travel. The Exchange says how they travel.
#pragma once

#include <gabbro/impl/dense/lu/panel/grid_exchange.hpp>
#include <gabbro/impl/device/kernel.hpp>

namespace gabbro::impl::device {

/// The warp with the team's best candidate.
template <class T>
GABBRO_DEVICE int best_warp(const LeafState<T>& state) {
  const int lane = Warp::rank();
  return warp_argmax(lane < Team::warps() - 1 ? state.of_warps[lane].contender
                                              : Contender<T>{T(0), no_row})
      .lane;
}

template <class T, class Exchange>
class RowInRegisters {
 public:
  using State = typename Exchange::State;

  /// `finished` is this thread's first place for a finished entry; one follows for each column.
  GABBRO_DEVICE RowInRegisters(State& state, T* finished, Matrix<T> a, int row)
      : state_(state), finished_(finished), position_(row < a.rows ? row : no_row) {
    const T* entry = &a(smaller(Index{row}, a.rows - 1), 0);
    const auto columns = static_cast<int>(a.cols);
    current_ = *entry;
#pragma unroll
    for (int c = 0; c < width; ++c) {
      entry = atom::keep_address(entry + a.col_stride);
      stale_[c] = c + 1 < columns ? *entry : T(0);
    }
  }

  /// Registers shift left with each column, so the loop stays rolled and in the instruction cache.
  /// It comes in four lengths, for fewer and fewer columns left.
  template <int Remaining = leaf_width<T>>
  GABBRO_DEVICE void eliminate(int columns, int warp) {
    constexpr int first = width - Remaining;
    constexpr int stretch = width / 4;
#pragma unroll 1
    for (int j = first; j < smaller(columns, first + stretch); ++j) {
      const bool leads_warp = post_candidate(j, warp);
      if (best_warp<T>(state_) == warp && leads_warp) post_stale_row<Remaining>();
      Exchange::stale_row_posted();
      const T next = apply_previous_pivot<Remaining>(j);
      Team::sync_roles();  // the pivot is posted
      apply_pivot_to(next, j);
    }
    if constexpr (Remaining > stretch) eliminate<Remaining - stretch>(columns, warp);
  }

  /// A pivot row's own registers are stale from then on, so its part of U is the delivered copy.
  GABBRO_DEVICE void store(Matrix<T> a) const {
    if (position_ == no_row) return;
    const auto row = static_cast<int>(position_);
    const auto columns = static_cast<int>(a.cols);
#pragma unroll 8
    for (int c = 0; c < columns; ++c) {
      a(row, c) = *(c <= row ? &finished_[c * row_threads()] : &state_.pivot_row(row)[c - row]);
    }
  }

 private:
  static constexpr int width = leaf_width<T>;
  using Pair = Pack<T, 2>;

  GABBRO_DEVICE static int row_threads() { return Team::size() - warp_size; }

  GABBRO_DEVICE bool post_candidate(unsigned j, int warp) {
    const Contender<T> mine{current_, position_ >= j ? position_ : no_row};
    const bool leads = warp_argmax(mine).is_me;
    if (leads) state_.of_warps[warp] = {mine, stale_[0], multiplier_};
    Team::sync_roles();  // the candidates are posted
    return leads;
  }

  template <int Remaining>
  GABBRO_DEVICE void post_stale_row() {
    auto* const pairs = reinterpret_cast<Pair*>(state_.stale_row);
#pragma unroll
    for (int c = 0; c < Remaining; c += 2) pairs[c / 2] = {{stale_[c], stale_[c + 1]}};
  }

  /// Updates and shifts the columns after j, and returns column j + 1.
  template <int Remaining>
  GABBRO_DEVICE T apply_previous_pivot(int j) {
    Exchange::wait_for_previous_row(state_, j);
    const auto* const above = reinterpret_cast<const Pair*>(state_.pivot_row(j - 1) + 2);
    T next(0);
#pragma unroll
    for (int c = 0; c < Remaining; c += 2) {
      const Pair u = above[c / 2];
      (c == 0 ? next : stale_[c - 1]) = multiply_add(-multiplier_, u.at[0], stale_[c]);
      if (c + 2 < Remaining) stale_[c] = multiply_add(-multiplier_, u.at[1], stale_[c + 1]);
    }
    return next;
  }

  GABBRO_DEVICE void apply_pivot_to(T next, unsigned j) {
    const Pivot<T> pivot = state_.pivot;
    multiplier_ = current_ * pivot.reciprocal;
    if (!is_moderate(pivot.contender.value)) [[unlikely]] {
      multiplier_ = multiplier_for_extreme_pivot(current_, pivot.contender.value);
    }
    const bool is_pivot = position_ == pivot.contender.position;
    finished_[j * row_threads()] = is_pivot ? current_ : multiplier_;
    current_ = multiply_add(-multiplier_, pivot.next, next);
    if (position_ == j) position_ = pivot.contender.position;
    if (is_pivot) position_ = j;
  }

  State& state_;
  T* finished_;
  unsigned position_;    // where the swaps so far have put this row
  T current_;            // column j
  T stale_[width];       // the columns after j, lacking the update by pivot j - 1
  T multiplier_ = T(0);  // for that update
};

/// Teams of fewer rows leave each thread more registers.
template <class T, class Exchange, int MostRows>
struct LeafKernel {
  using State = typename Exchange::State;
  static constexpr KernelTraits traits{"gabbro::lu_leaf", MostRows + warp_size, 1,
                                       Needs::CoResidency};

  Panel<T> panel;
  Columns leaf;
  PivotBoxes* boxes;
  T* finished;  // for all teams, unless they keep theirs

  GABBRO_DEVICE void operator()(char* scratch) const {
    auto& state = *reinterpret_cast<State*>(scratch);
    const int thread = Team::rank();
    const int rows = Team::size() - warp_size;
    const int warp = Team::warp();

    if (thread < State::pitch) state.pivot_row(-1)[thread] = T(0);
    Exchange::prepare(state);
    Team::sync();
    atom::wait_for_previous_kernel();
    if (warp * warp_size == rows) {
      Exchange::join();
      return exchange_pivots(state);
    }

    const Matrix<T> a =
        panel.a.block(leaf.begin, leaf.begin, panel.a.rows - leaf.begin, leaf.width());
    T* const own = keeps_finished_columns(tier) ? reinterpret_cast<T*>(&state + 1)
                                                : finished + Grid::rank() * rows * leaf_width<T>;
    RowInRegisters<T, Exchange> row(state, own + thread, a, Grid::rank() * rows + thread);
    Exchange::join();
    row.eliminate(leaf.width(), warp);
    row.store(a);
  }

  GABBRO_DEVICE void exchange_pivots(State& state) const {
    // Lane j keeps column j's outcome, so that global memory is written once, at the end.
    Contender<T> outcome{T(1), 0};
    Exchange exchange(boxes);
#pragma unroll 1
    for (int j = 0; j < leaf.width(); ++j) {
      Team::sync_roles();  // the candidates are posted
      exchange.deliver_pivot(state, j, j + 1 == leaf.width(), best_warp<T>(state));
      if (Warp::rank() == j) outcome = state.pivot.contender;
    }
    exchange.close();
    if (Grid::rank() == 0) record_outcomes(panel, leaf, outcome);
  }
};

}  // namespace gabbro::impl::device
