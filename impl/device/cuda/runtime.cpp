// What drivers ask of CUDA's runtime.
#include <gabbro/impl/device/cuda/status.hpp>
#include <gabbro/impl/device/cuda/tier.hpp>
#include <gabbro/impl/device/side_stream.hpp>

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

class SideStream {
 public:
  explicit SideStream(int device)
      : stream_(urgent_stream(device), cudaStreamDestroy),
        event_(untimed_event(), cudaEventDestroy),
        instance_(stream_.get()) {}
  ~SideStream() {
    cudaStreamSynchronize(stream_.get());
    forget_instance(instance_key(instance_));
  }
  SideStream(const SideStream&) = delete;
  SideStream& operator=(const SideStream&) = delete;

  [[nodiscard]] const Kokkos::Cuda& instance() const { return instance_; }

  /// Makes what comes next on `later` wait for what is now on `earlier`.
  [[nodiscard]] cudaError_t order(const Kokkos::Cuda& earlier, const Kokkos::Cuda& later) const {
    const cudaError_t status = cudaEventRecord(event_.get(), earlier.cuda_stream());
    return status != cudaSuccess ? status : cudaStreamWaitEvent(later.cuda_stream(), event_.get());
  }

 private:
  static cudaStream_t urgent_stream(int device) {
    check(cudaSetDevice(device));
    int least = 0;
    int greatest = 0;
    check(cudaDeviceGetStreamPriorityRange(&least, &greatest));
    cudaStream_t stream = nullptr;
    check(cudaStreamCreateWithPriority(&stream, cudaStreamNonBlocking, greatest));
    return stream;
  }

  static cudaEvent_t untimed_event() {
    cudaEvent_t event = nullptr;
    check(cudaEventCreateWithFlags(&event, cudaEventDisableTiming));
    return event;
  }

  std::shared_ptr<CUstream_st> stream_;
  std::shared_ptr<CUevent_st> event_;
  Kokkos::Cuda instance_;
};

}  // namespace

template <class Exec>
Device read_device(const Exec& exec) {
  thread_local std::map<int, Device> known;
  const int id = exec.cuda_device();
  const auto found = known.find(id);
  return found != known.end() ? found->second : known[id] = describe(exec.cuda_device_prop(), id);
}

// A stream of a green context has only some.
template <class Exec>
int compute_units_of(const Exec& exec) {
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

template <class Exec>
bool is_capturing_graph(const Exec& exec) {
  cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
  cudaStreamIsCapturing(exec.cuda_stream(), &status);
  return status != cudaStreamCaptureStatusNone;
}

template <class Exec>
const Exec& fork(const Exec& exec, Workspace<Exec>& workspace) {
  std::shared_ptr<void>& owner = workspace.side_stream();
  if (!owner) {
    workspace.require_no_capture();
    owner = std::make_shared<SideStream>(exec.cuda_device());
  }
  const auto& side = *static_cast<const SideStream*>(owner.get());
  check(side.order(exec, side.instance()));
  return side.instance();
}

// Only a context that has already failed refuses this, and the next call then says so.
template <class Exec>
void join(const Exec& exec, Workspace<Exec>& workspace) noexcept {
  const auto& side = *static_cast<const SideStream*>(workspace.side_stream().get());
  static_cast<void>(side.order(side.instance(), exec));
}

template Device read_device(const Space&);
template int compute_units_of(const Space&);
template bool is_capturing_graph(const Space&);
template const Space& fork(const Space&, Workspace<Space>&);
template void join(const Space&, Workspace<Space>&) noexcept;

}  // namespace gabbro::impl::device
