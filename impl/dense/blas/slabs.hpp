// How the stepwise leaves of LU and QR share their rows among teams, and their steps among
// launches.
#pragma once

#include <gabbro/impl/core/scalar.hpp>

namespace gabbro::impl {

/// Consecutive rows for each team, of which the last may have fewer. Every team reads what all the
/// others post, so `most_slabs` should be about as many as run at once.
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
