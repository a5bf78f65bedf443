#include <gabbro/impl/core/workspace.hpp>

#include <gabbro/impl/core/tuning.hpp>
#include <gabbro/workspace.hpp>

#include <algorithm>
#include <list>

namespace gabbro::impl {
namespace {

struct Entry {
  InstanceKey key;
  std::shared_ptr<InstanceState> state;
};
using WorkspaceList = std::list<Entry>;

struct Registry {
  std::mutex mutex;
  WorkspaceList entries;  // the most recently used last

  Registry() {
    Kokkos::push_finalize_hook([] { release_workspace(); });
  }
};

// Never destroyed: programs may finalize Kokkos from a static destructor.
Registry& registry() {
  static auto* const instance = new Registry;
  return *instance;
}

// Kokkos does not say when an instance ends, so the one unused for longest makes way.
WorkspaceList evict_if_full(WorkspaceList& entries, bool on_host) {
  const auto evictable = [on_host](const Entry& entry) {
    return entry.key.on_host() == on_host && entry.state.use_count() == 1 && !entry.state->in_graph;
  };
  WorkspaceList evicted;
  if (std::count_if(entries.begin(), entries.end(), evictable) >= idle_workspace_limit(on_host)) {
    evicted.splice(evicted.end(), entries, std::find_if(entries.begin(), entries.end(), evictable));
  }
  return evicted;
}

}  // namespace

int idle_workspace_limit(bool on_host) {
  static const auto hardware_threads = static_cast<int>(std::thread::hardware_concurrency());
  return std::max(tuning::idle_workspaces,
                  on_host ? tuning::idle_workspaces_per_thread * hardware_threads : 0);
}

std::shared_ptr<InstanceState> find_or_add_instance(InstanceKey key) {
  auto& [mutex, entries] = registry();
  std::unique_lock lock(mutex);
  const auto found = std::find_if(entries.rbegin(), entries.rend(),
                                  [key](const Entry& entry) { return entry.key == key; });
  if (found != entries.rend()) {
    entries.splice(entries.end(), entries, std::prev(found.base()));
    return entries.back().state;
  }
  auto state = std::make_shared<InstanceState>();
  entries.push_back({key, state});
  // Last, so that no exception ends a state under the lock. The new one is held, and so stays.
  const WorkspaceList evicted = evict_if_full(entries, key.on_host());
  lock.unlock();
  if (!evicted.empty()) Kokkos::fence("gabbro::workspace: an evicted one may still be in use");
  return state;
}

// States end after the lock is released, here and below: one with a side stream forgets that too.
void forget_instance(InstanceKey key) {
  auto& [mutex, entries] = registry();
  WorkspaceList forgotten;
  const std::scoped_lock lock(mutex);
  const auto found = std::find_if(entries.begin(), entries.end(),
                                  [key](const Entry& entry) { return entry.key == key; });
  if (found != entries.end()) forgotten.splice(forgotten.end(), entries, found);
}

}  // namespace gabbro::impl

void gabbro::release_workspace() {
  impl::require_outside_kernels("release_workspace");
  Kokkos::fence("gabbro::release_workspace");
  impl::WorkspaceList released;
  const std::scoped_lock lock(impl::registry().mutex);
  released.swap(impl::registry().entries);
}
