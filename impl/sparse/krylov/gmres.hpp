// Restarted GMRES, preconditioned on the right. With W the weights of the rows, it builds the
// Krylov space of W A M^-1 W^-1 and W r.
#pragma once

#include <gabbro/impl/sparse/krylov/gram_schmidt.hpp>
#include <gabbro/impl/sparse/krylov/iteration.hpp>
#include <gabbro/impl/sparse/krylov/least_squares.hpp>

#include <algorithm>
#include <limits>

namespace gabbro::impl::krylov {

/// Its vectors are the basis, and then the preconditioner's output.
template <class Exec, class T>
class Gmres {
 public:
  Gmres(const Problem<Exec, T>& problem, Vector<T> x)
      : problem_(problem),
        cycle_length_(
            std::min({problem.options.restart, problem.options.max_iterations, problem.a.rows})),
        preconditioned_(Index{cycle_length_} + 1),
        iteration_(problem, x, preconditioned_ + 1),
        vectors_(iteration_.vectors()) {}

  SolveReport solve() {
    return iteration_.solve(
        {}, [this](double residual, double goal) { return run_cycle(residual, goal); });
  }

 private:
  /// Builds a basis from the residual, and moves the iterate within its span.
  CycleEnd run_cycle(double residual, double goal) {
    constexpr double rounding = 4 * std::numeric_limits<Real<T>>::epsilon();
    GramSchmidt<Exec, T> gram_schmidt(vectors_);
    HessenbergLeastSquares<Wide<T>> least_squares(residual);
    BreakdownCause cause = BreakdownCause::None;
    double newest_norm = residual;
    double largest_noise = 0;
    weigh(1, 0);

    for (int j = 0; j < cycle_length_ && cause == BreakdownCause::None; ++j) {
      vectors_.normalize(j, newest_norm);
      problem_.multiply(vectors_[precondition(j, j + 1)], vectors_[j + 1]);
      weigh(1, j + 1);
      const auto projection = gram_schmidt.orthogonalize(j + 1);
      newest_norm = projection.remainder;

      const double noise = rounding * std::hypot(norm_of(projection.along), newest_norm);
      largest_noise = std::max(largest_noise, noise);
      if (!std::isfinite(noise)) {
        cause = BreakdownCause::NonFinite;
      } else if (!least_squares.append(projection.along, newest_norm, noise) ||
                 newest_norm <= noise) {
        cause = BreakdownCause::NoDirection;  // the space holds the solution, or A is singular
      }
      iteration_.count_iteration(least_squares.residual());
      if (least_squares.residual() <= goal || iteration_.iterations_left() == 0) break;
    }
    return {cause, least_squares.residual(), advance(least_squares, largest_noise)};
  }

  /// x += M^-1 W^-1 V y. The step is summed apart, so that x is rounded once. `noise` is the
  /// rounding in a column of H, which the preconditioner may magnify.
  double advance(const HessenbergLeastSquares<Wide<T>>& least_squares, double noise) {
    const std::size_t columns = least_squares.columns();
    if (columns == 0) return 0;
    const auto step = static_cast<Index>(columns);  // the first vector that y does not use
    combine(least_squares.solve(columns), step);
    if (const std::size_t useful = least_squares.useful_columns(64 * noise); useful < columns) {
      combine(least_squares.solve(useful), preconditioned_);
      weigh(-1, preconditioned_);
      const Index shorter = iteration_.precondition(preconditioned_, 1);
      iteration_.offer(shorter, 1, shorter == 1 ? preconditioned_ : 1);
    }
    return iteration_.advance(precondition(step, step), 1);
  }

  void combine(const std::vector<Wide<T>>& y, Index sum) {
    set_to_zero(problem_.exec, vectors_[sum]);
    vectors_.add_combination(0, y, sum);
  }

  void weigh(int power, Index v) const { iteration_.norms().weigh(power, v, v); }

  /// Returns the vector that holds M^-1 W^-1 v. It may use `scratch` on the way.
  Index precondition(Index v, Index scratch) {
    if (iteration_.norms().weights().uniform()) return iteration_.precondition(v, preconditioned_);
    const Index unweighted = iteration_.is_preconditioned() ? scratch : preconditioned_;
    iteration_.norms().weigh(-1, v, unweighted);
    return iteration_.precondition(unweighted, preconditioned_);
  }

  const Problem<Exec, T>& problem_;
  int cycle_length_;
  Index preconditioned_;
  Iteration<Exec, T> iteration_;
  Vectors<Exec, T>& vectors_;
};

}  // namespace gabbro::impl::krylov
