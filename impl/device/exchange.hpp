// Launches of teams that exchange messages: in a cluster through one another's scratch, and in a
// cooperative grid through mailboxes in workspace.
#pragma once

#include <gabbro/impl/core/workspace.hpp>
#include <gabbro/impl/device/launch.hpp>

namespace gabbro::impl::device {

/// Returns use(std::type_identity<Exchange>(), boxes) with the Exchange for this grouping, which is
/// only compiled where the backend has it. A cluster's boxes are null.
template <class InCluster, class InGrid, class Use>
bool with_exchange([[maybe_unused]] const Space& exec, [[maybe_unused]] Teams grouping,
                   [[maybe_unused]] Use use) {
#ifdef GABBRO_HAS_CLUSTERS
  if (grouping == Teams::Cluster) return use(std::type_identity<InCluster>(), nullptr);
#endif
  if constexpr (has_roles) {
    Workspace workspace(exec);
    return use(std::type_identity<InGrid>(),
               workspace.template get<typename InGrid::Boxes>(InGrid::slot, 1));
  } else {
    throw std::logic_error("gabbro: this backend has no kernel whose teams exchange messages");
  }
}

}  // namespace gabbro::impl::device
