#pragma once

#include <gabbro/impl/dense/lu/panel/leaf_steps.hpp>

namespace gabbro::impl::device {

template <class T>
struct ClusterExchange;

#ifdef GABBRO_HAS_CLUSTERS
/// Finds pivots among the teams of one cluster. Every team sends its candidate to all, which is
/// enough to search the next column. The winner's whole row follows during that search.
template <class T>
struct ClusterExchange {
  using State = ClusterLeafState<T>;
  static constexpr int width = leaf_width<T>;

  GABBRO_DEVICE static void prepare(State& state) {
    const int j = Team::rank();
    if (j < width) {
      atom::reset(state.candidates_arrival[j]);
      atom::reset(state.row_arrival[j]);
    }
    Team::sync();
    if (j < width) {
      atom::expect(state.candidates_arrival[j], Grid::size() * sizeof(Candidate<T>));
      atom::expect(state.row_arrival[j], j == 0 ? 0 : width * sizeof(T));
    }
    atom::announce_arrivals();
  }

  GABBRO_DEVICE static void join() { atom::wait_for_cluster(); }

  // For the warps that hold rows.
  GABBRO_DEVICE static void stale_row_posted() {}
  GABBRO_DEVICE static void wait_for_previous_row(State& state, int j) {
    atom::wait(state.row_arrival[j]);
  }

  // For the exchange warp.
  GABBRO_DEVICE explicit ClusterExchange(void* /*boxes*/) {}
  GABBRO_DEVICE void close() {}

  GABBRO_DEVICE void deliver_pivot(State& state, int j, bool last, int best_warp) {
    const int lane = Warp::rank();
    Candidate<T>* const inbox = state.of_teams[j % 2];
    const auto* const packets = reinterpret_cast<const Packet*>(&state.of_warps[best_warp]);
    send_to_all<sizeof(Candidate<T>)>(&inbox[Grid::rank()], state.candidates_arrival[j],
                                      [&](int part) { return packets[part]; });
    const Candidate<T> mine = state.of_warps[best_warp];

    wait_for_previous_row(state, j);
    const T above_next = state.pivot_row(j - 1)[2];
    atom::wait(state.candidates_arrival[j]);
    const Candidate<T> theirs =
        lane < Grid::size() ? inbox[lane] : Candidate<T>{{T(0), no_row}, T(0), T(0)};
    const Pivot<T> pivot{theirs.contender, moderate_reciprocal(theirs.contender.value),
                         multiply_add(-theirs.last_multiplier, above_next, theirs.stale_next)};
    const Winner winner = warp_argmax(theirs.contender);
    if (winner.is_me) state.pivot = pivot;
    Team::sync_roles();  // the pivot is posted

    if (winner.lane != Grid::rank() || last) return;
    send_to_all<width * sizeof(T)>(state.pivot_row(j), state.row_arrival[j + 1], [&](int part) {
      constexpr int count = sizeof(Packet) / sizeof(T);
      Pack<T, count> entries;
#pragma unroll
      for (int e = 0; e < count; ++e)
        entries.at[e] = state.best_row_entry(mine, j, part * count + e);
      return Kokkos::bit_cast<Packet>(entries);
    });
  }

 private:
  /// Each lane makes one packet of the message, and sends it to its share of the teams.
  template <int Bytes, class MakePacket>
  GABBRO_DEVICE static void send_to_all(void* place, Arrival& arrival, MakePacket make_packet) {
    constexpr int parts = Bytes / sizeof(Packet);
    const int part = Warp::rank() % parts;
    atom::send_to_teams<warp_size / parts>(Warp::rank() / parts, static_cast<Packet*>(place) + part,
                                           make_packet(part), arrival);
  }
};
#endif

}  // namespace gabbro::impl::device
