// What drivers ask of SYCL's runtime.
#include <gabbro/impl/core/memory.hpp>
#include <gabbro/impl/core/workspace.hpp>
#include <gabbro/impl/device/backend.hpp>

#include <sycl/sycl.hpp>

#include <algorithm>
#include <string>
#include <unordered_map>

namespace gabbro::impl::device {
namespace {

namespace info = sycl::info::device;

void require(const sycl::device& gpu, bool holds, const std::string& feature) {
  if (holds) return;
  throw std::runtime_error("gabbro: the SYCL device '" + gpu.get_info<info::name>() + "' has no " +
                           feature + ", which Gabbro's kernels need");
}

/// What SYCL calls a compute unit is, on Intel's GPUs, one of several that share a team's scratch.
int compute_units(const sycl::device& gpu) {
  const unsigned together =
      gpu.has(sycl::aspect::ext_intel_gpu_eu_count_per_subslice)
          ? gpu.get_info<sycl::ext::intel::info::device::gpu_eu_count_per_subslice>()
          : 1;
  return larger(static_cast<int>(gpu.get_info<info::max_compute_units>() / together), 1);
}

Device describe(const sycl::device& gpu) {
  require(gpu, std::ranges::count(gpu.get_info<info::sub_group_sizes>(), warp_size) > 0,
          "sub-groups of 32");
  require(gpu, gpu.has(sycl::aspect::fp64), "double precision");  // some sums of floats use it too
  Device device;
  device.compute_units = compute_units(gpu);
  device.team_threads =
      smaller(device.team_threads, static_cast<int>(gpu.get_info<info::max_work_group_size>()));
  device.team_scratch = device.unit_scratch =
      static_cast<int>(gpu.get_info<info::local_mem_size>());
  return device;
}

}  // namespace

template <class Exec>
Device read_device(const Exec& exec) {
  thread_local std::unordered_map<sycl::device, Device> known;
  const sycl::device gpu = exec.sycl_queue().get_device();
  const auto found = known.find(gpu);
  return found != known.end() ? found->second : known[gpu] = describe(gpu);
}

template <class Exec>
int compute_units_of(const Exec& exec) {
  return read_device(exec).compute_units;
}

template <class Exec>
bool is_capturing_graph(const Exec& exec) {
  return exec.sycl_queue().ext_oneapi_get_state() ==
         sycl::ext::oneapi::experimental::queue_state::recording;
}

template <class Exec>
std::size_t global_memory(const Exec& exec) {
  const sycl::device gpu = exec.sycl_queue().get_device();
  return gpu.get_info<info::global_mem_size>();
}

template Device read_device(const Space&);
template std::size_t global_memory(const Space&);
template int compute_units_of(const Space&);
template bool is_capturing_graph(const Space&);

}  // namespace gabbro::impl::device
