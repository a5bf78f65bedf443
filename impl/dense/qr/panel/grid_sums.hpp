// Two ways to add up 32 numbers over all teams, by one warp of each, with a lane for each number.
// Every team gets the same bits.
#pragma once

#include <gabbro/impl/core/workspace.hpp>
#include <gabbro/impl/dense/qr/panel/scratch.hpp>
#include <gabbro/impl/device/mailbox.hpp>

namespace gabbro::impl::device {

/// The sum of the first `count` of term(0) to term(Count - 1), in pairs, which is the shortest
/// chain.
template <int Count, class Term>
GABBRO_DEVICE double add_pairwise(int count, Term term, int first = 0) {
  if constexpr (Count == 1) {
    return first < count ? term(first) : 0.0;
  } else {
    return add_pairwise<Count / 2>(count, term, first) +
           add_pairwise<Count - Count / 2>(count, term, first + Count / 2);
  }
}

struct SumBoxes {
  Mailbox shares[2][warp_size][most_grid_teams];
  Mailbox totals[2][warp_size];
  unsigned last_stamp;
};

/// In a cooperative grid. Each number is added up by one team, and read by all: were all to read
/// every share, they would take longer than these two trips.
class GridSums {
 public:
  using State = GridSumsState;
  using Boxes = SumBoxes;
  static constexpr Slot slot = Slot::SumBoxes;

  GABBRO_DEVICE static void prepare(State& /*state*/) {}
  GABBRO_DEVICE static void join() {}

  GABBRO_DEVICE explicit GridSums(SumBoxes* boxes) : boxes_(boxes), rounds_(&boxes->last_stamp) {}
  GABBRO_DEVICE void close() const { rounds_.close(); }

  GABBRO_DEVICE void start(State& /*state*/, double share) {
    rounds_.advance();
    post(&boxes_->shares[rounds_.parity()][Warp::rank()][Grid::rank()], share);
  }

  GABBRO_DEVICE double finish(State& /*state*/) const {
    Mailbox* const totals = boxes_->totals[rounds_.parity()];
    for (int number = Grid::rank(); number < warp_size; number += Grid::size()) {
      const double total = add_shares(boxes_->shares[rounds_.parity()][number]);
      if (Warp::rank() == 0) post(&totals[number], total);
    }
    return Kokkos::bit_cast<double>(rounds_.receive(&totals[Warp::rank()]).content);
  }

 private:
  GABBRO_DEVICE void post(Mailbox* box, double number) const {
    rounds_.post(box, Kokkos::bit_cast<std::uint64_t>(number));
  }

  [[nodiscard]] GABBRO_DEVICE double add_shares(const Mailbox* boxes) const {
    constexpr int count = Rounds::teams_per_lane;
    Message shares[count];
    rounds_.receive_all(boxes, shares);
    double sum = add_pairwise<count>(
        count, [&](int i) { return Kokkos::bit_cast<double>(shares[i].content); });
#pragma unroll
    for (int bit = 1; bit < warp_size; bit *= 2) sum += Warp::exchange(sum, bit);
    return sum;
  }

  SumBoxes* boxes_;
  Rounds rounds_;
};

class ClusterSums;

#ifdef GABBRO_HAS_CLUSTERS
/// Every team of one cluster sends its numbers to all.
class ClusterSums {
 public:
  using State = ClusterSumsState;

  GABBRO_DEVICE static void prepare(State& state) {
    if (Team::rank() < 2) atom::reset(state.arrival[Team::rank()]);
    atom::announce_arrivals();
  }
  GABBRO_DEVICE static void join() { atom::wait_for_cluster(); }

  GABBRO_DEVICE explicit ClusterSums(SumBoxes* /*boxes*/) {}
  GABBRO_DEVICE void close() const {}

  GABBRO_DEVICE void start(State& state, double share) const {
    const int lane = Warp::rank();
    const int odd = lane % 2;
    const double other = Warp::exchange(share, 1);
    const Pack<double, 2> pair{{odd ? other : share, odd ? share : other}};
    Arrival& arrival = state.arrival[round_ % 2];
    double* const place = &state.of_teams[round_ % 2][Grid::rank()][lane - odd];
    atom::send_to_teams<2>(odd, place, Kokkos::bit_cast<Packet>(pair), arrival);
    if (lane == 0) atom::expect(arrival, Grid::size() * sizeof(double) * warp_size);
  }

  GABBRO_DEVICE double finish(State& state) {
    const auto& inbox = state.of_teams[round_ % 2];
    atom::wait(state.arrival[round_ % 2], round_ / 2);
    ++round_;
    return add_pairwise<most_cluster_teams>(Grid::size(),
                                            [&](int team) { return inbox[team][Warp::rank()]; });
  }

 private:
  unsigned round_ = 0;
};
#endif

}  // namespace gabbro::impl::device
