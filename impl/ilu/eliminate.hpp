#pragma once

#include <gabbro/impl/ilu/eliminate_diagonals.hpp>
#include <gabbro/impl/ilu/eliminate_interleaved.hpp>
#include <gabbro/impl/ilu/eliminate_packed.hpp>

namespace gabbro::impl::ilu {

template <class T, int Group, class Exec, class Pass>
void eliminate_diagonals(const Exec& exec, const Layout& layout, const Pass& pass) {
  using Kernel = EliminateDiagonals<Exec, T, Pass, Group>;
  Kokkos::parallel_for(
      "gabbro::ilu::eliminate_diagonals",
      task_policy<typename Kernel::Bounds>(exec, layout.slice_count(), Kernel::shape),
      Kernel{layout, pass});
}

/// Eliminates every row against U, for either pass, with the kernel that suits its slice.
template <class T, class Exec, class Pass>
void eliminate_rows(const Exec& exec, const Layout& layout, TeamShape packed_team,
                    const Pass& pass) {
  if (layout.updates_only_diagonals) {
    if constexpr (is_gpu<Exec>) {
      if (layout.widest_span > tuning::ilu_paired_span)
        return eliminate_diagonals<T, 3>(exec, layout, pass);
    }
    return eliminate_diagonals<T, is_gpu<Exec> ? 2 : 1>(exec, layout, pass);
  }
  using Kernel = EliminateInterleaved<Exec, T, Pass>;
  Kokkos::parallel_for("gabbro::ilu::eliminate_interleaved",
                       staged_slice_policy<T, typename Kernel::Bounds>(exec, layout),
                       Kernel{layout, pass});
  if (layout.packed_count == 0) return;
  Kokkos::parallel_for("gabbro::ilu::eliminate_packed",
                       task_policy(exec, layout.packed_count, packed_team),
                       EliminatePacked<Exec, T, Pass>{layout, pass});
}

}  // namespace gabbro::impl::ilu
