// Whether all blocks of a launch would run at once. That is asked beforehand: a launch that is
// refused spoils a graph's capture, and one that is wrongly accepted never ends.
#pragma once

#include <gabbro/impl/cuda/launch.cuh>

#include <cuda.h>

#include <map>
#include <tuple>

namespace gabbro::impl::cuda {

/// Those that the instance's stream may use, which on a green context are only some of the GPU's.
inline int multiprocessors_of(const Kokkos::Cuda& exec) {
#if CUDA_VERSION >= 12040
  check(cudaSetDevice(exec.cuda_device()));
  CUcontext context = nullptr;
  CUdevResource share{};
  if (cuStreamGetCtx(exec.cuda_stream(), &context) == CUDA_SUCCESS &&
      cuCtxGetDevResource(context, &share, CU_DEV_RESOURCE_TYPE_SM) == CUDA_SUCCESS) {
    return static_cast<int>(share.sm.smCount);
  }
#endif
  return exec.cuda_device_prop().multiProcessorCount;
}

/// The clusters that the whole GPU holds, or the blocks of a grid that each multiprocessor does.
template <auto Kernel>
int occupancy(const Kokkos::Cuda& exec, const Launch& how) {
  const bool cluster = how.grouping == Blocks::Cluster;
  thread_local std::map<std::tuple<int, int, int, std::size_t>, int> answers;
  const auto [answer, is_new] = answers.try_emplace(
      {exec.cuda_device(), cluster ? how.blocks : 0, how.threads, how.shared_bytes}, 0);
  if (!is_new) return answer->second;

  raise_limits<Kernel>(exec);
  const LaunchConfig config(exec, how);
  const cudaError_t status = cluster
                                 ? cudaOccupancyMaxActiveClusters(&answer->second, Kernel, &config)
                                 : cudaOccupancyMaxActiveBlocksPerMultiprocessor(
                                       &answer->second, Kernel, how.threads, how.shared_bytes);
  if (status != cudaSuccess) static_cast<void>(cudaGetLastError());  // and the answer is none
  return answer->second;
}

/// Returns false if the GPU, or the stream's share of it, cannot hold all blocks at once. How a
/// share is spread over the GPU is not known, so it gets no clusters.
template <auto Kernel, class... Arguments>
[[nodiscard]] bool launch_if_it_fits(const Kokkos::Cuda& exec, const Launch& how,
                                     Arguments... arguments) {
  const auto& device = exec.cuda_device_prop();
  if (how.shared_bytes > device.sharedMemPerBlockOptin) return false;
  const int multiprocessors = multiprocessors_of(exec);
  const bool fits =
      how.grouping == Blocks::Cluster
          ? multiprocessors == device.multiProcessorCount && occupancy<Kernel>(exec, how) > 0
          : device.cooperativeLaunch != 0 &&
                how.blocks <= multiprocessors * occupancy<Kernel>(exec, how);
  if (fits) launch<Kernel>(exec, how, arguments...);
  return fits;
}

}  // namespace gabbro::impl::cuda
