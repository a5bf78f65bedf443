// The atoms of compute capabilities 9.0 and 10.0. Those for clusters have no plain form: no plan
// asks for a cluster elsewhere.
#pragma once

#include <gabbro/impl/device/cuda/ampere.hpp>

namespace gabbro::impl::device::hopper {

using namespace ampere;

GABBRO_DEVICE void wait_for_previous_kernel() {
  asm volatile("griddepcontrol.wait;" ::: "memory");
  asm volatile("griddepcontrol.launch_dependents;");
}

GABBRO_DEVICE void mma(double (&sums)[4], double x0, double x1, Pack<double, 1> y) {
  asm("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64"
      " {%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
      : "+d"(sums[0]), "+d"(sums[1]), "+d"(sums[2]), "+d"(sums[3])
      : "d"(x0), "d"(x1), "d"(y.at[0]));
}

GABBRO_DEVICE void mma(double (&sums)[4], const double (&x)[4], Pack<double, 1> y0,
                       Pack<double, 1> y1) {
  asm("mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64"
      " {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
      : "+d"(sums[0]), "+d"(sums[1]), "+d"(sums[2]), "+d"(sums[3])
      : "d"(x[0]), "d"(x[1]), "d"(x[2]), "d"(x[3]), "d"(y0.at[0]), "d"(y1.at[0]));
}

// ---- Clusters ----

GABBRO_DEVICE void reset(Arrival& arrival) {
  asm volatile("mbarrier.init.shared::cta.b64 [%0], 1;" ::"r"(shared_address(&arrival)) : "memory");
}

GABBRO_DEVICE void expect(Arrival& arrival, unsigned bytes) {
  asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;"
               :
               : "r"(shared_address(&arrival)), "r"(bytes)
               : "memory");
}

GABBRO_DEVICE bool is_complete(const Arrival& arrival, unsigned parity) {
  unsigned result = 0;
  asm volatile(
      "{ .reg .pred done;"
      "  mbarrier.try_wait.parity.shared::cta.b64 done, [%1], %2;"
      "  selp.u32 %0, 1, 0, done; }"
      : "=r"(result)
      : "r"(shared_address(&arrival)), "r"(parity)
      : "memory");
  return result != 0;
}

/// Waits for the bytes of the round with this number, from 0.
GABBRO_DEVICE void wait(const Arrival& arrival, unsigned round = 0) {
  if (is_complete(arrival, round % 2)) [[likely]] {
    return;
  }
  while (!is_complete(arrival, round % 2)) {
  }
}

GABBRO_DEVICE unsigned address_in_team(const void* pointer, int team) {
  unsigned address = 0;
  asm("mapa.shared::cluster.u32 %0, %1, %2;"
      : "=r"(address)
      : "r"(shared_address(pointer)), "r"(team));
  return address;
}

/// Stores a packet at another team's `place`, and counts it on that team's `arrival`.
GABBRO_DEVICE void send(int team, void* place, Packet packet, Arrival& arrival) {
  asm volatile("st.async.shared::cluster.mbarrier::complete_tx::bytes.v2.b64 [%0], {%1, %2}, [%3];"
               :
               : "r"(address_in_team(place, team)), "l"(packet.at[0]), "l"(packet.at[1]),
                 "r"(address_in_team(&arrival, team))
               : "memory");
}

/// The same for every Stride-th team of the cluster, from `first` on.
template <int Stride>
GABBRO_DEVICE void send_to_teams(int first, void* place, Packet packet, Arrival& arrival) {
#pragma unroll
  for (int step = 0; step < most_cluster_teams; step += Stride) {
    if (first + step < native::Grid::size()) send(first + step, place, packet, arrival);
  }
}

/// The two halves of a barrier over the cluster, after which every team's Arrivals are ready.
GABBRO_DEVICE void announce_arrivals() {
  asm volatile("fence.mbarrier_init.release.cluster;" ::: "memory");
  asm volatile("barrier.cluster.arrive.relaxed;" ::: "memory");
}
GABBRO_DEVICE void wait_for_cluster() { asm volatile("barrier.cluster.wait;" ::: "memory"); }

}  // namespace gabbro::impl::device::hopper
