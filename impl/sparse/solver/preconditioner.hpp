// What the automatic solver keeps between solves: A, a stage, and that stage's factors.
#pragma once

#include <gabbro/impl/sparse/csr/check_pattern.hpp>
#include <gabbro/impl/sparse/ilu/ilu.hpp>
#include <gabbro/impl/sparse/krylov/operators.hpp>
#include <gabbro/impl/sparse/solver/inspect.hpp>
#include <gabbro/impl/sparse/solver/stages.hpp>

#include <optional>

namespace gabbro::impl::solver {

template <class Exec, class T>
class Preconditioner {
 public:
  void update(const Csr<T>& a) {
    require_square("Solver", a);
    a_ = {a};
    is_factored_ = is_analysed_for_values_ = false;
    inspection_.reset();
  }

  [[nodiscard]] const SystemMatrix<T>& matrix() const { return a_; }
  void leave_ties_to_krylov(bool wanted) { a_.has_unchecked_ties = wanted; }
  /// Whether the transform, the fill or the shift was chosen for the values of an earlier matrix.
  [[nodiscard]] bool is_dated() const {
    return (stage_.level > 0 || used_.factored.shift > 0) && !is_analysed_for_values_;
  }

  /// The last one, unless the pattern is new. Throws std::invalid_argument on a malformed one.
  Stage first_stage(const Exec& exec) {
    a_.longest_row = check_pattern("solve", exec, a_);
    if (inspection_) return stage_;
    const bool is_new = !fingerprint_ || FingerprintPattern{a_}.run(exec) != fingerprint_;
    inspection_ = inspect(exec, a_);
    if (is_new) {
      ilu_.reset();
      stage_ = {.definite = inspection_->may_be_definite};
      fruitless_iterations_ = 0;
      fingerprint_.reset();
    }
    return stage_;
  }

  /// Once `first_stage` has looked.
  [[nodiscard]] WeakCouplings weak_couplings() const {
    return inspection_.value_or(Inspection{}).weak_couplings;
  }

  /// Those since a solve last converged, or the stage changed.
  int& fruitless_iterations() { return fruitless_iterations_; }

  /// Makes the next `prepare` analyse again.
  void forget() { ilu_.reset(); }
  void start_next_at(Stage stage) {
    if (stage == stage_) return;
    forget();
    stage_ = stage;
    fruitless_iterations_ = 0;
  }

  /// Does as little as gives this stage's factors. Returns nothing if A is not as Hermitian as the
  /// stage needs, or if its fill does not fit.
  std::optional<SolveStage> prepare(const Exec& exec, Stage stage, std::size_t max_bytes) {
    start_next_at(stage);
    try {
      if (!ilu_ || used_.preconditioner != stage.options(max_bytes))
        analyse(exec, stage.options(max_bytes));
      if (!is_factored_) {
        used_.factored =
            ilu_->factor(exec, a_, {.shift = used_.factored.shift, .make_definite = true});
      }
    } catch (const std::exception& error) {
      forget();
      const bool is_invalid = dynamic_cast<const std::invalid_argument*>(&error) != nullptr;
      if (!(is_out_of_memory(error) ? stage.level > 0 : is_invalid && stage.definite)) throw;
      return std::nullopt;
    }
    is_factored_ = true;
    return used_;
  }

  /// The result refers to `exec`.
  [[nodiscard]] LinearOperator<T> inverse(const Exec& exec) const {
    return [this, &exec](Vector<T> b, Vector<T> x) { ilu_->apply(exec, b.as_const(), x); };
  }

 private:
  void analyse(const Exec& exec, const IluOptions& options) {
    forget();
    is_factored_ = false;
    used_ = {stage_.method(), options, {}};
    Ilu<Exec, T> analysed(options);
    analysed.prefer_speed();
    analysed.analyse(exec, a_);
    fingerprint_ = analysed.fingerprint();
    ilu_ = std::move(analysed);
    is_analysed_for_values_ = true;
  }

  SystemMatrix<T> a_{};
  std::optional<std::uint64_t> fingerprint_;
  Stage stage_;
  std::optional<Ilu<Exec, T>> ilu_;
  SolveStage used_;
  std::optional<Inspection> inspection_;
  int fruitless_iterations_ = 0;
  bool is_analysed_for_values_ = false;
  bool is_factored_ = false;
};

}  // namespace gabbro::impl::solver
