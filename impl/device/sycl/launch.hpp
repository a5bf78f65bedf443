// Launches on an instance's queue. Kokkos cannot require a size of subgroup, so it launches
// nothing.
#pragma once

#include <gabbro/impl/device/backend.hpp>
#include <gabbro/impl/device/kernel.hpp>
#include <gabbro/impl/device/sycl/atoms.hpp>

namespace gabbro::impl::device::native {

template <class Kernel>
inline constexpr bool takes = true;
inline constexpr int vector_length = 1;

template <class Kernel>
struct OnQueue {
  using Word = Pack<char, 16>;

  Kernel kernel;
  sycl::local_accessor<Word> scratch;

  [[sycl::reqd_sub_group_size(warp_size)]] void operator()(sycl::nd_item<1> /*item*/) const {
    kernel(scratch.template get_multi_ptr<sycl::access::decorated::no>()->at);
  }
};

template <class Kernel>
void launch(const Space& exec, const Launch& how, const Kernel& kernel) {
  using Word = typename OnQueue<Kernel>::Word;
  const auto words = static_cast<std::size_t>(larger(divide_up(how.scratch, sizeof(Word)), 1));
  const auto threads = static_cast<std::size_t>(how.threads);
  sycl::queue& queue = exec.sycl_queue();
  const sycl::event done = queue.submit([&](sycl::handler& handler) {
    handler.parallel_for(sycl::nd_range<1>(how.teams * threads, threads),
                         OnQueue<Kernel>{kernel, {words, handler}});
  });
  // Kokkos orders the kernels of such a queue by a barrier after each.
  if (!queue.is_in_order()) queue.ext_oneapi_submit_barrier({done});
}

/// SYCL does not promise that teams run at once.
template <class Kernel>
bool fits(const Space& /*exec*/, const Launch& how) {
  return how.teams == 1;
}

}  // namespace gabbro::impl::device::native
