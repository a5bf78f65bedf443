#pragma once

#include <gabbro/impl/core/host_call.hpp>
#include <gabbro/impl/core/workspace.hpp>

namespace gabbro {

/// Waits for `exec`, then frees the memory and handles that Gabbro keeps for it. Graphs captured
/// from its calls become invalid. The next call allocates again.
template <class Exec>
void release_workspace(const Exec& exec) {
  impl::require_outside_kernels("release_workspace", exec);
  exec.fence("gabbro::release_workspace");
  impl::forget_instance(impl::instance_key(exec));
}

/// The same for every instance. Kokkos::finalize calls it.
void release_workspace();

}  // namespace gabbro
