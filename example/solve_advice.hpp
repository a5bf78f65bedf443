// After a failure, the line in which gabbro-solve names the flags that are worth trying, the most
// promising first. It leaves out what this run has already shown not to help.
#pragma once

#include "solve_arguments.hpp"

#include <gabbro/ilu.hpp>

#include <algorithm>
#include <cmath>
#include <optional>
#include <sstream>
#include <string>
#include <vector>

namespace gabbro::example {

inline constexpr const char* no_flag_helps = "Not solved, and no flag can help.\n";

inline constexpr const char* automatic_choice =
    "the automatic choice (no flag that picks a method)";

inline std::string larger_shift(const SolveArguments& arguments) {
  std::ostringstream flag;
  flag << "--shift " << std::max(0.2, 2 * arguments.factor.shift);
  return flag.str();
}

inline std::string suggest(const std::vector<std::string>& tries) {
  return "Not solved. Try " + any_of(tries) + ".\n";
}

/// Whether A is Hermitian with a positive diagonal, and so may suit cg.
template <class Exec, class T, class Space>
bool may_be_definite(const Exec& exec, const CsrMatrix<T, Space>& A) {
  try {
    ParIlu<T, Exec> guess(exec, A, {.hermitian = true, .apply_sweeps = 1});
    const IluReport report = guess.factor(exec, A, {.max_sweeps = 0});
    return report.status == IluStatus::Ok && !report.indefinite;
  } catch (const std::invalid_argument&) {
    return false;
  }
}

/// `suits_cg` says that cg has not been tried, and may be.
inline std::string advice(const SolveArguments& arguments, const IluReport& report, bool suits_cg) {
  if (report.non_finite_row >= 0) return no_flag_helps;
  std::vector<std::string> tries;
  if (!report.exact && !report.exact_is_unstable) tries.emplace_back("--precond ilu");
  tries.push_back(larger_shift(arguments) + (suits_cg ? " with --solver cg" : ""));
  tries.emplace_back("--precond diagonal");
  tries.insert(tries.begin(), automatic_choice);
  return suggest(tries);
}

/// What would make a factorization that succeeded a better preconditioner.
inline std::vector<std::string> stronger_factors(const SolveArguments& arguments,
                                                 const IluReport& report) {
  constexpr double converged_residual = 1e-12;
  std::vector<std::string> tries;
  if (!report.exact && !report.exact_is_unstable && report.residual > converged_residual) {
    tries.emplace_back("--precond ilu");
  }
  if (report.apply_sweeps > 0) {
    tries.emplace_back(arguments.ilu.apply_sweeps > 0 ? "--exact-apply in place of --apply-sweeps"
                                                      : "--exact-apply");
  }
  tries.push_back(arguments.ilu.threshold_fill > 0
                      ? "a larger --threshold-fill"
                      : "--fill " + std::to_string(arguments.ilu.fill + 1LL));
  return tries;
}

inline std::string advice(const SolveArguments& arguments, const SolveReport& report,
                          const std::optional<IluReport>& factored, bool suits_cg) {
  if (!std::isfinite(report.residual)) return no_flag_helps;
  if (report.at_rounding) return suggest({"a looser --tol", "the default one"});
  if (report.cause == BreakdownCause::IndefiniteMatrix) return suggest({"--solver gmres"});
  if (report.cause == BreakdownCause::IndefinitePreconditioner && factored) {
    return suggest({larger_shift(arguments), "--precond diagonal", "--solver gmres"});
  }

  std::vector<std::string> tries = factored ? stronger_factors(arguments, *factored)
                                            : std::vector<std::string>{"--precond parilu"};
  if (suits_cg) tries.insert(tries.begin(), "--solver cg");
  if (arguments.solver == KrylovMethod::Gmres) {
    tries.push_back("--restart " + std::to_string(4LL * arguments.solve.restart));
    tries.emplace_back("--solver bicgstab");
  } else if (arguments.solver == KrylovMethod::Bicgstab) {
    tries.emplace_back("--solver gmres");
  }
  if (report.status == SolveStatus::IterationLimit) {
    tries.emplace_back("more --max-iterations");
  } else if (factored && arguments.factor.shift == 0) {
    tries.push_back(larger_shift(arguments));
  }
  tries.emplace_back(automatic_choice);
  return suggest(tries);
}

inline std::string advice_after_stages(const SolveArguments& arguments, const SolveReport& report) {
  if (!std::isfinite(report.residual) || report.cause == BreakdownCause::Singular)
    return no_flag_helps;
  if (report.at_rounding) return suggest({"a looser --tol", "the default one"});
  if (report.status == SolveStatus::IterationLimit) return suggest({"more --max-iterations"});
  return suggest({arguments.solve.max_bytes > 0 ? "a larger --max-bytes" : "a larger --restart",
                  "a direct solver"});
}

/// How one stage of the automatic solver has ended.
inline std::string outcome_of(const SolveReport& stage) {
  const IluReport& factored = stage.stage.factored;
  if (factored.status == IluStatus::ZeroPivot) return "a zero pivot";
  if (factored.status != IluStatus::Ok || factored.indefinite) return "unusable factors";
  std::ostringstream text;
  text.precision(2);
  text << (stage.status == SolveStatus::Converged   ? "converged"
           : stage.status == SolveStatus::Breakdown ? "broke down"
                                                    : "stopped")
       << " after " << stage.iterations << (stage.iterations == 1 ? " iteration" : " iterations")
       << " with a residual of " << stage.residual;
  return text.str();
}

}  // namespace gabbro::example
