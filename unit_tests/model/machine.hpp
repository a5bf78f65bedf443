// A GPU on a CPU, with a fiber for each thread. It is as unhelpful as a GPU may be:
//
// - a lane runs alone until it meets others, and in every other team the last lane goes first;
// - scratch starts as NaN, and ends where the launch says, for AddressSanitizer to see;
// - an asynchronous copy spoils its target at once, and arrives only when it is waited for;
// - while one warp of a subgroup waits for another team, the other stands still;
// - it aborts on a deadlock, and on a barrier that is reached from different code against the
// rules.
#pragma once

#include <gabbro/impl/device/device.hpp>

#include <functional>

namespace gabbro::model {

/// What the calling thread's calls run on.
inline thread_local impl::Device device{.compute_units = 4,
                                        .team_scratch = 64 << 10,
                                        .unit_scratch = 64 << 10,
                                        .roles = true,
                                        .grid_barrier = true};

/// Calls kernel(scratch) on every thread.
void run(const impl::Launch& how, const std::function<void(char*)>& kernel);

// For the running thread.

struct Place {
  int thread;
  int threads;
  int team;
  int teams;
};
const Place& place();

struct Exchanged {
  std::uint64_t value;  // of the lane `source`
  unsigned ballot;      // the lanes whose value is not zero
};
Exchanged exchange(unsigned lanes, std::uint64_t value, int source);

/// `line` and the depth of the stack tell where it is called from.
void barrier(bool from_one_place, unsigned line);
void pause();

void start_copy(void* to, const void* from, int bytes, bool wanted);
void commit_copies();
void wait_for_copies(int pending);

}  // namespace gabbro::model
