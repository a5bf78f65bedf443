// What an iterative solver is told, and what it reports.
#pragma once

#include <functional>
#include <iosfwd>

namespace gabbro {

struct SolveOptions {
  /// Stop once ||b - A x|| is at most this times ||b||.
  double tolerance = 1e-8;
  /// Iterations over all restarts. With none, the initial guess is only judged.
  int max_iterations = 5000;
  /// Iterations between two restarts of gmres, each of which holds a vector; at least 1.
  int restart = 50;
  /// If set, called after each iteration with their count so far and the solver's estimate of the
  /// relative residual. An exception from it ends the solve.
  std::function<void(int iterations, double residual)> progress = nullptr;
};

enum class SolveStatus {
  Converged,       ///< the true residual meets the tolerance
  IterationLimit,  ///< it does not after `max_iterations`
  Breakdown,       ///< Inf or NaN appeared, or no direction is left that lowers the residual
};

struct [[nodiscard]] SolveReport {
  SolveStatus status = SolveStatus::Converged;
  int iterations = 0;
  /// ||b - A x|| / ||b||, computed from the x returned. It is 0 if b is zero.
  double residual = 0;
};

/// Prints one sentence. After a failure it gives the cause and what to try.
std::ostream& operator<<(std::ostream& out, const SolveReport& report);

}  // namespace gabbro
