// One stage's work on a system: a solve, and more digits for as long as x seems to need them.
#pragma once

#include <gabbro/impl/sparse/csr/spmv.hpp>
#include <gabbro/impl/sparse/solver/sensitivity.hpp>
#include <gabbro/impl/sparse/solver/stages.hpp>

#include <limits>

namespace gabbro::impl::solver {

template <class Exec, class T>
class Attempt {
 public:
  /// Without an inverse, x is only judged.
  Attempt(System<Exec, T>& system, KrylovMethod method, LinearOperator<T> inverse, int patience)
      : system_(system), method_(method), inverse_(std::move(inverse)), patience_(patience) {}

  /// If it `confirms`, it solves on once whatever the estimate says.
  SolveReport run(bool confirms) {
    const int before = system_.iterations;
    SolveReport report = iterate(system_.x, system_.options.tolerance);
    if (has_converged(report)) {
      const bool is_exact = report.residual == 0 && before == system_.iterations;
      report.estimated_error = is_exact ? 0 : estimate_error();
      bool gains = true;
      if (confirms && !is_exact) {
        gains = refine(report, tuning::most_refinement);
        is_in_doubt_ = has_stalled_;
      }
      while (gains && report.estimated_error > system_.error_goal()) {
        const double excess = report.estimated_error / system_.error_goal();
        gains =
            refine(report, std::min(tuning::refinement_margin * excess, tuning::most_refinement));
      }
      report.estimated_error = std::max(report.estimated_error, error_by_rounding());
    }
    report.iterations = system_.iterations - before;
    return report;
  }

  /// The iterations that it still lacked when it ended.
  [[nodiscard]] double to_go() const { return to_go_; }
  /// Whether the solve that was to confirm x has stalled, as it does on a mode that M misses.
  [[nodiscard]] bool is_in_doubt() const { return is_in_doubt_; }
  /// The part of the estimated error that no stronger stage could remove.
  [[nodiscard]] double rounding_error() const { return rounding_error_; }

 private:
  static constexpr double epsilon = std::numeric_limits<Real<T>>::epsilon();

  SolveReport iterate(Vector<T> x, double tolerance) {
    SolveOptions options = system_.options;
    options.tolerance = tolerance;
    options.max_iterations = inverse_ ? system_.iterations_left() : 0;
    if (options.progress) {
      options.progress = [&](int count, double residual) {
        system_.options.progress(system_.iterations + count, residual);
      };
    }
    StallWatch watch(std::max(krylov::tolerance_of<T>(options), epsilon), patience_, method_);
    const SolveReport report =
        solve_sparse(system_.exec, "solve", method_, system_.a, system_.b, x, inverse_, options,
                     [&](double residual) { return watch.has_stalled(residual); });
    system_.iterations += report.iterations;
    to_go_ = watch.to_go();
    has_met_rounding_ = has_met_rounding_ || report.at_rounding || report.residual == 0;
    has_stalled_ = !has_converged(report) && !report.at_rounding;
    // The bound on cg's rate, read backwards, gives the condition of M^-1 A. Errors that spread
    // over its spectrum are magnified by less.
    const double root = (method_ == KrylovMethod::Bicgstab ? 4 : 2) / watch.mean_rate();
    if (std::isfinite(root)) magnification_ = std::max(magnification_, root * std::sqrt(root));
    return report;
  }

  /// All of it takes a solve, and so is found only where it may matter.
  double error_by_rounding() {
    const bool may_matter =
        has_met_rounding_ || system_.has_coupling_under(tuning::rounded_coupling_epsilons);
    const WeakCouplings& weak = system_.weak_couplings;
    if (!inverse_ || !(may_matter ? weak.any() : weak.to_ground > 0)) return 0;
    const RoundingError found =
        estimate_rounding_error(system_, method_, inverse_, may_matter ? patience_ : 0);
    rounding_error_ = found.relative;
    // A coupling that rounding has lost may have been all that held some unknowns.
    return found.is_whole || !system_.has_coupling_under(1) ? found.relative : HUGE_VAL;
  }

  /// M^-1 r would be the error if M were A.
  double estimate_error() {
    if (!inverse_) return HUGE_VAL;
    copy_vector(system_.exec, system_.b, system_.spare);
    spmv(system_.exec, T(-1), system_.a, system_.x.as_const(), T(1), system_.spare);
    const double offset = system_.error_along_ones();
    inverse_(system_.spare, system_.spare);
    return std::max(magnification_ * system_.relative_step(false), offset);
  }

  /// Solves on to a lower tolerance, and says whether that was worth it.
  bool refine(SolveReport& report, double wanted) {
    copy_vector(system_.exec, system_.x.as_const(), system_.spare);
    SolveReport finer =
        iterate(system_.spare, std::max(worse_residual(report) / wanted, epsilon / 4));
    const double gain = worse_residual(report) / worse_residual(finer);
    if (!(gain > 1) || finer.residual > report.residual) return false;
    const double step = system_.relative_step(true);
    copy_vector(system_.exec, system_.spare.as_const(), system_.x);
    const bool has_reached = has_converged(finer);
    finer.status = SolveStatus::Converged;
    finer.cause = BreakdownCause::None;
    // The step is the error that x had, and may show that the last estimate was too low.
    finer.estimated_error = std::max(estimate_error(), step / std::sqrt(gain));
    const bool falls = finer.estimated_error < std::max(report.estimated_error, step) / 2;
    report = finer;
    return has_reached && falls;
  }

  System<Exec, T>& system_;
  KrylovMethod method_;
  LinearOperator<T> inverse_;
  int patience_;
  double to_go_ = HUGE_VAL;
  double magnification_ = 1;
  double rounding_error_ = 0;
  bool has_met_rounding_ = false;
  bool has_stalled_ = false;
  bool is_in_doubt_ = false;
};

}  // namespace gabbro::impl::solver
