// How the stepwise leaves of LU and QR share their rows among teams, and their steps among
// launches.
#pragma once

#include <gabbro/impl/device/backend.hpp>

namespace gabbro::impl {

/// The teams that run at once, if a compute unit of a GPU holds `per_unit` of them. Every team
/// reads what all the others post, so more than these would only add work.
template <class Exec>
int resident_teams(const Exec& exec, TeamShape shape, int per_unit) {
  return is_gpu<Exec> ? per_unit * device_of(exec).compute_units
                      : exec.concurrency() / team_size(exec, shape);
}

/// Consecutive rows for each team. The last may have fewer.
struct Slabs {
  Index rows;
  int count;

  Slabs(Index all_rows, Index least_rows, int most_slabs)
      : rows(larger(divide_up(all_rows, most_slabs), least_rows)),
        count(static_cast<int>(divide_up(all_rows, rows))) {}

  /// Calls launch(first, last) until the steps 0 to `width` are taken. The end of a launch is the
  /// barrier between teams, so several take one step a launch, and one takes them all.
  template <class Launch>
  void each_launch(int width, Launch launch) const {
    if (count == 1) return launch(0, width);
    for (int step = 0; step <= width; ++step) launch(step, step);
  }
};

}  // namespace gabbro::impl
