// How many Jacobi sweeps the factors need.
//
// With N the strict part of a triangle, scaled to a unit diagonal, sweep s adds the term N^s b. The
// mean row sum of |N|^s bounds its size, and random walks estimate that for every s at once: a walk
// leaves a row by an entry drawn by its size, and multiplies its weight by the row's sum.
#pragma once

#include <gabbro/impl/core/join.hpp>
#include <gabbro/impl/core/workspace.hpp>
#include <gabbro/impl/ilu/layout.hpp>
#include <gabbro/impl/ilu/sampling.hpp>
#include <gabbro/impl/ilu/tasks.hpp>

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

  /// The fewest sweeps of which the last adds little, or 0 if there are none.
  [[nodiscard]] int sweeps_that_suffice(bool hermitian) const {
    const float limit =
        (hermitian ? tuning::ilu_last_hermitian_term : tuning::ilu_last_term) * tuning::ilu_walks;
    for (int step = 0; step < steps; ++step) {
      if (weights[0][step] <= limit && weights[1][step] <= limit) return step + 1;
    }
    return 0;
  }
};

/// A thread and its lanes for each walk.
template <class Exec, class T>
struct Walks {
  Layout layout;
  const T* factors;
  int steps;

  KOKKOS_FUNCTION void operator()(const Member<Exec>& team, Decay& decay) const {
    const int walk = task_of(team);
    const Uplo uplo = walk % 2 == 0 ? Uplo::Lower : Uplo::Upper;
    Row row = layout.row(draw_row(layout, walk));
    decay.steps = steps;
    float weight = 1;
    for (int step = 0; step < steps; ++step) {
      const Exit exit = leave(team, row, uplo, walk * tuning::ilu_most_apply_sweeps + step);
      weight *= exit.sum;
      if (weight == 0 || exit.row == padding_column) return;
      decay.weights[walk % 2][step] += weight;
      row = layout.row(exit.row);
    }
  }

  /// Does not wait.
  void run(const Exec& exec, Decay& decay) const {
    Kokkos::parallel_reduce("gabbro::ilu::walks",
                            task_policy(exec, 2 * tuning::ilu_walks, {8, slice_rows}), *this,
                            Join<Decay, typename Exec::memory_space>(decay));
  }

 private:
  /// Entries race, each with an exponential time over its size, and the fastest is taken.
  struct Exit {
    float sum = 0;
    float speed = 0;
    int row = padding_column;

    KOKKOS_FUNCTION void join(const Exit& other) {
      sum += other.sum;
      if (other.speed <= speed) return;
      speed = other.speed;
      row = other.row;
    }
  };

  /// A long row is sampled at even distances.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Exit leave(const Member<Exec>& team, Row row, Uplo uplo,
                                                       int stream) const {
    const Arm arm = row.arm(uplo);
    const int samples = smaller(arm.length, tuning::ilu_walk_samples);
    const Real<T> own = root(row);
    Exit exit;
    Kokkos::parallel_reduce(
        Kokkos::ThreadVectorRange(team, samples),
        [&](int sample, Exit& partial) {
          const Index slot = arm.slot(static_cast<int>(Index{sample} * arm.length / samples));
          const int k = layout.columns[slot];
          if (k == padding_column) return;
          const Real<T> entry = Kokkos::abs(factors[slot]) / own;
          const Real<T> theirs = root(layout.row(k));
          const auto size =
              static_cast<float>(uplo == Uplo::Lower ? entry * theirs : entry / theirs);
          const float uniform = (static_cast<float>(draw(stream, sample) >> 9) + 0.5F) * 0x1p-23F;
          const float share = static_cast<float>(arm.length) / static_cast<float>(samples);
          partial.join({size * share, size / -Kokkos::log(uniform), k});
        },
        Join(exit));
    return exit;
  }

  [[nodiscard]] KOKKOS_FUNCTION Real<T> root(Row row) const {
    return Kokkos::sqrt(Kokkos::abs(factors[row.diagonal]));
  }
};

/// The most sweeps that still cost less than an exact solve. On a GPU that takes a step for each
/// level, of which a mesh has up to the root of its rows. On a CPU it is one thread's work.
template <class Exec>
int affordable_sweeps(const Exec& exec, int rows) {
  if (rows == 0) return 0;
  const int by_levels = static_cast<int>(std::sqrt(rows)) / tuning::ilu_levels_per_sweep;
  const int most =
      std::clamp(by_levels, tuning::ilu_few_apply_sweeps, tuning::ilu_most_apply_sweeps);
  if (!uses_simd<Exec>()) return most;
  return smaller(most, exec.concurrency() / tuning::ilu_threads_per_sweep);
}

/// The steps of the first walks, which settle most matrices.
template <class Exec>
int short_walk(const Exec& exec, int rows) {
  return smaller(affordable_sweeps(exec, rows), tuning::ilu_few_apply_sweeps);
}

/// Gives the Jacobi sweeps for `apply`, or 0 if it should solve exactly. `known` is from walks that
/// were made already, and others are waited for.
template <class Exec, class T>
int choose_apply_sweeps(const Exec& exec, const Layout& layout, const T* factors, Decay known) {
  Workspace workspace(exec);
  Decay& result = *workspace.template result<Decay>();
  for (const int steps : {short_walk(exec, layout.rows), affordable_sweeps(exec, layout.rows)}) {
    if (known.steps < steps) {
      Walks<Exec, T>{layout, factors, steps}.run(exec, result);
      exec.fence("gabbro::ParIlu::factor: chooses how to apply");
      known = result;
    }
    if (const int sweeps = known.sweeps_that_suffice(layout.hermitian); sweeps > 0) return sweeps;
  }
  return 0;
}

}  // namespace gabbro::impl::ilu
