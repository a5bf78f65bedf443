// The host's side of a short recurrence: it launches steps, and looks at the scalars now and then.
#pragma once

#include <gabbro/impl/sparse/krylov/iteration.hpp>
#include <gabbro/impl/sparse/krylov/step_kernels.hpp>

#include <algorithm>
#include <limits>

namespace gabbro::impl::krylov {

/// A cycle solves A d = r / ||r|| from d = 0, which keeps its sums in range whatever the scale of
/// b. Vector 0 is that system's residual, and vector 1 is d. The residual may rise, for good if
/// A is singular, so vector 2 keeps a d whose residual was about the least.
template <class Exec, class T>
class Recurrence {
 public:
  static constexpr Index residual = 0;
  static constexpr Index correction = 1;
  static constexpr Index kept = 2;

  Recurrence(const Problem<Exec, T>& problem, Vector<T> x, Index vectors)
      : problem_(problem),
        chunks_(divide_up(problem.a.rows, chunk_rows)),
        iteration_(problem, x, vectors,
                   sizeof(Scalars<T>) + larger(chunks_, problem.rows.teams()) * sizeof(Tally<T>)),
        vectors_(iteration_.vectors()),
        scalars_(static_cast<Scalars<T>*>(vectors_.spare())),
        shares_(reinterpret_cast<Tally<T>*>(scalars_ + 1)) {}

  /// A Method has start(), which sets its own vectors, iterate(), which launches an iteration, and
  /// direction(), the vector of which d still lacks alpha times.
  template <class Method>
  SolveReport solve(TolerableRise rise, Method& method) {
    return iteration_.solve(
        rise, [&](double norm, double goal) { return run_cycle(norm, goal, method); });
  }

  [[nodiscard]] Vector<T> vector(Index number) const { return vectors_[number]; }
  [[nodiscard]] const ResidualNorms<Exec, T>& norms() const { return iteration_.norms(); }
  [[nodiscard]] bool is_preconditioned() const { return iteration_.is_preconditioned(); }
  Index precondition(Index from, Index to) { return iteration_.precondition(from, to); }

  template <class Step>
  void run(const Step& step) {
    Kokkos::parallel_for(Step::label, team_policy(problem_.exec, chunks_, {step_threads}),
                         StepOnChunk<Exec, T, Step>{step, scalars_, shares_, problem_.a.rows});
    if constexpr (Tallies<Step>) conclude(step, chunks_);
  }

  /// Sets vector y to A times vector x, and runs the step: in the same launch, if A has entries.
  template <class Step>
  void multiply_and_run(Index x, Index y, const Step& step) {
    if (problem_.a.product) {
      problem_.multiply(vectors_[x], vectors_[y]);
      return run(WithProduct<T, Step>{step, vectors_[y].data});
    }
    const Exec& exec = problem_.exec;
    Workspace workspace(exec);
    const SumRows product(exec, workspace, problem_.rows,
                          problem_.product(vectors_[x], vectors_[y]));
    Kokkos::parallel_for(Step::label, product.policy(exec),
                         StepAfterProduct<Exec, T, Step>{step, scalars_, shares_, product});
    conclude(step, problem_.rows.teams());
  }

 private:
  template <class Method>
  CycleEnd run_cycle(double norm, double goal, Method& method) {
    const Exec& exec = problem_.exec;
    seen_ = {};
    // Below the rounding of its start, the recurrence says nothing of the true residual.
    seen_.goal = std::max<double>(goal / norm, std::numeric_limits<Real<T>>::epsilon());
    copy_from_host(exec, &seen_, scalars_, sizeof(seen_));
    vectors_.normalize(residual, norm);
    set_to_zero(exec, vectors_[correction]);
    method.start();

    while (!seen_.stopped && iteration_.iterations_left() > 0) {
      const int counted = seen_.iterations;
      for (int left = unwatched_iterations(); left > 0; --left) method.iterate();
      copy_to_host(exec, scalars_, &seen_, sizeof(seen_));
      for (int i = counted; i < seen_.iterations; ++i) {
        iteration_.count_iteration(norm * seen_.history[i % tuning::unwatched_iterations]);
      }
    }
    if (seen_.alpha != T(0)) {
      vectors_.add_combination(method.direction(), {Wide<T>(seen_.alpha)}, correction);
    }
    if (seen_.has_strayed ||
        (seen_.kept_residual < 1 && !(seen_.residual <= seen_.kept_residual))) {
      iteration_.offer(kept, norm, method.direction());
    }
    return {seen_.cause, norm * seen_.residual, iteration_.advance(correction, norm)};
  }

  /// Those after the last would waste the preconditioner's work, so this is half of what the rate
  /// so far foretells. It changes no result.
  [[nodiscard]] int unwatched_iterations() const {
    if (uses_simd<Exec>()) return 1;
    const double foretold =
        seen_.residual < 1
            ? seen_.iterations * std::log(seen_.goal / seen_.residual) / std::log(seen_.residual)
            : std::numeric_limits<double>::infinity();
    const int most = std::min(
        {tuning::unwatched_iterations, seen_.iterations + 1, iteration_.iterations_left()});
    return static_cast<int>(std::clamp<double>(foretold / 2, 1, most));
  }

  template <class Step>
  void conclude(const Step& step, int teams) {
    using Kernel = ConcludeStep<Exec, T, Step>;
    Kokkos::parallel_for("gabbro::krylov::conclude", team_policy(problem_.exec, 1, Kernel::shape),
                         Kernel{step, scalars_, shares_, teams});
  }

  const Problem<Exec, T>& problem_;
  int chunks_;
  Iteration<Exec, T> iteration_;
  Vectors<Exec, T>& vectors_;
  Scalars<T>* scalars_;
  Tally<T>* shares_;
  Scalars<T> seen_;  // the host's copy
};

}  // namespace gabbro::impl::krylov
