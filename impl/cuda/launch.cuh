// Launches on an instance's stream, in the ways that Kokkos has no policy for.
#pragma once

#include <gabbro/impl/cuda/status.hpp>

#include <Kokkos_Core.hpp>

#include <atomic>

namespace gabbro::impl::cuda {

/// In a Cluster or a Cooperative grid all blocks run at once, so they may wait for one another.
enum class Blocks { Independent, Cluster, Cooperative };

struct Launch {
  int blocks;
  int threads;
  std::size_t shared_bytes = 0;
  Blocks grouping = Blocks::Independent;
  int layers = 1;  // of so many threads each
};

/// Every kernel launched here may start before the previous one ends, which hides the gap between
/// them. It must call this before it touches global memory or returns.
__device__ inline void wait_for_previous_kernel() {
  asm volatile("griddepcontrol.wait;" ::: "memory");
  asm volatile("griddepcontrol.launch_dependents;");
}

/// Raises this kernel's limits on shared memory and cluster size, once for each GPU.
template <auto Kernel>
void raise_limits(const Kokkos::Cuda& exec) {
  static std::atomic<std::uint64_t> devices_done{0};
  const std::uint64_t device = std::uint64_t{1} << exec.cuda_device() % 64;
  if ((devices_done & device) != 0) return;
  check(cudaFuncSetAttribute(Kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                             static_cast<int>(exec.cuda_device_prop().sharedMemPerBlockOptin)));
  check(cudaFuncSetAttribute(Kernel, cudaFuncAttributeNonPortableClusterSizeAllowed, 1));
  devices_done |= device;
}

template <auto Kernel, class... Arguments>
cudaError_t try_launch(const Kokkos::Cuda& exec, const Launch& how, Arguments... arguments) {
  check(cudaSetDevice(exec.cuda_device()));
  if (how.shared_bytes > 0) raise_limits<Kernel>(exec);

  cudaLaunchAttribute attributes[2] = {};
  attributes[0].id = cudaLaunchAttributeProgrammaticStreamSerialization;
  attributes[0].val.programmaticStreamSerializationAllowed = 1;
  if (how.grouping == Blocks::Cluster) {
    attributes[1].id = cudaLaunchAttributeClusterDimension;
    attributes[1].val.clusterDim = {static_cast<unsigned>(how.blocks), 1, 1};
  } else if (how.grouping == Blocks::Cooperative) {
    attributes[1].id = cudaLaunchAttributeCooperative;
    attributes[1].val.cooperative = 1;
  }
  const cudaLaunchConfig_t config{dim3(how.blocks), dim3(how.threads, how.layers),
                                  how.shared_bytes, exec.cuda_stream(),
                                  attributes,       2};
  return cudaLaunchKernelEx(&config, Kernel, arguments...);
}

template <auto Kernel, class... Arguments>
void launch(const Kokkos::Cuda& exec, const Launch& how, Arguments... arguments) {
  check(try_launch<Kernel>(exec, how, arguments...));
}

/// Returns false if the GPU, or this process's share of it, cannot hold all blocks at once.
template <auto Kernel, class... Arguments>
[[nodiscard]] bool launch_if_it_fits(const Kokkos::Cuda& exec, const Launch& how,
                                     Arguments... arguments) {
  if (how.shared_bytes > exec.cuda_device_prop().sharedMemPerBlockOptin) return false;
  const cudaError_t status = try_launch<Kernel>(exec, how, arguments...);
  if (status == cudaErrorCooperativeLaunchTooLarge || status == cudaErrorInvalidClusterSize ||
      status == cudaErrorLaunchOutOfResources || status == cudaErrorNotSupported) {
    static_cast<void>(cudaGetLastError());
    return false;
  }
  check(status);
  return true;
}

}  // namespace gabbro::impl::cuda
