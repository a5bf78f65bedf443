// Memory and handles that calls reuse, kept for each execution space instance.
#pragma once

#include <gabbro/impl/core/policy.hpp>

#include <array>
#include <memory>
#include <mutex>
#include <stdexcept>
#include <thread>
#include <vector>

namespace gabbro::impl {

/// A routine and those that it calls use different slots, so growing one spoils no other.
enum class Slot {
  Result,
  Panel,
  PivotBoxes,
  Moves,
  Solutions,
  Unknowns,
  Multipliers,
  MemberTickets,
  MemberRooms,
  Inverses,
  Relayout,
  Sides,
  Strips,
  LeastSquares,
  VendorBlas,
  Fold,
  Shares,
  Reflectors,
  Projections,
  SumBoxes,
  Tau,
  ColumnSizes,
  Packing,
  FillRows,
  FillSets,
  FillFront,
  FillBack,
  IluPlan,
  IluPartials,
  IluApply,
  IluChunks,
  IluDenseRows,
  IluTransformed,
  RowSegments,
  Krylov,
  Solver,
  Count
};

struct InstanceState {
  struct Buffer {
    std::shared_ptr<void> owner;
    void* data = nullptr;
    std::size_t bytes = 0;
    bool in_graph = false;
  };

  std::recursive_mutex mutex;
  std::array<Buffer, static_cast<std::size_t>(Slot::Count)> buffers;
  std::vector<std::shared_ptr<void>> outgrown;  // buffers that a graph may still use
  std::shared_ptr<void> vendor_handle;
  std::shared_ptr<void> side_stream;
  bool in_graph = false;  // a captured graph holds these addresses, so they are never evicted
};

struct InstanceKey {
  std::uint32_t instance;
  std::thread::id thread;

  [[nodiscard]] bool on_host() const { return thread != std::thread::id(); }
  bool operator==(const InstanceKey&) const = default;
};

/// Kokkos gives all instances of a host space one id. Their calls end before they return, so the
/// calling thread tells them apart. A GPU instance may get the id, and so the workspace, of one
/// that has ended.
template <class Exec>
InstanceKey instance_key(const Exec& exec) {
  constexpr bool on_host = Kokkos::SpaceAccessibility<Exec, Kokkos::HostSpace>::accessible;
  return {Kokkos::Tools::Experimental::device_id(exec),
          on_host ? std::this_thread::get_id() : std::thread::id()};
}

/// How many idle workspaces are kept: of a CPU's calling threads, or else of a GPU's instances.
int idle_workspace_limit(bool on_host);

std::shared_ptr<InstanceState> find_or_add_instance(InstanceKey key);
void forget_instance(InstanceKey key);

namespace device {
/// Each backend defines this.
template <class Exec>
bool is_capturing_graph(const Exec& exec);
}  // namespace device

template <class Exec>
bool is_captured([[maybe_unused]] const Exec& exec) {
  if constexpr (is_gpu<Exec>) {
    return device::is_capturing_graph(exec);
  } else {
    return false;
  }
}

/// One call's exclusive use of an instance's workspace. Nested calls may take it again.
template <class Exec>
class Workspace {
 public:
  explicit Workspace(const Exec& exec)
      : exec_(exec),
        state_(find_or_add_instance(instance_key(exec))),
        lock_(state_->mutex),
        capturing_(is_captured(exec)) {
    state_->in_graph = state_->in_graph || capturing_;
  }

  /// Room for `count` values. It is zero when new, and otherwise as the slot's last user left it.
  template <class T>
  T* get(Slot slot, Index count) {
    return static_cast<T*>(reserve<typename Exec::memory_space>(slot, count * sizeof(T)));
  }

  /// A value that kernels write, and that the host reads after a fence, without a copy.
  template <class T>
  T* result() {
    constexpr std::size_t bytes = 256;
    static_assert(sizeof(T) <= bytes);
    return static_cast<T*>(reserve<ResultSpace>(Slot::Result, bytes));
  }

  /// For whoever is about to allocate.
  void require_no_capture() const {
    if (!capturing_) return;
    throw std::logic_error(
        "gabbro: a call that is captured in a graph cannot allocate its workspace: make a call of "
        "this size on this instance before the capture begins");
  }

  std::shared_ptr<void>& vendor_handle() { return state_->vendor_handle; }
  std::shared_ptr<void>& side_stream() { return state_->side_stream; }

 private:
  using ResultSpace =
      std::conditional_t<Kokkos::SpaceAccessibility<Exec, Kokkos::HostSpace>::accessible,
                         Kokkos::HostSpace, Kokkos::SharedHostPinnedSpace>;

  template <class Space>
  void* reserve(Slot slot, std::size_t bytes) {
    InstanceState::Buffer& buffer = state_->buffers[static_cast<std::size_t>(slot)];
    if (bytes > buffer.bytes) {
      require_no_capture();
      if (buffer.in_graph) state_->outgrown.push_back(buffer.owner);
      if (buffer.owner) exec_.fence("gabbro::workspace: earlier calls end before it grows");
      buffer = {};
      // A View that initializes itself keeps the instance, whose stream the user may destroy.
      const auto view = std::make_shared<Kokkos::View<char*, Kokkos::Device<Exec, Space>>>(
          Kokkos::view_alloc(exec_, Kokkos::WithoutInitializing, std::string("gabbro::workspace")),
          bytes);
      Kokkos::deep_copy(exec_, *view, char{0});
      buffer = {view, view->data(), bytes};
    }
    buffer.in_graph = buffer.in_graph || capturing_;
    return buffer.data;
  }

  const Exec& exec_;
  std::shared_ptr<InstanceState> state_;
  std::scoped_lock<std::recursive_mutex> lock_;
  bool capturing_;
};

}  // namespace gabbro::impl
