// Times by the host's clock, launch and wait included.
#pragma once

#include "device.hpp"

#include <algorithm>
#include <chrono>
#include <thread>

namespace gabbro::bench {

using peer::Action;

/// Under sustained load a GPU meets its power limit, and a case would pay for the one before it.
inline int rest_ms = 60;
inline int least_runs = 7;

inline double once_ms(const Action& call) {
  const Exec exec;
  const std::string label = "gabbro-bench";
  exec.fence(label);
  const auto start = std::chrono::steady_clock::now();
  call();
  exec.fence(label);
  const auto end = std::chrono::steady_clock::now();
  return std::chrono::duration<double, std::milli>(end - start).count();
}

/// The median time of `call`, after a rest and a warm-up. `prepare` precedes each run, untimed.
inline double median_ms(const Action& prepare, const Action& call) {
  Kokkos::fence();
  if (on_gpu) std::this_thread::sleep_for(std::chrono::milliseconds(rest_ms));

  const auto run = [&] {
    prepare();
    return once_ms(call);
  };
  run();
  // Short runs are the noisiest, and cost little to repeat.
  std::vector<double> times{run()};
  const std::size_t count = times.front() < 1 ? std::max(21, least_runs) : least_runs;
  while (times.size() < count) times.push_back(run());
  std::sort(times.begin(), times.end());
  return times[count / 2];
}

inline double median_ms(const Action& call) {
  return median_ms([] {}, call);
}

}  // namespace gabbro::bench
