// What HIP's runtime says of the GPU.
#include <gabbro/impl/device/cuda_hip/api.hpp>

#include <bit>
#include <map>
#include <vector>

namespace gabbro::impl::device {
namespace {

/// HIP does not tell the rate of FP64, on which no plan of the plain tier depends.
Device describe(int id) {
  hipDeviceProp_t card{};
  check(hipGetDeviceProperties(&card, id));
  Device device;
  device.subgroup_size = card.warpSize;
  device.compute_units = card.multiProcessorCount;
  device.team_threads = card.maxThreadsPerBlock;
  device.team_scratch = static_cast<int>(card.sharedMemPerBlock);
  device.unit_scratch = static_cast<int>(card.maxSharedMemoryPerMultiProcessor);
  device.roles = device.side_stream = true;
  device.grid_barrier = card.cooperativeLaunch != 0;
  device.vendor_blas = GABBRO_HAS_ROCBLAS != 0;
  return device;
}

}  // namespace

template <class Exec>
Device read_device(const Exec& exec) {
  thread_local std::map<int, Device> known;
  const int id = exec.hip_device();
  const auto found = known.find(id);
  return found != known.end() ? found->second : known[id] = describe(id);
}

// A stream, or the whole process, may have a mask that leaves it only some.
template <class Exec>
int compute_units_of(const Exec& exec) {
  const int all = read_device(exec).compute_units;
  std::vector<std::uint32_t> mask(divide_up(2 * all, 32));  // RDNA counts its units in pairs
  select_gpu(exec);
  check(hipExtStreamGetCUMask(exec.hip_stream(), mask.size(), mask.data()));
  int units = 0;
  for (const std::uint32_t word : mask) units += std::popcount(word);
  return units == 0 ? all : smaller(units, all);
}

template Device read_device(const Space&);
template int compute_units_of(const Space&);

}  // namespace gabbro::impl::device
