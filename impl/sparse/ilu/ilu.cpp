#include <gabbro/impl/sparse/ilu/ilu.hpp>

#include <gabbro/impl/core/region.hpp>
#include <gabbro/impl/sparse/csr/allocate.hpp>
#include <gabbro/impl/sparse/ilu/apply.hpp>
#include <gabbro/impl/sparse/ilu/decay.hpp>
#include <gabbro/impl/sparse/ilu/factors.hpp>

#include <atomic>
#include <cmath>
#include <limits>
#include <utility>

namespace gabbro::impl {
namespace {

[[noreturn]] void refuse(const char* routine, const char* cause) {
  throw std::logic_error(std::string("gabbro::") + routine + ": " + cause);
}

void check(const IluOptions& options) {
  if (options.fill < 0) reject("ParIlu", "fill must not be negative");
  if (options.apply_sweeps < 0) reject("ParIlu", "apply_sweeps must not be negative");
  if (options.exact_apply && options.apply_sweeps > 0) {
    reject("ParIlu", "exact_apply takes no sweeps, so apply_sweeps must be 0");
  }
}

void check(const FactorOptions& options) {
  if (options.max_sweeps < 0) reject("ParIlu::factor", "max_sweeps must not be negative");
  if (!(options.tolerance >= 0)) reject("ParIlu::factor", "tolerance must be 0 or more");
  if (!std::isfinite(options.shift) || options.shift < 0) {
    reject("ParIlu::factor", "shift must be finite, and 0 or more");
  }
  if (std::isnan(options.damping) || options.damping < 0 || options.damping >= 1) {
    reject("ParIlu::factor", "damping must be 0 or more, and under 1");
  }
}

IluReport report_of(const ilu::Outcome& outcome) {
  const ilu::Verdict& verdict = outcome.verdict;
  IluReport report{.sweeps = outcome.sweeps,
                   .residual = verdict.relative_residual(),
                   .exact = outcome.exact,
                   .exact_is_unstable = outcome.exact_is_unstable};
  if (verdict.has_fault()) {
    const bool zero = verdict.first_fault % 2 == ilu::Verdict::ZeroPivot;
    report.status = zero ? IluStatus::ZeroPivot : IluStatus::NonFinite;
    report.row = static_cast<int>(verdict.first_fault / 2);
  } else if (std::isnan(report.residual)) {
    report.status = IluStatus::NonFinite;
    report.row = verdict.worst_row;
  } else if ((report.exact || report.sweeps > 0) && report.residual > 1) {
    report.status = IluStatus::Diverged;
    report.row = verdict.worst_row;
  }
  return report;
}

}  // namespace

template <class Exec, class T>
struct Ilu<Exec, T>::State {
  enum class Stage { Unanalysed, Unfactored, Failed, Factored };

  IluOptions options;
  ilu::Structure<Exec> structure;
  ilu::Factors<Exec, T> factors{structure};
  Stage stage = Stage::Unanalysed;
  int apply_sweeps = 0;  // or exact solves
  mutable std::atomic<bool> in_graph = false;
  std::unique_ptr<State> earlier;  // of another pattern, which a captured graph still reads

  [[nodiscard]] const ilu::Layout& layout() const { return structure.layout(); }

  [[nodiscard]] bool chooses_apply() const {
    return options.apply_sweeps == 0 && !options.exact_apply;
  }

  ilu::Outcome find_factors(const Exec& exec, const FactorOptions& how, bool warm, int* room) {
    if (how.exact) {
      structure.schedule(exec, room);
      return factors.factor_exactly(exec, room);
    }
    const int steps = chooses_apply() ? ilu::short_walk(exec, layout().rows) : 0;
    if (how.tolerance == 0 || how.max_sweeps < FactorOptions{}.max_sweeps) {
      return factors.iterate(exec, how, warm, steps);
    }
    ilu::Outcome first = factors.iterate(exec, how, warm, steps, tuning::ilu_trial_sweeps);
    // Whoever sets a tolerance or starts warm has said what is good enough.
    const bool may_be_poor =
        !warm && how.tolerance == FactorOptions{}.tolerance && first.verdict.residual > 0;
    if (!first.fell_short) {
      const int fading = may_be_poor ? fading_steps(exec, first) : 0;
      if (fading <= tuning::ilu_hard_steps) {
        first.fading_steps = fading;
        return first;
      }
    }
    structure.schedule(exec, room);
    ilu::Outcome outcome = factors.finish_exactly(exec, first, room);
    if (outcome.exact) return outcome;
    if (first.fell_short && first.sweeps < how.max_sweeps) {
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

template <class Exec, class T>
Ilu<Exec, T>::Ilu(const IluOptions& options) : state_(std::make_unique<State>()) {
  check(options);
  state_->options = options;
}

template <class Exec, class T>
Ilu<Exec, T>::Ilu(Ilu&&) noexcept = default;
template <class Exec, class T>
Ilu<Exec, T>& Ilu<Exec, T>::operator=(Ilu&&) noexcept = default;
template <class Exec, class T>
Ilu<Exec, T>::~Ilu() = default;

template <class Exec, class T>
typename Ilu<Exec, T>::State& Ilu<Exec, T>::state(const char* routine) const {
  if (!state_) refuse(routine, "this object was moved from");
  return *state_;
}

template <class Exec, class T>
void Ilu<Exec, T>::analyse(const Exec& exec, const Pattern& a) {
  const Region region("ParIlu::analyse", "portable");
  State& s = state("ParIlu::analyse");
  if (s.in_graph && !s.structure.confirm(exec, a)) {
    Ilu successor(s.options);
    successor.analyse(exec, a);
    successor.state_->earlier = std::move(state_);
    state_ = std::move(successor.state_);
    return;
  }
  const auto before = std::exchange(s.stage, State::Stage::Unanalysed);
  try {
    s.structure.analyse(exec, a, s.options, sizeof(T));
  } catch (const std::invalid_argument&) {
    s.stage = before;
    throw;
  }
  s.factors.reserve(exec);
  s.stage = State::Stage::Unfactored;
}

template <class Exec, class T>
IluReport Ilu<Exec, T>::factor(const Exec& exec, const Csr<T>& a, const FactorOptions& options) {
  const Region region("ParIlu::factor", "portable");
  State& s = state("ParIlu::factor");
  check(options);
  if (s.stage == State::Stage::Unanalysed)
    refuse("ParIlu::factor", "the last analysis ran out of memory");
  if (!s.structure.confirm(exec, a)) {
    reject("ParIlu::factor", "A is " + shape(a) + ", and its pattern is not the " +
                                 std::to_string(s.layout().rows) + " x " +
                                 std::to_string(s.layout().rows) +
                                 " one that was analysed: call analyse, or make a new ParIlu");
  }
  s.factors.load(exec, a, options.shift);
  Workspace workspace(exec);
  auto* const room = reinterpret_cast<int*>(ilu::vector_room<T>(workspace, s.layout()));

  const bool warm = options.warm_start && s.stage == State::Stage::Factored;
  s.stage = State::Stage::Unfactored;
  const ilu::Outcome outcome = s.find_factors(exec, options, warm, room);
  IluReport report = report_of(outcome);
  s.stage = State::Stage::Failed;
  if (report.status != IluStatus::Ok) {
    if (const auto place = s.factors.find_non_finite_input(exec))
      report.non_finite_row = place->row;
    return report;
  }

  report.indefinite = s.options.hermitian && s.factors.has_negative_pivot(exec);
  s.apply_sweeps =
      s.chooses_apply() && !options.exact
          ? ilu::choose_apply_sweeps(exec, s.layout(), s.factors.values(), outcome.verdict,
                                     outcome.decay, outcome.fading_steps)
          : s.options.apply_sweeps;
  report.apply_sweeps = s.apply_sweeps;
  if (s.apply_sweeps == 0) s.structure.schedule(exec, room);
  exec.fence("gabbro::ParIlu::factor: any instance may apply the factors");
  s.stage = State::Stage::Factored;
  return report;
}

template <class Exec, class T>
void Ilu<Exec, T>::apply(const Exec& exec, Vector<const T> b, Vector<T> x) const {
  const Region region("ParIlu::apply", "portable");
  const State& s = state("ParIlu::apply");
  if (s.stage != State::Stage::Factored) refuse("ParIlu::apply", "it needs a successful factor");
  require_system_shape("ParIlu::apply", s.layout().rows, b, x);
  require_same_or_disjoint("ParIlu::apply", Named{"x", x}, Named{"b", b});
  if (is_captured(exec)) s.in_graph = true;

  if (s.apply_sweeps == 0) return ilu::apply_exactly(exec, s.structure, s.factors.values(), b, x);
  ilu::apply_by_sweeps(exec, s.structure, s.factors.values(), s.apply_sweeps, b, x);
}

template <class Exec, class T>
typename Ilu<Exec, T>::Factor Ilu<Exec, T>::triangle(const Exec& exec, Uplo uplo) const {
  const char* const routine = uplo == Uplo::Lower ? "ParIlu::lower" : "ParIlu::upper";
  const State& s = state(routine);
  if (s.stage < State::Stage::Failed) refuse(routine, "it needs a call of factor");
  const int n = s.layout().rows;
  const auto scan = [&](const ilu::ExportTriangle<T>& kernel) {
    Index count = 0;
    if (n > 0) Kokkos::parallel_scan("gabbro::ilu::export", range_policy(exec, n), kernel, count);
    return count;
  };
  const Index count = scan({s.layout(), s.factors.values(), uplo});
  if (count > std::numeric_limits<int>::max()) {
    refuse(routine, "the factor has more entries than int offsets can count");
  }
  Factor factor = allocate_csr<T>(exec, n, n, count);
  Kokkos::deep_copy(exec, factor.row_map, 0);  // the scan writes all offsets but the first
  scan({s.layout(), s.factors.values(), uplo, factor.row_map.data(), factor.entries.data(),
        factor.values.data()});
  return factor;
}

template <class Exec, class T>
std::size_t Ilu<Exec, T>::bytes() const {
  std::size_t total = 0;
  for (const State* s = state_.get(); s != nullptr; s = s->earlier.get()) {
    total += s->structure.bytes() + s->factors.bytes();
  }
  return total;
}

#define GABBRO_INSTANTIATE(Exec, T) template class Ilu<Exec, T>;
GABBRO_FOR_EACH_SPACE_AND_SCALAR(GABBRO_INSTANTIATE)

}  // namespace gabbro::impl
