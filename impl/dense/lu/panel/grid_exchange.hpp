#pragma once

#include <gabbro/impl/core/workspace.hpp>
#include <gabbro/impl/dense/lu/panel/leaf_steps.hpp>
#include <gabbro/impl/device/mailbox.hpp>

namespace gabbro::impl::device {

struct PivotBoxes {
  Mailbox keys[2][most_grid_teams];
  Mailbox rows[2][most_grid_teams][warp_size];
  unsigned last_stamp;
};

/// Finds pivots among the teams of a cooperative grid. Every team posts its candidate's key and
/// row, reads all keys, and fetches the winner's row.
template <class T>
class GridExchange {
 public:
  using State = LeafState<T>;
  using Boxes = PivotBoxes;
  static constexpr Slot slot = Slot::PivotBoxes;

  GABBRO_DEVICE static void prepare(State& /*state*/) {}
  GABBRO_DEVICE static void join() {}

  // For the warps that hold rows.
  GABBRO_DEVICE static void stale_row_posted() { Team::sync_roles(); }
  GABBRO_DEVICE static void wait_for_previous_row(State& /*state*/, int /*j*/) {}

  // For the exchange warp.
  GABBRO_DEVICE explicit GridExchange(PivotBoxes* boxes)
      : boxes_(boxes), rounds_(&boxes->last_stamp) {}
  GABBRO_DEVICE void close() const { rounds_.close(); }

  GABBRO_DEVICE void deliver_pivot(State& state, int j, bool /*last*/, int best_warp) {
    const int lane = Warp::rank();
    const Candidate<T> mine = state.of_warps[best_warp];
    const auto [value, position] = mine.contender;
    post_key(j, position == no_row ? 0 : pivot_key(value), position);
    stale_row_posted();
    post_row(j, state.best_row_entry(mine, j, lane / lanes_per_entry), position);

    const Contender<T> received = fetch_row(j, find_team(j));
    if (lane % lanes_per_entry == 0) state.pivot_row(j)[lane / lanes_per_entry] = received.value;
    if (lane == lanes_per_entry) state.pivot.next = received.value;
    if (lane == 0) {
      state.pivot.contender = received;
      state.pivot.reciprocal = moderate_reciprocal(received.value);
    }
    Team::sync_roles();  // the pivot is posted
  }

  // The steps of column j's search, in their order.

  /// A row is a message for each lane: two lanes share a double complex entry.
  static constexpr int lanes_per_entry = warp_size / leaf_width<T>;

  GABBRO_DEVICE void post_key(int j, PivotKey key, unsigned position) {
    rounds_.advance();
    if (Warp::rank() == 0) rounds_.post(&boxes_->keys[j % 2][Grid::rank()], key, position);
  }

  GABBRO_DEVICE void post_row(int j, T entry, unsigned position) const {
    rounds_.post(&boxes_->rows[j % 2][Grid::rank()][Warp::rank()], to_content(entry), position);
  }

  /// Waits for every team's key, and returns the team with the pivot.
  [[nodiscard]] GABBRO_DEVICE int find_team(int j) const {
    const int lane = Warp::rank();
    Message keys[Rounds::teams_per_lane];
    rounds_.receive_all(boxes_->keys[j % 2], keys, no_row);

    Largest<unsigned> best{keys[0].content, keys[0].position};
    int team = lane;
#pragma unroll
    for (int i = 1; i < Rounds::teams_per_lane; ++i) {
      team = best.join({keys[i].content, keys[i].position}) ? lane + i * warp_size : team;
    }
    return Warp::broadcast(team, warp_argmax(best.key, best.row).lane);
  }

  /// Of the lanes that share an entry, the first gets it.
  [[nodiscard]] GABBRO_DEVICE Contender<T> fetch_row(int j, int team) const {
    const Message message = rounds_.receive(&boxes_->rows[j % 2][team][Warp::rank()]);
    return {from_content(message.content), message.position};
  }

 private:
  GABBRO_DEVICE static std::uint64_t to_content(T entry) {
    if constexpr (lanes_per_entry == 2) {
      return Kokkos::bit_cast<std::uint64_t>(Warp::rank() % 2 == 0 ? entry.real() : entry.imag());
    } else if constexpr (sizeof(T) == 4) {
      return Kokkos::bit_cast<unsigned>(entry);
    } else {
      return Kokkos::bit_cast<std::uint64_t>(entry);
    }
  }

  GABBRO_DEVICE static T from_content(std::uint64_t content) {
    if constexpr (lanes_per_entry == 2) {
      const auto part = Kokkos::bit_cast<double>(content);
      return {part, Warp::broadcast(part, Warp::rank() | 1)};
    } else if constexpr (sizeof(T) == 4) {
      return Kokkos::bit_cast<T>(static_cast<unsigned>(content));
    } else {
      return Kokkos::bit_cast<T>(content);
    }
  }

  PivotBoxes* boxes_;
  Rounds rounds_;
};

}  // namespace gabbro::impl::device
