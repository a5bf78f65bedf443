// A small matrix in registers. It is distributed cyclically over a grid of threads: the rows from
// the first on, and the columns from the last back. The grid's shape is a run-time value, so one
// size of tile serves many sizes of matrix.
#pragma once

#include <gabbro/impl/dense/qr/batched/tile_plan.hpp>
#include <gabbro/impl/dense/qr/columns.hpp>
#include <gabbro/impl/device/groups.hpp>

namespace gabbro::impl::device {

/// For the rare column whose sums leave the range, or that has nothing to eliminate.
template <class T>
GABBRO_OUT_OF_LINE void eliminate_in_scratch(int lanes, atom::ScratchPointer<T> diagonal, int rows,
                                             atom::ScratchPointer<T> tau) {
  const WarpLanes group(lanes);
  group.sync();
  eliminate_column(group, Matrix<T>{diagonal.get(), rows, 1, 1, rows}, 0, *tau.get());
}

template <class T, int Rows, int Cols>
class RegisterTile {
 public:
  /// Takes this thread's share of its member from scratch. A thread with no member only keeps
  /// in step with the others.
  GABBRO_DEVICE RegisterTile(ThreadGrid grid, const Batch<T>& members)
      : grid_(grid),
        rows_(static_cast<int>(members.first.rows)),
        cols_(static_cast<int>(members.first.cols)),
        pitch_(static_cast<int>(members.first.col_stride)),
        row_(Team::rank() & (grid.down - 1)),
        col_(static_cast<int>(thread() / grid.down % grid.across)),
        member_(static_cast<int>(thread() / grid.down / grid.across)) {
    if (member_ >= members.count) {
      member_ = 0;
      col_ = cols_ + grid.across;
    }
    home_ = members[member_].data;
#pragma unroll
    for (int c = 0; c < Cols; ++c) load(c);
  }

  /// Writes the factors over the members. `posts` has room for two shares from each of their lanes.
  GABBRO_DEVICE void factor(const Batch<T>& taus, char* posts) {
    posts += (member_ * grid_.down + row_) * share_bytes<T>(Rows);
    factor_from<Cols - 1>(taus[member_].data, posts,
                          static_cast<int>(taus.count) * grid_.down * share_bytes<T>(Rows));
  }

  /// Multiplies the members by their Q, in the given form.
  GABBRO_DEVICE void multiply(FormOfQ form, const Batch<T>& reflectors, const Batch<T>& taus) {
    const Matrix<T> stored = reflectors[member_];
    const auto steps = static_cast<int>(stored.cols);
    for (int step = 0; step < steps; ++step) {
      const int j = form.transposed ? step : steps - 1 - step;
      const T* const column = stored.data + j * static_cast<int>(stored.col_stride);
      Share v;
#pragma unroll
      for (int r = 0; r < Rows; ++r) {
        v.at[r] = T(row(r) == j ? 1 : 0);
        if (row(r) > j && row(r) < rows_)
          v.at[r] = conjugate_if(form.conjugates_v(), column[row(r)]);
      }
      reflect<Cols>(v, conjugate_if(form.conjugated, taus[member_].data[j]), true,
                    [&](int r) { return row(r) >= j; });
    }
#pragma unroll
    for (int c = 0; c < Cols; ++c) store(c);
  }

 private:
  struct alignas(16) Share {
    T at[Rows];
  };

  [[nodiscard]] GABBRO_DEVICE static unsigned thread() { return Team::rank(); }
  [[nodiscard]] GABBRO_DEVICE int row(int r) const { return row_ + r * grid_.down; }
  /// Negative where the matrix has no such column.
  [[nodiscard]] GABBRO_DEVICE int col(int c) const { return cols_ - 1 - col_ - c * grid_.across; }

  /// visit(held, home) for the entries in the tile's column c, and its first `count` rows.
  template <class Visit>
  GABBRO_DEVICE void each_entry(int c, int count, Visit visit) {
    T* const first = home_ + (col(c) * pitch_ + row_);
    const int left = col(c) < 0 ? 0 : rows_ - row_;
#pragma unroll
    for (int r = 0; r < count; ++r) {
      if (r * grid_.down < left) visit(held_[c].at[r], first[r * grid_.down]);
    }
  }
  GABBRO_DEVICE void load(int c) {
    each_entry(c, Rows, [](T& held, const T& home) { held = home; });
  }
  GABBRO_DEVICE void store(int c, int count = Rows) {
    each_entry(c, count, [](const T& held, T& home) { home = held; });
  }

  /// The steps whose columns are column C of the tiles, and then all later ones.
  template <int C>
  GABBRO_DEVICE void factor_from(T* tau, char* posts, int second_posts) {
    const int last = cols_ - 1 - C * grid_.across;
    for (int j = larger(last + 1 - grid_.across, 0); j <= smaller(last, rows_ - 1); ++j) {
      Share& posted = *reinterpret_cast<Share*>(posts + (j & 1) * second_posts);
      if (Warp::any(col(C) == j)) eliminate<C>(j, posted, tau[j]);
      Team::sync();
      const Share v = posted;
      reflect<C + 1>(v, conjugate(tau[j]), col(C) > j, [&](int r) { return r > 0 || row_ >= j; });
      if (((j + 1) & (grid_.down - 1)) == 0) retire_first_row<C + 1>();
    }
    store(C);
    if constexpr (C > 0) factor_from<C - 1>(tau, posts, second_posts);
  }

  /// Moves the others up, so that the diagonal is always in the tiles' first row, and only that row
  /// needs masks. Zeros follow from below.
  template <int Count>
  GABBRO_DEVICE void retire_first_row() {
    // Plain moves would become copies of the whole tile, for which there are no registers.
    const Real<T> one = grid_.down > 0 ? 1 : 0;
#pragma unroll
    for (int c = 0; c < Count; ++c) {
      store(c, 1);
#pragma unroll
      for (int r = 1; r < Rows; ++r) held_[c].at[r - 1] = held_[c].at[r] * one;
      held_[c].at[Rows - 1] = T(0);
    }
    row_ += grid_.down;
  }

  /// Makes the reflector of column j, and posts v. All of a warp call this if any hold that column.
  template <int C>
  GABBRO_DEVICE void eliminate(int j, Share& posted, T& tau) {
    using R = Real<T>;
    T(&x)[Rows] = held_[C].at;
    const T alpha = Warp::broadcast(x[0], Warp::rank() + j - row_);
    R halves[] = {row_ > j ? squared_modulus(x[0]) : R(0), R(0)};
#pragma unroll
    for (int r = 1; r < Rows; ++r) halves[r % 2] += squared_modulus(x[r]);
    R squares[] = {halves[0] + halves[1]};
    Warp::sum(squares, grid_.down);
    if (col(C) != j) return;

    const bool is_last_row = !is_complex<T> && j == rows_ - 1;
    if (is_moderate_column(alpha, ScaledSquares<R>{squares[0]})) {
      const Reflector<T> h = moderate_reflector(alpha, squares[0]);
      if (row_ >= j) x[0] = row_ == j ? h.beta : x[0] * h.factor;
#pragma unroll
      for (int r = 1; r < Rows; ++r) x[r] *= h.factor;
      if (row_ == j) tau = h.tau;
    } else if (is_last_row) {
      if (row_ == j) tau = T(0);
    } else {
      store(C);
      using Pointer = atom::ScratchPointer<T>;
      eliminate_in_scratch(grid_.down, Pointer(home_ + j * (pitch_ + 1)), rows_ - j, Pointer(&tau));
      load(C);
    }
    Share v = held_[C];
    if (row_ == j) v.at[0] = T(1);
    posted = v;
  }

  /// Takes tau v v^H times themselves from the first Count columns, but from the last of those only
  /// if asked. Rows that are not `reached` are neither read nor changed.
  template <int Count, class Reached>
  GABBRO_DEVICE void reflect(const Share& v, T tau, bool last_too, Reached reached) {
    T sums[Count] = {};
#pragma unroll
    for (int r = 0; r < Rows; ++r) {
      if (!reached(r)) continue;
#pragma unroll
      for (int c = 0; c < Count; ++c) {
        sums[c] = multiply_add(conjugate(v.at[r]), held_[c].at[r], sums[c]);
      }
    }
    Warp::sum(sums, grid_.down);
    if (tau == T(0)) return;
#pragma unroll
    for (int c = 0; c < Count; ++c) {
      if (c == Count - 1 && !last_too) break;
      const T weight = -tau * sums[c];
#pragma unroll
      for (int r = 0; r < Rows; ++r) {
        if (reached(r)) held_[c].at[r] = multiply_add(v.at[r], weight, held_[c].at[r]);
      }
    }
  }

  ThreadGrid grid_;
  int rows_;
  int cols_;
  int pitch_;
  int row_;  // of the matrix, that is in the tile's first
  int col_;  // in the grid
  int member_;
  T* home_;
  Share held_[Cols] = {};
};

}  // namespace gabbro::impl::device
