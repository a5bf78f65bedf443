// How the stepwise leaves of LU and QR share their rows among teams, and their steps among
// launches.
#pragma once

#include <gabbro/impl/core/workspace.hpp>

namespace gabbro::impl {

/// What teams post for a column: one Post from each slab, and then the diagonal's row. Even and odd
/// columns have their own, as a team may post the next while another still reads.
template <class Post>
struct Board {
  Post* posts;
  int slabs;

  [[nodiscard]] KOKKOS_FUNCTION Post* of_column(int j) const { return posts + j % 2 * (slabs + 1); }
  [[nodiscard]] KOKKOS_FUNCTION Post& diagonal(int j) const { return of_column(j)[slabs]; }
};

/// Consecutive rows for each team, of which the last may have fewer. Every team reads what all the
/// others post, so `most_slabs` should be about as many as run at once.
struct Slabs {
  Index rows;
  int count;
  int most;

  Slabs(Index all_rows, Index least_rows, int most_slabs)
      : rows(larger(divide_up(all_rows, most_slabs), least_rows)),
        count(static_cast<int>(divide_up(all_rows, rows))),
        most(most_slabs) {}

  /// It has room for the most slabs, so that the workspace does not grow with the rows.
  template <class Post, class Exec>
  Board<Post> board(Workspace<Exec>& workspace) const {
    return {workspace.template get<Post>(Slot::Panel, 2 * (Index{most} + 1)), count};
  }

  /// Calls launch(first, last) until the steps 0 to `width` are taken. The end of a launch is the
  /// barrier between teams, so several take one step a launch, and one takes them all.
  template <class Launch>
  void each_launch(int width, Launch launch) const {
    if (count == 1) return launch(0, width);
    for (int step = 0; step <= width; ++step) launch(step, step);
  }
};

}  // namespace gabbro::impl
