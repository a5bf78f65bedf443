// SYCL has the plain tier. Its barriers must be reached from one place, so there are no roles.
#pragma once

#include <gabbro/impl/device/device.hpp>

#include <sycl/sycl.hpp>

#define GABBRO_DEVICE __attribute__((always_inline)) inline
#define GABBRO_OUT_OF_LINE __attribute__((noinline))

namespace gabbro::impl::device {

inline constexpr Tier tier = Tier::Plain;
inline constexpr bool has_roles = false;
inline constexpr int widest_subgroup = warp_size;  // every launch requires it

namespace native {

GABBRO_DEVICE sycl::nd_item<1> item() {
  return sycl::ext::oneapi::this_work_item::get_nd_item<1>();
}

/// SYCL has no masks. The lanes of a subgroup move in step, and those that are elsewhere take no
/// part.
struct Lanes {
  template <class V>
  GABBRO_DEVICE static V shuffle(V value, int lane, int width) {
    return from(value, (own() & -width) | (lane & (width - 1)));
  }
  template <class V>
  GABBRO_DEVICE static V shuffle_xor(V value, int bits, unsigned /*lanes*/) {
    return from(value, own() ^ bits);
  }
  GABBRO_DEVICE static unsigned ballot(bool vote) {
    unsigned votes = 0;
    sycl::ext::oneapi::group_ballot(item().get_sub_group(), vote).extract_bits(votes);
    return votes;
  }
  GABBRO_DEVICE static bool any(bool vote) { return ballot(vote) != 0; }
  GABBRO_DEVICE static bool all(bool vote) { return ballot(!vote) == 0; }
  GABBRO_DEVICE static void sync(unsigned /*lanes*/) {
    sycl::group_barrier(item().get_sub_group());
  }

 private:
  GABBRO_DEVICE static int own() {
    return static_cast<int>(item().get_sub_group().get_local_linear_id());
  }

  template <class V>
  GABBRO_DEVICE static V from(V value, int lane) {
    return sycl::select_from_group(item().get_sub_group(), value, lane);
  }
};

struct Team {
  GABBRO_DEVICE static int rank() { return static_cast<int>(item().get_local_id(0)); }
  GABBRO_DEVICE static int size() { return static_cast<int>(item().get_local_range(0)); }
  GABBRO_DEVICE static int warps_in_subgroup() { return 1; }
  GABBRO_DEVICE static void sync() { sycl::group_barrier(item().get_group()); }
  static void sync_roles();  // not defined, so that no kernel that calls it compiles
};

struct Grid {
  GABBRO_DEVICE static int rank() { return static_cast<int>(item().get_group(0)); }
  GABBRO_DEVICE static int size() { return static_cast<int>(item().get_group_range(0)); }
};

}  // namespace native
}  // namespace gabbro::impl::device

#include <gabbro/impl/device/plain.hpp>

namespace gabbro::impl::device {

namespace atom = plain;

}  // namespace gabbro::impl::device
