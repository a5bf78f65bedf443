// A benchmark of one step of a solve or an inverse, as Gabbro and its peers all see it. The step
// before it, which makes the factors, is not timed.
#pragma once

#include <oracles/host_matrix.hpp>

namespace gabbro::bench {

enum class Step { Potrs, Posv, Getri, Gecon, Gbtrf, Gbtrs, Geqp3, Orgqr, Orgql };

/// A is m x n, and B has k columns. A band has k diagonals on each side, and one right-hand side.
struct StepProblem {
  Step routine;
  int m;
  int n;
  int k;
  int batch;

  [[nodiscard]] bool is_band() const { return routine == Step::Gbtrf || routine == Step::Gbtrs; }
  [[nodiscard]] bool is_qr() const { return routine >= Step::Geqp3; }
  [[nodiscard]] int a_rows() const { return is_band() ? 3 * k + 1 : m; }
  /// B holds the inverse of getri, the factors of gecon, or tau.
  [[nodiscard]] int b_cols() const {
    return routine <= Step::Posv ? k : (routine <= Step::Gecon ? n : 1);
  }
};

/// On column-major members that follow one another. Each has n ints, an info and an rcond.
template <class T>
struct StepCall : StepProblem {
  T* a;
  T* b;
  int* ints;
  int* info;
  oracle::Real<T>* rcond;
};

/// The step before, and then the one that is timed.
template <class T>
void lapack_before(const StepCall<T>& call);
template <class T>
void lapack_step(const StepCall<T>& call);

}  // namespace gabbro::bench
