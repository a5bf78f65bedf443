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
    case BreakdownCause::Singular:
      if (const int rows = report.stage.factored.unmatched_rows; rows > 0) {
        out << "A is singular, as no order of its rows fills its diagonal (" << rows << " left)";
      } else {
        out << "A is singular to working precision";
      }
      out << ": check its boundary conditions, or remove from b what is not in its range";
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

std::ostream& operator<<(std::ostream& out, const SolveStage& stage) {
  const IluOptions& options = stage.preconditioner;
  const IluReport& factored = stage.factored;
  out << (stage.method == KrylovMethod::Gmres ? "gmres"
          : stage.method == KrylovMethod::Cg  ? "cg"
                                              : "bicgstab")
      << " with ";
  if (options.threshold_fill == 0) {
    out << (options.hermitian ? "IC(0)" : "ILU(0)");
  } else if (factored.drop_tolerance == 0) {
    out << "complete factors of " << factored.entries << " entries";
  } else {
    out << "threshold factors of " << factored.entries << " entries";
  }
  if (factored.shift > 0) out << ", shifted by " << factored.shift;
  return out;
}

std::ostream& operator<<(std::ostream& out, const SolveReport& report) {
  const SolveStatus status = report.status;
  out << "The solve "
      << (status == SolveStatus::Converged        ? "converged"
          : status == SolveStatus::IterationLimit ? "stopped at its limit"
          : status == SolveStatus::Stagnated      ? "stagnated"
                                                  : "broke down")
      << " after " << report.iterations << (report.iterations == 1 ? " iteration" : " iterations");
  if (report.stages > 1) out << " in " << report.stages << " stages";
  if (report.stages > 0) out << " (" << report.stage << ')';
  out << ", with a relative residual of " << report.residual;
  if (report.equilibrated_residual > 2 * report.residual) {
    out << " (" << report.equilibrated_residual << " with the rows equilibrated)";
  }
  if (report.has_unmet_ties) {
    out << "; but huge entries tie some unknowns together, and hide equations that do not hold "
           "yet: try smaller penalties, double precision, or "
        << (report.stages > 0 ? "the default tolerance if you set another" : "gabbro::solve");
  } else if (report.at_rounding) {
    out << ", which is the level of rounding";
    if (status != SolveStatus::Converged) out << "; try a looser tolerance, or the default one";
  } else if (status == SolveStatus::Breakdown) {
    explain_breakdown(out << "; ", report);
  } else if (report.stages > 0 && status != SolveStatus::Converged) {
    out << "; unless A is singular, try "
        << (status == SolveStatus::Stagnated ? "more memory (max_bytes)" : "more iterations")
        << " or a direct solver";
  } else if (status == SolveStatus::IterationLimit) {
    out << "; unless A is singular, try " << stronger_preconditioner << ", or more iterations";
  } else if (status == SolveStatus::Stagnated) {
    out << "; unless A is singular, try " << stronger_preconditioner
        << ", another solver or, for gmres, a longer restart";
  }
  if (!std::isnan(report.estimated_error)) {
    out << "; the error of x is about " << report.estimated_error;
    if (report.estimated_error > 0.1) out << ", so x may have no correct digit";
  }
  return out << '.';
}

}  // namespace gabbro
