#include <gabbro/solve_options.hpp>

#include <cmath>
#include <ostream>

std::ostream& gabbro::operator<<(std::ostream& out, const SolveReport& report) {
  const auto tell = [&](const char* outcome) -> std::ostream& {
    return out << outcome << " after " << report.iterations
               << (report.iterations == 1 ? " iteration" : " iterations")
               << ", with a relative residual of " << report.residual;
  };
  if (report.status == SolveStatus::Converged) return tell("The solve converged") << '.';
  if (report.status == SolveStatus::IterationLimit) {
    return tell("The solve stopped at its limit")
           << "; try more iterations, a longer restart or a stronger preconditioner.";
  }
  if (!std::isfinite(report.residual)) {
    return tell("The solve broke down") << "; look for Inf or NaN in A, b and the initial guess.";
  }
  return tell("The solve broke down")
         << "; A or the preconditioner may be singular or overflow, or the tolerance may be "
            "tighter than rounding allows.";
}
