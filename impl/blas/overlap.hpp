// Look-ahead: two independent pieces of work that share a GPU.
#pragma once

#include <gabbro/impl/cuda/side_stream.hpp>
#include <gabbro/path.hpp>

namespace gabbro::impl {

/// Calls urgent(instance) and bulk(), which works on `exec`. Both follow what is on `exec` and
/// precede what comes next. On CUDA, if it `pays`, they run at once, and the urgent one goes first
/// whenever a multiprocessor is free.
template <class Exec, class Urgent, class Bulk>
void overlap(const Exec& exec, [[maybe_unused]] bool pays, Urgent urgent, Bulk bulk) {
  if constexpr (cuda::has_kernels<Exec>) {
    if (pays && current_path() == Path::Best) {
      const cuda::Fork<Exec> fork(exec);
      bulk();  // first, as it takes the host less time to launch
      return urgent(fork.side());
    }
  }
  urgent(exec);
  bulk();
}

}  // namespace gabbro::impl
