#pragma once

#include <gabbro/impl/core/join.hpp>
#include <gabbro/impl/core/workspace.hpp>

namespace gabbro::impl {

/// Joins what kernel(i, value) finds for each i under `count`. Waits.
template <class Value, class Exec, class Kernel>
Value reduce_to_host(const Exec& exec, const char* label, Index count, const Kernel& kernel) {
  Workspace workspace(exec);
  Value& result = *workspace.template result<Value>();
  Kokkos::parallel_reduce(label, range_policy(exec, count), kernel,
                          Join<Value, typename Exec::memory_space>(result));
  exec.fence(label);
  return result;
}

}  // namespace gabbro::impl
