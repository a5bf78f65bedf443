// A second stream, of the highest priority, that is part of an instance's workspace.
#pragma once

#include <gabbro/impl/core/workspace.hpp>
#include <gabbro/impl/cuda/available.hpp>

namespace gabbro::impl::cuda {

template <class Exec>
class Fork;

}  // namespace gabbro::impl::cuda

#ifdef KOKKOS_ENABLE_CUDA
#include <gabbro/impl/cuda/status.hpp>

namespace gabbro::impl::cuda {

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

  /// Makes what comes next on `later` wait for what is now on `earlier`. A graph can capture that.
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

/// The side stream follows what `exec` has at the start, and `exec` follows it from the end.
template <>
class Fork<Kokkos::Cuda> {
 public:
  explicit Fork(const Kokkos::Cuda& exec) : exec_(exec), workspace_(exec) {
    std::shared_ptr<void>& owner = workspace_.side_stream();
    if (!owner) {
      workspace_.require_no_capture();
      owner = std::make_shared<SideStream>(exec.cuda_device());
    }
    stream_ = static_cast<const SideStream*>(owner.get());
    check(stream_->order(exec_, side()));
  }
  // Only a context that has already failed refuses this, and the next call then says so.
  ~Fork() { static_cast<void>(stream_->order(side(), exec_)); }
  Fork(const Fork&) = delete;
  Fork& operator=(const Fork&) = delete;

  [[nodiscard]] const Kokkos::Cuda& side() const { return stream_->instance(); }

 private:
  const Kokkos::Cuda& exec_;
  Workspace<Kokkos::Cuda> workspace_;
  const SideStream* stream_;
};

}  // namespace gabbro::impl::cuda
#endif
