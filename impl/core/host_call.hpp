// A host call cannot work inside a kernel. Kokkos locks an instance while a kernel runs on it, so
// a launch or a fence from within, and thus any release of memory, would wait for ever.
#pragma once

#include <Kokkos_Core.hpp>

#include <mutex>

namespace gabbro::impl {

/// Throws std::logic_error inside a host kernel or an OpenMP region. `instance` is the lock of the
/// instance that the call is for, if that is a Serial one.
void require_outside_kernels(const char* routine, std::mutex* instance = nullptr);

template <class Exec>
  requires Kokkos::is_execution_space_v<Exec>
void require_outside_kernels(const char* routine, [[maybe_unused]] const Exec& exec) {
  std::mutex* instance = nullptr;
#ifdef KOKKOS_ENABLE_SERIAL
  if constexpr (std::is_same_v<Exec, Kokkos::Serial>) {
    instance = &exec.impl_internal_space_instance()->m_instance_mutex;
  }
#endif
  require_outside_kernels(routine, instance);
}

}  // namespace gabbro::impl
