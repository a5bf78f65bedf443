#include <gabbro/solve_options.hpp>

#include <cmath>
#include <ostream>

namespace gabbro {
namespace {

const char* explain_breakdown(const SolveReport& report) {
  if (!std::isfinite(report.residual)) return "look for Inf or NaN in A, b and the initial guess";
  switch (report.cause) {
    case BreakdownCause::NonFinite:
      return "Inf or NaN appeared: A or the preconditioner may overflow, or be nearly singular";
    case BreakdownCause::IndefiniteMatrix:
      return "A is not positive definite, as cg needs: try gmres or bicgstab";
    case BreakdownCause::IndefinitePreconditioner:
      return "the preconditioner is not positive definite, as cg needs: try a larger diagonal "
             "shift, or gmres";
    case BreakdownCause::ZeroOmega:
      return "bicgstab's omega is zero, with no progress since its last start: try gmres";
    default:
      return "no direction is left: A or the preconditioner may be singular, the tolerance may be "
             "tighter than rounding allows, or another solver may find one";
  }
}

}  // namespace

std::ostream& operator<<(std::ostream& out, const SolveReport& report) {
  const auto tell = [&](const char* outcome) -> std::ostream& {
    return out << outcome << " after " << report.iterations
               << (report.iterations == 1 ? " iteration" : " iterations")
               << ", with a relative residual of " << report.residual;
  };
  if (report.status == SolveStatus::Converged) return tell("The solve converged") << '.';
  if (report.status == SolveStatus::IterationLimit) {
    return tell("The solve stopped at its limit")
           << "; try more iterations, a stronger preconditioner or, for gmres, a longer restart.";
  }
  return tell("The solve broke down") << "; " << explain_breakdown(report) << '.';
}

}  // namespace gabbro
