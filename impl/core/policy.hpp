// How portable kernels are launched.
#pragma once

#include <gabbro/config.hpp>
#include <gabbro/impl/core/scalar.hpp>

#include <bit>

namespace gabbro::impl {

template <class Exec>
inline constexpr bool is_gpu = !Kokkos::SpaceAccessibility<Exec, Kokkos::HostSpace>::accessible;

template <class Exec>
inline constexpr bool is_sycl = requires(const Exec& exec) { exec.sycl_queue(); };

template <class Exec>
using TeamHandle = typename Kokkos::TeamPolicy<Exec>::member_type;

/// Threads in a team on a CPU. One is fastest; tests raise it to exercise the barriers.
inline thread_local int host_team_size = 1;

/// Whether a driver takes its SIMD code for CPUs. With larger teams, they run the GPU's kernels.
template <class Exec>
bool uses_simd() {
  return !is_gpu<Exec> && (GABBRO_HAS_HOST_TEAMS == 0 || host_team_size == 1);
}

/// The threads and vector lanes of a team on a GPU. With SYCL a kernel may get fewer of both: its
/// lanes are at most the subgroup that the compiler chose for it.
struct TeamShape {
  int threads;
  int lanes = 1;
};

/// The threads times lanes that Kokkos grants a team on every GPU of a backend.
template <class Exec>
inline constexpr int largest_team = is_sycl<Exec> ? 256 : 1024;

/// The least power of two that is at least `wanted`, within bounds that are such powers.
inline int power_of_two_between(int least, Index wanted, int most) {
  return static_cast<int>(
      std::bit_ceil(static_cast<unsigned>(smaller(larger(wanted, least), most))));
}

/// Leaves a kernel few enough registers for Threads of it to share a multiprocessor, up to 1,024.
/// Asking for a number of teams instead makes Kokkos throw wherever their scratch does not fit.
template <int Threads>
using RegistersFor = Kokkos::LaunchBounds<Threads, 1>;

// Without this hint Kokkos passes large functors through constant memory, and waits for it.
template <class Policy>
auto without_waiting(const Policy& policy) {
  return Kokkos::Experimental::require(policy,
                                       Kokkos::Experimental::WorkItemProperty::HintLightWeight);
}

template <class Exec>
int team_size(const Exec& exec, TeamShape shape) {
  return is_gpu<Exec> ? smaller(shape.threads, largest_team<Exec> / shape.lanes)
                      : smaller(smaller(host_team_size, shape.threads), exec.concurrency());
}

template <class... Traits, class Exec>
auto team_policy(const Exec& exec, Index teams, TeamShape shape, std::size_t scratch_bytes = 0) {
  Kokkos::TeamPolicy<Exec, Traits...> policy(exec, static_cast<int>(teams), team_size(exec, shape),
                                             is_gpu<Exec> ? shape.lanes : 1);
  if (scratch_bytes > 0) policy.set_scratch_size(0, Kokkos::PerTeam(scratch_bytes));
  return without_waiting(policy);
}

template <class... Traits, class Exec>
auto range_policy(const Exec& exec, Index count) {
  return without_waiting(
      Kokkos::RangePolicy<Exec, Kokkos::IndexType<Index>, Traits...>(exec, 0, count));
}

/// What `team_policy` must reserve for one call of `team_scratch`.
template <class T>
constexpr std::size_t scratch_bytes(std::size_t count) {
  return count * sizeof(T) + alignof(T);
}

template <class T, class Team>
KOKKOS_FORCEINLINE_FUNCTION T* team_scratch(const Team& team, std::size_t count) {
  void* memory = team.team_shmem().get_shmem_aligned(count * sizeof(T), alignof(T));
#ifdef __CUDA_ARCH__
  __builtin_assume(__isShared(memory));  // or every access is a generic one, with 64-bit addresses
#endif
  return static_cast<T*>(memory);
}

}  // namespace gabbro::impl
