// What the solvers have in common. A method only runs cycles, each of which starts from the true
// residual and moves the iterate; that residual alone decides what happens next.
#pragma once

#include <gabbro/impl/krylov/preconditioner.hpp>
#include <gabbro/impl/krylov/vectors.hpp>
#include <gabbro/impl/sparse/row_sums.hpp>
#include <gabbro/impl/sparse/row_times_vector.hpp>
#include <gabbro/solve_options.hpp>

#include <cmath>
#include <utility>

namespace gabbro::impl::krylov {

/// The arguments of a solve, once they are checked.
template <class Exec, class T>
struct Problem {
  const Exec& exec;
  Csr<T> a;
  RowPlan<Exec> rows;
  Vector<const T> b;
  const LinearOperator<T>& preconditioner;
  const SolveOptions& options;

  /// The Job of y = A x.
  [[nodiscard]] RowTimesVector<T> product(Vector<T> x, Vector<T> y) const {
    return {a.columns, a.values, x.as_const(), y};
  }
};

/// Whether the next cycle may get past what ended this one.
inline bool restart_may_cure(BreakdownCause cause) {
  return cause == BreakdownCause::NoDirection || cause == BreakdownCause::ZeroOmega;
}

/// One solve. The method's vectors come first, and the iterate after them.
template <class Exec, class T>
class Iteration {
 public:
  Iteration(const Problem<Exec, T>& problem, Index method_vectors, std::size_t spare_bytes = 0)
      : problem_(problem),
        iterate_(method_vectors),
        vectors_(problem.exec, problem.a.rows, method_vectors + 1, spare_bytes) {}

  /// cycle(norm) finds the residual in vector 0, and returns what broke down, if anything.
  template <class Cycle>
  SolveReport solve(Vector<T> x, const Cycle& cycle) {
    const Exec& exec = problem_.exec;
    copy_vector(exec, problem_.b, vectors_[0]);
    b_norm_ = vectors_.norm(0);
    if (b_norm_ == 0) {
      set_to_zero(exec, x);
      return {SolveStatus::Converged, 0, 0};
    }

    copy_vector(exec, x.as_const(), vectors_[iterate_]);
    double residual = true_residual();
    double best = residual;
    auto cause = std::isfinite(best / b_norm_) ? BreakdownCause::None : BreakdownCause::NonFinite;
    while (cause == BreakdownCause::None && !meets_tolerance(best) && iterations_left() > 0) {
      cause = cycle(residual);
      const double before = std::exchange(residual, true_residual());
      if (residual < best) {
        best = residual;
        copy_vector(exec, vectors_[iterate_].as_const(), x);
      }
      if (residual < before && restart_may_cure(cause)) cause = BreakdownCause::None;
      if (!std::isfinite(residual)) cause = BreakdownCause::NonFinite;
    }

    if (meets_tolerance(best)) return {SolveStatus::Converged, iterations_, best / b_norm_};
    const bool stuck = cause != BreakdownCause::None;
    return {stuck ? SolveStatus::Breakdown : SolveStatus::IterationLimit, iterations_,
            best / b_norm_, cause};
  }

  [[nodiscard]] Vectors<Exec, T>& vectors() { return vectors_; }
  [[nodiscard]] Index iterate() const { return iterate_; }
  [[nodiscard]] int iterations_left() const {
    return problem_.options.max_iterations - iterations_;
  }

  /// The norm of a residual that just meets the tolerance.
  [[nodiscard]] double goal() const { return problem_.options.tolerance * b_norm_; }
  [[nodiscard]] bool meets_tolerance(double residual) const {
    return std::isfinite(b_norm_) && residual / b_norm_ <= problem_.options.tolerance;
  }

  void count_iteration(double estimated_residual) {
    ++iterations_;
    const auto& progress = problem_.options.progress;
    if (progress) progress(iterations_, estimated_residual / b_norm_);
  }

  /// Returns the vector that holds M^-1 times vector `from`: `to`, unless M is the identity.
  Index precondition(Index from, Index to) {
    if (!problem_.preconditioner) return from;
    problem_.preconditioner(vectors_[from], vectors_[to]);
    return to;
  }

  void multiply(const RowTimesVector<T>& product) const {
    sum_rows(problem_.exec, "gabbro::spmv", problem_.rows, product);
  }

 private:
  /// Leaves b - A x in vector 0, and returns its norm.
  double true_residual() {
    copy_vector(problem_.exec, problem_.b, vectors_[0]);
    RowTimesVector<T> product = problem_.product(vectors_[iterate_], vectors_[0]);
    product.alpha = -1;
    product.beta = 1;
    multiply(product);
    return vectors_.norm(0);
  }

  const Problem<Exec, T>& problem_;
  Index iterate_;
  Vectors<Exec, T> vectors_;
  double b_norm_ = 0;
  int iterations_ = 0;
};

}  // namespace gabbro::impl::krylov
