// A thread's loops over entries that go from global memory into scratch, or back.
#pragma once

#include <gabbro/impl/device/groups.hpp>

namespace gabbro::impl::device {

template <class Global, class Kept>
struct Places {
  Global* global;
  Kept* kept;
};

// Each calls locate(i) for its Places, once and in order, with i from `first` up to `last`
// or a little past it.

/// The entries have arrived once the thread has committed its copies and waited for them.
template <int Unrolled>
struct Fetch {
  template <class N, class Locate>
  GABBRO_DEVICE void operator()(N first, N last, N step, Locate locate) const {
    if constexpr (atom::copies_are_async) {
#pragma unroll Unrolled
      for (N i = first; i < last; i += step) {
        const auto places = locate(i);
        atom::copy_async(places.kept, places.global, true);
      }
    } else {  // with several loads in flight
      constexpr int group = 8;
      using Pointer = decltype(locate(first).kept);
#pragma unroll 1
      for (; first < last; first += group * step) {
        Pointer targets[group] = {};
        std::remove_pointer_t<Pointer> values[group] = {};
#pragma unroll
        for (int g = 0; g < group; ++g) {
          const auto places = locate(first + g * step);
          targets[g] = places.kept;
          if (first + g * step < last) values[g] = *places.global;
        }
#pragma unroll
        for (int g = 0; g < group; ++g) {
          if (first + g * step < last) *targets[g] = values[g];
        }
      }
    }
  }
};

template <int Unrolled>
struct PutBack {
  template <class N, class Locate>
  GABBRO_DEVICE void operator()(N first, N last, N step, Locate locate) const {
#pragma unroll Unrolled
    for (N i = first; i < last; i += step) {
      const auto places = locate(i);
      *places.global = *places.kept;
    }
  }
};

}  // namespace gabbro::impl::device
