// One call of the automatic solver: stages in turn, until one gives an x that seems right.
#pragma once

#include <gabbro/impl/sparse/ilu/symbolic/threshold.hpp>
#include <gabbro/impl/sparse/solver/null_vector.hpp>
#include <gabbro/impl/sparse/solver/preconditioner.hpp>

namespace gabbro::impl::solver {

template <class Exec, class T>
class Escalation {
 public:
  Escalation(const Exec& exec, Preconditioner<Exec, T>& preconditioner, Vector<const T> b,
             Vector<T> x, const SolveOptions& options)
      : preconditioner_(preconditioner),
        x_(x),
        guess_{preconditioner.vectors(exec, 3), x.size, 1},
        system_{exec, preconditioner.matrix(), b, options, vector(1), vector(2)},
        ladders_(system_.a.nonzeros,
                 ilu::threshold_budget<T>(exec, options.max_bytes).most_entries()) {}

  SolveReport solve() {
    const Stage first = preconditioner_.first_stage(system_.exec);
    copy_vector(system_.exec, x_.as_const(), guess_);
    climb_from(first);
    // The stage that served the last matrix may not suit this one, or no longer fit.
    if (!has_converged(best_) && !is_finished() && first.level > 0) {
      static_cast<void>(run({first.definite && best_stage_.definite}, false));
    }
    // No stronger stage has helped, so the most promising may take all iterations that are left.
    if (!has_converged(best_) && !is_finished() && least_to_go_ < system_.iterations_left()) {
      run(promising_, true);
    }
    system_.exec.fence("gabbro: a solve ends");
    return conclude();
  }

 private:
  void climb_from(Stage first) {
    for (std::optional<Stage> stage = first; stage;) {
      const std::optional<SolveReport> report = run(*stage, false);
      if (is_finished()) return;
      if (!report) {
        stage = stage->definite ? std::optional(Stage{false, stage->level, stage->level > 0})
                                : std::nullopt;
      } else if (preconditioner_.is_dated()) {
        preconditioner_.forget();
      } else if (is_at_floor(*report)) {
        is_singular_ = true;
        return;
      } else {
        stage = ladders_.after(*stage, *report);
        unmatched_rows_ = larger(unmatched_rows_, report->stage.factored.unmatched_rows);
      }
    }
  }

  /// Returns nothing if A or the memory does not allow this stage.
  std::optional<SolveReport> run(Stage stage, bool is_last) {
    const Exec& exec = system_.exec;
    const std::optional<SolveStage> used =
        preconditioner_.prepare(exec, stage, system_.options.max_bytes);
    if (!used) return std::nullopt;

    // What a failed stage leaves may be huge where A is nearly singular, and so spoil the next.
    const bool goes_on = is_last || has_converged(best_);
    copy_vector(exec, (goes_on ? x_ : guess_).as_const(), system_.x);
    Attempt<Exec, T> attempt(system_, used->method,
                             is_usable(used->factored) ? preconditioner_.inverse(exec) : nullptr,
                             is_last ? system_.iterations_left() : patience());
    // A system that needs fill may have modes that incomplete factors do not see.
    SolveReport report = attempt.run(used->factored.drop_tolerance > 0);
    report.stages = 1;
    report.stage = *used;
    if (report.status == SolveStatus::IterationLimit && attempt.to_go() < least_to_go_) {
      least_to_go_ = attempt.to_go();
      promising_ = stage;
    }
    if (is_best(report, goes_on)) {
      best_ = report;
      best_stage_ = stage;
      copy_vector(exec, system_.x.as_const(), x_);
    }
    ++stages_;
    if (system_.options.after_stage) system_.options.after_stage(report);
    return report;
  }

  /// Whether stronger factors have gained nothing because b is not in the range of a singular A.
  [[nodiscard]] bool is_at_floor(const SolveReport& report) const {
    return !has_converged(best_) && is_usable(report.stage.factored) &&
           ladders_.is_plateau(report) &&
           has_null_vector(system_, report.stage.method, preconditioner_.inverse(system_.exec),
                           patience());
  }

  [[nodiscard]] int patience() const {
    return StallWatch::patience(system_.a.rows, system_.iterations_left());
  }

  /// Stronger factors give the better estimate of the error, even if it is the larger. But where A
  /// is singular, they buy a slightly lower residual with a far longer x.
  [[nodiscard]] bool is_best(const SolveReport& report, bool goes_on) const {
    if (stages_ == 0) return true;
    if (has_converged(best_)) return has_converged(report) && is_usable(report.stage.factored);
    return has_converged(report) ||
           worse_residual(report) <
               worse_residual(best_) / (goes_on || best_.iterations == 0 ? 1 : 2);
  }

  /// Whether no other stage could do better.
  [[nodiscard]] bool is_finished() const {
    if (stages_ == 0) return false;
    return is_singular_ || system_.iterations_left() <= 0 || !std::isfinite(best_.residual) ||
           (has_converged(best_) ? best_.estimated_error <= system_.error_goal()
                                 : best_.at_rounding);
  }

  SolveReport conclude() {
    SolveReport report = best_;
    report.iterations = system_.iterations;
    report.stages = stages_;
    preconditioner_.start_next_at(best_stage_);
    if (has_converged(report)) return report;
    if ((is_singular_ || ladders_.is_singular()) && !report.at_rounding) {
      report.status = SolveStatus::Breakdown;
      report.cause = BreakdownCause::Singular;
      report.stage.factored.unmatched_rows = unmatched_rows_;
    } else if (std::isfinite(report.residual)) {
      const bool is_at_limit = system_.iterations_left() <= 0;
      report.status = is_at_limit ? SolveStatus::IterationLimit : SolveStatus::Stagnated;
      report.cause = BreakdownCause::None;
    }
    return report;
  }

  [[nodiscard]] Vector<T> vector(Index number) const {
    return {guess_.data + number * guess_.size, guess_.size, 1};
  }

  Preconditioner<Exec, T>& preconditioner_;
  Vector<T> x_;  // the caller's, which holds the best so far
  Vector<T> guess_;
  System<Exec, T> system_;
  Ladders ladders_;
  SolveReport best_{.status = SolveStatus::IterationLimit};
  Stage best_stage_;
  Stage promising_;
  double least_to_go_ = HUGE_VAL;
  bool is_singular_ = false;
  int unmatched_rows_ = 0;
  int stages_ = 0;
};

}  // namespace gabbro::impl::solver
