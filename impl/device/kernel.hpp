// What a kernel tells its launch. It is a functor with
//
//   static constexpr KernelTraits traits;
//   GABBRO_DEVICE void operator()(char* scratch) const;   // on every thread; aligned to 16 bytes
#pragma once

namespace gabbro::impl::device {

/// What it may need that Kokkos's TeamPolicy does not give on every backend.
enum class Needs { Nothing, LargeScratch, CoResidency };

struct KernelTraits {
  const char* label;
  int most_threads;
  int teams_per_unit = 0;  // of that size, for which its registers must leave room
  Needs needs = Needs::Nothing;
};

}  // namespace gabbro::impl::device
