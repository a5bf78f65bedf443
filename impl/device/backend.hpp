// What a driver may ask of the GPU's backend. It brings in no vendor's header.
#pragma once

#include <gabbro/config.hpp>
#include <gabbro/impl/core/policy.hpp>
#include <gabbro/impl/device/device.hpp>
#include <gabbro/path.hpp>

namespace gabbro::impl::device {

/// The execution space that has the kernels, or void.
using Space = GABBRO_DEVICE_SPACE;

/// Each backend reads this from the hardware, once. It is within the build's tier.
template <class Exec>
Device read_device(const Exec& exec);

/// Those of the GPU that the instance may use.
template <class Exec>
int compute_units_of(const Exec& exec);

}  // namespace gabbro::impl::device

namespace gabbro::impl {

template <class Exec>
inline constexpr bool has_device = std::is_same_v<Exec, device::Space>;

/// Whether a driver takes the device's kernels. Tests switch a CPU's model of one on and off.
template <class Exec>
bool uses_device() {
  return has_device<Exec> && !uses_simd<Exec>();
}

/// What a profiling region calls Gabbro's own kernels on the calling thread's path.
template <class Exec>
const char* kernels_label() {
  return uses_device<Exec>() && current_path() == Path::Best ? GABBRO_DEVICE_BACKEND : "portable";
}

/// The GPU as the calling thread's path may use it.
template <class Exec>
Device device_of([[maybe_unused]] const Exec& exec) {
  if constexpr (has_device<Exec>) {
    const Device device = device::read_device(exec);
    return current_path() == Path::Best ? device : device.portable();
  } else {
    return {};
  }
}

/// The same, for teams that wait for one another. How a part of a GPU is spread over it is not
/// known, so that gets no clusters.
template <class Exec>
Device partition_of(const Exec& exec) {
  Device device = device_of(exec);
  if constexpr (has_device<Exec>) {
    const int units = device::compute_units_of(exec);
    device.clusters = device.clusters && units == device.compute_units;
    device.compute_units = units;
  }
  return device;
}

}  // namespace gabbro::impl
