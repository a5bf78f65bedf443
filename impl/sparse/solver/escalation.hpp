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
        memory_(exec),
        guess_{memory_.template get<T>(3 * x.size), x.size, 1},
        system_{exec, preconditioner.matrix(), b, options, vector(1), vector(2)},
        ladders_(system_.a.nonzeros,
                 ilu::threshold_budget<T>(exec, options.max_bytes).most_entries()) {}

  SolveReport solve() {
    const Stage first = preconditioner_.first_stage(system_.exec);
    const bool confirms = std::isfinite(system_.error_goal());
    if (confirms) system_.weak_couplings = preconditioner_.weak_couplings();
    // The estimate of the error cannot see past a tie whose equation is lost in rounding.
    preconditioner_.leave_ties_to_krylov(
        !confirms || system_.has_coupling_under(tuning::lost_coupling_epsilons));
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
      } else if (shows_singular(*report)) {
        is_singular_ = true;
        unmatched_rows_ = report->stage.factored.unmatched_rows;
        return;
      } else {
        stage = ladders_.after(*stage, *report);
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
    SolveReport report = attempt.run(needs_confirming(*used));
    report.stages = 1;
    report.stage = *used;
    if (report.status == SolveStatus::IterationLimit && attempt.to_go() < least_to_go_) {
      least_to_go_ = attempt.to_go();
      promising_ = stage;
    }
    if (is_best(report, goes_on)) {
      best_ = report;
      best_stage_ = stage;
      rounding_error_ = attempt.rounding_error();
      is_in_doubt_ = attempt.is_in_doubt();
      copy_vector(exec, system_.x.as_const(), x_);
    }
    ++stages_;
    if (system_.options.after_stage) system_.options.after_stage(report);
    return report;
  }

  /// A system that needs fill, or has weak couplings, may have modes that incomplete factors miss.
  [[nodiscard]] bool needs_confirming(const SolveStage& used) const {
    if (!std::isfinite(system_.error_goal())) return false;
    if (used.preconditioner.threshold_fill > 0) {
      return used.factored.drop_tolerance > 0 || used.factored.shift > 0;
    }
    return system_.weak_couplings.any();
  }

  /// Stronger factors gain nothing where b is not in the range of a singular A.
  [[nodiscard]] bool shows_singular(const SolveReport& report) const {
    if (report.stage.factored.unmatched_rows > 0) return true;
    return (!has_converged(best_) || is_in_doubt_) && is_usable(report.stage.factored) &&
           (ladders_.is_plateau(report) || has_complete_factors(report)) &&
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
    const double least = worse_residual(best_);
    return has_converged(report) ||
           worse_residual(report) < least / (goes_on || least > 0.9 ? 1 : 2);
  }

  /// Whether no other stage could do better.
  [[nodiscard]] bool is_finished() const {
    if (stages_ == 0) return false;
    const double goal = std::max(system_.error_goal(), rounding_error_);
    return is_singular_ || system_.iterations_left() <= 0 || !std::isfinite(best_.residual) ||
           (has_converged(best_) ? best_.estimated_error <= goal && !is_in_doubt_
                                 : best_.at_rounding);
  }

  /// Solves with a low limit end before a stall can show, so their iterations are added up.
  void remember() {
    preconditioner_.start_next_at(best_stage_);
    int& fruitless = preconditioner_.fruitless_iterations();
    fruitless = has_converged(best_) || stages_ > 1 || best_stage_.level >= 2
                    ? 0
                    : fruitless + best_.iterations;
    if (fruitless <= StallWatch::patience(system_.a.rows, SolveOptions{}.max_iterations)) return;
    const bool matching =
        best_stage_.level == 0
            ? !best_stage_.definite && worse_residual(best_) > 1 / tuning::stage_gain
            : best_stage_.matching;
    preconditioner_.start_next_at({best_stage_.definite, best_stage_.level + 1, matching});
  }

  SolveReport conclude() {
    SolveReport report = best_;
    report.iterations = system_.iterations;
    report.stages = stages_;
    remember();
    if (has_converged(report)) return report;
    if (is_singular_ && !report.at_rounding) {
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
  krylov::SolveMemory<Exec, Slot::Solver> memory_;
  Vector<T> guess_;
  System<Exec, T> system_;
  Ladders ladders_;
  SolveReport best_{.status = SolveStatus::IterationLimit};
  Stage best_stage_;
  Stage promising_;
  double least_to_go_ = HUGE_VAL;
  double rounding_error_ = 0;  // of the best
  bool is_in_doubt_ = false;
  bool is_singular_ = false;
  int unmatched_rows_ = 0;
  int stages_ = 0;
};

}  // namespace gabbro::impl::solver
