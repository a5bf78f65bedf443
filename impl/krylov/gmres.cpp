#include <gabbro/impl/krylov/gmres.hpp>

#include <gabbro/impl/core/region.hpp>
#include <gabbro/impl/krylov/gram_schmidt.hpp>
#include <gabbro/impl/krylov/least_squares.hpp>
#include <gabbro/impl/sparse/check_pattern.hpp>
#include <gabbro/impl/sparse/spmv.hpp>

#include <algorithm>
#include <limits>
#include <utility>

namespace gabbro::impl {
namespace krylov {

inline void check_options(const char* routine, const SolveOptions& options) {
  if (!std::isfinite(options.tolerance) || options.tolerance < 0) {
    reject(routine, "tolerance must be finite and not negative");
  }
  if (options.max_iterations < 0) {
    reject(routine, "max_iterations is " + std::to_string(options.max_iterations) +
                        ", and must not be negative");
  }
  if (options.restart < 1) {
    reject(routine, "restart is " + std::to_string(options.restart) + ", and must be at least 1");
  }
}

/// One solve. The vectors are the basis, then the iterate, then the preconditioner's output.
template <class Exec, class T>
class Gmres {
 public:
  Gmres(const Exec& exec, const Csr<T>& a, Vector<const T> b,
        const LinearOperator<T>& preconditioner, const SolveOptions& options)
      : exec_(exec),
        a_(a),
        b_(b),
        preconditioner_(preconditioner),
        options_(options),
        cycle_length_(std::min({options.restart, options.max_iterations, a.rows})),
        iterate_(Index{cycle_length_} + 1),
        preconditioned_(iterate_ + 1),
        vectors_(exec, a.rows, preconditioner ? preconditioned_ + 1 : iterate_ + 1) {}

  SolveReport solve(Vector<T> x) {
    copy_vector(exec_, b_, vectors_[0]);
    b_norm_ = vectors_.norm(0);
    if (b_norm_ == 0) {
      set_to_zero(exec_, x);
      return {SolveStatus::Converged, 0, 0};
    }

    copy_vector(exec_, x.as_const(), vectors_[iterate_]);
    double residual = true_residual();
    double best = residual;
    bool stuck = !std::isfinite(residual / b_norm_);
    while (!stuck && !meets_tolerance(best) && iterations_ < options_.max_iterations) {
      const CycleEnd end = run_cycle(residual);
      const double before = std::exchange(residual, true_residual());
      if (residual < best) {
        best = residual;
        copy_vector(exec_, vectors_[iterate_].as_const(), x);
      }
      stuck = !std::isfinite(residual) || end == CycleEnd::NonFinite ||
              (end == CycleEnd::Exhausted && residual >= before);
    }

    const SolveStatus failure = stuck ? SolveStatus::Breakdown : SolveStatus::IterationLimit;
    return {meets_tolerance(best) ? SolveStatus::Converged : failure, iterations_, best / b_norm_};
  }

 private:
  enum class CycleEnd {
    Regular,    // at the restart, the iteration limit or the tolerance
    Exhausted,  // the Krylov space stopped growing: it holds the solution, or A is singular on it
    NonFinite,
  };

  [[nodiscard]] bool meets_tolerance(double residual) const {
    return std::isfinite(b_norm_) && residual / b_norm_ <= options_.tolerance;
  }

  /// Leaves b - A x in the first vector, and returns its norm.
  double true_residual() {
    copy_vector(exec_, b_, vectors_[0]);
    spmv(exec_, T(-1), a_, vectors_[iterate_].as_const(), T(1), vectors_[0]);
    return vectors_.norm(0);
  }

  /// The number of the vector that holds M^-1 times vector v.
  Index precondition(Index v) {
    if (!preconditioner_) return v;
    preconditioner_(vectors_[v], vectors_[preconditioned_]);
    return preconditioned_;
  }

  /// Builds a basis from the residual in the first vector, and moves the iterate within its span.
  CycleEnd run_cycle(double residual) {
    constexpr double rounding = 4 * std::numeric_limits<Real<T>>::epsilon();
    const int length = std::min(cycle_length_, options_.max_iterations - iterations_);
    GramSchmidt<Exec, T> gram_schmidt(vectors_);
    HessenbergLeastSquares<Wide<T>> least_squares(residual);
    CycleEnd end = CycleEnd::Regular;
    double newest_norm = residual;

    for (int j = 0; j < length && end == CycleEnd::Regular; ++j) {
      vectors_.normalize(j, newest_norm);
      spmv(exec_, T(1), a_, vectors_[precondition(j)].as_const(), T(0), vectors_[j + 1]);
      const auto projection = gram_schmidt.orthogonalize(j + 1);
      newest_norm = projection.remainder;

      const double noise = rounding * std::hypot(norm_of(projection.along), newest_norm);
      if (!std::isfinite(noise)) {
        end = CycleEnd::NonFinite;
      } else if (!least_squares.append(projection.along, newest_norm, noise) ||
                 newest_norm <= noise) {
        end = CycleEnd::Exhausted;
      }
      ++iterations_;
      if (options_.progress) options_.progress(iterations_, least_squares.residual() / b_norm_);
      if (meets_tolerance(least_squares.residual())) break;
    }
    advance(least_squares.solve());
    return end;
  }

  /// x += M^-1 V y. The step is summed apart, so that x is rounded once.
  void advance(const std::vector<Wide<T>>& y) {
    if (y.empty()) return;
    const auto step = static_cast<Index>(y.size());  // the first vector that y does not use
    set_to_zero(exec_, vectors_[step]);
    vectors_.add_combination(0, y, step);
    vectors_.add_combination(precondition(step), {Wide<T>(1)}, iterate_);
  }

  const Exec& exec_;
  Csr<T> a_;
  Vector<const T> b_;
  const LinearOperator<T>& preconditioner_;
  const SolveOptions& options_;
  int cycle_length_;
  Index iterate_;
  Index preconditioned_;
  Vectors<Exec, T> vectors_;
  double b_norm_ = 0;
  int iterations_ = 0;
};

}  // namespace krylov

template <class Exec, class T>
SolveReport gmres(const Exec& exec, const Csr<T>& a, Vector<const T> b, Vector<T> x,
                  const LinearOperator<T>& preconditioner, const SolveOptions& options) {
  const Named<Pattern> matrix{"A", a};
  if (a.rows != a.cols) reject("gmres", "A is " + shape(matrix.value) + ", and must be square");
  require_shape("gmres", b.size == a.rows, Named{"b", b}, matrix, "b needs one entry per row");
  require_shape("gmres", x.size == a.cols, Named{"x", x}, matrix, "x needs one entry per column");
  require_distinct("gmres", Named{"x", x}, Named{"b", b});
  krylov::check_options("gmres", options);

  const Region region("gmres", "portable");
  check_pattern("gmres", exec, a);
  if (a.rows == 0) return {SolveStatus::Converged, 0, 0};
  const SolveReport report = krylov::Gmres<Exec, T>(exec, a, b, preconditioner, options).solve(x);
  exec.fence("gabbro::gmres");
  return report;
}

#define GABBRO_INSTANTIATE(Exec, T)                                                  \
  template SolveReport gmres(const Exec&, const Csr<T>&, Vector<const T>, Vector<T>, \
                             const LinearOperator<T>&, const SolveOptions&);
GABBRO_FOR_EACH_SPACE_AND_SCALAR(GABBRO_INSTANTIATE)

}  // namespace gabbro::impl
