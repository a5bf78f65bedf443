// The model as a backend. It has the plain tier, or the products of Ampere's.
#pragma once

#include <gabbro/impl/device/backend.hpp>
#include <model/machine.hpp>

#include <cstring>

#define GABBRO_DEVICE inline
#define GABBRO_OUT_OF_LINE inline

namespace gabbro::impl::device {

inline constexpr Tier tier = GABBRO_HIGHEST_TIER == 0 ? Tier::Plain : Tier::Ampere;
inline constexpr bool has_roles = true;
inline constexpr int widest_subgroup = 64;

namespace native {

struct Lanes {
  template <class V>
  static V shuffle(V value, int lane, int width) {
    return from(~0U, value, own() / width * width + (lane & (width - 1)));
  }
  template <class V>
  static V shuffle_xor(V value, int bits, unsigned lanes) {
    return from(lanes, value, own() ^ bits);
  }
  static unsigned ballot(bool vote) { return model::exchange(~0U, vote ? 1 : 0, 0).ballot; }
  static bool any(bool vote) { return ballot(vote) != 0; }
  static bool all(bool vote) { return ballot(!vote) == 0; }
  static void sync(unsigned lanes) { model::exchange(lanes, 0, 0); }

 private:
  static int own() { return model::place().thread % warp_size; }

  template <class V>
  static V from(unsigned lanes, V value, int source) {
    std::uint64_t word = 0;
    std::memcpy(&word, &value, sizeof(V));
    word = model::exchange(lanes, word, source).value;
    std::memcpy(&value, &word, sizeof(V));
    return value;
  }
};

struct Team {
  static int rank() { return model::place().thread; }
  static int size() { return model::place().threads; }
  static int warps_in_subgroup() { return model::device.subgroup_size / warp_size; }
  static void sync(unsigned line = __builtin_LINE()) { model::barrier(true, line); }
  static void sync_roles(unsigned line = __builtin_LINE()) { model::barrier(false, line); }
};

struct Grid {
  static int rank() { return model::place().team; }
  static int size() { return model::place().teams; }
};

template <class Kernel>
inline constexpr bool takes = true;
inline constexpr int vector_length = 1;

template <class Kernel>
void launch(const Space& /*exec*/, const Launch& how, const Kernel& kernel) {
  if (how.threads > Kernel::traits.most_threads) Kokkos::abort("model: the team is too large");
  model::run(how, [&](char* scratch) { kernel(scratch); });
}

template <class Kernel>
bool fits(const Space& /*exec*/, const Launch& /*how*/) {
  return true;
}

}  // namespace native
}  // namespace gabbro::impl::device

#include <gabbro/impl/device/plain.hpp>

namespace gabbro::impl::device::atom {

using namespace plain;

template <int Nearby = 128, class V>
void copy_async(V* to, const V* from, bool wanted) {
  model::start_copy(to, from, sizeof(V), wanted);
}
using model::commit_copies;
template <int Pending>
void wait_for_copies() {
  model::wait_for_copies(Pending);
}

/// As on NVIDIA's GPUs, all of a warp must call this.
template <class N>
N uniform(N value) {
  return native::Lanes::shuffle(value, 0, warp_size);
}

inline void pause(unsigned /*nanoseconds*/) { model::pause(); }

#if GABBRO_HIGHEST_TIER > 0
inline constexpr bool copies_are_async = true;
inline constexpr int mma_passes = 1;

inline void mma(double (&sums)[4], double x0, double x1, Pack<double, 1> y) {
  const auto of = [](double value, int lane) {
    return native::Lanes::shuffle(value, lane, warp_size);
  };
  const int lane = native::Team::rank() % warp_size;
  for (int k = 0; k < 4; ++k) {
    const double xs[] = {of(x0, lane / 4 * 4 + k), of(x1, lane / 4 * 4 + k)};
    plain::mma(sums, xs[0], xs[1],
               {{of(y.at[0], lane % 4 * 8 + k), of(y.at[0], lane % 4 * 8 + 4 + k)}});
  }
}

inline void mma(double (&sums)[4], const double (&x)[4], Pack<double, 1> y0, Pack<double, 1> y1) {
  mma(sums, x[0], x[1], y0);
  mma(sums, x[2], x[3], y1);
}
#endif

}  // namespace gabbro::impl::device::atom
