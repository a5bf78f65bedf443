// What the teams of one launch tell one another.
#pragma once

#include <gabbro/impl/device/device.hpp>

namespace gabbro::impl::device {

/// Its stamp says that it is new, so it needs no fence.
struct alignas(16) Message {
  std::uint64_t content;
  unsigned position;
  unsigned stamp;
};

/// Counts the bytes that arrive in scratch from other teams of a cluster.
struct Arrival {
  std::uint64_t state;
};

/// What travels between the teams of a cluster.
using Packet = Pack<std::uint64_t, 2>;

}  // namespace gabbro::impl::device
