// The atoms of compute capability 8.0.
#pragma once

#include <gabbro/impl/device/cuda/volta.hpp>

namespace gabbro::impl::device::ampere {

using namespace volta;

template <class N>
GABBRO_DEVICE N warp_max(N value) {
  return __reduce_max_sync(~0U, value);
}

GABBRO_DEVICE unsigned warp_min(unsigned value) { return __reduce_min_sync(~0U, value); }

inline constexpr int mma_passes = 1;

GABBRO_DEVICE void mma(double (&sums)[4], double x0, double x1, Pack<double, 1> y) {
#pragma unroll
  for (int r = 0; r < 2; ++r) {
    asm("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%2}, {%3}, {%0, %1};"
        : "+d"(sums[2 * r]), "+d"(sums[2 * r + 1])
        : "d"(r == 0 ? x0 : x1), "d"(y.at[0]));
  }
}

GABBRO_DEVICE void mma(double (&sums)[4], const double (&x)[4], Pack<double, 1> y0,
                       Pack<double, 1> y1) {
  mma(sums, x[0], x[1], y0);
  mma(sums, x[2], x[3], y1);
}

/// As an integer, since a negation would queue behind the tensor cores.
GABBRO_DEVICE double negated_if(bool wanted, double x) {
  return __hiloint2double(__double2hiint(x) ^ (wanted ? INT_MIN : 0), __double2loint(x));
}

inline constexpr bool copies_are_async = true;

template <int Bytes, int Nearby>
GABBRO_DEVICE void copy_bytes(void* to, const void* from, bool wanted) {
  if constexpr (Bytes == 16) {  // only this size can bypass L1
    asm volatile(
        "{ .reg .pred skip; setp.eq.u32 skip, %2, 0;"
        " cp.async.cg.shared.global.L2::%3B [%0], [%1], 16, skip; }"
        :
        : "r"(shared_address(to)), "l"(from), "r"(static_cast<unsigned>(wanted)), "n"(Nearby));
  } else {
    asm volatile(
        "{ .reg .pred skip; setp.eq.u32 skip, %2, 0;"
        " cp.async.ca.shared.global.L2::%3B [%0], [%1], %4, skip; }"
        :
        : "r"(shared_address(to)), "l"(from), "r"(static_cast<unsigned>(wanted)), "n"(Nearby),
          "n"(Bytes));
  }
}

template <int Nearby = 128, class V>
GABBRO_DEVICE void copy_async(V* to, const V* from, bool wanted) {
  if constexpr (alignof(V) < sizeof(V)) {  // as Kokkos::complex is in some builds
    constexpr int half = sizeof(V) / 2;
    if (reinterpret_cast<std::uintptr_t>(from) % sizeof(V) != 0) {
      copy_bytes<half, Nearby>(to, from, wanted);
      return copy_bytes<half, Nearby>(reinterpret_cast<char*>(to) + half,
                                      reinterpret_cast<const char*>(from) + half, wanted);
    }
  }
  copy_bytes<sizeof(V), Nearby>(to, from, wanted);
}

GABBRO_DEVICE void commit_copies() { asm volatile("cp.async.commit_group;"); }

template <int Pending>
GABBRO_DEVICE void wait_for_copies() {
  asm volatile("cp.async.wait_group %0;" ::"n"(Pending) : "memory");
}

#if CUDART_VERSION >= 12030  // which brought atomic accesses of 16 bytes
using Mailbox = Message;

GABBRO_DEVICE void post(Mailbox* box, Message message) {
  asm volatile(
      "{ .reg .b64 label; .reg .b128 whole;"
      "  mov.b64 label, {%2, %3}; mov.b128 whole, {%1, label};"
      "  st.relaxed.gpu.global.b128 [%0], whole; }"
      :
      : "l"(box), "l"(message.content), "r"(message.position), "r"(message.stamp)
      : "memory");
}

GABBRO_DEVICE Message look_into(const Mailbox* box) {
  Message message;
  asm volatile(
      "{ .reg .b64 label; .reg .b128 whole;"
      "  ld.relaxed.gpu.global.b128 whole, [%3];"
      "  mov.b128 {%0, label}, whole; mov.b64 {%1, %2}, label; }"
      : "=l"(message.content), "=r"(message.position), "=r"(message.stamp)
      : "l"(box)
      : "memory");
  return message;
}
#endif

}  // namespace gabbro::impl::device::ampere
