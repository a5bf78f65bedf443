// What the automatic solver keeps between solves: A, a stage, and that stage's factors.
#pragma once

#include <gabbro/impl/sparse/csr/check_pattern.hpp>
#include <gabbro/impl/sparse/csr/fingerprint.hpp>
#include <gabbro/impl/sparse/ilu/ilu.hpp>
#include <gabbro/impl/sparse/krylov/operators.hpp>
#include <gabbro/impl/sparse/solver/stages.hpp>

#include <optional>

namespace gabbro::impl::solver {

/// Counts the sampled rows whose diagonal is not positive, or in which an entry differs from its
/// mirror image. That spares most matrices a Hermitian analysis, whose own check is complete.
template <class T>
struct CountIndefiniteSigns {
  Csr<T> a;

  KOKKOS_FUNCTION void operator()(Index sample, int& count) const {
    const int i = draw_row(a.rows, static_cast<int>(sample));
    if (length(i) > tuning::definite_row_length) return;
    if (!(real_part(entry(i, i)) > 0)) {
      ++count;
      return;
    }
    const int j = a.columns[a.row_map[i] + draw(static_cast<int>(sample), 0) % length(i)];
    if (length(j) > tuning::definite_row_length) return;
    const Real<T> scale =
        Kokkos::sqrt(real_part(entry(i, i))) * Kokkos::sqrt(largest_part(entry(j, j)));
    const Real<T> limit = tuning::ilu_asymmetry * Kokkos::Experimental::epsilon_v<Real<T>>;
    count += largest_part(entry(i, j) - conjugate(entry(j, i))) <= limit * scale ? 0 : 1;
  }

  [[nodiscard]] KOKKOS_FUNCTION Index length(int i) const {
    return a.row_map[i + 1] - a.row_map[i];
  }

  [[nodiscard]] KOKKOS_FUNCTION T entry(int i, int j) const {
    T sum = 0;
    for (Index e = a.row_map[i]; e < a.row_map[i + 1]; ++e)
      sum += a.columns[e] == j ? a.values[e] : T(0);
    return sum;
  }
};

template <class Exec, class T>
class Preconditioner {
 public:
  void update(const Csr<T>& a) {
    require_square("Solver", a);
    a_ = {a};
    is_factored_ = is_analysed_for_values_ = is_checked_ = false;
  }

  [[nodiscard]] const SystemMatrix<T>& matrix() const { return a_; }
  /// Whether the transform, the fill or the shift was chosen for the values of an earlier matrix.
  [[nodiscard]] bool is_dated() const {
    return (stage_.level > 0 || used_.factored.shift > 0) && !is_analysed_for_values_;
  }

  /// The last one, unless the pattern is new. Throws std::invalid_argument on a malformed one.
  Stage first_stage(const Exec& exec) {
    if (is_checked_) return stage_;
    check_pattern("solve", exec, a_);
    const std::uint64_t found = FingerprintPattern{a_}.run(exec);
    if (found != fingerprint_) {
      ilu_.reset();
      int signs = 0;
      Kokkos::parallel_reduce("gabbro::solve::sample_definite",
                              range_policy(exec, a_.rows == 0 ? 0 : tuning::definite_samples),
                              CountIndefiniteSigns<T>{a_}, signs);
      stage_ = {.definite = signs == 0};
      fingerprint_ = found;
    }
    is_checked_ = true;
    return stage_;
  }

  /// Makes the next `prepare` analyse again.
  void forget() { ilu_.reset(); }
  void start_next_at(Stage stage) {
    if (stage != stage_) forget();
    stage_ = stage;
  }

  /// Does as little as gives this stage's factors. Returns nothing if A is not as Hermitian as the
  /// stage needs, or if even its own entries are over the limit.
  std::optional<SolveStage> prepare(const Exec& exec, Stage stage, std::size_t max_bytes) {
    start_next_at(stage);
    try {
      if (!ilu_) analyse(exec, stage.options(max_bytes));
      if (!is_factored_) {
        used_.factored =
            ilu_->factor(exec, a_, {.shift = used_.factored.shift, .make_definite = true});
      }
    } catch (const OverMemoryLimit&) {
      return std::nullopt;
    } catch (const std::invalid_argument&) {
      if (!stage.definite) throw;
      return std::nullopt;
    }
    is_factored_ = true;
    return used_;
  }

  /// The result refers to `exec`.
  [[nodiscard]] LinearOperator<T> inverse(const Exec& exec) const {
    return [this, &exec](Vector<T> b, Vector<T> x) { ilu_->apply(exec, b.as_const(), x); };
  }

  /// Room for so many vectors, which lasts until A has another size.
  T* vectors(const Exec& exec, Index count) {
    if (static_cast<Index>(vectors_.size()) != count * a_.rows) {
      vectors_ = allocate_vector<T>(exec, "gabbro::Solver", count * a_.rows);
    }
    return vectors_.data();
  }

 private:
  void analyse(const Exec& exec, const IluOptions& options) {
    is_factored_ = false;
    used_ = {stage_.method(), options, {}};
    Ilu<Exec, T> analysed(options);
    analysed.analyse(exec, a_);
    ilu_ = std::move(analysed);
    is_analysed_for_values_ = true;
  }

  SystemMatrix<T> a_{};
  std::optional<std::uint64_t> fingerprint_;
  Stage stage_;
  std::optional<Ilu<Exec, T>> ilu_;
  SolveStage used_;
  VectorOn<T, Exec> vectors_;
  bool is_checked_ = false;
  bool is_analysed_for_values_ = false;
  bool is_factored_ = false;
};

}  // namespace gabbro::impl::solver
