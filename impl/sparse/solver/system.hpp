// The system that the automatic solver works on, with the two vectors that its stages share.
#pragma once

#include <gabbro/impl/core/reduce_to_host.hpp>
#include <gabbro/impl/core/sum_of_squares.hpp>
#include <gabbro/impl/sparse/krylov/solvers.hpp>
#include <gabbro/impl/sparse/solver/inspect.hpp>
#include <gabbro/impl/sparse/solver/stall_watch.hpp>

namespace gabbro::impl::solver {

template <class T>
struct TwoNorms {
  SumOfSquares of_x;
  SumOfSquares of_step;
  Wide<T> sum_of_y = 0;

  KOKKOS_FUNCTION void join(const TwoNorms& other) {
    of_x += other.of_x;
    of_step += other.of_step;
    sum_of_y += other.sum_of_y;
  }
};

template <class T>
struct MeasureStep {
  const T* x;
  const T* y;
  bool from_x;  // the step is y - x, or else y

  KOKKOS_FUNCTION void operator()(Index i, TwoNorms<T>& norms) const {
    norms.of_x.add(x[i]);
    norms.of_step.add(from_x ? y[i] - x[i] : y[i]);
    norms.sum_of_y += y[i];
  }
};

template <class Exec, class T>
struct System {
  const Exec& exec;
  const SystemMatrix<T>& a;
  Vector<const T> b;
  const SolveOptions& options;
  Vector<T> x;  // a stage's own, and contiguous
  Vector<T> spare;
  int iterations = 0;
  WeakCouplings weak_couplings{};

  [[nodiscard]] int iterations_left() const { return options.max_iterations - iterations; }

  /// A tolerance of the caller's is taken as it is.
  [[nodiscard]] double error_goal() const {
    if (options.tolerance != default_tolerance || options.absolute_tolerance > 0) return HUGE_VAL;
    return std::is_same_v<Real<T>, float> ? tuning::float_error_goal : tuning::error_goal;
  }

  /// Whether all of some row's are under so many machine epsilons of another.
  [[nodiscard]] bool has_coupling_under(double epsilons) const {
    return weak_couplings.weakest < epsilons * std::numeric_limits<Real<T>>::epsilon();
  }

  /// Solves into the spare vector for another right-hand side, whose iterations do not count.
  SolveReport solve_aside(KrylovMethod method, const LinearOperator<T>& inverse,
                          Vector<const T> side, double tolerance, int patience) const {
    StallWatch watch(tolerance, patience, method);
    return solve_sparse(exec, "solve", method, a, side, spare, inverse,
                        {tolerance, patience, options.restart},
                        [&](double residual) { return watch.has_stalled(residual); });
  }

  /// Of x, and of the spare vector or else the step from x to it. Waits.
  [[nodiscard]] TwoNorms<T> measure(bool from_x) const {
    return reduce_to_host<TwoNorms<T>>(exec, "gabbro::solve::measure_step", x.size,
                                       MeasureStep<T>{x.data, spare.data, from_x});
  }

  [[nodiscard]] double relative_step(bool from_x) const {
    const TwoNorms<T> norms = measure(from_x);
    const double length = norms.of_x.norm();
    const double step = std::isinf(length) ? std::sqrt(norms.of_step.huge / norms.of_x.huge)
                                           : norms.of_step.norm() / length;
    return std::isnan(step) ? HUGE_VAL : step;
  }

  /// Where A is weakly grounded, M misses a constant in the error. Its Galerkin estimate is the
  /// sum of the residual, which is in the spare vector, over that of A.
  [[nodiscard]] double error_along_ones() const {
    const double ground = weak_couplings.to_ground;
    if (ground == 0) return 0;
    const TwoNorms<T> norms = measure(false);
    return largest_part(norms.sum_of_y) / ground * std::sqrt(x.size) / norms.of_x.norm();
  }
};

}  // namespace gabbro::impl::solver
