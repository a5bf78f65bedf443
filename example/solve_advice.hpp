// After a failure, the line in which gabbro-solve names the flags that are worth trying.
#pragma once

#include "solve_arguments.hpp"

#include <algorithm>
#include <cmath>
#include <sstream>
#include <string>
#include <vector>

namespace gabbro::example {

inline std::string larger_shift(const SolveArguments& arguments) {
  std::ostringstream flag;
  flag << "--shift " << std::max(0.2, 2 * arguments.factor.shift);
  return flag.str();
}

inline std::string suggest(const std::vector<std::string>& tries) {
  return "Not solved. Try " + any_of(tries) + ".\n";
}

inline std::string advice(const SolveArguments& arguments, const IluReport& report) {
  std::vector<std::string> tries{larger_shift(arguments)};
  if (report.status != IluStatus::ZeroPivot && !report.exact) {
    tries.insert(tries.end(), {"--precond ilu", "more --damping"});
  }
  tries.emplace_back("--precond diagonal");
  return suggest(tries);
}

inline std::string advice(const SolveArguments& arguments, const SolveReport& report) {
  const bool gmres = arguments.solver == Solver::Gmres;
  if (!std::isfinite(report.residual)) return "Not solved, and no flag can help.\n";
  if (report.cause == BreakdownCause::IndefiniteMatrix) return suggest({"--solver gmres"});
  if (report.cause == BreakdownCause::IndefinitePreconditioner && arguments.factors()) {
    return suggest({larger_shift(arguments), "--precond diagonal", "--solver gmres"});
  }

  std::vector<std::string> tries{arguments.factors()
                                     ? "--fill " + std::to_string(arguments.ilu.fill + 1LL)
                                     : "--precond parilu",
                                 gmres ? "--solver bicgstab" : "--solver gmres"};
  if (arguments.factors() && arguments.ilu.apply_sweeps > 0) {
    tries.insert(tries.begin(), "--exact-apply in place of --apply-sweeps");
  }
  if (report.status == SolveStatus::Breakdown) {
    if (arguments.factors()) tries.push_back(larger_shift(arguments));
    tries.emplace_back("a looser --tol");
    return suggest(tries);
  }
  if (gmres) {
    tries.insert(tries.end(),
                 {"--solver cg if A is Hermitian positive definite", "a longer --restart"});
  }
  tries.emplace_back("more --max-iterations");
  return suggest(tries);
}

}  // namespace gabbro::example
