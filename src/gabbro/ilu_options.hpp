// What ParIlu is told, and what it reports.
#pragma once

#include <cstddef>
#include <cstdint>
#include <iosfwd>

namespace gabbro {

struct IluOptions {
  /// Level of fill, 0 or more. A's entries have level 0, and eliminating by row h gives (i, j) the
  /// level(i, h) + level(h, j) + 1. The factors keep the entries up to this level.
  int fill = 0;
  /// Factor a Hermitian A as L D L^H, so that U = D L^H and `apply` is Hermitian, as `cg` needs.
  /// A holds both triangles, and `factor` throws if they disagree.
  bool hermitian = false;
  /// Jacobi sweeps on each triangle in `apply`. With 0, each `factor` chooses between some number
  /// of them and exact solves.
  int apply_sweeps = 0;
  /// `apply` solves with the triangles exactly, whatever the factors. `apply_sweeps` must be 0.
  bool exact_apply = false;
  /// Fill that needs more memory than this is refused. 0 stands for 75% of the device's.
  std::size_t max_bytes = 0;

  // With any of the next four, the analysis reads A's values too, and the factors are those of a
  // permuted and scaled A: see ParIlu::transform.

  /// Permute the rows to maximize the product of the diagonal, and scale that to about one. A
  /// Hermitian A is only scaled.
  bool matching = false;
  /// Order the unknowns by approximate minimum degree, which lowers the fill. It needs a build with
  /// SuiteSparse's AMD.
  bool reorder = false;
  /// Replace pivots that are lost in the rounding of the scaled A. The factors are then exact.
  bool replace_tiny_pivots = false;
  /// 0, or at least 1: keep the largest fill, up to this many times A's entries in all, and within
  /// `max_bytes`. The factors are then exact. `fill` must be 0.
  double threshold_fill = 0;

  /// Levels of fill are refused if one pass over the factors takes more multiply-adds than this. 0
  /// stands for 2,048 fill^2 for each entry of A, and at least 2^31.
  double max_updates = 0;

  bool operator==(const IluOptions&) const = default;
};

struct FactorOptions {
  /// With none, the factors are the initial guess: A's upper triangle, and its lower one with each
  /// column divided by the diagonal.
  int max_sweeps = 30;
  /// Stop once the report's residual is at most this, and that of A scaled to a unit diagonal at
  /// most about ten times this. With 0, run exactly `max_sweeps`. Given 30 sweeps or more, it takes
  /// the exact factors instead if the sweeps diverge or fall short, unless those are unstable.
  double tolerance = 1e-4;
  /// Start from the factors of the last successful `factor`, if there was one.
  bool warm_start = false;
  /// Factor exactly instead of by sweeps. `apply` is then exact too, unless it was given its
  /// sweeps.
  bool exact = false;
  /// Factor A with its diagonal multiplied by 1 + shift, and with shift where that diagonal is
  /// zero. The report's residual is then for this matrix.
  double shift = 0;
  /// The share of the previous factors that a sweep keeps: 0 or more, and under 1.
  double damping = 0;
  /// Raise the shift until Hermitian factors are positive definite, if A's diagonal is positive.
  bool make_definite = false;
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
  /// Whether the factors are from the exact factorization.
  bool exact = false;
  /// The Jacobi sweeps that `apply` takes on each triangle, or 0 if it solves exactly.
  int apply_sweeps = 0;
  /// Whether a Hermitian factorization has a negative pivot, which makes it unfit for `cg`.
  bool indefinite = false;
  /// Whether the exact factors were tried after the sweeps, and turned down.
  bool exact_is_unstable = false;
  /// After a failure, the first row of A itself that holds Inf or NaN, or -1.
  int non_finite_row = -1;
  /// Those of L and U, with the diagonal counted once.
  std::int64_t entries = 0;
  /// The one that was used, which `make_definite` may have raised.
  double shift = 0;
  int replaced_pivots = 0;
  /// Threshold fill dropped the entries of the scaled A's factors up to this size. With 0, the
  /// factors of the values that were analysed are complete.
  double drop_tolerance = 0;
  /// Rows that the matching has moved, and those that it found no nonzero for. With any of the
  /// latter, A is singular.
  int moved_rows = 0;
  int unmatched_rows = 0;
  /// With `reorder`, rough upper bounds on the entries of complete factors, and on their
  /// multiply-adds.
  double complete_entries = 0;
  double complete_updates = 0;
};

/// Prints one sentence. After a failure it gives the cause, the row and what to try.
std::ostream& operator<<(std::ostream& out, const IluReport& report);

}  // namespace gabbro
