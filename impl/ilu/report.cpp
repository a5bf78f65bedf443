#include <gabbro/ilu_options.hpp>

#include <ostream>

namespace gabbro {

std::ostream& operator<<(std::ostream& out, const IluReport& report) {
  out << "ParILU " << (report.status == IluStatus::Ok ? "succeeded" : "failed") << " after "
      << report.sweeps << (report.sweeps == 1 ? " sweep" : " sweeps");
  switch (report.status) {
    case IluStatus::Ok:
      return out << ", with a residual of " << report.residual << " on the pattern.";
    case IluStatus::ZeroPivot:
      return out << ": zero pivot in row " << report.row
                 << " (from 0); try reordering the rows so that the diagonal has no zeros.";
    case IluStatus::NonFinite:
      return out
             << ": the factors are non-finite in row " << report.row
             << " (from 0); check A for Inf and NaN, then try more sweeps or a larger diagonal.";
    case IluStatus::Diverged:
      return out << ": the sweeps diverged, to a residual of " << report.residual
                 << " that is largest in row " << report.row
                 << " (from 0); try more sweeps or a larger diagonal.";
  }
  return out;
}

}  // namespace gabbro
