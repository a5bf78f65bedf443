// Where the benchmarks run, and how a case's scalar becomes a type.
#pragma once

#include "case.hpp"
#include "cuda/peers.hpp"

#include <gabbro/config.hpp>
#include <oracles/host_matrix.hpp>

#include <Kokkos_Core.hpp>

namespace gabbro::bench {

using Exec = Kokkos::DefaultExecutionSpace;
using HostExec = Kokkos::DefaultHostExecutionSpace;
using oracle::Host;
using oracle::Index;
using oracle::is_complex;
using oracle::Real;

inline constexpr bool on_gpu = !Kokkos::SpaceAccessibility<Exec, Kokkos::HostSpace>::accessible;

/// Kokkos would otherwise wait when it launches a large functor.
template <class Policy>
auto light(const Policy& policy) {
  return Kokkos::Experimental::require(policy,
                                       Kokkos::Experimental::WorkItemProperty::HintLightWeight);
}

template <class Space>
auto range_policy(const Space& space, Index count) {
  return light(Kokkos::RangePolicy<Space, Kokkos::IndexType<Index>>(space, 0, count));
}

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

/// The bytes of a contiguous View, or of a vector.
template <class Space, class Range>
auto bytes_in(Range& range) {
  using Byte = std::conditional_t<std::is_const_v<std::remove_pointer_t<decltype(range.data())>>,
                                  const char, char>;
  return Kokkos::View<Byte*, Kokkos::LayoutLeft, Space>(reinterpret_cast<Byte*>(range.data()),
                                                        range.size() * sizeof(*range.data()));
}

// Each copies a contiguous rank-1 View after all work in flight, and waits.
template <class View>
auto to_host(const View& view) {
  std::vector<Host<typename View::value_type>> values(view.size());
  Kokkos::deep_copy(bytes_in<Kokkos::HostSpace>(values),
                    bytes_in<typename View::memory_space>(view));
  return values;
}
template <class View>
void from_host(const std::vector<Host<typename View::value_type>>& values, const View& view) {
  Kokkos::deep_copy(bytes_in<typename View::memory_space>(view),
                    bytes_in<Kokkos::HostSpace>(values));
}

template <class T>
inline constexpr Scalar scalar_of =
    std::is_same_v<Real<T>, float> ? (is_complex<T> ? Scalar::ComplexFloat : Scalar::Float)
                                   : (is_complex<T> ? Scalar::ComplexDouble : Scalar::Double);

/// Real operations in one of T's, averaged over a multiply and an add.
template <class T>
inline constexpr double flops_per_operation = is_complex<T> ? 4 : 1;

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
