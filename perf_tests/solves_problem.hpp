// A benchmark of Cholesky, inverses, bands or least squares, as Gabbro and its peers all see it.
#pragma once

#include "case.hpp"

#include <cstdint>

namespace gabbro::bench {

enum class Solves { Potrf, TeamPotrf, Posv, Invert, Trsm, Gemv, Gtsv, Gbsv, Gelsy, Gels };

/// A is m x n, in its lower triangle where one is used, and B has k columns. Those of gbsv have k
/// diagonals on each side, and one right-hand side.
struct SolvesProblem {
  Solves routine;
  int m;
  int n;
  int k;
  int batch;
  bool interleaved = false;  // as the peer of gtsv gets its arrays, if the batch index is fastest

  [[nodiscard]] bool factors_only() const { return routine <= Solves::TeamPotrf; }
  /// The array of gtsv has the columns lower, diagonal, upper and b.
  [[nodiscard]] int a_rows() const { return routine == Solves::Gbsv ? 3 * k + 1 : m; }
  [[nodiscard]] int a_cols() const { return routine == Solves::Gtsv ? 4 : n; }
  /// That of gemv has x and y.
  [[nodiscard]] int b_rows() const { return m > n ? m : n; }
  [[nodiscard]] int b_cols() const;

  [[nodiscard]] double operations() const;
  [[nodiscard]] double entries_moved() const;
};

SolvesProblem make_solves_problem(const Case& request, Solves routine);

/// On column-major members that follow one another. `ints` has n for each, and then an info for
/// each.
template <class T>
struct SolvesCall : SolvesProblem {
  T* a;
  T* b;
  int* ints;

  [[nodiscard]] std::int64_t a_size() const { return std::int64_t{a_rows()} * a_cols(); }
  [[nodiscard]] std::int64_t b_size() const { return std::int64_t{b_rows()} * b_cols(); }
  [[nodiscard]] int* info() const { return ints + std::int64_t{n} * batch; }
};

template <class T>
void host_lapack(const SolvesCall<T>& call);

}  // namespace gabbro::bench
