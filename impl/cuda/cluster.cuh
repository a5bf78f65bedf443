// Messages between the shared memories of a cluster's blocks.
#pragma once

#include <gabbro/impl/cuda/warp.cuh>

namespace gabbro::impl::cuda {

/// Counts the bytes that arrive for one message after another.
class Arrival {
 public:
  __device__ void reset() {
    asm volatile("mbarrier.init.shared::cta.b64 [%0], 1;" ::"r"(shared_address(this)) : "memory");
  }

  __device__ void expect(unsigned bytes) {
    asm volatile(
        "mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(shared_address(this)),
        "r"(bytes)
        : "memory");
  }

  /// Waits for the message with this number, from 0.
  __device__ void wait(unsigned message = 0) const {
    if (complete(message % 2)) [[likely]] {
      return;
    }
    while (!complete(message % 2)) {
    }
  }

 private:
  [[nodiscard]] __device__ bool complete(unsigned parity) const {
    unsigned result = 0;
    asm volatile(
        "{ .reg .pred done;"
        "  mbarrier.try_wait.parity.shared::cta.b64 done, [%1], %2;"
        "  selp.u32 %0, 1, 0, done; }"
        : "=r"(result)
        : "r"(shared_address(this)), "r"(parity)
        : "memory");
    return result != 0;
  }

  std::uint64_t state_;
};

using Packet = Pack<std::uint64_t, 2>;

__device__ inline unsigned address_in_block(const void* pointer, int block) {
  unsigned address = 0;
  asm("mapa.shared::cluster.u32 %0, %1, %2;"
      : "=r"(address)
      : "r"(shared_address(pointer)), "r"(block));
  return address;
}

/// Stores a packet at another block's `place`, and counts it on that block's `arrival`.
__device__ inline void send(int block, void* place, Packet packet, Arrival& arrival) {
  asm volatile("st.async.shared::cluster.mbarrier::complete_tx::bytes.v2.b64 [%0], {%1, %2}, [%3];"
               :
               : "r"(address_in_block(place, block)), "l"(packet.at[0]), "l"(packet.at[1]),
                 "r"(address_in_block(&arrival, block))
               : "memory");
}

/// The two halves of a barrier over the cluster, after which every block's Arrivals are ready.
__device__ inline void announce_arrivals() {
  asm volatile("fence.mbarrier_init.release.cluster;" ::: "memory");
  asm volatile("barrier.cluster.arrive.relaxed;" ::: "memory");
}
__device__ inline void wait_for_cluster() { asm volatile("barrier.cluster.wait;" ::: "memory"); }

}  // namespace gabbro::impl::cuda
