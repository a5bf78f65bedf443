// Eliminates a narrow leaf that is too tall for a row in each thread. A team keeps a slab of rows
// in scratch, and works in place on those that do not fit. It shares the leaf with the other teams
// of a cooperative grid, or has one to itself.
//
// The order is Crout's: a column is brought up to date just before it is searched, and a row once
// it is a pivot. An entry is thus written twice, and not once for each column before it.
#pragma once

#include <gabbro/impl/core/transfer.hpp>
#include <gabbro/impl/dense/lu/batched/batch.hpp>
#include <gabbro/impl/dense/lu/panel/grid_exchange.hpp>
#include <gabbro/impl/device/kernel.hpp>

namespace gabbro::impl::device {

struct Alone {};

/// A place in one of a thread's rows. Instructions bound this kernel, and an address that is formed
/// anew from two strides takes a dozen.
template <class T, class Stride>
struct RowCursor {
  T* at;
  Stride across;
  Stride down;  // to the thread's next row

  GABBRO_DEVICE T& operator[](int row) const { return at[row * down]; }

  [[nodiscard]] GABBRO_DEVICE RowCursor after(int columns) const {
    T* moved = at + columns * across;
    if constexpr (std::is_same_v<Stride, Index>) moved = atom::keep_address(moved);
    return {moved, across, down};
  }
};

template <class T>
class TallSlab {
 public:
  using Choice = Largest<unsigned>;

  GABBRO_DEVICE TallSlab(char* scratch, Matrix<T> leaf, int first, int slab_rows, int scratch_rows)
      : state_(*reinterpret_cast<TallLeafState*>(scratch)),
        first_(first),
        rows_(smaller(static_cast<int>(leaf.rows) - first_, slab_rows)),
        width_(static_cast<int>(leaf.cols)),
        global_(leaf.row_range(first_, rows_)),
        u_{reinterpret_cast<T*>(&state_ + 1), tall_leaf_pitch(width_)},
        kept_{&u_(0, width_), smaller(rows_, scratch_rows)} {}

  /// Lane j of the first warp gets column j's pivot. The Exchange is a GridExchange, or Alone.
  template <class Exchange>
  GABBRO_DEVICE Contender<T> eliminate_all(Exchange& exchange) const {
    Choice best = load();
    Contender<T> outcome{T(1), 0};
#pragma unroll 1
    for (int j = 0; j < width_; ++j) {
      const Contender<T> pivot = swap_in_pivot(exchange, j, best);
      if (Warp::rank() == j) outcome = pivot;
      best = eliminate(j);
    }
    for (int i = Team::rank(); i < kept_.rows; i += Team::size()) {
      copy_row(kept_row(i), global_row(i));
    }
    return outcome;
  }

 private:
  /// Returns this thread's best row for the first column.
  GABBRO_DEVICE Choice load() const {
    Choice best;
    int i = Team::rank();
    for (; i < kept_.rows; i += Team::size()) {
      copy_row(global_row(i), kept_row(i));
      best.join(choice(kept_(i, 0), i));
    }
    for (; i < rows_; i += Team::size()) best.join(choice(global_(i, 0), i));
    return best;
  }

  /// Finds column j's pivot and swaps it into place. The first warp gets it as the result.
  template <class Exchange>
  GABBRO_DEVICE Contender<T> swap_in_pivot(Exchange& exchange, int j, Choice mine) const {
    Contender<T> pivot{};
    if (warp_argmax(mine.key, mine.row).is_me) state_.of_warps[Team::rank() / warp_size] = mine;
    Team::sync();
    if (Team::rank() < warp_size) pivot = trade_rows(exchange, j);
    Team::sync();
    return pivot;
  }

  /// Returns this thread's best row for the next column.
  GABBRO_DEVICE Choice eliminate(int j) const {
    const T reciprocal = moderate_reciprocal(u_(j, j));
    const int size = Team::size();
    Choice best;
    int i = Team::rank() + (first_ + Team::rank() <= j ? size : 0);
#pragma unroll 1
    for (; i < kept_.rows; i += size) eliminate<1>(kept_row(i), i, j, reciprocal, best);
    // Two rows at once hide latency, if registers hold them. But by rows, the loads that share a
    // sector must follow one another, or the cache loses it.
    if (sizeof(T) <= 8 && rows_ - kept_.rows > size && global_.column_major()) {
#pragma unroll 1
      for (; i < rows_; i += 2 * size) eliminate<2>(global_row(i), i, j, reciprocal, best);
    }
#pragma unroll 1
    for (; i < rows_; i += size) eliminate<1>(global_row(i), i, j, reciprocal, best);
    return best;
  }

  /// Finishes column j of up to so many of this thread's rows from i on, and brings the next column
  /// up to date.
  template <int Rows, class Cursor>
  GABBRO_DEVICE void eliminate(Cursor row, int i, int j, T reciprocal, Choice& best) const {
    const auto each = [&](auto visit) {
#pragma unroll
      for (int r = 0; r < Rows; ++r) {
        if (r == 0 || i + r * Team::size() < rows_) visit(r);
      }
    };
    const bool last = j + 1 == width_;
    const T* const above = &u_(0, j + 1);
    const Cursor current = row.after(j);
    const Cursor following = current.after(1);
    T l[Rows] = {};
    T next[Rows] = {};
    each([&](int r) { l[r] = current[r]; });
    if (!last) {
      each([&](int r) { next[r] = following[r]; });
      [[maybe_unused]] constexpr int unrolled = 4 / Rows;
#pragma unroll unrolled
      for (int k = 0; k < j; ++k, row = row.after(1)) {
        T earlier[Rows] = {};
        each([&](int r) { earlier[r] = row[r]; });
#pragma unroll
        for (int r = 0; r < Rows; ++r) next[r] = multiply_add(-earlier[r], above[k], next[r]);
      }
    }
    if (const T pivot = u_(j, j); is_moderate(pivot)) [[likely]] {
      each([&](int r) { current[r] = l[r] *= reciprocal; });
    } else {
      each([&](int r) { current[r] = l[r] = multiplier_for_extreme_pivot(l[r], pivot); });
    }
    if (last) return;
    each([&](int r) {
      following[r] = next[r] = multiply_add(-l[r], above[j], next[r]);
      best.join(choice(next[r], i + r * Team::size()));
    });
  }

  /// Brings column c of pivot j's row up to date. Lane k * Lanes has the entry in column k.
  template <int Lanes>
  [[nodiscard]] GABBRO_DEVICE T finish_pivot_row(int j, int c, T entry) const {
    const bool is_behind = c > j && c < width_;
    T finished = entry;
#pragma unroll 4
    for (int k = 0; k < j; ++k) {
      const T l = Warp::broadcast(entry, k * Lanes);
      if (is_behind) finished = multiply_add(-l, u_(k, c), finished);
    }
    return finished;
  }

  struct ScratchRows {
    T* data;
    int rows;

    GABBRO_DEVICE T& operator()(int i, int c) const { return data[c * rows + i]; }
  };

  [[nodiscard]] GABBRO_DEVICE Choice choice(T entry, int i) const {
    return {pivot_key(entry), static_cast<unsigned>(first_ + i)};
  }

  [[nodiscard]] GABBRO_DEVICE RowCursor<T, int> kept_row(int i) const {
    return {&kept_(i, 0), kept_.rows, Team::size()};
  }
  [[nodiscard]] GABBRO_DEVICE RowCursor<T, Index> global_row(int i) const {
    return {atom::keep_address(&global_(i, 0)), global_.col_stride,
            Team::size() * global_.row_stride};
  }

  template <class From, class To>
  GABBRO_DEVICE void copy_row(From from, To to) const {
    transfer<tall_leaf_width<T> / 2>(
        0, width_, [&](int c) { return from.at[c * from.across]; },
        [&](int c, T value) { to.at[c * to.across] = value; });
  }

  /// Null unless the slab has this entry of the leaf.
  [[nodiscard]] GABBRO_DEVICE T* find(unsigned row, int c) const {
    if (row - first_ >= static_cast<unsigned>(rows_) || c >= width_) return nullptr;
    const auto i = static_cast<int>(row - first_);
    return i < kept_.rows ? &kept_(i, c) : &global_(i, c);
  }

  [[nodiscard]] GABBRO_DEVICE Choice best_of_team() const {
    const int lane = Warp::rank();
    const Choice own = lane * warp_size < Team::size() ? state_.of_warps[lane] : Choice{0, no_row};
    return state_.of_warps[warp_argmax(own.key, own.row).lane];
  }

  GABBRO_DEVICE Contender<T> trade_rows(Alone /*exchange*/, int j) const {
    const unsigned row = best_of_team().row;
    const int c = Warp::rank();
    T* const of_pivot = find(row, c);
    T* const of_diagonal = find(j, c);
    const T displaced = c < width_ ? *of_diagonal : T(0);
    const T entry = finish_pivot_row<1>(j, c, c < width_ ? *of_pivot : T(0));
    if (c < width_) {
      *of_pivot = displaced;
      *of_diagonal = u_(j, c) = entry;
    }
    return {Warp::broadcast(entry, j), row};
  }

  GABBRO_DEVICE Contender<T> trade_rows(GridExchange<T>& exchange, int j) const {
    constexpr int lanes = GridExchange<T>::lanes_per_entry;
    const int lane = Warp::rank();
    const bool for_pivot = lane < warp_size / 2;
    const int c = lane % (warp_size / 2) / lanes;

    const Choice best = best_of_team();
    exchange.post_key(j, best.key, best.row);
    const T* const offered = find(for_pivot ? best.row : j, c);
    exchange.post_row(j, offered == nullptr ? T(0) : *offered, best.row);
    const int winner = exchange.find_team(j);
    const Contender<T> received = exchange.fetch_row(j, for_pivot ? winner : 0);
    const Contender<T> pivot{Warp::broadcast(received.value, j * lanes),
                             Warp::broadcast(received.position, 0)};
    const T entry = finish_pivot_row<lanes>(j, for_pivot ? c : 0, received.value);
    Warp::sync();
    if (lane % lanes == 0 && (for_pivot || pivot.position != static_cast<unsigned>(j))) {
      if (T* const place = find(for_pivot ? j : pivot.position, c)) *place = entry;
      if (for_pivot && c < width_) u_(j, c) = entry;
    }
    return pivot;
  }

  TallLeafState& state_;
  int first_;
  int rows_;
  int width_;
  Matrix<T> global_;
  ScratchRows u_;  // the pivots' rows so far
  ScratchRows kept_;
};

/// The first slab has the leaf's whole diagonal.
template <class T>
struct TallLeafKernel {
  static constexpr KernelTraits traits{"gabbro::lu_tall_leaf", tall_leaf_threads, 1,
                                       Needs::CoResidency};

  Panel<T> panel;
  Columns leaf;
  PivotBoxes* boxes;
  int slab_rows;
  int scratch_rows;

  GABBRO_DEVICE void operator()(char* scratch) const {
    const TallSlab<T> slab(
        scratch, panel.a.block(leaf.begin, leaf.begin, panel.a.rows - leaf.begin, leaf.width()),
        Grid::rank() * slab_rows, slab_rows, scratch_rows);
    atom::wait_for_previous_kernel();
    GridExchange<T> exchange(boxes);
    const Contender<T> outcome = slab.eliminate_all(exchange);
    if (Team::rank() >= warp_size) return;
    exchange.close();
    if (Grid::rank() == 0) record_outcomes(panel, leaf, outcome);
  }
};

/// A team for each member.
template <class T>
struct TeamLeafKernel {
  static constexpr KernelTraits traits{"gabbro::lu_team_leaf", tall_leaf_threads, 1,
                                       Needs::LargeScratch};

  LuBatch<T> batch;
  int scratch_rows;

  GABBRO_DEVICE void operator()(char* scratch) const {
    const Index member = Grid::rank();
    const Matrix<T> a = batch.a[member];
    const TallSlab<T> slab(scratch, a, 0, static_cast<int>(a.rows), scratch_rows);
    atom::wait_for_previous_kernel();
    Alone alone;
    const Contender<T> outcome = slab.eliminate_all(alone);
    if (Team::rank() >= warp_size) return;
    record_outcomes(Panel<T>{a, batch.pivots.transposed().column(member), &batch.info[member]},
                    {batch.first, batch.first + static_cast<int>(a.cols)}, outcome);
  }
};

}  // namespace gabbro::impl::device
