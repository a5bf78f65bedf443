#pragma once

#include <gabbro/impl/core/tuning/lu.hpp>
#include <gabbro/impl/cuda/launch.cuh>
#include <gabbro/impl/cuda/letter.cuh>
#include <gabbro/impl/cuda/lu/leaf_state.cuh>

namespace gabbro::impl::cuda {

/// In global memory, and zero at first. A block can be one column ahead of another, so even and odd
/// columns have their own boxes.
struct Mailbox {
  Letter keys[2][tuning::leaf_grid_blocks];
  Letter rows[2][tuning::leaf_grid_blocks][warp_size];
  unsigned last_stamp;  // kept here, not by the host, so that a graph can be replayed
};

/// Elects pivots among the blocks of a cooperative grid, through L2. Every block posts its
/// candidate's key and row, reads all keys, and fetches the winner's row.
template <class T>
struct GridExchange {
  static constexpr Blocks grouping = Blocks::Cooperative;
  using State = LeafState<T>;

  Mailbox* mailbox;
  unsigned stamp = 0;

  __device__ static void prepare(State& /*state*/) {}
  __device__ static void join() {}

  // For the warps that hold rows.
  __device__ static void stale_row_posted() { meet(Barrier::StaleRowPosted); }
  __device__ static void wait_for_previous_row(State& /*state*/, int /*j*/) {}

  // For the messenger.
  __device__ void open() { stamp = mailbox->last_stamp; }
  __device__ void close() const {
    if (blockIdx.x == 0 && lane_index() == 0) mailbox->last_stamp = stamp;
  }

  __device__ void deliver_pivot(State& state, int j, bool /*last*/, int best_warp) {
    const int lane = lane_index();
    const Candidate<T> mine = state.of_warps[best_warp];
    const auto [value, position] = mine.contender;
    post_key(j, position == no_row ? 0 : pivot_key(value), position);
    meet(Barrier::StaleRowPosted);
    post_row(j, state.best_row_entry(mine, j, lane / letters_per_entry), position);

    const Contender<T> received = fetch_row(j, elect_block(j));
    if (lane % letters_per_entry == 0)
      state.pivot_row(j)[lane / letters_per_entry] = received.value;
    if (lane == letters_per_entry) state.pivot.next = received.value;
    if (lane == 0) {
      state.pivot.contender = received;
      state.pivot.reciprocal = moderate_reciprocal(received.value);
    }
    meet(Barrier::PivotPosted);
  }

  // The steps of column j's election, in their order.

  /// A row is a letter for each lane: two lanes share a double complex entry.
  static constexpr int letters_per_entry = warp_size / leaf_width<T>;

  __device__ void post_key(int j, PivotKey key, unsigned position) {
    ++stamp;
    if (lane_index() == 0) post(&mailbox->keys[j % 2][blockIdx.x], {key, position, stamp});
  }

  __device__ void post_row(int j, T entry, unsigned position) const {
    post(&mailbox->rows[j % 2][blockIdx.x][lane_index()], {to_content(entry), position, stamp});
  }

  /// Waits for every block's key, and returns the block with the pivot.
  [[nodiscard]] __device__ int elect_block(int j) const {
    constexpr int per_lane = tuning::leaf_grid_blocks / warp_size;
    const int lane = lane_index();
    Letter letters[per_lane];
    wait_for_letters(mailbox->keys[j % 2], {0, no_row, stamp}, letters);

    Letter best = letters[0];
    int block = lane;
#pragma unroll
    for (int i = 1; i < per_lane; ++i) {
      const Letter& other = letters[i];
      const bool better = (other.content > best.content) |
                          ((other.content == best.content) & (other.position < best.position));
      best = better ? other : best;
      block = better ? lane + i * warp_size : block;
    }
    return from_lane(block, elect(best.content, best.position).lane);
  }

  /// Of the lanes that share an entry, the first gets it.
  [[nodiscard]] __device__ Contender<T> fetch_row(int j, int block) const {
    const Letter letter = wait_for_letter(&mailbox->rows[j % 2][block][lane_index()], stamp);
    return {from_content(letter.content), letter.position};
  }

 private:
  __device__ static std::uint64_t to_content(T entry) {
    if constexpr (letters_per_entry == 2) {
      return Kokkos::bit_cast<std::uint64_t>(lane_index() % 2 == 0 ? entry.real() : entry.imag());
    } else {
      std::uint64_t content = 0;
      memcpy(&content, &entry, sizeof(T));
      return content;
    }
  }

  __device__ static T from_content(std::uint64_t content) {
    if constexpr (letters_per_entry == 2) {
      const auto part = Kokkos::bit_cast<double>(content);
      return {part, from_lane(part, lane_index() | 1)};
    } else {
      T entry;
      memcpy(&entry, &content, sizeof(T));
      return entry;
    }
  }
};

}  // namespace gabbro::impl::cuda
