// A call of a QR or QL routine as plain data, which Gabbro, LAPACK and the CUDA peers all take.
#pragma once

#include <oracles/blas_call.hpp>

namespace gabbro::bench {

struct Case;

enum class Orthogonal {
  Factor,        // geqrf: A is m x n
  Apply,         // ormqr: C is m x n, and A has k reflectors
  Generate,      // orgqr: A is m x n
  LeastSquares,  // gels: A is m x n, and C is its B, with k columns
};

struct OrthogonalProblem {
  Orthogonal routine;
  bool ql;
  bool batched;
  int batch;
  int m;
  int n;
  int k;
  Side side;
  Op op;  // NoTrans or ConjTrans

  [[nodiscard]] oracle::Extents a_extents() const {
    if (routine == Orthogonal::Apply) return {side == Side::Left ? m : n, k};
    return {m, n};
  }
  [[nodiscard]] oracle::Extents c_extents() const {
    if (routine == Orthogonal::LeastSquares) return {std::max(m, n), k};
    return routine == Orthogonal::Apply ? oracle::Extents{m, n} : oracle::Extents{};
  }
  [[nodiscard]] int reflectors() const { return std::min(a_extents().rows, a_extents().cols); }

  /// The factorization that gives this call its A and tau.
  [[nodiscard]] OrthogonalProblem factorization() const {
    const auto [rows, cols] = a_extents();
    return {Orthogonal::Factor, ql, batched, batch, rows, cols, 0, Side::Left, Op::NoTrans};
  }
};

/// Members are column-major without padding.
template <class T>
struct OrthogonalCall : OrthogonalProblem {
  T* a;
  T* tau;
  T* c;
};

/// Throws std::invalid_argument if the shape has more reflectors than rows.
OrthogonalProblem make_orthogonal_problem(const Case& request, Orthogonal routine);

/// Multiplications and additions of scalars, to leading order.
double operations(const OrthogonalProblem& problem);
double entries_moved(const OrthogonalProblem& problem);

/// Runs LAPACK, on a batch in a parallel loop. Its workspace is kept from call to call.
template <class T>
void host_lapack(const OrthogonalCall<T>& call);

}  // namespace gabbro::bench
