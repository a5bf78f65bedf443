// Whether a triangle is a chain: so deep that an order by levels would gain nothing.
//
// Going from each row to the nearest that it needs, or to the furthest, bounds the depth from
// below. Pointer jumping (Wyllie, Cornell, 1979) follows all those paths at once.
#pragma once

#include <gabbro/impl/core/signals.hpp>
#include <gabbro/impl/device/backend.hpp>
#include <gabbro/impl/sparse/triangular/layout.hpp>

namespace gabbro::impl::ilu {

/// Follows the paths within windows of adjacent rows, each of which has a place in `links`. A link
/// is a place in its upper half, or -1 at a path's end, and the steps to it in the lower. As it is
/// read and written whole, any link that a thread finds is true.
struct FollowPaths {
  Layout layout;
  Uplo uplo;
  bool furthest;
  int windows;
  int length;  // of each
  int enough;
  std::int64_t* links;

  KOKKOS_FUNCTION void operator()(Index place) const {
    const int window = static_cast<int>(place) / length;
    const int first = window * (layout.rows / windows);
    const int to_row = first - window * length;
    const HalfRow half = layout.row(static_cast<int>(place) + to_row).half(uplo);
    int next = padding_column;
    for (int e = furthest ? half.length : smaller(half.length, 1); e > 0 && next == padding_column;
         --e) {
      next = layout.columns[half.slot(e - 1)];
    }
    links[place] = Index{next >= first && next - first < length ? next - to_row : -1} << 32 | 1;
  }

  KOKKOS_FUNCTION void operator()(Index step, int& depth) const {
    std::int64_t* const mine = links + (uplo == Uplo::Lower ? step : windows * length - 1 - step);
    std::int64_t link = load_shared(mine);
    while (link >= 0 && static_cast<int>(link) < enough) {
      link = load_shared(links + (link >> 32)) + static_cast<int>(link);
      store_shared(mine, link);
    }
    depth = larger(depth, static_cast<int>(link));
  }
};

/// May wait. `room` has two places for each row.
template <class Exec>
bool is_chain(const Exec& exec, const Layout& layout, Uplo uplo, int* room) {
  const int rows_per_level =
      layout.has_long_rows() ? tuning::chain_long_rows_per_level : tuning::chain_rows_per_level;
  const auto is_deep = [&](bool furthest, int windows, int length) {
    const int enough = larger(length / rows_per_level, tuning::chain_least_depth);
    if (length < enough) return false;
    const FollowPaths paths{
        layout, uplo, furthest, windows, length, enough, reinterpret_cast<std::int64_t*>(room)};
    const auto places = range_policy(exec, Index{windows} * length);
    Kokkos::parallel_for("gabbro::ilu::link_rows", places, paths);
    int depth = 0;
    Kokkos::parallel_reduce("gabbro::ilu::follow_paths", places, paths, Kokkos::Max<int>(depth));
    return depth >= enough;
  };
  if (!uses_device<Exec>()) return false;
  // A sample spares a large mesh the whole search.
  const bool samples = layout.rows > 2 * tuning::chain_windows * tuning::chain_window_rows;
  const auto has_long_path = [&](bool furthest) {
    return (!samples || is_deep(furthest, tuning::chain_windows, tuning::chain_window_rows)) &&
           is_deep(furthest, 1, layout.rows);
  };
  return has_long_path(false) || has_long_path(true);
}

}  // namespace gabbro::impl::ilu
