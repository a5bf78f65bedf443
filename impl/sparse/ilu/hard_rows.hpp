// A mean over the rows hides a minority through which a term N^s b fades slowly, and which alone
// can stall a solver. Such rows are strongly coupled: their sum in |N| is near one, or above. The
// residual pass has found the slices that hold any, so walks start only there.
#pragma once

#include <gabbro/impl/core/workspace.hpp>
#include <gabbro/impl/sparse/ilu/passes.hpp>
#include <gabbro/impl/sparse/ilu/reduce_tasks.hpp>
#include <gabbro/impl/sparse/ilu/walk.hpp>

#include <algorithm>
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

/// A task draws one of `stride` rows, and counts the steps in which its walks fade.
template <class Exec, class T>
struct SlowestWalk {
  Walker<Exec, T> walker;
  CoupledSlices coupled;
  int stride;
  int most_steps;

  KOKKOS_FUNCTION void operator()(const TeamHandle<Exec>& team, int& slowest) const {
    const int task = task_of(team);
    const Index start = Index{task} * stride + draw(task, -2) % stride;
    if (start >= walker.layout.rows || !coupled.holds(start / slice_rows)) return;
    for (int triangle = 0; triangle < 2; ++triangle) {
      walker.walk(team, static_cast<int>(start), triangle == 0 ? Uplo::Lower : Uplo::Upper,
                  static_cast<int>(draw(task, -3) >> 2), [&](int step, float weight) {
                    if (weight <= tuning::ilu_faded_weight) return false;
                    slowest = larger(slowest, step + 2);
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
  int slices = 0;
  Kokkos::parallel_reduce("gabbro::ilu::count_coupled", range_policy(exec, layout.slice_count()),
                          coupled, slices);
  const Index rows = Index{slices} * slice_rows;
  const Index walks = std::clamp<Index>(rows / tuning::ilu_rows_per_walk, tuning::ilu_walks,
                                        tuning::ilu_most_walks);
  const auto stride = static_cast<int>(larger(divide_up(rows, walks), 1));
  const int lanes = power_of_two_between(1, layout.slots / layout.rows / 2, slice_rows);
  int slowest = 0;
  reduce_tasks("gabbro::ilu::slowest_walk", exec, divide_up(layout.rows, stride),
               {128 / lanes, lanes}, SlowestWalk<Exec, T>{{layout, factors}, coupled, stride, most},
               Kokkos::Max<int>(slowest));
  return larger(slowest, 1);
}

}  // namespace gabbro::impl::ilu
