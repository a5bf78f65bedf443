// Kokkos Kernels as a peer, behind declarations that include none of it. It is slow to compile, so
// only for double. A needs sorted rows and all of its diagonal.
#pragma once

#include "../sparse_problem.hpp"

#include <gabbro/solve_options.hpp>

namespace gabbro::bench {

template <class T>
inline constexpr bool has_kokkos_kernels = GABBRO_BENCH_KOKKOS_KERNELS && std::is_same_v<T, double>;

struct KokkosKernelsIlu {
  peer::Action forget_analysis;
  peer::Action symbolic;
  peer::Action numeric;
  std::function<Sparse<double>()> lower;
  std::function<Sparse<double>()> upper;
};

/// spiluk, with factors of at most `room` entries each.
KokkosKernelsIlu kokkos_kernels_ilu(const Sparse<double>& a, int fill, std::size_t room);

struct KokkosKernelsSolver {
  peer::Action forget_analysis;
  peer::Action set_up;
  std::function<SolveReport(const SolveOptions&)> solve;
};

/// Its gmres, preconditioned by spiluk without fill, and sptrsv, which is analysed once.
KokkosKernelsSolver kokkos_kernels_solver(const Sparse<double>& a,
                                          const Kokkos::View<double*, Exec>& b,
                                          const Kokkos::View<double*, Exec>& x);

}  // namespace gabbro::bench
