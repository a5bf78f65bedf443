// Eliminates a narrow leaf that is too tall for a row in each thread. A team keeps a slab of rows
// in scratch, and works in place on those that do not fit. It shares the leaf with the other teams
// of a cooperative grid, or has one to itself.
#pragma once

#include <gabbro/impl/core/transfer.hpp>
#include <gabbro/impl/dense/lu/batched/batch.hpp>
#include <gabbro/impl/dense/lu/panel/grid_exchange.hpp>
#include <gabbro/impl/device/kernel.hpp>

namespace gabbro::impl::device {

struct Alone {};

template <class T>
class TallSlab {
 public:
  using Choice = Largest<unsigned>;

  GABBRO_DEVICE TallSlab(char* scratch, Matrix<T> leaf, int first, int slab_rows, int scratch_rows)
      : state_(*reinterpret_cast<TallLeafState<T>*>(scratch)),
        first_(first),
        rows_(smaller(static_cast<int>(leaf.rows) - first_, slab_rows)),
        width_(static_cast<int>(leaf.cols)),
        global_(leaf.row_range(first_, rows_)),
        kept_{reinterpret_cast<T*>(&state_ + 1), smaller(rows_, scratch_rows)} {}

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
    copy(kept_, global_);
    return outcome;
  }

 private:
  /// Returns this thread's best row for the first column.
  GABBRO_DEVICE Choice load() const {
    copy(global_, kept_);
    Choice best;
    each_row(0, [&](auto& a, int i) { best.join(choice(a(i, 0), i)); });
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
    const T* const u = state_.pivot_row;
    const T pivot = u[j];
    const T reciprocal = moderate_reciprocal(pivot);
    Choice best;
    each_row(j + 1, [&](auto& a, int i) {
      T l = a(i, j) * reciprocal;
      if (!is_moderate(pivot)) [[unlikely]] {
        l = multiplier_for_extreme_pivot(a(i, j), pivot);
      }
      T next(0);
      transfer<4>(
          j + 1, width_, [&](int c) { return multiply_add(-l, u[c], a(i, c)); },
          [&](int c, T value) {
            a(i, c) = value;
            if (c == j + 1) next = value;
          });
      a(i, j) = l;
      best.join(choice(next, i));
    });
    return best;
  }

  struct ScratchRows {
    T* data;
    int rows;

    GABBRO_DEVICE T& operator()(int i, int c) const { return data[c * rows + i]; }
  };

  [[nodiscard]] GABBRO_DEVICE Choice choice(T entry, int i) const {
    return {pivot_key(entry), static_cast<unsigned>(first_ + i)};
  }

  /// visit(a, i) for this thread's rows from the leaf's row `top` on, with a(i, c) as their
  /// entries.
  template <class Visit>
  GABBRO_DEVICE void each_row(int top, Visit visit) const {
    int i = Team::rank();
    if (first_ + i < top) i += Team::size();
    for (; i < kept_.rows; i += Team::size()) visit(kept_, i);
    for (; i < rows_; i += Team::size()) visit(global_, i);
  }

  template <class From, class To>
  GABBRO_DEVICE void copy(const From& from, const To& to) const {
    for (int i = Team::rank(); i < kept_.rows; i += Team::size()) {
      transfer<tall_leaf_width<T> / 2>(
          0, width_, [&](int c) { return from(i, c); }, [&](int c, T value) { to(i, c) = value; });
    }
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
    T entry(0);
    if (c < width_) {
      T& of_pivot = *find(row, c);
      T& of_diagonal = *find(j, c);
      entry = state_.pivot_row[c] = of_pivot;
      of_pivot = of_diagonal;
      of_diagonal = entry;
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
    Warp::sync();
    if (lane % lanes == 0) {
      T* const place = find(for_pivot ? j : pivot.position, c);
      if (place != nullptr && pivot.position != static_cast<unsigned>(j)) *place = received.value;
      if (for_pivot) state_.pivot_row[c] = received.value;
    }
    return pivot;
  }

  TallLeafState<T>& state_;
  int first_;
  int rows_;
  int width_;
  Matrix<T> global_;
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
