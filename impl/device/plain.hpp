// The plain form of each atom, which any GPU can run. A backend includes this after its native
// groups.
#pragma once

#include <gabbro/impl/core/signals.hpp>
#include <gabbro/impl/device/message.hpp>

namespace gabbro::impl::device::plain {

// ---- Within a warp ----

template <class N>
GABBRO_DEVICE N warp_max(N value) {
#pragma unroll
  for (int bit = 1; bit < warp_size; bit *= 2) {
    value = larger(value, native::Lanes::shuffle_xor(value, bit, ~0U));
  }
  return value;
}

GABBRO_DEVICE unsigned warp_min(unsigned value) { return ~warp_max(~value); }

/// How many lanes' shares of the operands a lane adds up for itself: see mma.hpp.
inline constexpr int mma_passes = 4;

/// sums[2 r + f] += x_r y[f].
template <class R>
GABBRO_DEVICE void mma(R (&sums)[4], R x0, R x1, Pack<R, 2> y) {
#pragma unroll
  for (int e = 0; e < 4; ++e) sums[e] = multiply_add(e < 2 ? x0 : x1, y.at[e % 2], sums[e]);
}

/// Two such steps.
template <class R>
GABBRO_DEVICE void mma(R (&sums)[4], const R (&x)[4], Pack<R, 2> y0, Pack<R, 2> y1) {
  mma(sums, x[0], x[1], y0);
  mma(sums, x[2], x[3], y1);
}

// ---- Copies into scratch ----

inline constexpr bool copies_are_async = false;

/// Copies up to 16 bytes or, unless `wanted`, stores zeros without reading. It may go on until the
/// thread has committed it and waited. A cache may fetch Nearby bytes for it.
template <int Nearby = 128, class V>
GABBRO_DEVICE void copy_async(V* to, const V* from, bool wanted) {
  V value{};
  if (wanted) value = *from;
  *to = value;
}

GABBRO_DEVICE void commit_copies() {}

/// Waits until at most Pending of this thread's committed groups are unfinished.
template <int Pending>
GABBRO_DEVICE void wait_for_copies() {}

// ---- Between teams ----

/// In global memory. Only a word is sure to be written whole, so each has the stamp.
struct alignas(32) Mailbox {
  std::uint64_t words[3];
};

GABBRO_DEVICE void post(Mailbox* box, Message message) {
  const std::uint64_t parts[] = {message.content & ~0U, message.content >> 32, message.position};
#pragma unroll
  for (int i = 0; i < 3; ++i) store_shared(&box->words[i], parts[i] << 32 | message.stamp);
}

/// A message that is still being written has an older stamp.
GABBRO_DEVICE Message look_into(const Mailbox* box) {
  std::uint64_t words[3];
#pragma unroll
  for (int i = 0; i < 3; ++i) words[i] = load_shared(&box->words[i]);
  const auto stamp = [&](int i) { return static_cast<unsigned>(words[i]); };
  return {(words[1] >> 32 << 32) | words[0] >> 32, static_cast<unsigned>(words[2] >> 32),
          stamp(0) != stamp(1) || stamp(0) != stamp(2) ? stamp(0) - 1 : stamp(0)};
}

/// Lets others run while a thread waits for them.
GABBRO_DEVICE void pause(unsigned /*nanoseconds*/) {}

GABBRO_DEVICE void trap() { Kokkos::abort("gabbro: a team waited in vain for another"); }

/// A kernel may start before the previous one ends, which hides the gap between them. It must call
/// this before it touches global memory or returns.
GABBRO_DEVICE void wait_for_previous_kernel() {}

/// A copy's two halves, between which it waits in registers. `held` starts as zeros, which it keeps
/// unless the value is `wanted`.
template <class V>
GABBRO_DEVICE void hold(V& held, const V* from, bool wanted) {
  held = wanted ? *from : V{};
}
template <class V>
GABBRO_DEVICE void put(V& to, const V& held) {
  to = held;
}

// ---- Arithmetic ----

/// 1 / x, for an x far from over- and underflow. It should have no branch.
template <class R>
GABBRO_DEVICE R reciprocal(R x) {
  return 1 / x;
}

template <class R>
GABBRO_DEVICE R negated_if(bool wanted, R x) {
  return wanted ? -x : x;
}

// ---- Hints ----

GABBRO_DEVICE void prefetch(const void* /*from*/, int /*bytes*/) {}

/// Keeps a global address in registers. A compiler may rebuild it from its strides at each use.
template <class T>
GABBRO_DEVICE T* keep_address(T* pointer) {
  return pointer;
}

/// Hides where a value came from. A choice among such values then cannot become an index, which
/// would move their array out of registers.
template <class R>
GABBRO_DEVICE R opaque(R value) {
  return value;
}

/// The thread's rank, read anew. What depends on it is then not computed far ahead, to wait in
/// registers that a kernel's other phases need.
GABBRO_DEVICE int rank_afresh() { return native::Team::rank(); }

/// A value on which all lanes of a warp agree, so that one copy can serve them all. All call this.
template <class N>
GABBRO_DEVICE N uniform(N value) {
  return value;
}

/// A store to global memory that is not to be split.
template <class R>
GABBRO_DEVICE void store_whole(Pack<R, 2>* place, Pack<R, 2> pair) {
  *place = pair;
}

/// A pointer into scratch that is still known as one in a function that is not inlined.
template <class T>
struct ScratchPointer {
  T* pointer;

  GABBRO_DEVICE explicit ScratchPointer(T* to) : pointer(to) {}
  [[nodiscard]] GABBRO_DEVICE T* get() const { return pointer; }
};

}  // namespace gabbro::impl::device::plain
