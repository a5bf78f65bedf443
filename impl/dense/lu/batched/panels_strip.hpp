// Factors a panel a strip at a time, with a row in each thread's registers and a barrier for each
// column. Warps whose rows are all finished only keep the barriers.
#pragma once

#include <gabbro/impl/dense/lu/batched/panels_update.hpp>

namespace gabbro::impl::device {

template <class State>
class RowOfPanel {
 public:
  using T = typename State::T;

  /// The panel starts at the member's column `first`.
  GABBRO_DEVICE RowOfPanel(State& state, int rows, int first)
      : state_(state),
        first_(first),
        position_(thread_ < rows ? thread_ : -1),
        alone_(first + warp_size >= Team::size()),
        takes_part_((warp_ + 1) * warp_size > first) {}

  /// Sets `info` at the first zero pivot, in the warps that take part.
  GABBRO_DEVICE void factor(int cols, int& info) {
    if (!takes_part_ && alone_) return;
#pragma unroll 1
    for (int c = 0; c < cols; c += strip_width) {
      const int j = first_ + c;
      const int count = smaller(cols - c, strip_width);
      factor_strip(j, *reinterpret_cast<StripRow<T>*>(state_.panel_row(thread_) + c), count, info);
      if (c + strip_width >= cols) break;
      sync();
      const int column = c + strip_width + thread_ % warp_size;
      if (warp_ == first_ / warp_size && column < cols) {
        const auto holders =
            *reinterpret_cast<const Pack<std::uint16_t, strip_width>*>(&state_.holders[j]);
        substitute_column(state_.pivot_rows(Team::size()) + j,
                          [&](int i) -> T& { return state_.panel_row(holders.at[i])[column]; });
      }
      sync();
      if (takes_part_) {
        apply_own_strip<T>(state_, j, c, cols, Warp::ballot(position_ >= j + strip_width));
      }
    }
  }

  [[nodiscard]] GABBRO_DEVICE int position() const { return position_; }
  /// Where this row was when it became a pivot.
  [[nodiscard]] GABBRO_DEVICE int swapped_from() const { return swapped_from_; }

 private:
  GABBRO_DEVICE void sync() const {
    if (alone_) {
      Warp::sync();
    } else {
      Team::sync();
    }
  }

  GABBRO_DEVICE void factor_strip(int j, StripRow<T>& stored, int count, int& info) {
    StripRow<T> a = stored;
#pragma unroll
    for (int c = 0; c < strip_width; ++c) {
      if (c == count) break;
      if (takes_part_) post_candidate(a, j + c, c);
      sync();
      if (takes_part_) eliminate(a, j + c, c, info);
    }
    // A row's registers are of no use once it is a pivot, so it takes back the copy that it posted.
    if (position_ >= j && position_ < j + count) {
      a = state_.candidates[position_ - j][warp_].row;
      state_.pivot_rows(Team::size())[position_] = a;
      state_.holders[position_] = static_cast<std::uint16_t>(thread_);
    }
    if (position_ >= j) stored = a;
  }

  GABBRO_DEVICE void post_candidate(const StripRow<T>& a, int j, int c) const {
    const int lane = thread_ % warp_size;
    const bool runs = position_ >= j;
    RoughSearch<T, warp_size, 1> rough;
    rough.offer(0, a.at[c], runs ? lane : -1);
    const int top = Warp::max(rough.best());
    const T reciprocal = moderate_reciprocal(a.at[c]);
    bool leads = rough.row_of(top) == lane;
    if (Warp::any(rough.is_close(top) | !are_finite_bits<T>(top))) [[unlikely]] {
      leads = warp_argmax(runs ? pivot_key(a.at[c]) : 0, runs ? position_ : no_row).is_me;
    }
    if (!leads) return;
    PostedCandidate<T>& post = state_.candidates[c][warp_];
    post.row = a;
    post.reciprocal = reciprocal;
    post.position = position_;
    state_.keys[c % 2].at[warp_] = top < 0 ? -1 : (top & -warp_size) | warp_;
  }

  GABBRO_DEVICE void eliminate(StripRow<T>& a, int j, int c, int& info) {
    const RoughSearch<T, warp_size, State::most_warps> rough(state_.keys[c % 2]);
    const int top = rough.best();
    const PostedCandidate<T>* const posts = state_.candidates[c];
    PostedCandidate<T> pivot = posts[rough.row_of(top)];
    if (rough.is_close(top) | !are_moderate_bits<T>(top)) [[unlikely]] {
      const int lane = thread_ % warp_size;
      const int warp = lane % State::most_warps;
      const bool runs = lane < State::most_warps && state_.keys[c % 2].at[warp] >= 0;
      pivot = posts[warp_argmax(runs ? pivot_key(posts[warp].row.at[c]) : 0,
                                runs ? posts[warp].position : no_row)
                        .lane];
      if (!are_moderate_bits<T>(top)) {
        const ExtremePivot<T> extreme(pivot.row.at[c]);
        pivot.reciprocal = extreme.reciprocal;
        a.at[c] *= extreme.scale;
        if (pivot.row.at[c] == T(0) && info == 0) info = j + 1;
      }
    }

    const bool wins = position_ == pivot.position;
    swapped_from_ = wins ? position_ : swapped_from_;
    position_ = wins ? j : (position_ == j ? pivot.position : position_);
    a.at[c] *= pivot.reciprocal;
#pragma unroll
    for (int k = c + 1; k < strip_width; ++k)
      a.at[k] = multiply_add(-a.at[c], pivot.row.at[k], a.at[k]);
  }

  State& state_;
  int thread_ = atom::rank_afresh();
  int warp_ = Team::warp();
  int first_;
  int position_;  // -1 past the last row
  int swapped_from_ = 0;
  bool alone_;  // only the last warp takes part
  bool takes_part_;
};

}  // namespace gabbro::impl::device
