#pragma once

#include <gabbro/impl/cuda/available.hpp>
#include <gabbro/impl/householder/batched_jobs.hpp>

namespace gabbro::impl::cuda {

/// Does one of the jobs of batched_jobs.hpp, in a profiling region named for `routine`. Returns
/// false, having done nothing, if its members are empty, or more than a block can hold.
template <class Exec, class Job>
[[nodiscard]] bool run_in_blocks(const Exec& exec, const char* routine, const Job& job);

}  // namespace gabbro::impl::cuda
