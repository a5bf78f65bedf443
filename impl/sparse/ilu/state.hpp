// What a ParIlu holds for one pattern, and how it chooses among the ways to factor it.
#pragma once

#include <gabbro/impl/sparse/csr/check_pattern.hpp>
#include <gabbro/impl/sparse/ilu/apply.hpp>
#include <gabbro/impl/sparse/ilu/factors.hpp>
#include <gabbro/impl/sparse/ilu/ilu.hpp>
#include <gabbro/impl/sparse/ilu/symbolic/threshold.hpp>
#include <gabbro/impl/sparse/ilu/trial_terms.hpp>
#include <gabbro/impl/sparse/ordering/transform.hpp>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <limits>
#include <utility>

namespace gabbro::impl {

inline IluReport report_of(const ilu::Outcome& outcome) {
  const ilu::Verdict& verdict = outcome.verdict;
  IluReport report{.sweeps = outcome.sweeps,
                   .residual = verdict.relative_residual(),
                   .exact = outcome.exact,
                   .exact_is_unstable = outcome.exact_is_unstable,
                   .replaced_pivots = outcome.replaced_pivots};
  if (verdict.has_fault()) {
    const bool zero = verdict.first_fault % 2 == ilu::Verdict::ZeroPivot;
    report.status = zero ? IluStatus::ZeroPivot : IluStatus::NonFinite;
    report.row = static_cast<int>(verdict.first_fault / 2);
  } else if (std::isnan(report.residual)) {
    report.status = IluStatus::NonFinite;
    report.row = verdict.worst_row();
  } else if ((report.exact || report.sweeps > 0) && report.residual > 1) {
    report.status = IluStatus::Diverged;
    report.row = verdict.worst_row();
  }
  return report;
}

template <class Exec, class T>
struct Ilu<Exec, T>::State {
  enum class Stage { Unanalysed, Unfactored, Failed, Factored };

  IluOptions options;
  std::optional<ordering::Transform<Exec, T>> transform;
  std::uint64_t fingerprint = 0;  // of A, if the structure is that of its transform
  double drop_tolerance = 0;
  ilu::Structure<Exec> structure;
  ilu::Factors<Exec, T> factors{structure};
  Stage stage = Stage::Unanalysed;
  int apply_sweeps = 0;  // or exact solves
  bool is_compact = false;
  bool prefers_speed = false;
  mutable std::atomic<bool> in_graph = false;
  std::unique_ptr<State> earlier;  // of another pattern, which a captured graph still reads

  [[nodiscard]] const ilu::Layout& layout() const { return structure.layout(); }

  /// Changes nothing if it throws std::invalid_argument.
  void analyse(const Exec& exec, const Csr<T>& a) {
    if (!ordering::transforms(options)) return structure.analyse(exec, a, options, sizeof(T));
    require_square("ParIlu", a);
    check_pattern("ParIlu", exec, a);
    const ordering::Transform<Exec, T> chosen(exec, a, options);
    if (options.threshold_fill > 0) {
      chosen.load(exec, a);
      const auto filled = ilu::find_threshold_pattern(exec, chosen.matrix(), options);
      structure.analyse(exec, chosen.matrix(), options, sizeof(T), filled.pattern());
      exec.fence("gabbro::ParIlu: the threshold pattern is freed");
      drop_tolerance = filled.drop_tolerance;
    } else {
      structure.analyse(exec, chosen.matrix(), options, sizeof(T));
    }
    fingerprint = FingerprintPattern{a}.run(exec);
    transform = chosen;
  }

  /// Waits, and says whether `a` is the pattern that was analysed. `load` must follow this.
  [[nodiscard]] bool confirm(const Exec& exec, const Pattern& a) {
    if (!transform) return structure.confirm(exec, a);
    return a.rows == layout().rows && a.cols == layout().rows &&
           FingerprintPattern{a}.run(exec) == fingerprint &&
           structure.confirm(exec, transform->matrix());
  }

  /// Leaves the factors as they are.
  void load(const Exec& exec, const Csr<T>& a, double shift) {
    if (transform) transform->load(exec, a);
    factors.load(exec, transform ? transform->matrix() : a, shift);
  }

  [[nodiscard]] int row_in_a(const Exec& exec, int i) const {
    return transform && i >= 0 ? transform->row_in_a(exec, i) : i;
  }

  /// Factors the values that were loaded, which are those of `a`, and chooses how to apply.
  IluReport factor(const Exec& exec, const Csr<T>& a, const FactorOptions& given) {
    Workspace workspace(exec);
    auto* const room = reinterpret_cast<int*>(ilu::vector_room<T>(workspace, layout()));
    if (transform) workspace.template get<T>(Slot::IluTransformed, layout().rows);

    FactorOptions how = given;
    const int threads = exec.concurrency();
    const bool may_choose = prefers_speed && structure.is_in_chunks();
    const bool all_exact =
        given.exact ||
        (may_choose && (structure.entries() * threads <= tuning::exact_solves_work ||
                        (threads <= tuning::exact_solves_threads && !layout().narrow())));
    how.exact = all_exact || (may_choose && threads <= tuning::exact_factors_threads) ||
                ordering::judges_sizes(options);
    const bool warm = how.warm_start && stage == Stage::Factored;
    stage = Stage::Unfactored;
    ilu::Outcome outcome = find_factors(exec, how, warm, room);
    IluReport report = judge(exec, outcome, how.shift);
    while (needs_more_shift(exec, how, report)) {
      how.shift = larger(tuning::shift_growth * how.shift, least_shift());
      how.exact = true;
      load(exec, a, how.shift);
      outcome = find_factors(exec, how, false, room);
      report = judge(exec, outcome, how.shift);
    }
    stage = Stage::Failed;
    if (report.status != IluStatus::Ok) return report;

    apply_sweeps = options.apply_sweeps;
    if (chooses_apply()) choose_apply(exec, outcome, all_exact, room);
    report.apply_sweeps = apply_sweeps;
    if (apply_sweeps == 0) structure.schedule_fully(exec, room);
    exec.fence("gabbro::ParIlu::factor: any instance may apply the factors");
    stage = Stage::Factored;
    return report;
  }

  /// For a few columns, whose entries an int can count.
  void apply(const Exec& exec, Matrix<const T> b, Matrix<T> x) const {
    if (is_captured(exec)) in_graph = true;
    if (!transform) return solve(exec, b, x);
    Workspace workspace(exec);
    const Matrix<T> y{workspace.template get<T>(Slot::IluTransformed, x.rows * x.cols), x.rows,
                      x.cols, 1, x.rows};
    for (Index j = 0; j < x.cols; ++j) transform->enter(exec, b.column(j), y.column(j).data);
    solve(exec, y.as_const(), y);
    for (Index j = 0; j < x.cols; ++j) transform->leave(exec, y.column(j).data, x.column(j));
  }

 private:
  [[nodiscard]] bool chooses_apply() const {
    return options.apply_sweeps == 0 && !options.exact_apply;
  }

  void choose_apply(const Exec& exec, const ilu::Outcome& outcome, bool exact, int* room) {
    const bool relaxes =
        layout().packed_count == 0 && outcome.verdict.coupling < tuning::ilu_relaxed_coupling;
    Real<T> weight = relaxes ? tuning::ilu_relaxation : 1;
    if (!exact && !solves_as_fast_exactly(exec, room)) {
      apply_sweeps = ilu::choose_apply_sweeps(exec, layout(), factors.values(), outcome.verdict,
                                              outcome.decay, outcome.fading_steps);
      if (apply_sweeps == 0 && options.hermitian) {
        constexpr int per_sweep = tuning::ilu_steps_per_sweep;
        const int most = per_sweep * ilu::affordable_sweeps(exec, layout());
        const int steps = ilu::steps_for_trial_to_fade(exec, structure, factors.values(), most);
        apply_sweeps = steps <= most ? divide_up(steps, per_sweep) : 0;
        weight = 1;
      }
    }
    // A graph may have captured sweeps on earlier compact factors.
    is_compact =
        options.hermitian && (apply_sweeps > 0 || in_graph) && factors.make_compact(exec, weight);
  }

  [[nodiscard]] bool solves_as_fast_exactly(const Exec& exec, int* room) {
    if (!structure.is_in_chunks() || ilu::suits_simd_sweeps(layout())) return false;
    structure.schedule(exec, room);
    return structure.chunks(Uplo::Lower).keeps_busy(exec.concurrency()) &&
           structure.chunks(Uplo::Upper).keeps_busy(exec.concurrency());
  }

  void solve(const Exec& exec, Matrix<const T> b, Matrix<T> x) const {
    if (apply_sweeps == 0) return ilu::apply_exactly(exec, structure, factors.values(), b, x);
    const auto sweep = [&](const auto* stored) {
      ilu::apply_by_sweeps(exec, structure, stored, factors.values(), factors.distances(),
                           apply_sweeps, b, x);
    };
    if (is_compact) return sweep(factors.compact());
    sweep(factors.values());
  }

  [[nodiscard]] IluReport judge(const Exec& exec, const ilu::Outcome& outcome, double shift) const {
    IluReport report = report_of(outcome);
    report.row = row_in_a(exec, report.row);
    report.entries = structure.entries();
    report.shift = shift;
    report.drop_tolerance = drop_tolerance;
    if (transform) {
      const ordering::Findings& found = transform->findings();
      report.moved_rows = found.moved_rows;
      report.unmatched_rows = found.unmatched_rows;
      report.complete_entries = found.complete_entries;
      report.complete_updates = found.complete_updates;
    }
    if (report.status == IluStatus::Ok) {
      report.indefinite = options.hermitian && factors.has_negative_pivot(exec);
    } else if (const auto place = factors.find_non_finite_input(exec)) {
      report.non_finite_row = row_in_a(exec, place->row);
    }
    return report;
  }

  [[nodiscard]] double least_shift() const {
    if (options.threshold_fill == 0) return tuning::least_shift;
    const double rounding = std::sqrt(std::numeric_limits<Real<T>>::epsilon());
    return std::clamp(tuning::least_shift_share * drop_tolerance, rounding, tuning::least_shift);
  }

  /// A shift of its order makes a definite matrix diagonally dominant (Manteuffel, Math. Comp. 34,
  /// 1980), so none beyond that is tried.
  [[nodiscard]] bool needs_more_shift(const Exec& exec, const FactorOptions& how,
                                      const IluReport& report) const {
    return how.make_definite && options.hermitian &&
           (report.indefinite || report.exact_is_unstable || report.status != IluStatus::Ok) &&
           report.non_finite_row < 0 && how.shift < layout().rows &&
           factors.has_positive_diagonal(exec);
  }

  ilu::Outcome find_factors(const Exec& exec, const FactorOptions& how, bool warm, int* room) {
    if (how.exact) {
      structure.schedule_fully(exec, room);
      return factors.factor_exactly(exec, room, options.replace_tiny_pivots);
    }
    const int steps = chooses_apply() ? ilu::short_walk(exec, layout()) : 0;
    if (how.tolerance == 0 || how.max_sweeps < FactorOptions{}.max_sweeps) {
      return factors.iterate(exec, how, warm, steps);
    }
    ilu::Outcome first = factors.iterate(exec, how, warm, steps, tuning::ilu_trial_sweeps);
    // Whoever sets a tolerance or starts warm has said what is good enough.
    const bool may_be_poor =
        !warm && how.tolerance == FactorOptions{}.tolerance && first.verdict.residual > 0;
    if (!first.fell_short) {
      const int fading = may_be_poor ? fading_steps(exec, first) : 0;
      constexpr int hard = tuning::ilu_hard_steps;
      if (fading <= hard) {
        first.fading_steps = fading;
        return first;
      }
      if (options.hermitian &&
          ilu::steps_for_trial_to_fade(exec, structure, factors.values(), hard) <= hard) {
        return first;
      }
    }
    structure.schedule_fully(exec, room);
    ilu::Outcome outcome = factors.finish_exactly(exec, first, room);
    if (outcome.exact) return outcome;
    const bool shifts = how.make_definite && options.hermitian;
    if (first.fell_short && first.sweeps < how.max_sweeps && !shifts) {
      FactorOptions rest = how;
      rest.max_sweeps -= first.sweeps;
      outcome = factors.iterate(exec, rest, true, steps);
      outcome.sweeps += first.sweeps;
    }
    outcome.exact_is_unstable = true;
    return outcome;
  }

  /// Rows that take long are so strongly coupled that a small residual still leaves a poor inverse.
  /// The choice of `apply` reuses the result, so it covers all rows that may need more sweeps.
  [[nodiscard]] int fading_steps(const Exec& exec, const ilu::Outcome& outcome) const {
    constexpr int hard = tuning::ilu_hard_steps;
    const int sweeps = outcome.decay.least_sweeps(options.hermitian);
    const int least = outcome.decay.steps > 0 ? tuning::ilu_steps_per_sweep * sweeps : hard;
    return ilu::steps_to_fade(exec, layout(), factors.values(), outcome.verdict,
                              smaller(least, hard), hard);
  }
};

}  // namespace gabbro::impl
