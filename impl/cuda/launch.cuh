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

/// A launch as the runtime takes it.
class LaunchConfig : public cudaLaunchConfig_t {
 public:
  LaunchConfig(const Kokkos::Cuda& exec, const Launch& how)
      : cudaLaunchConfig_t{dim3(how.blocks), dim3(how.threads, how.layers),
                           how.shared_bytes, exec.cuda_stream(),
                           attributes_,      2} {
    attributes_[0].id = cudaLaunchAttributeProgrammaticStreamSerialization;
    attributes_[0].val.programmaticStreamSerializationAllowed = 1;
    if (how.grouping == Blocks::Cluster) {
      attributes_[1].id = cudaLaunchAttributeClusterDimension;
      attributes_[1].val.clusterDim = {static_cast<unsigned>(how.blocks), 1, 1};
    } else if (how.grouping == Blocks::Cooperative) {
      attributes_[1].id = cudaLaunchAttributeCooperative;
      attributes_[1].val.cooperative = 1;
    }
  }
  LaunchConfig(const LaunchConfig&) = delete;
  LaunchConfig& operator=(const LaunchConfig&) = delete;

 private:
  cudaLaunchAttribute attributes_[2] = {};
};

template <auto Kernel, class... Arguments>
void launch(const Kokkos::Cuda& exec, const Launch& how, Arguments... arguments) {
  check(cudaSetDevice(exec.cuda_device()));
  if (how.shared_bytes > 0) raise_limits<Kernel>(exec);
  const LaunchConfig config(exec, how);
  check(cudaLaunchKernelEx(&config, Kernel, arguments...));
}

}  // namespace gabbro::impl::cuda
