// An exact solve with a triangle whose rows form a chain, so that few can be solved for at once.
//
// Handing an unknown over through global memory takes about a microsecond, and by a shuffle a
// fortieth of that. So a team takes a window of adjacent rows by ticket, with a thread for each.
// While it waits for the window before, each warp brings the triangle among its own rows into
// registers. The warps then take turns, and hand over through scratch.
#pragma once

#include <gabbro/impl/device/groups.hpp>
#include <gabbro/impl/device/kernel.hpp>
#include <gabbro/impl/sparse/triangular/substitute.hpp>

namespace gabbro::impl::device {

/// A thread's row. Rows and columns are counted in steps: those of U from the last.
template <class T>
class ChainRow {
 public:
  GABBRO_DEVICE ChainRow(const ilu::TriangularSystem<T>& system, Index step, int column)
      : system_(system), exists_(step < system.layout.rows), column_(column) {
    if (!exists_) return;
    row_ = turned(static_cast<int>(step));
    const ilu::Row row = system.layout.row(row_);
    half_ = row.half(system.uplo);
    if (system.uplo == Uplo::Upper) pivot_ = system.factors[row.diagonal];
    rest_ = system.rhs(row_, column);
    while (half_.length > 0 &&
           system.layout.columns[half_.slot(half_.length - 1)] == ilu::padding_column) {
      --half_.length;
    }
    left_ = half_.length;
    load_next();
  }

  [[nodiscard]] GABBRO_DEVICE T await_unknown(int step) const {
    return await(system_.unknown_of(turned(step), column_));
  }

  /// Takes the entries that meet the warp's own rows, which start at `first`.
  GABBRO_DEVICE void load_triangle(int first) {
    int entry = 0;
#pragma unroll
    for (int k = warp_size - 2; k >= 0; --k) {
      const bool found =
          entry < half_.length && turned(system_.layout.columns[half_.slot(entry)]) - first == k;
      triangle_[k] = found ? system_.factors[half_.slot(entry++)] : T(0);
      pattern_ |= (found ? 1U : 0U) << k;
    }
    moderate_ = Warp::all(is_moderate(pivot_));
    if (moderate_) reciprocal_ = divide(T(1), pivot_);
  }

  /// Subtracts the terms of the unknowns before the step `end`, which unknown(step) gives.
  template <class Unknown>
  GABBRO_DEVICE void subtract_until(int end, Unknown unknown) {
    while (next_step_ < end) {
      const int step = next_step_;
      const T value = next_value_;
      load_next();
      rest_ = multiply_add(-value, unknown(step), rest_);
    }
  }

  /// All lanes call this, once only the warp's own unknowns are missing.
  GABBRO_DEVICE T solve() {
    T x = 0;
    if (system_.uplo == Uplo::Lower) {
      x = substitute([](T rest) { return rest; });
    } else if (moderate_) {
      x = substitute([&](T rest) { return times_reciprocal(rest, reciprocal_); });
    } else {
      x = substitute([&](T rest) { return quotient(rest, pivot_); });
    }
    if (exists_) system_.publish(row_, column_, x);
    return x;
  }

 private:
  /// A row's step, or a step's row.
  [[nodiscard]] GABBRO_DEVICE int turned(int i) const {
    return system_.uplo == Uplo::Lower ? i : system_.layout.rows - 1 - i;
  }

  GABBRO_DEVICE void load_next() {
    next_step_ = INT_MAX;
    if (left_ == 0) return;
    const Index slot = half_.slot(--left_);
    next_step_ = turned(system_.layout.columns[slot]);
    next_value_ = system_.factors[slot];
  }

  GABBRO_OUT_OF_LINE static T quotient(T x, T y) { return divide(x, y); }

  template <class OverPivot>
  GABBRO_DEVICE T substitute(OverPivot over_pivot) {
#pragma unroll
    for (int k = 0; k < warp_size - 1; ++k) {
      const T x = Warp::broadcast(over_pivot(rest_), k);
      if ((pattern_ >> k & 1) != 0) rest_ = multiply_add(-triangle_[k], x, rest_);
    }
    return over_pivot(rest_);
  }

  const ilu::TriangularSystem<T>& system_;
  bool exists_;
  int column_;
  int row_ = 0;
  ilu::HalfRow half_{};
  int left_ = 0;  // entries that have yet to be loaded, from the furthest to the nearest
  int next_step_ = INT_MAX;
  T next_value_ = 0;
  T rest_ = 0;
  T pivot_ = 1;
  T reciprocal_ = 0;
  bool moderate_ = true;
  unsigned pattern_ = 0;
  T triangle_[warp_size - 1] = {};
};

template <class T>
struct ChainKernel {
  static constexpr int window = 256;
  static constexpr KernelTraits traits{"gabbro::ilu::substitute_chain", window};

  struct State {
    T unknowns[2 * window];  // of the window before, and of this one
    int ticket;
  };

  ilu::TriangularSystem<T> system;
  int* tickets;  // blank

  GABBRO_DEVICE void operator()(char* scratch) const {
    auto& state = *reinterpret_cast<State*>(scratch);
    atom::wait_for_previous_kernel();
    if (Team::rank() == 0) state.ticket = next_number(tickets);
    Team::sync();
    const int first = state.ticket / system.columns() * window;
    const int before = first - window;
    const auto in_scratch = [&](int step) { return state.unknowns[step - before]; };

    ChainRow<T> row(system, Index{first} + Team::rank(), state.ticket % system.columns());
    const int own_turn = Team::warp() * warp_size;
    row.load_triangle(first + own_turn);
    row.subtract_until(before, [&](int step) { return row.await_unknown(step); });
    if (first > 0) state.unknowns[Team::rank()] = row.await_unknown(before + Team::rank());
#pragma unroll 1
    for (int turn = 0; turn < window; turn += warp_size) {
      Team::sync();
      if (turn <= own_turn) row.subtract_until(first + turn, in_scratch);
      if (turn == own_turn) state.unknowns[window + Team::rank()] = row.solve();
    }
  }
};

}  // namespace gabbro::impl::device
