// Look-ahead: two independent pieces of work that share a GPU.
#pragma once

#include <gabbro/impl/device/side_stream.hpp>

namespace gabbro::impl {

/// Calls urgent(instance) and bulk(), which works on `exec`. Both follow what is on `exec` and
/// precede what comes next. If it `pays` and the GPU has a side stream, they run at once, and the
/// urgent one goes first whenever a compute unit is free.
template <class Exec, class Urgent, class Bulk>
void look_ahead(const Exec& exec, [[maybe_unused]] bool pays, Urgent urgent, Bulk bulk) {
  if constexpr (device::has_side_stream<Exec>) {
    if (pays && device_of(exec).side_stream) {
      const device::Fork<Exec> fork(exec);
      bulk();  // first, as it takes the host less time to launch
      return urgent(fork.side());
    }
  }
  urgent(exec);
  bulk();
}

}  // namespace gabbro::impl
