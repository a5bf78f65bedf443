// Where the benchmarks run, and how a case's scalar becomes a type.
#pragma once

#include "case.hpp"
#include "cuda/peers.hpp"

#include <gabbro/impl/core/policy.hpp>
#include <gabbro/impl/core/views.hpp>
#include <support/host_matrix.hpp>

namespace gabbro::bench {

using Exec = Kokkos::DefaultExecutionSpace;
using HostExec = Kokkos::DefaultHostExecutionSpace;
using impl::Index;
using oracle::Host;

inline constexpr bool on_gpu = impl::is_gpu<Exec>;

/// The default instance's stream, on which the peers run too.
inline peer::Stream stream() {
#ifdef KOKKOS_ENABLE_CUDA
  return Exec().cuda_stream();
#else
  return nullptr;
#endif
}

template <class T, class Space = Exec>
Kokkos::View<T*, Space> uninitialized(Index size) {
  return Kokkos::View<T*, Space>(Kokkos::view_alloc(Kokkos::WithoutInitializing, "bench"), size);
}

/// A View's memory as the peers and the oracles type it.
template <class View>
auto* standard_data(const View& view) {
  return reinterpret_cast<Host<typename View::value_type>*>(view.data());
}

/// Copies a contiguous rank-1 View after all work in flight, and waits.
template <class View>
auto to_host(const View& view) {
  using T = typename View::value_type;
  using Bytes = Kokkos::View<char*, Kokkos::HostSpace, Kokkos::MemoryUnmanaged>;
  using DeviceBytes = Kokkos::View<char*, typename View::memory_space, Kokkos::MemoryUnmanaged>;
  std::vector<Host<T>> values(view.size());
  const std::size_t bytes = view.size() * sizeof(T);
  Kokkos::deep_copy(Bytes(reinterpret_cast<char*>(values.data()), bytes),
                    DeviceBytes(reinterpret_cast<char*>(view.data()), bytes));
  return values;
}

template <class T>
inline constexpr Scalar scalar_of =
    std::is_same_v<impl::Real<T>, float>
        ? (impl::is_complex<T> ? Scalar::ComplexFloat : Scalar::Float)
        : (impl::is_complex<T> ? Scalar::ComplexDouble : Scalar::Double);

/// Real operations in one of T's, averaged over a multiply and an add.
template <class T>
inline constexpr double flops_per_operation = impl::is_complex<T> ? 4 : 1;

/// Returns `body(T())` for the type that `scalar` names.
template <class Body>
auto with_scalar(Scalar scalar, const Body& body) {
#define GABBRO_TRY(T) \
  if (scalar == scalar_of<T>) return body(T());
  GABBRO_FOR_EACH_SCALAR(GABBRO_TRY)
#undef GABBRO_TRY
  throw Unavailable("Gabbro is not built for the scalar " + name_of(scalar, scalar_names));
}

}  // namespace gabbro::bench
