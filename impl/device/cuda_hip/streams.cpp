// The side stream, and whether a graph is capturing an instance's own.
#include <gabbro/impl/device/cuda_hip/api.hpp>
#include <gabbro/impl/device/side_stream.hpp>

namespace gabbro::impl::device {
namespace {

class SideStream {
 public:
  explicit SideStream(const Space& exec)
      : stream_(urgent_stream(exec), GABBRO_API(StreamDestroy)),
        event_(untimed_event(), GABBRO_API(EventDestroy)),
        instance_(stream_.get()) {}
  ~SideStream() {
    static_cast<void>(GABBRO_API(StreamSynchronize)(stream_.get()));
    forget_instance(instance_key(instance_));
  }
  SideStream(const SideStream&) = delete;
  SideStream& operator=(const SideStream&) = delete;

  [[nodiscard]] const Space& instance() const { return instance_; }

  /// Makes what comes next on `later` wait for what is now on `earlier`.
  [[nodiscard]] Status order(const Space& earlier, const Space& later) const {
    const Status status = GABBRO_API(EventRecord)(event_.get(), stream_of(earlier));
    return status != GABBRO_API(Success)
               ? status
               : GABBRO_API(StreamWaitEvent)(stream_of(later), event_.get());
  }

 private:
  using Event = GABBRO_API(Event_t);

  static Stream urgent_stream(const Space& exec) {
    select_gpu(exec);
    int least = 0;
    int greatest = 0;
    check(GABBRO_API(DeviceGetStreamPriorityRange)(&least, &greatest));
    Stream stream = nullptr;
    check(GABBRO_API(StreamCreateWithPriority)(&stream, GABBRO_API(StreamNonBlocking), greatest));
    return stream;
  }

  static Event untimed_event() {
    Event event = nullptr;
    check(GABBRO_API(EventCreateWithFlags)(&event, GABBRO_API(EventDisableTiming)));
    return event;
  }

  std::shared_ptr<std::remove_pointer_t<Stream>> stream_;
  std::shared_ptr<std::remove_pointer_t<Event>> event_;
  Space instance_;
};

}  // namespace

template <class Exec>
bool is_capturing_graph(const Exec& exec) {
  auto status = GABBRO_API(StreamCaptureStatusNone);
  static_cast<void>(GABBRO_API(StreamIsCapturing)(stream_of(exec), &status));
  return status != GABBRO_API(StreamCaptureStatusNone);
}

template <class Exec>
const Exec& fork(const Exec& exec, Workspace<Exec>& workspace) {
  std::shared_ptr<void>& owner = workspace.side_stream();
  if (!owner) {
    workspace.require_no_capture();
    owner = std::make_shared<SideStream>(exec);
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

template bool is_capturing_graph(const Space&);
template const Space& fork(const Space&, Workspace<Space>&);
template void join(const Space&, Workspace<Space>&) noexcept;

}  // namespace gabbro::impl::device
