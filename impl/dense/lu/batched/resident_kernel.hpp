// Right-looking LU of members that stay in scratch. A is written at the end, when every row's
// place is known.
#pragma once

#include <gabbro/impl/dense/lu/batched/batch.hpp>
#include <gabbro/impl/dense/lu/batched/resident_strip.hpp>
#include <gabbro/impl/dense/lu/batched/resident_update.hpp>
#include <gabbro/impl/dense/lu/tuning.hpp>
#include <gabbro/impl/device/copies.hpp>
#include <gabbro/impl/device/kernel.hpp>

namespace gabbro::impl::device {

/// A team takes some neighbouring members in step. It is more than one where the batch index is the
/// fastest, so that their entries are loaded and stored together.
template <class T, int Depth>
class ResidentMembers {
 public:
  using State = ResidentState<T, Depth>;
  static constexpr int threads = State::rows;

  GABBRO_DEVICE ResidentMembers(const LuBatch<T>& batch, char* scratch, int bytes)
      : batch_(batch), bytes_(bytes), scratch_(scratch) {}

  GABBRO_DEVICE void factor() const {
    for_each_entry(false, [](State&, int i) { return i; }, Fetch<4>());
    atom::commit_copies();
    reset_tables();
    atom::wait_for_copies<0>();
    Team::sync();
    factor_strips();
    for_each_entry(
        batch_.result.count > 0, [](State& state, int i) { return state.origins[i]; },
        PutBack<4>());
    const Index member = first_member() + Team::rank() / threads;
    if (member < batch_.a.count) finish(batch_.member(member));
  }

 private:
  [[nodiscard]] GABBRO_DEVICE int rows() const { return static_cast<int>(first_.rows); }
  [[nodiscard]] GABBRO_DEVICE int cols() const { return static_cast<int>(first_.cols); }
  [[nodiscard]] GABBRO_DEVICE static unsigned together() { return Team::size() / threads; }
  [[nodiscard]] GABBRO_DEVICE static Index first_member() {
    return Index{Grid::rank()} * together();
  }
  [[nodiscard]] GABBRO_DEVICE State& state_of(unsigned member) const {
    return *reinterpret_cast<State*>(scratch_ + member * bytes_);
  }

  GABBRO_DEVICE void reset_tables() const {
    const int i = Team::rank() % threads;
    state_.origins[i] = state_.positions[i] = static_cast<std::uint16_t>(i);
    const unsigned open = Warp::ballot(i < rows());
    if (i % warp_size == 0) state_.open_rows[0][i / warp_size] = open;
    if (i == 0) state_.info = 0;
  }

  /// The warps take turns: one updates and factors the next strip, while the other updates the
  /// rest.
  GABBRO_DEVICE void factor_strips() const {
#pragma unroll 1
    for (int next = 0; next < cols(); next += strip_width) {
      const bool factors = static_cast<unsigned>(next / strip_width + warp_) % Depth == 0;
      const int rest = next + strip_width;
      const Columns mine =
          factors ? Columns{next, Depth == 1 ? cols() : rest} : Columns{rest, cols()};
      if (next > 0 && mine.width() > 0) apply_strip(state_, next - strip_width, mine);
      if (factors) StripInRegisters<T, Depth>(state_, next).factor(cols() - next);
      if (Depth == 1) {
        Warp::sync();
      } else {
        Team::sync();
      }
    }
    if (Depth == 1) Team::sync();
  }

  /// Moves this thread's entries of the team's members, which are next to its neighbours'.
  /// Row i of A goes with the row kept_row(state, i).
  template <class KeptRow, class Move>
  GABBRO_DEVICE void for_each_entry(bool of_result, KeptRow kept_row, Move move) const {
    const unsigned thread = atom::rank_afresh();
    const unsigned index = together() == 1 ? thread : thread / together();
    const unsigned member = thread - index * together();
    if (first_member() + member >= batch_.a.count) return;
    const Matrix<T> a = of_result ? batch_.result[first_member() + member]
                                  : batch_.matrix(batch_.member(first_member() + member));
    State& state = state_of(member);
    const auto move_row = [&](int i, int first, int step) {
      T* kept = state.column(first) + kept_row(state, i);
      T* entry = &a(i, first);
      move(first, cols(), step, [&](int /*j*/) {
        const Places<T, T> places{entry, kept};
        kept += step * State::pitch;
        entry = atom::keep_address(entry + step * a.col_stride);
        return places;
      });
    };
    if (a.column_major()) {
      if (static_cast<int>(index) < rows()) move_row(static_cast<int>(index), 0, 1);
      return;
    }
#pragma unroll 1
    for (auto i = static_cast<int>(index / 8); i < rows(); i += threads / 8) {
      move_row(i, static_cast<int>(index % 8), 8);
    }
  }

  GABBRO_DEVICE void finish(Index member) const {
    const int j = Team::rank() % threads;
    if (j < cols()) batch_.pivots(member, j) = state_.pivots[j];
    if (j == 0) batch_.info[member] = state_.info;
    for (Index c = warp_; c < batch_.b.first.cols && state_.info == 0; c += Depth) {
      solve_with_resident(state_, batch_.b[member].column(c));
    }
  }

  const LuBatch<T>& batch_;
  Matrix<T> first_ = batch_.matrix(batch_.member(first_member()));
  int bytes_;
  char* scratch_;
  State& state_ = state_of(atom::uniform(Team::rank() / threads));
  int warp_ = Depth == 1 ? 0 : atom::uniform(Team::rank() % threads / warp_size);
};

template <class T, int Depth>
struct ResidentKernel {
  static constexpr KernelTraits traits{
      "gabbro::batched_lu_resident", tuning::batched_lu_together* Depth* warp_size,
      Depth == 2 ? 1 : (is_complex<T> ? 2 : 3), Needs::LargeScratch};

  LuBatch<T> batch;
  int bytes;  // of each member

  GABBRO_DEVICE void operator()(char* scratch) const {
    const ResidentMembers<T, Depth> members(batch, scratch, bytes);
    atom::wait_for_previous_kernel();
    members.factor();
  }
};

}  // namespace gabbro::impl::device
