// What a piece of code does, as Kokkos tells it to a profiling tool. One recording at a time.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace gabbro::test {

/// The profiling regions that `body` opens, in order. A nested one is "outer/inner".
std::vector<std::string> regions_of(const std::function<void()>& body);

/// The labels of the parallel_for kernels in `body`.
std::vector<std::string> kernels_of(const std::function<void()>& body);

/// The labels of the fences in `body`.
std::vector<std::string> fences_of(const std::function<void()>& body);

/// Kokkos's allocations, in all memory spaces, whose labels start with `prefix`.
struct Allocations {
  std::vector<std::string> labels;
  std::int64_t held_bytes = 0;  ///< allocated less freed
  std::int64_t peak_bytes = 0;
};
Allocations allocations_of(const std::function<void()>& body, const std::string& prefix = "");

/// Runs `call` three times, and fails the test if it allocates or waits after the first.
void expect_no_allocation_or_wait(const std::function<void()>& call);

}  // namespace gabbro::test
