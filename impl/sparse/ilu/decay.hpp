// How many Jacobi sweeps the factors need: enough for the mean row, and for the hardest.
#pragma once

#include <gabbro/impl/sparse/ilu/hard_rows.hpp>

#include <algorithm>
#include <cmath>

namespace gabbro::impl::ilu {

/// The walks' total weight after each step, in L and in U.
struct Decay {
  float weights[2][tuning::ilu_most_apply_sweeps] = {};
  int steps = 0;

  KOKKOS_FUNCTION void join(const Decay& other) {
    steps = larger(steps, other.steps);
    for (int triangle = 0; triangle < 2; ++triangle) {
      for (int step = 0; step < tuning::ilu_most_apply_sweeps; ++step) {
        weights[triangle][step] += other.weights[triangle][step];
      }
    }
  }

  /// The fewest sweeps of which the last adds little. A result over `steps` says only that.
  [[nodiscard]] int least_sweeps(bool hermitian) const {
    const float limit =
        (hermitian ? tuning::ilu_last_hermitian_term : tuning::ilu_last_term) * tuning::ilu_walks;
    for (int step = 0; step < steps; ++step) {
      if (weights[0][step] <= limit && weights[1][step] <= limit) return step + 1;
    }
    return steps + 1;
  }
};

/// Walks from rows drawn at random, which estimate the mean row sum of |N|^s for every s at once.
template <class Exec, class T>
struct Walks {
  Walker<Exec, T> walker;
  int steps;

  KOKKOS_FUNCTION void operator()(const TeamHandle<Exec>& team, Decay& decay) const {
    const int walk = task_of(team);
    decay.steps = steps;
    walker.walk(team, draw_row(walker.layout.rows, walk), walk % 2 == 0 ? Uplo::Lower : Uplo::Upper,
                walk * tuning::ilu_most_apply_sweeps, [&](int step, float weight) {
                  decay.weights[walk % 2][step] += weight;
                  return step + 1 < steps;
                });
  }

  /// Does not wait.
  void run(const Exec& exec, Decay& decay) const {
    reduce_tasks("gabbro::ilu::walks", exec, 2 * tuning::ilu_walks, walker.team(), *this,
                 Join<Decay, typename Exec::memory_space>(decay));
  }
};

inline bool suits_simd_sweeps(const Layout& layout) {
  return layout.hermitian && !layout.skewed && layout.packed_count == 0;
}

/// The most sweeps that still cost less than an exact solve. On a GPU that takes a step for each
/// level, of which a mesh has up to the root of its rows. On a CPU it may be one thread's work.
template <class Exec>
int affordable_sweeps(const Exec& exec, const Layout& layout) {
  if (layout.rows == 0) return 0;
  const int by_levels = static_cast<int>(std::sqrt(layout.rows)) / tuning::ilu_levels_per_sweep;
  const int most =
      std::clamp(by_levels, tuning::ilu_few_apply_sweeps, tuning::ilu_most_apply_sweeps);
  if (!uses_simd<Exec>()) return most;
  const int least = suits_simd_sweeps(layout) ? tuning::ilu_simd_sweeps : 0;
  return std::clamp(exec.concurrency() / tuning::ilu_threads_per_sweep, least, most);
}

/// The steps of the first walks, which settle most matrices.
template <class Exec>
int short_walk(const Exec& exec, const Layout& layout) {
  return smaller(affordable_sweeps(exec, layout), tuning::ilu_few_apply_sweeps);
}

/// The sweeps that suffice for the mean row, or 0. `known` is from walks that were made already,
/// and others are waited for.
template <class Exec, class T>
int sweeps_for_mean_row(const Exec& exec, const Layout& layout, const T* factors, Decay known) {
  Workspace workspace(exec);
  Decay& result = *workspace.template result<Decay>();
  for (const int steps : {short_walk(exec, layout), affordable_sweeps(exec, layout)}) {
    if (known.steps < steps) {
      Walks<Exec, T>{{layout, factors}, steps}.run(exec, result);
      exec.fence("gabbro::ParIlu::factor: chooses how to apply");
      known = result;
    }
    if (const int sweeps = known.least_sweeps(layout.hermitian); sweeps <= known.steps)
      return sweeps;
  }
  return 0;
}

/// Gives the Jacobi sweeps for `apply`, or 0 if it should solve exactly. `fading` is a result of
/// `steps_to_fade` that is known already, or 0.
template <class Exec, class T>
int choose_apply_sweeps(const Exec& exec, const Layout& layout, const T* factors,
                        const Verdict& verdict, const Decay& known, int fading) {
  const int least = sweeps_for_mean_row(exec, layout, factors, known);
  if (least == 0) return 0;
  constexpr int per_sweep = tuning::ilu_steps_per_sweep;
  const int most = affordable_sweeps(exec, layout);
  if (fading == 0) {
    fading = steps_to_fade(exec, layout, factors, verdict, per_sweep * least, per_sweep * most);
  }
  const int sweeps = larger(divide_up(fading, per_sweep), least);
  return sweeps <= most ? sweeps : 0;
}

}  // namespace gabbro::impl::ilu
