// Two ways to add up 32 numbers over all blocks, by one warp of each, with a lane for each number.
// Every block gets the same bits.
#pragma once

#include <gabbro/impl/core/tuning/lu.hpp>
#include <gabbro/impl/cuda/cluster.cuh>
#include <gabbro/impl/cuda/launch.cuh>
#include <gabbro/impl/cuda/letter.cuh>

namespace gabbro::impl::cuda {

/// The sum of the first `count` of term(0) to term(Count - 1), in pairs, which is the shortest
/// chain.
template <int Count, class Term>
__device__ __forceinline__ double add_pairwise(int count, Term term, int first = 0) {
  if constexpr (Count == 1) {
    return first < count ? term(first) : 0.0;
  } else {
    return add_pairwise<Count / 2>(count, term, first) +
           add_pairwise<Count - Count / 2>(count, term, first + Count / 2);
  }
}

/// Every block of one cluster sends its numbers to all.
struct ClusterSums {
  static constexpr Blocks grouping = Blocks::Cluster;

  // A block can be one round ahead of another, so even and odd rounds have their own.
  struct State {
    alignas(16) double of_blocks[2][tuning::leaf_cluster_blocks][warp_size];
    Arrival arrival[2];
  };

  unsigned round = 0;

  __device__ static void prepare(State& state) {
    if (threadIdx.x < 2) state.arrival[threadIdx.x].reset();
    announce_arrivals();
  }
  __device__ static void join() { wait_for_cluster(); }

  __device__ void open() {}
  __device__ void close() {}

  __device__ void start(State& state, double share) const {
    if (gridDim.x == 1) return;
    const int lane = lane_index();
    const int odd = lane % 2;
    const double other = from_partner(share, 1);
    const Pack<double, 2> pair{{odd ? other : share, odd ? share : other}};
    Arrival& arrival = state.arrival[round % 2];
    double* const place = &state.of_blocks[round % 2][blockIdx.x][lane - odd];
#pragma unroll
    for (int even = 0; even < tuning::leaf_cluster_blocks; even += 2) {
      if (even + odd < gridDim.x) send(even + odd, place, Kokkos::bit_cast<Packet>(pair), arrival);
    }
    if (lane == 0) arrival.expect(gridDim.x * sizeof(double) * warp_size);
  }

  __device__ double finish(State& state, double share) {
    if (gridDim.x == 1) return share;
    const auto& inbox = state.of_blocks[round % 2];
    state.arrival[round % 2].wait(round / 2);
    ++round;
    return add_pairwise<tuning::leaf_cluster_blocks>(
        static_cast<int>(gridDim.x), [&](int block) { return inbox[block][lane_index()]; });
  }
};

/// In global memory, and zero at first. Even and odd rounds have their own boxes.
struct SumMailbox {
  Letter shares[2][warp_size][tuning::leaf_grid_blocks];
  Letter totals[2][warp_size];
  unsigned last_stamp;  // kept here, not by the host, so that a graph can be replayed
};

/// In a cooperative grid, through L2. Each number is added up by one block, and read by all: were
/// all to read every share, they would take longer than these two trips.
struct GridSums {
  static constexpr Blocks grouping = Blocks::Cooperative;
  struct State {};

  SumMailbox* mailbox;
  unsigned stamp = 0;

  __device__ static void prepare(State& /*state*/) {}
  __device__ static void join() {}

  __device__ void open() { stamp = mailbox->last_stamp; }
  __device__ void close() const {
    if (blockIdx.x == 0 && lane_index() == 0) mailbox->last_stamp = stamp;
  }

  __device__ void start(State& /*state*/, double share) {
    ++stamp;
    post(&mailbox->shares[stamp % 2][lane_index()][blockIdx.x], letter_of(share));
  }

  __device__ double finish(State& /*state*/, double /*share*/) const {
    Letter* const totals = mailbox->totals[stamp % 2];
    for (unsigned number = blockIdx.x; number < warp_size; number += gridDim.x) {
      const double total = add_shares(mailbox->shares[stamp % 2][number]);
      if (lane_index() == 0) post(&totals[number], letter_of(total));
    }
    return Kokkos::bit_cast<double>(wait_for_letter(&totals[lane_index()], stamp).content);
  }

 private:
  [[nodiscard]] __device__ Letter letter_of(double number) const {
    return {Kokkos::bit_cast<std::uint64_t>(number), 0, stamp};
  }

  [[nodiscard]] __device__ double add_shares(const Letter* boxes) const {
    constexpr int per_lane = tuning::leaf_grid_blocks / warp_size;
    Letter letters[per_lane];
    wait_for_letters(boxes, letter_of(0), letters);
    double sum = add_pairwise<per_lane>(
        per_lane, [&](int i) { return Kokkos::bit_cast<double>(letters[i].content); });
#pragma unroll
    for (int bit = 1; bit < warp_size; bit *= 2) sum += from_partner(sum, bit);
    return sum;
  }
};

}  // namespace gabbro::impl::cuda
