// What CUDA's runtime says of the GPU.
#include <gabbro/impl/device/cuda/tier.hpp>
#include <gabbro/impl/device/cuda_hip/api.hpp>

#include <cuda.h>

#include <map>

namespace gabbro::impl::device {
namespace {

Device describe(const cudaDeviceProp& card, int id) {
  Device device;
  device.tier = tier;
  device.subgroup_size = card.warpSize;
  device.compute_units = card.multiProcessorCount;
  device.team_threads = card.maxThreadsPerBlock;
  device.team_scratch = static_cast<int>(card.sharedMemPerBlockOptin);
  // A lowered tier stands for GPUs that have no more.
  if (GABBRO_TIER < GABBRO_CUDA_ARCH_TIER) {
    device.team_scratch = smaller(device.team_scratch, scratch_of(tier));
  }
  device.unit_scratch = static_cast<int>(card.sharedMemPerMultiprocessor);
  device.scratch_overhead = static_cast<int>(card.reservedSharedMemPerBlock);
  check(
      cudaDeviceGetAttribute(&device.fp64_ratio, cudaDevAttrSingleToDoublePrecisionPerfRatio, id));
  device.roles = device.side_stream = true;
  device.grid_barrier = card.cooperativeLaunch != 0;
  device.clusters = tier == Tier::Hopper && card.clusterLaunch != 0;
  device.vendor_blas = GABBRO_HAS_CUBLAS != 0;
  return device;
}

}  // namespace

template <class Exec>
Device read_device(const Exec& exec) {
  thread_local std::map<int, Device> known;
  const int id = exec.cuda_device();
  const auto found = known.find(id);
  return found != known.end() ? found->second : known[id] = describe(exec.cuda_device_prop(), id);
}

// A stream of a green context has only some. Asking takes microseconds, so the answer is kept.
template <class Exec>
int compute_units_of(const Exec& exec) {
#if CUDA_VERSION >= 12040
  thread_local std::pair<unsigned long long, int> known{0, 0};
  CUcontext context = nullptr;
  unsigned long long id = 0;
  check(cudaSetDevice(exec.cuda_device()));
  if (cuStreamGetCtx(exec.cuda_stream(), &context) == CUDA_SUCCESS &&
      cuCtxGetId(context, &id) == CUDA_SUCCESS) {
    if (known.second > 0 && known.first == id) return known.second;
    CUdevResource share{};
    if (cuCtxGetDevResource(context, &share, CU_DEV_RESOURCE_TYPE_SM) == CUDA_SUCCESS) {
      known = {id, static_cast<int>(share.sm.smCount)};
      return known.second;
    }
  }
#endif
  return exec.cuda_device_prop().multiProcessorCount;
}

template Device read_device(const Space&);
template int compute_units_of(const Space&);

}  // namespace gabbro::impl::device
