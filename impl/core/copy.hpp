// Copies, in the order of an instance's work.
#pragma once

#include <gabbro/impl/core/matrix.hpp>
#include <gabbro/impl/core/policy.hpp>

#include <cstring>

namespace gabbro::impl {

template <class FromSpace, class ToSpace, class Exec>
void copy_bytes(const Exec& exec, const void* from, void* to, std::size_t bytes) {
  if (bytes == 0) return;
  if constexpr (is_gpu<Exec>) {
    using From = Kokkos::View<const char*, Kokkos::LayoutLeft, FromSpace>;
    using To = Kokkos::View<char*, Kokkos::LayoutLeft, ToSpace>;
    Kokkos::deep_copy(exec, To(static_cast<char*>(to), bytes),
                      From(static_cast<const char*>(from), bytes));
  } else {
    std::memcpy(to, from, bytes);
  }
}

/// Does not wait: `from` must stay as it is until `exec` is next waited for.
template <class Exec>
void copy_from_host(const Exec& exec, const void* from, void* to, std::size_t bytes) {
  copy_bytes<Kokkos::HostSpace, typename Exec::memory_space>(exec, from, to, bytes);
}

/// Waits.
template <class Exec>
void copy_to_host(const Exec& exec, const void* from, void* to, std::size_t bytes) {
  copy_bytes<typename Exec::memory_space, Kokkos::HostSpace>(exec, from, to, bytes);
  exec.fence("gabbro: the host reads a result");
}

template <class T>
struct CopyVector {
  Vector<const T> from;
  Vector<T> to;

  KOKKOS_FUNCTION void operator()(Index i) const { to[i] = from[i]; }
};

template <class Exec, class T>
void copy_vector(const Exec& exec, Vector<const T> from, Vector<T> to) {
  Kokkos::parallel_for("gabbro::copy", range_policy(exec, to.size), CopyVector<T>{from, to});
}

}  // namespace gabbro::impl
