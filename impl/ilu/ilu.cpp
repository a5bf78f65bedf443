#include <gabbro/impl/ilu/ilu.hpp>

#include <gabbro/impl/core/region.hpp>
#include <gabbro/impl/core/workspace.hpp>
#include <gabbro/impl/ilu/eliminate.hpp>
#include <gabbro/impl/ilu/jacobi.hpp>
#include <gabbro/impl/ilu/passes.hpp>
#include <gabbro/impl/ilu/placement.hpp>
#include <gabbro/impl/ilu/structure.hpp>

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
  if (options.hermitian) reject("ParIlu", "the hermitian option is not available");
  if (options.apply_sweeps < 0) reject("ParIlu", "apply_sweeps must not be negative");
  if (options.exact_apply) reject("ParIlu", "the exact_apply option is not available");
}

void check(const FactorOptions& options) {
  if (options.max_sweeps < 0) reject("ParIlu::factor", "max_sweeps must not be negative");
  if (!(options.tolerance >= 0)) reject("ParIlu::factor", "tolerance must be 0 or more");
  if (options.exact) reject("ParIlu::factor", "the exact option is not available");
  if (options.shift != 0 || options.damping != 0) {
    reject("ParIlu::factor", "shift and damping are not available");
  }
}

double relative_residual(const ilu::Verdict& verdict) {
  return verdict.residual == 0 ? 0 : std::sqrt(verdict.residual / verdict.matrix);
}

bool has_fault(const ilu::Verdict& verdict) {
  return verdict.first_fault != ilu::Verdict::no_fault;
}

}  // namespace

template <class Exec, class T>
struct Ilu<Exec, T>::State {
  enum class Stage { Unanalysed, Unfactored, Failed, Factored };

  IluOptions options;
  ilu::Structure<Exec> structure;
  ilu::Storage<T, Exec> values;
  Stage stage = Stage::Unanalysed;
  T* a = nullptr;
  T* factors = nullptr;
  T* spare = nullptr;

  [[nodiscard]] const ilu::Layout& layout() const { return structure.layout(); }

  void load(const Exec& exec, const Csr<T>& matrix) const {
    if (structure.differs_from_a()) {
      Kokkos::parallel_for("gabbro::ilu::place_by_column", range_policy(exec, matrix.rows),
                           ilu::PlaceByColumn<T>{layout(), matrix, structure.order(), a});
    } else {
      ilu::place_slices(exec, layout(), matrix.row_map, matrix.values, a, T(0));
    }
  }

  void guess(const Exec& exec) const {
    Kokkos::parallel_for("gabbro::ilu::initial_guess", range_policy(exec, layout().rows),
                         ilu::InitialGuess<T>{layout(), a, factors});
  }

  void sweep(const Exec& exec, const T* previous, bool keeps_all) {
    ilu::eliminate_rows<T>(exec, layout(), structure.packed_team(),
                           ilu::Sweep<T>{a, previous, spare, keeps_all});
    std::swap(factors, spare);
  }

  /// The factors always end in one buffer, so that a captured `apply` finds the next ones there.
  void bring_factors_home(const Exec& exec) {
    if (factors <= spare) return;
    using Values = Kokkos::View<T*, typename Exec::memory_space>;
    Kokkos::deep_copy(exec, Values(spare, structure.slots()), Values(factors, structure.slots()));
    std::swap(factors, spare);
  }

  [[nodiscard]] ilu::Verdict judge_scaled(const Exec& exec, double scale) const {
    const Index tasks = Index{layout().slice_count()} + layout().packed_count;
    Workspace workspace(exec);
    auto* const verdicts = workspace.template get<ilu::Verdict>(Slot::IluPartials, tasks);
    ilu::eliminate_rows<T>(exec, layout(), structure.packed_team(),
                           ilu::Residual<T>{a, factors, spare, scale, verdicts});
    auto* const verdict = workspace.template result<ilu::Verdict>();
    Kokkos::parallel_reduce("gabbro::ilu::join_verdicts", range_policy(exec, tasks),
                            ilu::JoinVerdicts{verdicts},
                            Join<ilu::Verdict, typename Exec::memory_space>(*verdict));
    exec.fence("gabbro::ParIlu::factor: reports");
    return *verdict;
  }

  /// Squares leave the range of a double only for extreme matrices, which get a second pass.
  [[nodiscard]] ilu::Verdict judge(const Exec& exec) const {
    const ilu::Verdict verdict = judge_scaled(exec, 1);
    if (has_fault(verdict)) return verdict;
    if (verdict.matrix > 0x1p800) return judge_scaled(exec, 0x1p-600);
    if (verdict.matrix < 0x1p-800) return judge_scaled(exec, 0x1p700);
    return verdict;
  }
};

template <class Exec, class T>
Ilu<Exec, T>::Ilu(const IluOptions& options) : state_(std::make_unique<State>()) {
  check(options);
  state_->options = options;
  if (options.apply_sweeps == 0) state_->options.apply_sweeps = 5;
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
  const auto before = std::exchange(s.stage, State::Stage::Unanalysed);
  try {
    s.structure.analyse(exec, a, s.options, sizeof(T));
  } catch (const std::invalid_argument&) {
    s.stage = before;
    throw;
  }
  const Index slots = s.structure.slots();
  s.a = s.values.reserve(exec, ilu::values_per_slot * slots);
  s.factors = s.a + slots;
  s.spare = s.factors + slots;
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
  const bool warm = options.warm_start && s.stage == State::Stage::Factored;
  s.stage = State::Stage::Unfactored;
  s.load(exec, a);
  IluReport report;
  ilu::Verdict verdict;
  const auto is_judged = [&] {
    return report.sweeps == options.max_sweeps || options.tolerance > 0;
  };
  const auto is_done = [&] {
    if (!is_judged()) return false;
    verdict = s.judge(exec);
    return report.sweeps == options.max_sweeps ||
           (!has_fault(verdict) && relative_residual(verdict) <= options.tolerance);
  };
  // Every sweep changes buffers, so start in the one that needs no copy at the end.
  if (!warm && options.max_sweeps % 2 != 0) std::swap(s.factors, s.spare);
  if (!warm && is_judged()) s.guess(exec);
  while (!is_done()) {
    const T* const previous = report.sweeps == 0 && !warm ? s.a : s.factors;
    ++report.sweeps;
    s.sweep(exec, previous, is_judged());
  }

  s.bring_factors_home(exec);

  report.apply_sweeps = s.options.apply_sweeps;
  report.residual = relative_residual(verdict);
  if (has_fault(verdict)) {
    const bool zero = verdict.first_fault % 2 == ilu::Verdict::ZeroPivot;
    report.status = zero ? IluStatus::ZeroPivot : IluStatus::NonFinite;
    report.row = static_cast<int>(verdict.first_fault / 2);
  } else if (std::isnan(report.residual)) {
    report.status = IluStatus::NonFinite;
    report.row = verdict.worst_row;
  } else if (report.sweeps > 0 && report.residual > 1) {
    report.status = IluStatus::Diverged;
    report.row = verdict.worst_row;
  }
  s.stage = report.status == IluStatus::Ok ? State::Stage::Factored : State::Stage::Failed;
  return report;
}

template <class Exec, class T>
void Ilu<Exec, T>::apply(const Exec& exec, Vector<const T> b, Vector<T> x) const {
  const Region region("ParIlu::apply", "portable");
  const State& s = state("ParIlu::apply");
  if (s.stage != State::Stage::Factored) refuse("ParIlu::apply", "it needs a successful factor");
  const int n = s.layout().rows;
  const Named factored{"A", Matrix<T>{nullptr, n, n, 0, 0}};
  require_shape("ParIlu::apply", b.size == n, Named{"b", b}, factored, "b needs one entry a row");
  require_shape("ParIlu::apply", x.size == n, Named{"x", x}, factored, "x needs one entry a row");

  Workspace workspace(exec);
  T* const memory = workspace.template get<T>(Slot::IluApply, 2 * Index{n});
  const Vector<T> y{memory, n, 1};
  const Vector<T> other{memory + n, n, 1};
  // Iterates alternate between two vectors, so that the last lands in `result`.
  const auto solve = [&](ilu::JacobiForm form, ilu::JacobiForm last_form, Vector<const T> rhs,
                         Vector<T> result) {
    Vector<const T> previous = rhs;
    for (int left = s.options.apply_sweeps - 1; left >= 0; --left) {
      const Vector<T> next = left % 2 == 0 ? result : other;
      ilu::JacobiSweep<Exec, T>{s.layout(), s.factors, left == 0 ? last_form : form,
                                rhs,        previous,  next}
          .run(exec, s.structure.packed_team());
      previous = next.as_const();
    }
  };
  solve(ilu::JacobiForm::Lower, ilu::JacobiForm::LastLower, b, y);
  solve(ilu::JacobiForm::Upper, ilu::JacobiForm::Upper, y.as_const(), x);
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
  const Index count = scan({s.layout(), s.factors, uplo});
  if (count > std::numeric_limits<int>::max()) {
    refuse(routine, "the factor has more entries than int offsets can count");
  }
  const auto label = [&](const char* name) { return Kokkos::view_alloc(exec, std::string(name)); };
  Factor factor{n, n, decltype(Factor::row_map)(label("row_map"), Index{n} + 1),
                decltype(Factor::entries)(label("entries"), count),
                decltype(Factor::values)(label("values"), count)};
  scan({s.layout(), s.factors, uplo, factor.row_map.data(), factor.entries.data(),
        factor.values.data()});
  return factor;
}

template <class Exec, class T>
std::size_t Ilu<Exec, T>::bytes() const {
  return state_ ? state_->structure.bytes() + state_->values.bytes() : 0;
}

#define GABBRO_INSTANTIATE(Exec, T) template class Ilu<Exec, T>;
GABBRO_FOR_EACH_SPACE_AND_SCALAR(GABBRO_INSTANTIATE)

}  // namespace gabbro::impl
