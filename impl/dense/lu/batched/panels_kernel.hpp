// Left-looking LU of members that are too large to stay in scratch, with a team for each.
//
// A panel is loaded with its rows in their current order, so finished rows gather in the first
// warps, which then rest. Its rows of U go straight to A. Its multipliers wait in global memory, by
// rows, for later panels to gather, and go to A at the end, when every row's place is known.
#pragma once

#include <gabbro/impl/core/transfer.hpp>
#include <gabbro/impl/dense/lu/batched/batch.hpp>
#include <gabbro/impl/dense/lu/batched/panels_strip.hpp>
#include <gabbro/impl/dense/lu/pivot.hpp>
#include <gabbro/impl/dense/lu/tuning.hpp>
#include <gabbro/impl/device/kernel.hpp>

namespace gabbro::impl::device {

template <class State, bool Ragged>
class MemberByPanels {
 public:
  using T = typename State::T;
  static constexpr int width = State::width;

  GABBRO_DEVICE MemberByPanels(State& state, const LuBatch<T>& batch, Index member, T* multipliers,
                               unsigned* tickets)
      : state_(state),
        batch_(batch),
        member_(member),
        multipliers_(multipliers),
        tickets_(tickets) {}

  GABBRO_DEVICE void factor() const {
    const int thread = Team::rank();
    state_.origins[thread] = state_.positions[thread] = static_cast<std::uint16_t>(thread);
    int info = 0;
#pragma unroll 1
    for (int first = 0; first < cols_; first += width) {
      Team::sync();
      const int count = smaller(cols_ - first, width);
      load(first, count);
      if (first > 0) apply_earlier_panels(state_, multipliers_, first, count);
      const bool last = first + count == cols_;
      if (!last) {
        prefetch(a_.from(0, first + count));
      } else if (!Ragged && state_.next_member < batch_.a.count) {
        prefetch(batch_.a[state_.next_member]);
      }
      Warp::sync();  // or nvcc no longer trusts the lanes to be together in all that follows
      if (last && warp_ < resting_warps()) {
        for (int earlier = 0; earlier < first; earlier += width) store_multipliers(warp_, earlier);
      }
      factor_panel(first, count, info);
      store(warp_, first, count, 0, last ? rows_ : first + count,
            [&](int i) { return state_.panel_row(i < first ? i : state_.holders[i]); });
    }
#pragma unroll 1
    for (int warp = resting_warps(); warp < warps(); ++warp) {
#pragma unroll 1
      for (int first = warp_ * width; first + width < cols_; first += warps() * width) {
        store_multipliers(warp, first);
      }
    }
    if (thread + 1 == threads()) {
      if (batch_.first == 0) batch_.info[member_] = 0;
      if (info != 0) note_zero_pivot(&batch_.info[member_], batch_.first + info - 1);
    }
    Team::sync();
  }

 private:
  using Run = Pack<T, State::run>;
  static constexpr int runs = width / State::run;

  [[nodiscard]] GABBRO_DEVICE static int threads() { return Team::size(); }
  [[nodiscard]] GABBRO_DEVICE static int warps() { return Team::warps(); }
  /// Those whose rows are final, and that have no barrier to keep, while the last panel is
  /// factored.
  [[nodiscard]] GABBRO_DEVICE int resting_warps() const {
    return (cols_ - 1) / width * width + warp_size >= threads() ? warps() - 1 : 0;
  }
  [[nodiscard]] GABBRO_DEVICE T* multipliers_of(int first, int origin) const {
    return multipliers_ + (first * threads() + origin * width);
  }

  /// One ticket is drawn for each member, and the last leaves their counter at zero, as it began.
  GABBRO_DEVICE void draw_next_member() const {
    const unsigned ticket = Kokkos::atomic_fetch_add(tickets_, 1U);
    if (ticket == batch_.a.count - 1) store_shared(tickets_, 0U);
    state_.next_member = Grid::size() + ticket;
  }

  /// The panel that the team will load next.
  GABBRO_DEVICE static void prefetch(const Matrix<T>& a) {
    const int thread = atom::rank_afresh();
    const int i = a.column_major() ? thread - thread % width : thread;
    const int j = a.column_major() ? thread % width : 0;
    if (i < a.rows && j < a.cols) atom::prefetch(&a(i, j), width * sizeof(T));
  }

  GABBRO_DEVICE void load(int first, int count) const {
    const Matrix<T> a = a_.from(0, first);
    const int thread = atom::rank_afresh();
    if (a.column_major()) {
      const T* entry = &a(thread, 0);
      T* const row = state_.panel_row(state_.positions[thread]);
#pragma unroll
      for (int c = 0; c < width; ++c, entry = atom::keep_address(entry + a.col_stride)) {
        atom::copy_async(row + c, entry, (c < count) & (thread < rows_));
      }
    } else {
      const int c = thread % width;
#pragma unroll 4
      for (int i = thread / width; i < threads(); i += threads() / width) {
        atom::copy_async(state_.panel_row(state_.positions[i]) + c, &a(i, c),
                         (c < count) & (i < rows_));
      }
    }
    atom::commit_copies();
    if (first > 0) atom::prefetch(multipliers_of(0, state_.origins[thread]), width * sizeof(T));
    if (thread < 2 * State::most_warps) state_.keys[thread % 2].at[thread / 2] = -1;
    if (thread == 0 && first + count == cols_) draw_next_member();
    atom::wait_for_copies<0>();
    Team::sync();
  }

  GABBRO_DEVICE void factor_panel(int first, int count, int& info) const {
    RowOfPanel<State> row(state_, rows_, first);
    row.factor(count, info);

    const int thread = atom::rank_afresh();
    const int position = row.position();
    const int origin = state_.origins[thread];
    Warp::sync();
    if (first + count < cols_ && (thread | (warp_size - 1)) >= first)
      keep_multipliers(first, thread);
    Team::sync();
    if (position >= first) {
      state_.origins[position] = static_cast<std::uint16_t>(origin);
      state_.positions[origin] = static_cast<std::uint16_t>(position);
      state_.holders[position] = static_cast<std::uint16_t>(thread);
      if (position < first + count)
        batch_.pivots(member_, batch_.first + position) = batch_.first + row.swapped_from();
    }
    Team::sync();
  }

  /// Those of this warp's rows.
  GABBRO_DEVICE void keep_multipliers(int first, int thread) const {
    const int lane = thread % warp_size;
#pragma unroll 4
    for (int i = lane / runs; i < warp_size; i += warp_size / runs) {
      const int row = thread - lane + i;
      reinterpret_cast<Run*>(multipliers_of(first, state_.origins[row]))[lane % runs] =
          reinterpret_cast<const Run*>(state_.panel_row(row))[lane % runs];
    }
  }

  /// Writes L, for that warp's rows, in the panel from column `first` on.
  GABBRO_DEVICE void store_multipliers(int warp, int first) const {
    store(warp, first, width, first + width, rows_,
          [&](int i) { return multipliers_of(first, state_.origins[i]); });
  }

  /// Writes `count` columns of A from `first` on, from source(row), for those of that warp's rows
  /// that are in [begin, end).
  template <class Source>
  GABBRO_DEVICE void store(int warp, int first, int count, int begin, int end,
                           Source source) const {
    const Matrix<T> a = a_.from(0, first);
    const int lane = atom::rank_afresh() % warp_size;
    if (!a.column_major()) {
      constexpr int step = warp_size / width;
      const int c = lane % width;
      const int top = larger(begin, warp * warp_size) + lane / width;
      if (c >= count) return;
      return transfer<8>(
          0, (smaller(end, (warp + 1) * warp_size) - top + step - 1) / step,
          [&](int e) { return source(top + e * step)[c]; },
          [&](int e, T entry) { a(top + e * step, c) = entry; });
    }
    const int i = warp * warp_size + lane;
    if (i < begin || i >= end) return;
    const auto* const row = reinterpret_cast<const Run*>(source(i));
    T* entry = &a(i, 0);
    transfer_group<runs>(
        0, runs, [&](int r) { return row[r]; },
        [&](int r, Run run) {
#pragma unroll
          for (int e = 0; e < State::run; ++e, entry = atom::keep_address(entry + a.col_stride)) {
            if (r * State::run + e < count) *entry = run.at[e];
          }
        });
  }

  State& state_;
  const LuBatch<T>& batch_;
  Index member_;
  Matrix<T> a_ = Ragged ? batch_.matrix(member_) : batch_.a[member_];
  int rows_ = Ragged ? atom::uniform(static_cast<int>(a_.rows)) : static_cast<int>(a_.rows);
  int cols_ = Ragged ? atom::uniform(static_cast<int>(a_.cols)) : static_cast<int>(a_.cols);
  T* multipliers_;
  unsigned* tickets_;
  int warp_ = Team::warp();
};

/// Teams differ in speed, so each takes another member when it is ready for one. Shapes that are
/// read from a table would cost a uniform batch a tenth of its speed.
template <class T, int MostWarps, bool Ragged>
struct PanelsKernel {
  using State = PanelsState<T, MostWarps, panel_width<T>(tier, MostWarps)>;
  static constexpr KernelTraits traits{"gabbro::batched_lu_panels", State::most_rows,
                                       tuning::batched_lu_rows / State::most_rows,
                                       Needs::LargeScratch};

  LuBatch<T> batch;
  T* multipliers;
  unsigned* tickets;

  GABBRO_DEVICE void operator()(char* scratch) const {
    auto& state = *reinterpret_cast<State*>(scratch);
    const int each = State::multipliers(Team::size(), static_cast<int>(batch.a.first.cols));
    T* const own = multipliers + Index{Grid::rank()} * each;
    atom::wait_for_previous_kernel();
    for (Index place = Grid::rank(); place < batch.a.count; place = state.next_member) {
      MemberByPanels<State, Ragged>(state, batch, Ragged ? batch.list[place] : place, own, tickets)
          .factor();
    }
  }
};

}  // namespace gabbro::impl::device
