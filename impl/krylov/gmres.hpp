// Restarted GMRES, preconditioned on the right.
#pragma once

#include <gabbro/impl/krylov/gram_schmidt.hpp>
#include <gabbro/impl/krylov/iteration.hpp>
#include <gabbro/impl/krylov/least_squares.hpp>

#include <algorithm>
#include <limits>

namespace gabbro::impl::krylov {

/// Its vectors are the basis, and then the preconditioner's output.
template <class Exec, class T>
class Gmres {
 public:
  explicit Gmres(const Problem<Exec, T>& problem)
      : problem_(problem),
        cycle_length_(
            std::min({problem.options.restart, problem.options.max_iterations, problem.a.rows})),
        preconditioned_(Index{cycle_length_} + 1),
        iteration_(problem, problem.preconditioner ? preconditioned_ + 1 : preconditioned_),
        vectors_(iteration_.vectors()) {}

  SolveReport solve(Vector<T> x) {
    return iteration_.solve(x, [this](double residual) { return run_cycle(residual); });
  }

 private:
  /// Builds a basis from the residual, and moves the iterate within its span.
  BreakdownCause run_cycle(double residual) {
    constexpr double rounding = 4 * std::numeric_limits<Real<T>>::epsilon();
    const int length = std::min(cycle_length_, iteration_.iterations_left());
    GramSchmidt<Exec, T> gram_schmidt(vectors_);
    HessenbergLeastSquares<Wide<T>> least_squares(residual);
    BreakdownCause cause = BreakdownCause::None;
    double newest_norm = residual;

    for (int j = 0; j < length && cause == BreakdownCause::None; ++j) {
      vectors_.normalize(j, newest_norm);
      iteration_.multiply(problem_.product(vectors_[precondition(j)], vectors_[j + 1]));
      const auto projection = gram_schmidt.orthogonalize(j + 1);
      newest_norm = projection.remainder;

      const double noise = rounding * std::hypot(norm_of(projection.along), newest_norm);
      if (!std::isfinite(noise)) {
        cause = BreakdownCause::NonFinite;
      } else if (!least_squares.append(projection.along, newest_norm, noise) ||
                 newest_norm <= noise) {
        cause = BreakdownCause::NoDirection;  // the space holds the solution, or A is singular
      }
      iteration_.count_iteration(least_squares.residual());
      if (iteration_.meets_tolerance(least_squares.residual())) break;
    }
    advance(least_squares.solve());
    return cause;
  }

  /// x += M^-1 V y. The step is summed apart, so that x is rounded once.
  void advance(const std::vector<Wide<T>>& y) {
    if (y.empty()) return;
    const auto step = static_cast<Index>(y.size());  // the first vector that y does not use
    set_to_zero(problem_.exec, vectors_[step]);
    vectors_.add_combination(0, y, step);
    vectors_.add_combination(precondition(step), {Wide<T>(1)}, iteration_.iterate());
  }

  Index precondition(Index v) { return iteration_.precondition(v, preconditioned_); }

  const Problem<Exec, T>& problem_;
  int cycle_length_;
  Index preconditioned_;
  Iteration<Exec, T> iteration_;
  Vectors<Exec, T>& vectors_;
};

}  // namespace gabbro::impl::krylov
