// Whether a triangle is a chain: so deep that an order by levels would gain nothing.
//
// Going from each row to the nearest that it needs, or to the furthest, bounds the depth from
// below. Pointer jumping (Wyllie, Cornell, 1979) follows all those paths at once.
#pragma once

#include <gabbro/impl/core/signals.hpp>
#include <gabbro/impl/device/backend.hpp>
#include <gabbro/impl/sparse/triangular/layout.hpp>

namespace gabbro::impl::ilu {

/// A link is a row in its upper half, or -1 at a path's end, and the steps to it in the lower. As
/// it is read and written whole, any link that a thread finds is true.
struct FollowPaths {
  Layout layout;
  Uplo uplo;
  bool furthest;
  int enough;
  std::int64_t* links;

  KOKKOS_FUNCTION void operator()(Index row) const {
    const HalfRow half = layout.row(static_cast<int>(row)).half(uplo);
    int next = padding_column;
    for (int e = furthest ? half.length : smaller(half.length, 1); e > 0 && next == padding_column;
         --e) {
      next = layout.columns[half.slot(e - 1)];
    }
    links[row] = Index{next} << 32 | 1;
  }

  KOKKOS_FUNCTION void operator()(Index step, int& depth) const {
    std::int64_t* const mine = links + (uplo == Uplo::Lower ? step : layout.rows - 1 - step);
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
      layout.has_long_arms() ? tuning::chain_long_rows_per_level : tuning::chain_rows_per_level;
  const int enough = larger(layout.rows / rows_per_level, tuning::chain_least_depth);
  if (!uses_device<Exec>() || layout.rows < enough) return false;
  for (const bool furthest : {false, true}) {
    const FollowPaths paths{layout, uplo, furthest, enough, reinterpret_cast<std::int64_t*>(room)};
    Kokkos::parallel_for("gabbro::ilu::link_rows", range_policy(exec, layout.rows), paths);
    int depth = 0;
    Kokkos::parallel_reduce("gabbro::ilu::follow_paths", range_policy(exec, layout.rows), paths,
                            Kokkos::Max<int>(depth));
    if (depth >= enough) return true;
  }
  return false;
}

}  // namespace gabbro::impl::ilu
