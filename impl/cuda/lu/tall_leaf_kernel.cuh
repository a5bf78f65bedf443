// Eliminates a narrow leaf that is too tall for a row in each thread. Each block of a cooperative
// grid keeps a slab of rows in shared memory, and works in place on those that do not fit.
#pragma once

#include <gabbro/impl/core/transfer.hpp>
#include <gabbro/impl/cuda/lu/grid_exchange.cuh>

namespace gabbro::impl::cuda {

inline constexpr int tall_leaf_threads = warp_size * warp_size;

/// A block posts one row of letters: its best row in the first half, and the diagonal's in the
/// rest.
template <class T>
inline constexpr int tall_leaf_width = leaf_width<T> / 2;

/// The slab follows this in shared memory.
template <class T>
struct alignas(16) TallLeafState {
  Largest<unsigned> of_warps[warp_size];
  T pivot_row[tall_leaf_width<T>];
};

template <class T>
class TallSlab {
 public:
  using Choice = Largest<unsigned>;

  __device__ TallSlab(Matrix<T> leaf, int slab_rows, int shared_rows)
      : state_(dynamic_shared<TallLeafState<T>>()),
        first_(static_cast<int>(blockIdx.x) * slab_rows),
        rows_(smaller(static_cast<int>(leaf.rows) - first_, slab_rows)),
        width_(static_cast<int>(leaf.cols)),
        global_(leaf.row_range(first_, rows_)),
        shared_{reinterpret_cast<T*>(&state_ + 1), smaller(rows_, shared_rows)} {}

  /// Returns this thread's best row for the first column.
  __device__ Choice load() const {
    copy(global_, shared_);
    Choice best;
    each_row(0, [&](auto& a, int i) { best.join(choice(a(i, 0), i)); });
    return best;
  }

  __device__ void store() const { copy(shared_, global_); }

  /// Elects column j's pivot and swaps it into place. The first warp gets it as the result.
  __device__ Contender<T> swap_in_pivot(GridExchange<T>& exchange, int j, Choice mine) const {
    Contender<T> pivot{};
    if (elect(mine.key, mine.row).is_me) state_.of_warps[threadIdx.x / warp_size] = mine;
    __syncthreads();
    if (threadIdx.x < warp_size) pivot = trade_rows(exchange, j);
    __syncthreads();
    return pivot;
  }

  /// Returns this thread's best row for the next column.
  __device__ Choice eliminate(int j) const {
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

 private:
  struct SharedRows {
    T* data;
    int rows;

    __device__ T& operator()(int i, int c) const { return data[c * rows + i]; }
  };

  [[nodiscard]] __device__ Choice choice(T entry, int i) const {
    return {pivot_key(entry), static_cast<unsigned>(first_ + i)};
  }

  /// visit(a, i) for this thread's rows from the leaf's row `top` on, with a(i, c) as their
  /// entries.
  template <class Visit>
  __device__ __forceinline__ void each_row(int top, Visit visit) const {
    auto i = static_cast<int>(threadIdx.x);
    if (first_ + i < top) i += tall_leaf_threads;
    for (; i < shared_.rows; i += tall_leaf_threads) visit(shared_, i);
    for (; i < rows_; i += tall_leaf_threads) visit(global_, i);
  }

  template <class From, class To>
  __device__ __forceinline__ void copy(const From& from, const To& to) const {
    for (auto i = static_cast<int>(threadIdx.x); i < shared_.rows; i += tall_leaf_threads) {
      transfer<tall_leaf_width<T> / 2>(
          0, width_, [&](int c) { return from(i, c); }, [&](int c, T value) { to(i, c) = value; });
    }
  }

  /// Null unless the slab has this entry of the leaf.
  [[nodiscard]] __device__ T* find(unsigned row, int c) const {
    if (row - first_ >= rows_ || c >= width_) return nullptr;
    const auto i = static_cast<int>(row - first_);
    return i < shared_.rows ? &shared_(i, c) : &global_(i, c);
  }

  __device__ Contender<T> trade_rows(GridExchange<T>& exchange, int j) const {
    constexpr int letters = GridExchange<T>::letters_per_entry;
    const int lane = lane_index();
    const bool for_pivot = lane < warp_size / 2;
    const int c = lane % (warp_size / 2) / letters;

    const Choice best =
        state_.of_warps[elect(state_.of_warps[lane].key, state_.of_warps[lane].row).lane];
    exchange.post_key(j, best.key, best.row);
    const T* const offered = find(for_pivot ? best.row : j, c);
    exchange.post_row(j, offered == nullptr ? T(0) : *offered, best.row);
    const int winner = exchange.elect_block(j);
    const Contender<T> received = exchange.fetch_row(j, for_pivot ? winner : 0);
    const Contender<T> pivot{from_lane(received.value, j * letters),
                             from_lane(received.position, 0)};
    __syncwarp();
    if (lane % letters == 0) {
      T* const place = find(for_pivot ? j : pivot.position, c);
      if (place != nullptr && pivot.position != j) *place = received.value;
      if (for_pivot) state_.pivot_row[c] = received.value;
    }
    return pivot;
  }

  TallLeafState<T>& state_;
  int first_;
  int rows_;
  int width_;
  Matrix<T> global_;
  SharedRows shared_;
};

/// The first slab has the leaf's whole diagonal.
template <class T>
__global__ void __launch_bounds__(tall_leaf_threads, 1)
    tall_leaf_kernel(Panel<T> panel, Columns leaf, GridExchange<T> exchange, int slab_rows,
                     int shared_rows) {
  const TallSlab<T> slab(
      panel.a.block(leaf.begin, leaf.begin, panel.a.rows - leaf.begin, leaf.width()), slab_rows,
      shared_rows);
  wait_for_previous_kernel();
  exchange.open();
  auto best = slab.load();
  Contender<T> outcome{T(1), 0};
#pragma unroll 1
  for (int j = 0; j < leaf.width(); ++j) {
    const Contender<T> pivot = slab.swap_in_pivot(exchange, j, best);
    if (lane_index() == j) outcome = pivot;
    best = slab.eliminate(j);
  }
  slab.store();
  if (threadIdx.x >= warp_size) return;
  exchange.close();
  record_outcomes(panel, leaf, outcome);
}

}  // namespace gabbro::impl::cuda
