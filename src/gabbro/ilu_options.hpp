// What ParIlu is told, and what it reports.
#pragma once

#include <iosfwd>

namespace gabbro {

struct IluOptions {
  /// Level of fill. Only 0 is available: any other value throws.
  int fill = 0;
  /// Reserved for a Hermitian factorization: true throws.
  bool hermitian = false;
  /// Jacobi sweeps on each triangle in `apply`; at least 1.
  int apply_sweeps = 5;
};

struct FactorOptions {
  /// With none, the factors are the initial guess: A's upper triangle, and its lower one with each
  /// column divided by the diagonal.
  int max_sweeps = 5;
  /// Stop once the report's residual is at most this. With 0, run exactly `max_sweeps`.
  double tolerance = 0;
  /// Start from the factors of the last successful `factor`, if there was one.
  bool warm_start = false;
  /// Reserved for an exact factorization: true throws.
  bool exact = false;
};

enum class IluStatus {
  Ok,
  ZeroPivot,  ///< U has a zero on its diagonal
  NonFinite,  ///< the factors hold Inf or NaN
  Diverged,   ///< the sweeps left L U further from A than zero is: the residual is over 1
};

struct [[nodiscard]] IluReport {
  IluStatus status = IluStatus::Ok;
  int sweeps = 0;
  /// ||A - L U|| / ||A|| on the pattern, in the Frobenius norm.
  double residual = 0;
  /// The first row with a zero pivot or a non-finite entry, or the furthest from A after
  /// divergence, counted from 0. It is -1 on success.
  int row = -1;
};

/// Prints one sentence. After a failure it gives the cause, the row and what to try.
std::ostream& operator<<(std::ostream& out, const IluReport& report);

}  // namespace gabbro
