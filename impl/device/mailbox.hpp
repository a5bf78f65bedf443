// Rounds of messages between the teams of a cooperative grid, through global memory. A message
// carries its own flag, as in NCCL's low-latency protocol, so a round costs one trip and no fence.
#pragma once

#include <gabbro/impl/device/groups.hpp>

namespace gabbro::impl::device {

using Mailbox = atom::Mailbox;

/// One warp's part in them. A team can be one round ahead of another, so even and odd rounds need
/// their own boxes. All start as zeros.
class Rounds {
 public:
  /// The last stamp is kept in global memory, not by the host, so that a graph can be replayed.
  GABBRO_DEVICE explicit Rounds(unsigned* last_stamp)
      : last_stamp_(last_stamp), stamp_(*last_stamp) {}

  GABBRO_DEVICE void close() const {
    if (Grid::rank() == 0 && Warp::rank() == 0) *last_stamp_ = stamp_;
  }

  GABBRO_DEVICE void advance() { ++stamp_; }
  [[nodiscard]] GABBRO_DEVICE unsigned parity() const { return stamp_ % 2; }

  GABBRO_DEVICE void post(Mailbox* box, std::uint64_t content, unsigned position = 0) const {
    atom::post(box, {content, position, stamp_});
  }

  /// Waits for this round's message in each lane's box.
  [[nodiscard]] GABBRO_DEVICE Message receive(const Mailbox* box) const {
    Message message = atom::look_into(box);
    for (Timeout timeout; Warp::any(message.stamp != stamp_); timeout.count()) {
      message = atom::look_into(box);
    }
    return message;
  }

  static constexpr int teams_per_lane = most_grid_teams / warp_size;

  /// Waits for one from every team. A lane gets those of every 32nd, and past the last team
  /// messages with no content and this position.
  GABBRO_DEVICE void receive_all(const Mailbox* boxes, Message (&messages)[teams_per_lane],
                                 unsigned position = 0) const {
    const int lane = Warp::rank();
    for (Timeout timeout;; timeout.count()) {
#pragma unroll
      for (int i = 0; i < teams_per_lane; ++i) {
        const int team = lane + i * warp_size;
        messages[i] = {0, position, stamp_};
        if (team < Grid::size()) messages[i] = atom::look_into(&boxes[team]);
      }
      bool all_new = true;
#pragma unroll
      for (const Message& message : messages) all_new &= message.stamp == stamp_;
      if (Warp::all(all_new)) return;
    }
  }

 private:
  /// All teams run at once. After many seconds the GPU has broken that promise, and an error is
  /// better than a hang.
  struct Timeout {
    unsigned looks_left = 1U << 26;

    GABBRO_DEVICE void count() {
      if (--looks_left == 0) atom::trap();
      atom::pause(0);
    }
  };

  unsigned* last_stamp_;
  unsigned stamp_;
};

}  // namespace gabbro::impl::device
