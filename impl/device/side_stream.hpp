// A second stream, of the highest priority, that is part of an instance's workspace.
#pragma once

#include <gabbro/impl/core/workspace.hpp>
#include <gabbro/impl/device/backend.hpp>

namespace gabbro::impl::device {

template <class Exec>
inline constexpr bool has_side_stream =
    has_device<Exec> && (GABBRO_HAS_CUDA_KERNELS != 0 || GABBRO_HAS_HIP_KERNELS != 0);

/// Returns the instance of the side stream, which from now on follows what `exec` has so far.
template <class Exec>
const Exec& fork(const Exec& exec, Workspace<Exec>& workspace);

/// Makes `exec` follow what the side stream has so far.
template <class Exec>
void join(const Exec& exec, Workspace<Exec>& workspace) noexcept;

/// Forks for as long as it lasts. A graph can capture that.
template <class Exec>
class Fork {
 public:
  explicit Fork(const Exec& exec) : exec_(exec), workspace_(exec), side_(fork(exec, workspace_)) {}
  ~Fork() { join(exec_, workspace_); }
  Fork(const Fork&) = delete;
  Fork& operator=(const Fork&) = delete;

  [[nodiscard]] const Exec& side() const { return side_; }

 private:
  const Exec& exec_;
  Workspace<Exec> workspace_;
  const Exec& side_;
};

}  // namespace gabbro::impl::device
