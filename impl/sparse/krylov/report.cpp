#include <gabbro/solve_options.hpp>

#include <cmath>
#include <ostream>

namespace gabbro {
namespace {

constexpr const char* stronger_preconditioner =
    "a stronger preconditioner (for ParIlu, exact factors and solves, or more fill)";

void explain_breakdown(std::ostream& out, const SolveReport& report) {
  if (!std::isfinite(report.residual)) {
    out << "A, b or the initial guess holds Inf or NaN, or A x or the norm of b overflows";
    return;
  }
  switch (report.cause) {
    case BreakdownCause::NonFinite:
      out << "the iteration overflowed, as it does if A or the preconditioner is nearly singular: "
             "try a diagonal shift in the preconditioner, or another one";
      break;
    case BreakdownCause::IndefiniteMatrix:
      out << "A is not positive definite, as cg needs: try gmres or bicgstab, and if A is "
             "singular, remove from b what is not in its range";
      break;
    case BreakdownCause::IndefinitePreconditioner:
      out << "the preconditioner is not positive definite, as cg needs: try a larger diagonal "
             "shift, or gmres";
      break;
    case BreakdownCause::ZeroOmega:
      out << "bicgstab's omega is zero, with no progress since its last start: try gmres";
      break;
    default:
      out << "no direction is left: A or the preconditioner may be singular, or another solver "
             "may find one";
  }
}

}  // namespace

std::ostream& operator<<(std::ostream& out, const SolveReport& report) {
  const SolveStatus status = report.status;
  out << "The solve "
      << (status == SolveStatus::Converged        ? "converged"
          : status == SolveStatus::IterationLimit ? "stopped at its limit"
          : status == SolveStatus::Stagnated      ? "stagnated"
                                                  : "broke down")
      << " after " << report.iterations << (report.iterations == 1 ? " iteration" : " iterations")
      << ", with a relative residual of " << report.residual;
  if (report.equilibrated_residual > 2 * report.residual) {
    out << " (" << report.equilibrated_residual << " with the rows equilibrated)";
  }
  if (report.at_rounding) {
    out << ", which is the level of rounding";
    if (status != SolveStatus::Converged) out << "; try a looser tolerance, or the default one";
  } else if (status == SolveStatus::Breakdown) {
    explain_breakdown(out << "; ", report);
  } else if (status == SolveStatus::IterationLimit) {
    out << "; unless A is singular, try " << stronger_preconditioner << ", or more iterations";
  } else if (status == SolveStatus::Stagnated) {
    out << "; unless A is singular, try " << stronger_preconditioner
        << ", another solver or, for gmres, a longer restart";
  }
  return out << '.';
}

}  // namespace gabbro
