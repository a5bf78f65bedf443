// Launches on an instance's stream, for what Kokkos lacks: cooperative grids, and all of the
// scratch, of which it keeps 8 bytes for each thread.
#pragma once

#include <gabbro/impl/core/workspace.hpp>
#include <gabbro/impl/device/cuda_hip/api.hpp>
#include <gabbro/impl/device/hip/atoms.hpp>
#include <gabbro/impl/device/kernel.hpp>

namespace gabbro::impl::device::native {

template <class Kernel>
inline constexpr bool takes = Kernel::traits.needs != Needs::Nothing;

/// HIP's second bound counts the wavefronts on each of a compute unit's four SIMDs, not teams.
template <class Kernel>
inline constexpr int wavefronts_per_simd = divide_up(
    Kernel::traits.most_threads * larger(Kernel::traits.teams_per_unit, 1), 4 * widest_subgroup);

template <class Kernel>
__global__ void __launch_bounds__(Kernel::traits.most_threads, wavefronts_per_simd<Kernel>)
    run(const Kernel kernel) {
  extern __shared__ uint4 scratch[];
  kernel(reinterpret_cast<char*>(scratch));
}

template <class Kernel>
void launch(const Kokkos::HIP& exec, const Launch& how, Kernel kernel) {
  select_gpu(exec);
  const auto* const function = reinterpret_cast<const void*>(run<Kernel>);
  const dim3 grid(how.teams);
  const dim3 team(1, how.threads);
  void* arguments[] = {&kernel};
  check(how.grouping == Teams::Cooperative
            ? hipLaunchCooperativeKernel(function, grid, team, arguments, how.scratch,
                                         exec.hip_stream())
            : hipLaunchKernel(function, grid, team, arguments, how.scratch, exec.hip_stream()));
}

/// Plans give a cooperative grid a compute unit for each team, so one must fit on each.
template <class Kernel>
bool fits(const Kokkos::HIP& exec, const Launch& how) {
  // Older runtimes would run it at once, and leave it out of the graph.
  if (HIP_VERSION < 70100000 && is_captured(exec)) return false;
  select_gpu(exec);
  int count = 0;
  const hipError_t status =
      hipOccupancyMaxActiveBlocksPerMultiprocessor(&count, run<Kernel>, how.threads, how.scratch);
  if (status != hipSuccess) static_cast<void>(hipGetLastError());  // and the answer is none
  return count > 0;
}

}  // namespace gabbro::impl::device::native
