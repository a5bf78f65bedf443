#include <gabbro/ilu_options.hpp>

#include <ostream>
#include <string>

namespace gabbro {
namespace {

std::string counted(int sweeps, const std::string& noun) {
  return std::to_string(sweeps) + " " + noun + (sweeps == 1 ? "" : "s");
}

}  // namespace

std::ostream& operator<<(std::ostream& out, const IluReport& report) {
  out << (report.exact ? "Exact ILU " : "ParILU ")
      << (report.status == IluStatus::Ok ? "succeeded" : "failed");
  if (!report.exact || report.sweeps > 0) {
    out << " after " << counted(report.sweeps, "sweep") << (report.exact ? " fell short" : "");
  }
  const std::string row = "row " + std::to_string(report.row) + " (from 0)";
  const char* const remedy =
      report.exact ? "a diagonal shift." : "a diagonal shift, damping or the exact factorization.";
  switch (report.status) {
    case IluStatus::Ok:
      out << ", with a residual of " << report.residual << " on the pattern, and is applied by "
          << (report.apply_sweeps == 0 ? "exact triangular solves"
                                       : counted(report.apply_sweeps, "Jacobi sweep"));
      return out << (report.indefinite ? "; a pivot is negative, so for cg try a diagonal shift."
                                       : ".");
    case IluStatus::ZeroPivot:
      return out << ": zero pivot in " << row
                 << "; try a diagonal shift, or reordering the rows so that the diagonal has no "
                    "zeros.";
    case IluStatus::NonFinite:
      return out << ": the factors are non-finite in " << row
                 << "; check A for Inf and NaN, then try " << remedy;
    case IluStatus::Diverged:
      return out << (report.exact ? ": the factors grew" : ": the sweeps diverged")
                 << ", to a residual of " << report.residual << " that is largest in " << row
                 << "; try " << remedy;
  }
  return out;
}

}  // namespace gabbro
