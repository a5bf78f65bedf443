#pragma once

#include <gabbro/impl/core/policy.hpp>

#include <unistd.h>

#include <cstddef>

namespace gabbro::impl {
namespace device {

/// For SYCL, whose instances keep no properties.
template <class Exec>
std::size_t global_memory(const Exec& exec);

}  // namespace device

/// The bytes of memory behind an execution space, free or not. Kokkos has no such query, and a
/// trial allocation proves nothing where the system grants more than it has.
template <class Exec>
std::size_t memory_capacity(const Exec& exec) {
  if constexpr (!is_gpu<Exec>) {
    return static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE);
  } else if constexpr (requires { exec.cuda_device_prop(); }) {
    return exec.cuda_device_prop().totalGlobalMem;
  } else if constexpr (requires { exec.hip_device_prop(); }) {
    return exec.hip_device_prop().totalGlobalMem;
  } else {
    return device::global_memory(exec);
  }
}

}  // namespace gabbro::impl
