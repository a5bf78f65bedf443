#pragma once

#include <gabbro/impl/core/tuning/lu.hpp>
#include <gabbro/impl/cuda/cluster.cuh>
#include <gabbro/impl/cuda/launch.cuh>
#include <gabbro/impl/cuda/lu/leaf_state.cuh>

namespace gabbro::impl::cuda {

/// Elects pivots among the blocks of one cluster. Every block sends its candidate to all, which is
/// enough to search the next column. The winner's whole row follows during that search.
template <class T>
struct ClusterExchange {
  static constexpr Blocks grouping = Blocks::Cluster;
  static constexpr int width = leaf_width<T>;

  struct State : LeafState<T> {
    // A block can be one column ahead of another, so even and odd columns have their own.
    Candidate<T> of_blocks[2][tuning::leaf_cluster_blocks];
    Arrival candidates_arrival[width];
    Arrival row_arrival[width];  // of the row before
  };

  __device__ static void prepare(State& state) {
    const unsigned j = threadIdx.x;
    if (j < width) {
      state.candidates_arrival[j].reset();
      state.row_arrival[j].reset();
    }
    __syncthreads();
    if (j < width) {
      state.candidates_arrival[j].expect(gridDim.x * sizeof(Candidate<T>));
      state.row_arrival[j].expect(j == 0 ? 0 : width * sizeof(T));
    }
    announce_arrivals();
  }

  __device__ static void join() { wait_for_cluster(); }

  // For the warps that hold rows.
  __device__ static void stale_row_posted() {}
  __device__ static void wait_for_previous_row(State& state, int j) { state.row_arrival[j].wait(); }

  // For the messenger.
  __device__ void open() {}
  __device__ void close() {}

  __device__ void deliver_pivot(State& state, int j, bool last, int best_warp) {
    const int lane = lane_index();
    Candidate<T>* const inbox = state.of_blocks[j % 2];
    const auto* const packets = reinterpret_cast<const Packet*>(&state.of_warps[best_warp]);
    send_to_all<sizeof(Candidate<T>)>(&inbox[blockIdx.x], state.candidates_arrival[j],
                                      [&](int part) { return packets[part]; });
    const Candidate<T> mine = state.of_warps[best_warp];

    wait_for_previous_row(state, j);
    const T above_next = state.pivot_row(j - 1)[2];
    state.candidates_arrival[j].wait();
    const Candidate<T> theirs =
        lane < gridDim.x ? inbox[lane] : Candidate<T>{Contender<T>::none(), T(0), T(0)};
    const Pivot<T> pivot{theirs.contender, moderate_reciprocal(theirs.contender.value),
                         multiply_add(-theirs.last_multiplier, above_next, theirs.stale_next)};
    const Winner winner = elect(theirs.contender);
    if (winner.is_me) state.pivot = pivot;
    meet(Barrier::PivotPosted);

    if (winner.lane != blockIdx.x || last) return;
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
  /// Each lane makes one packet of the message, and sends it to its share of the blocks.
  template <int Bytes, class MakePacket>
  __device__ static void send_to_all(void* place, Arrival& arrival, MakePacket make_packet) {
    constexpr int parts = Bytes / sizeof(Packet);
    constexpr int blocks_at_once = warp_size / parts;
    const int part = lane_index() % parts;
    const Packet packet = make_packet(part);
#pragma unroll
    for (int first = 0; first < tuning::leaf_cluster_blocks; first += blocks_at_once) {
      const int block = first + lane_index() / parts;
      if (block < gridDim.x) send(block, static_cast<Packet*>(place) + part, packet, arrival);
    }
  }
};

}  // namespace gabbro::impl::cuda
