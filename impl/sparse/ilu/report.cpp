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
    out << " after " << counted(report.sweeps, "sweep") << (report.exact ? " that fell short" : "");
  }
  const auto row = [](int i) { return "row " + std::to_string(i) + " (from 0)"; };
  if (report.non_finite_row >= 0) {
    return out << ": A itself is non-finite in " << row(report.non_finite_row) << '.';
  }
  const char* const remedy = report.exact ? "; try a diagonal shift."
                             : report.exact_is_unstable
                                 ? "; exact factors are unstable too, so try a diagonal shift."
                                 : "; try the exact factorization, damping or a diagonal shift.";
  switch (report.status) {
    case IluStatus::Ok:
      out << ", with a residual of " << report.residual << " on the pattern, and is applied by "
          << (report.apply_sweeps == 0 ? "exact triangular solves"
                                       : counted(report.apply_sweeps, "Jacobi sweep"));
      return out << (report.indefinite ? "; a pivot is negative, so for cg try a diagonal shift."
                                       : ".");
    case IluStatus::ZeroPivot:
      return out << ": zero pivot in " << row(report.row)
                 << "; try a diagonal shift, or reordering the rows by matching, with tiny pivots "
                    "replaced.";
    case IluStatus::NonFinite:
      return out << ": the factors overflowed, and are non-finite in " << row(report.row) << remedy;
    case IluStatus::Diverged:
      return out << (report.exact ? ": the factors grew" : ": the sweeps diverged")
                 << ", to a residual of " << report.residual << " that is largest in "
                 << row(report.row) << remedy;
  }
  return out;
}

}  // namespace gabbro
