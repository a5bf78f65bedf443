// One warp factors a strip of a member in its registers, so a pivot costs no barrier.
#pragma once

#include <gabbro/impl/dense/lu/batched/strip.hpp>
#include <gabbro/impl/dense/lu/pivot.hpp>

namespace gabbro::impl::device {

template <class T, int Depth>
class StripInRegisters {
 public:
  using State = ResidentState<T, Depth>;
  static constexpr int width = strip_width;

  /// The strip from column `first` on.
  GABBRO_DEVICE StripInRegisters(State& state, int first)
      : state_(state),
        pivot_rows_(state.pivot_rows(first)),
        columns_(state.column(first)),
        first_(first) {
#pragma unroll
    for (int r = 0; r < Depth; ++r) {
      tags_[r] = (state_.open_rows[first / width][r] >> lane_ & 1) != 0 ? row(r) : -1;
#pragma unroll
      for (int c = 0; c < width; ++c) a_[r].at[c] = columns_[c * State::pitch + row(r)];
    }
  }

  GABBRO_DEVICE void factor(int cols) {
#pragma unroll
    for (int c = 0; c < width; ++c) {
      if (c == cols) break;
      eliminate(c);
    }
#pragma unroll
    for (int r = 0; r < Depth; ++r) {
      const unsigned open = Warp::ballot(tags_[r] >= 0);
      if (lane_ == 0) state_.open_rows[first_ / width + 1][r] = open;
#pragma unroll
      for (int c = 0; c < width; ++c) {
        if (tags_[r] >= 0) columns_[c * State::pitch + row(r)] = a_[r].at[c];
      }
    }
    // A row's registers are of no use once it is a pivot, so those come from their posted copies.
#pragma unroll
    for (int i = lane_ / width; i < width; i += warp_size / width) {
      const int c = lane_ % width;
      if (i < cols) columns_[c * State::pitch + state_.origins[first_ + i]] = pivot_rows_[i].at[c];
    }
  }

 private:
  [[nodiscard]] GABBRO_DEVICE int row(int r) const { return r * warp_size + lane_; }

  /// By the whole of each key, and then by position. Returns the row.
  [[nodiscard]] GABBRO_DEVICE int search_exactly(int c) const {
    Largest<unsigned> best;  // its row has the position in the high bits
#pragma unroll
    for (int r = 0; r < Depth; ++r) {
      best.join({tags_[r] >= 0 ? pivot_key(a_[r].at[c]) : 0,
                 static_cast<unsigned>(state_.positions[row(r)] << 16 | tags_[r])});
    }
    const int lane = warp_argmax(best.key, best.row).lane;
    return static_cast<int>(Warp::broadcast(best.row, lane) % 0x10000);
  }

  GABBRO_DEVICE void eliminate(int c) {
    RoughSearch<T, State::rows, Depth> rough;
#pragma unroll
    for (int r = 0; r < Depth; ++r) rough.offer(r, a_[r].at[c], tags_[r]);
    const int top = Warp::max(rough.best());
    int winner = rough.row_of(top);
    const bool extreme = !are_moderate_bits<T>(top);
    if (Warp::any(extreme | rough.is_close(top))) [[unlikely]] {
      winner = search_exactly(c);
    }

    const int j = first_ + c;
    const auto displaced = state_.origins[j];
    const auto position = state_.positions[winner];
#pragma unroll
    for (int r = 0; r < Depth; ++r) {
      if (tags_[r] == winner) pivot_rows_[c] = a_[r];
      tags_[r] = tags_[r] == winner ? -1 : tags_[r];
    }
    Warp::sync();
    const StripRow<T> u = pivot_rows_[c];
    if (lane_ == 0) {
      state_.positions[displaced] = position;
      state_.origins[position] = displaced;
      state_.origins[j] = static_cast<std::uint16_t>(winner);
      state_.pivots[j] = position;
    }
    Warp::sync();

    T reciprocal = moderate_reciprocal(u.at[c]);
    if (extreme) [[unlikely]] {
      const ExtremePivot<T> pivot(u.at[c]);
      reciprocal = pivot.reciprocal;
#pragma unroll
      for (int r = 0; r < Depth; ++r) a_[r].at[c] *= pivot.scale;
      if (lane_ == 0 && u.at[c] == T(0)) note_zero_pivot(&state_.info, j);
    }
#pragma unroll
    for (int r = 0; r < Depth; ++r) a_[r].at[c] *= reciprocal;
#pragma unroll
    for (int k = c + 1; k < width; ++k) {
#pragma unroll
      for (int r = 0; r < Depth; ++r)
        a_[r].at[k] = multiply_add(-a_[r].at[c], u.at[k], a_[r].at[k]);
    }
  }

  State& state_;
  StripRow<T>* pivot_rows_;
  T* columns_;
  int first_;
  int lane_ =
      Warp::broadcast(Warp::rank(), Warp::rank());  // or it is read anew, slowly, at each use
  StripRow<T> a_[Depth];
  int tags_[Depth];  // the row, or -1 for pivots and past the last
};

}  // namespace gabbro::impl::device
