// A mean over the rows hides a minority through which a term N^s b fades slowly, and which alone
// can stall a solver. Such rows are strongly coupled: their sum in |N| is near one, or above. The
// residual pass has found the slices that hold any, so walks start only there.
#pragma once

#include <gabbro/impl/core/workspace.hpp>
#include <gabbro/impl/sparse/ilu/passes.hpp>
#include <gabbro/impl/sparse/ilu/reduce_tasks.hpp>
#include <gabbro/impl/sparse/ilu/walk.hpp>

#include <cmath>

namespace gabbro::impl::ilu {

/// Counts the slices that may have a row whose coupling is over `bound`.
struct CoupledSlices {
  const Slice* slices;
  const Verdict* verdicts;
  float bound;

  [[nodiscard]] KOKKOS_FUNCTION bool holds(Index slice) const {
    return slices[slice].packed() || verdicts[slice].coupling > bound;
  }
  KOKKOS_FUNCTION void operator()(Index slice, int& count) const { count += holds(slice) ? 1 : 0; }
};

/// Draws one of every few rows, and counts the steps in which its walks fade. A task takes one
/// triangle. How many rows are coupled stays on the device, which spares the host a wait.
template <class Exec, class T>
struct SlowestWalk {
  Walker<Exec, T> walker;
  CoupledSlices coupled;
  const int* coupled_slices;
  int tasks;
  int most_steps;

  KOKKOS_FUNCTION void operator()(const TeamHandle<Exec>& team, int& slowest) const {
    const int task = task_of(team);
    const int rows = walker.layout.rows;
    const Index hard = Index{*coupled_slices} * slice_rows;
    if (task >= tasks || hard == 0) return;
    const Index walks = smaller(larger(hard / tuning::ilu_rows_per_walk, tuning::ilu_walks),
                                tuning::ilu_most_walks);
    const auto stride = static_cast<int>(divide_up(hard, walks));
    for (Index turn = task / 2; turn * stride < rows; turn += tasks / 2) {
      const auto sample = static_cast<int>(turn);
      const Index start = turn * stride + draw(sample, -2) % stride;
      if (start >= rows || !coupled.holds(start / slice_rows)) continue;
      walker.walk(team, static_cast<int>(start), task % 2 == 0 ? Uplo::Lower : Uplo::Upper,
                  static_cast<int>(draw(sample, -3) >> 2), [&](int step, float weight) {
                    if (weight <= tuning::ilu_faded_weight) return false;
                    const bool is_large = weight > tuning::ilu_large_term;
                    slowest = larger(
                        slowest, is_large ? (step + 1) * tuning::ilu_steps_per_sweep : step + 2);
                    return step + 1 < most_steps;
                  });
    }
  }
};

/// The steps in which the slowest rows' walks fade, or 0 if none can take more than `least`. A
/// result over `most` says only that. `verdict` is the last residual pass's, which was on these
/// factors. May wait.
template <class Exec, class T>
int steps_to_fade(const Exec& exec, const Layout& layout, const T* factors, const Verdict& verdict,
                  int least, int most) {
  const float bound = std::pow(tuning::ilu_faded_weight, 1 / static_cast<float>(least));
  if (layout.packed_count == 0 && verdict.coupling <= bound) return 0;

  Workspace workspace(exec);
  const CoupledSlices coupled{
      layout.slices, workspace.template get<Verdict>(Slot::IluPartials, layout.slice_count()),
      bound};
  const Kokkos::View<int, Exec> slices(workspace.template get<int>(Slot::IluPlan, 1));
  Kokkos::parallel_reduce("gabbro::ilu::count_coupled", range_policy(exec, layout.slice_count()),
                          coupled, slices);
  const int tasks = 2 * smaller(layout.rows, tuning::ilu_most_walks);
  const Walker<Exec, T> walker{layout, factors};
  int slowest = 0;
  reduce_tasks("gabbro::ilu::slowest_walk", exec, tasks, walker.team(),
               SlowestWalk<Exec, T>{walker, coupled, slices.data(), tasks, most},
               Kokkos::Max<int>(slowest));
  return larger(slowest, 1);
}

}  // namespace gabbro::impl::ilu
