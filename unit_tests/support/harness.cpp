// The compiled part of the GoogleTest side. It is one file, as each one pays for parsing Kokkos.
#include <support/harness.hpp>

#include <gabbro/impl/core/policy.hpp>
#include <gabbro/path.hpp>
#include <model/machine.hpp>
#include <support/device_data.hpp>
#include <support/recorders.hpp>

#include <cstdlib>
#include <mutex>

namespace gabbro::test {

// ---- Paths, data and messages ----

namespace {

struct AtExit {
  std::function<void()> action;
  ~AtExit() { action(); }
};

void on_path(const char* name, Path path, int team_size, const std::function<void()>& body) {
  SCOPED_TRACE(name);
  const ScopedPath guard(path);
  const AtExit restore{[before = impl::host_team_size] { impl::host_team_size = before; }};
  impl::host_team_size = team_size;
  body();
}

}  // namespace

void on_every_path(const std::function<void()>& body) {
  on_path("best path", Path::Best, 1, body);
  on_path("portable path", Path::Portable, 1, body);
  if (has_model) {
    const AtExit restore{[before = model::device] { model::device = before; }};
    on_path("model with subgroups of 32", Path::Best, 2, body);
    model::device.subgroup_size = 64;
    on_path("model with subgroups of 64", Path::Best, 2, body);
    model::device.roles = false;
    on_path("model with no roles", Path::Portable, 2, body);
  } else if (!on_gpu && Exec().concurrency() > 1) {
    on_path("teams of two", Path::Portable, 2, body);
  }
}

std::string own_label() {
  const bool on_device = on_gpu || (has_model && impl::host_team_size > 1);
  return on_device && current_path() == Path::Best ? "[" GABBRO_DEVICE_BACKEND "]" : "[portable]";
}

std::string vendor_label() { return std::string("[") + impl::device::blas_label + "]"; }

std::filesystem::path data_directory() {
  const char* named = std::getenv("GABBRO_DATA_DIR");
  return named != nullptr ? named : "";
}

testing::AssertionResult mentions(const std::string& message, Phrases phrases) {
  for (const std::string& phrase : phrases) {
    if (message.find(phrase) == std::string::npos) {
      return testing::AssertionFailure() << "'" << phrase << "' is not in '" << message << "'";
    }
  }
  return testing::AssertionSuccess();
}

// ---- Device data ----

namespace {

constexpr char padding_byte = static_cast<char>(0xff);

template <class Space>
using Bytes = Kokkos::View<char*, Space, Kokkos::MemoryUnmanaged>;
template <class Space>
using ConstBytes = Kokkos::View<const char*, Space, Kokkos::MemoryUnmanaged>;

DeviceStorage::Triple strides_of(Layout layout, DeviceStorage::Triple extents) {
  const Index count = std::max<Index>(extents[0], 1);
  const Index rows = std::max<Index>(extents[1], 1);
  const Index cols = std::max<Index>(extents[2], 1);
  const Index padded = rows / 4 * 4 + 4;
  switch (layout) {
    case Layout::Column:
      return {rows * cols, 1, rows};
    case Layout::Row:
      return {rows * cols, cols, 1};
    case Layout::Strided:
      return {(2 * rows + 1) * cols + 3, 2, 2 * rows + 1};
    case Layout::BatchFastest:
      return {1, count, count * rows};
    default:
      return {padded * cols + 4, 1, padded};
  }
}

}  // namespace

std::ostream& operator<<(std::ostream& out, Layout layout) {
  constexpr std::array names{"column-major", "row-major", "padded",
                             "misaligned",   "strided",   "batch-fastest"};
  return out << names.at(static_cast<std::size_t>(layout));
}

std::shared_ptr<void> allocate_if_possible(std::size_t bytes) {
  try {
    return {Kokkos::kokkos_malloc<Exec::memory_space>("test", bytes),
            [](void* start) { Kokkos::kokkos_free<Exec::memory_space>(start); }};
  } catch (const std::exception&) {
    return nullptr;
  }
}

void copy_to_device(void* device, const void* host, std::size_t bytes) {
  Kokkos::deep_copy(Bytes<Exec::memory_space>(static_cast<char*>(device), bytes),
                    ConstBytes<Kokkos::HostSpace>(static_cast<const char*>(host), bytes));
}

void copy_to_host(void* host, const void* device, std::size_t bytes) {
  Kokkos::deep_copy(Bytes<Kokkos::HostSpace>(static_cast<char*>(host), bytes),
                    ConstBytes<Exec::memory_space>(static_cast<const char*>(device), bytes));
}

DeviceStorage::DeviceStorage(Triple extents, std::size_t element_bytes, Layout layout)
    : extents_(extents),
      strides_(strides_of(layout, extents)),
      element_bytes_(static_cast<Index>(element_bytes)) {
  Index span = size();
  if (layout == Layout::Padded || layout == Layout::Misaligned || layout == Layout::Strided) {
    offset_ = layout == Layout::Misaligned ? 5 : 4;
    span = offset_ + extents_[0] * strides_[0];
  }
  span_bytes_ = span * element_bytes_;
  bytes_.reset(static_cast<char*>(Kokkos::kokkos_malloc<Exec::memory_space>("test", span_bytes_)),
               [](char* bytes) { Kokkos::kokkos_free<Exec::memory_space>(bytes); });
}

Kokkos::LayoutStride DeviceStorage::layout(int first, int last) const {
  Kokkos::LayoutStride result;
  for (int d = first; d <= last; ++d) {
    result.dimension[d - first] = extents_[d];
    result.stride[d - first] = strides_[d];
  }
  return result;
}

// Runs are contiguous both on the device and in the packed order. Positions are in bytes.
void DeviceStorage::for_each_run(const std::function<void(Index, Index, Index)>& copy) const {
  const Index run = strides_[1] == 1 ? extents_[1] : 1;
  Index packed = 0;
  for (Index member = 0; member < extents_[0]; ++member) {
    for (Index j = 0; j < extents_[2]; ++j) {
      for (Index i = 0; i < extents_[1]; i += run, packed += run) {
        const Index placed = offset_ + member * strides_[0] + i * strides_[1] + j * strides_[2];
        copy(placed * element_bytes_, packed * element_bytes_, run * element_bytes_);
      }
    }
  }
}

void DeviceStorage::write(const void* packed) const {
  std::vector<char> image(span_bytes_, padding_byte);
  for_each_run([&](Index to, Index from, Index bytes) {
    std::memcpy(&image[to], static_cast<const char*>(packed) + from, bytes);
  });
  copy_to_device(bytes_.get(), image.data(), image.size());
}

void DeviceStorage::read(void* packed) const {
  std::vector<char> image(span_bytes_);
  copy_to_host(image.data(), bytes_.get(), image.size());
  for_each_run([&](Index from, Index to, Index bytes) {
    std::memcpy(static_cast<char*>(packed) + to, &image[from], bytes);
    std::memset(&image[from], padding_byte, bytes);
  });
  if (span_bytes_ == size() * element_bytes_) return;
  const auto spoiled =
      std::find_if(image.begin(), image.end(), [](char byte) { return byte != padding_byte; });
  EXPECT_TRUE(spoiled == image.end()) << "padding was overwritten at element "
                                      << (spoiled - image.begin()) / element_bytes_ - offset_;
}

// ---- Recorders ----

namespace {

namespace tools = Kokkos::Tools::Experimental;

// Callbacks are plain functions, so what they collect is global.
struct Recording {
  std::string prefix;
  std::vector<std::string> labels;
  std::vector<std::string> open_regions;
  std::int64_t held_bytes = 0;
  std::int64_t peak_bytes = 0;
};
Recording recording;
std::mutex recording_mutex;

void push_region(const char* label) {
  const std::scoped_lock lock(recording_mutex);
  auto& open = recording.open_regions;
  open.push_back(open.empty() ? label : open.back() + "/" + label);
  recording.labels.push_back(open.back());
}

void pop_region() {
  const std::scoped_lock lock(recording_mutex);
  recording.open_regions.pop_back();
}

void note_label(const char* label, std::uint32_t /*device*/, std::uint64_t* /*handle*/) {
  const std::scoped_lock lock(recording_mutex);
  recording.labels.emplace_back(label);
}

void allocate(Kokkos::Tools::SpaceHandle /*space*/, const char* label, const void* /*data*/,
              std::uint64_t bytes) {
  const std::scoped_lock lock(recording_mutex);
  // On CUDA, Kokkos reports an allocation of no bytes with every team launch.
  if (bytes == 0 || !std::string_view(label).starts_with(recording.prefix)) return;
  // On SYCL, its own ring of buffers for kernels' arguments grows over the first launches.
  if (std::string_view(label) == "Kokkos::SYCL::USMObjectMem") return;
  recording.labels.emplace_back(label);
  recording.held_bytes += static_cast<std::int64_t>(bytes);
  recording.peak_bytes = std::max(recording.peak_bytes, recording.held_bytes);
}

void deallocate(Kokkos::Tools::SpaceHandle /*space*/, const char* label, const void* /*data*/,
                std::uint64_t bytes) {
  const std::scoped_lock lock(recording_mutex);
  if (!std::string_view(label).starts_with(recording.prefix)) return;
  recording.held_bytes -= static_cast<std::int64_t>(bytes);
}

Recording record(void (*subscribe)(), const std::function<void()>& body,
                 const std::string& prefix = "") {
  const AtExit restore{[before = tools::get_callbacks()] { tools::set_callbacks(before); }};
  recording = {};
  recording.prefix = prefix;
  subscribe();
  body();
  return recording;
}

}  // namespace

std::vector<std::string> regions_of(const std::function<void()>& body) {
  const auto subscribe = [] {
    tools::set_push_region_callback(push_region);
    tools::set_pop_region_callback(pop_region);
  };
  const Recording result = record(subscribe, body);
  EXPECT_TRUE(result.open_regions.empty()) << result.open_regions.back() << " was left open";
  return result.labels;
}

std::vector<std::string> kernels_of(const std::function<void()>& body) {
  return record([] { tools::set_begin_parallel_for_callback(note_label); }, body).labels;
}

std::vector<std::string> fences_of(const std::function<void()>& body) {
  return record([] { tools::set_begin_fence_callback(note_label); }, body).labels;
}

Allocations allocations_of(const std::function<void()>& body, const std::string& prefix) {
  const auto subscribe = [] {
    tools::set_allocate_data_callback(allocate);
    tools::set_deallocate_data_callback(deallocate);
  };
  const Recording result = record(subscribe, body, prefix);
  return {result.labels, result.held_bytes, result.peak_bytes};
}

void expect_no_allocation_or_wait(const std::function<void()>& call) {
  const std::vector<std::string> none;
  call();
  EXPECT_EQ(allocations_of(call).labels, none);
  EXPECT_EQ(fences_of(call), none);
}

}  // namespace gabbro::test

int main(int argc, char** argv) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");  // Kokkos's threads do not survive a bare fork
  testing::InitGoogleTest(&argc, argv);
  if (GTEST_FLAG_GET(list_tests)) return RUN_ALL_TESTS();
  const Kokkos::ScopeGuard kokkos(argc, argv);
  return RUN_ALL_TESTS();
}
