// Launches on an instance's stream, for what Kokkos lacks: over 48 KiB of scratch, clusters,
// cooperative grids and dependent launches.
#pragma once

#include <gabbro/impl/device/backend.hpp>
#include <gabbro/impl/device/cuda/atoms.hpp>
#include <gabbro/impl/device/cuda_hip/api.hpp>
#include <gabbro/impl/device/kernel.hpp>

#include <atomic>
#include <map>
#include <tuple>

namespace gabbro::impl::device::native {

template <class Kernel>
inline constexpr bool takes = launches_all || Kernel::traits.needs != Needs::Nothing;

template <class Kernel>
__global__ void __launch_bounds__(Kernel::traits.most_threads, Kernel::traits.teams_per_unit)
    run(const __grid_constant__ Kernel kernel) {
  extern __shared__ uint4 scratch[];
  // Unless it is kept like this, the address is rebuilt from a slow special register at every use.
  kernel(
      static_cast<char*>(__cvta_shared_to_generic(atom::uniform(atom::shared_address(scratch)))));
}

/// Raises this kernel's limits on scratch and cluster size, once for each GPU.
template <class Kernel>
void raise_limits(const Kokkos::Cuda& exec) {
  static std::atomic<std::uint64_t> devices_done{0};
  const std::uint64_t device = std::uint64_t{1} << exec.cuda_device() % 64;
  if ((devices_done & device) != 0) return;
  check(cudaFuncSetAttribute(run<Kernel>, cudaFuncAttributeMaxDynamicSharedMemorySize,
                             static_cast<int>(exec.cuda_device_prop().sharedMemPerBlockOptin)));
  if (tier == Tier::Hopper) {
    check(cudaFuncSetAttribute(run<Kernel>, cudaFuncAttributeNonPortableClusterSizeAllowed, 1));
  }
  devices_done |= device;
}

/// A launch as the runtime takes it.
class LaunchConfig : public cudaLaunchConfig_t {
 public:
  LaunchConfig(const Kokkos::Cuda& exec, const Launch& how)
      : cudaLaunchConfig_t{
            dim3(how.teams),
            launches_all ? dim3(how.threads) : dim3(vector_length, how.threads / vector_length),
            static_cast<std::size_t>(how.scratch),
            exec.cuda_stream(),
            attributes_,
            0} {
    if (tier == Tier::Hopper && current_path() == Path::Best) {
      add(cudaLaunchAttributeProgrammaticStreamSerialization)
          .programmaticStreamSerializationAllowed = 1;
    }
    if (how.grouping == Teams::Cluster) {
      add(cudaLaunchAttributeClusterDimension).clusterDim = {gridDim.x, 1, 1};
    } else if (how.grouping == Teams::Cooperative) {
      add(cudaLaunchAttributeCooperative).cooperative = 1;
    }
  }
  LaunchConfig(const LaunchConfig&) = delete;
  LaunchConfig& operator=(const LaunchConfig&) = delete;

 private:
  cudaLaunchAttributeValue& add(cudaLaunchAttributeID id) {
    attributes_[numAttrs].id = id;
    return attributes_[numAttrs++].val;
  }

  cudaLaunchAttribute attributes_[2] = {};
};

template <class Kernel>
void launch(const Kokkos::Cuda& exec, const Launch& how, const Kernel& kernel) {
  check(cudaSetDevice(exec.cuda_device()));
  if (how.scratch > 0) raise_limits<Kernel>(exec);
  const LaunchConfig config(exec, how);
  check(cudaLaunchKernelEx(&config, run<Kernel>, kernel));
}

/// Plans give a cooperative grid a multiprocessor for each team, so one must fit on each.
template <class Kernel>
bool fits(const Kokkos::Cuda& exec, const Launch& how) {
  const bool cluster = how.grouping == Teams::Cluster;
  thread_local std::map<std::tuple<int, Index, int, int>, int> answers;
  const auto [answer, is_new] = answers.try_emplace(
      {exec.cuda_device(), cluster ? how.teams : 0, how.threads, how.scratch}, 0);
  int& count = answer->second;
  if (is_new) {
    check(cudaSetDevice(exec.cuda_device()));
    raise_limits<Kernel>(exec);
    const LaunchConfig config(exec, how);
    const cudaError_t status = cluster
                                   ? cudaOccupancyMaxActiveClusters(&count, run<Kernel>, &config)
                                   : cudaOccupancyMaxActiveBlocksPerMultiprocessor(
                                         &count, run<Kernel>, how.threads, how.scratch);
    if (status != cudaSuccess) static_cast<void>(cudaGetLastError());  // and the answer is none
  }
  return count > 0;
}

}  // namespace gabbro::impl::device::native
