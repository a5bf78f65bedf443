// The one description of trsv, trsm and trmm that every path takes.
#pragma once

#include <gabbro/impl/core/product.hpp>

namespace gabbro::impl {

enum class Action { Multiply, Solve };

/// B = alpha L B, or B = alpha L^-1 B, for a lower triangular L.
template <class T>
struct Triangular {
  Action action;
  T alpha;
  Matrix<const T> l;
  bool conjugated;
  Diag diag;
  Matrix<T> b;
  /// On a GPU, these may be the first of a uniform batch.
  Index count = 1;
  Index l_stride = 0;
  Index b_stride = 0;

  [[nodiscard]] KOKKOS_FUNCTION Batch<const T> all_l() const { return {l, count, l_stride}; }
  [[nodiscard]] KOKKOS_FUNCTION Batch<T> all_b() const { return {b, count, b_stride}; }

  /// The problem of the diagonal block that starts at row `first`.
  [[nodiscard]] Triangular part(Index first, Index rows, T factor) const {
    return {action,     factor,   l.block(first, first, rows, rows),
            conjugated, diag,     b.row_range(first, rows),
            count,      l_stride, b_stride};
  }

  /// The same problem, stated for the conjugate of B.
  [[nodiscard]] Triangular for_conjugate() const {
    return {action, conjugate(alpha), l, !conjugated, diag, b, count, l_stride, b_stride};
  }
};

/// The right side is the left side of the transposes, and an upper triangle is a lower one read
/// backwards.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION Triangular<T> as_triangular(Action action, Side side, Uplo uplo, Op op,
                                                        Diag diag, T alpha, Matrix<const T> a,
                                                        Matrix<T> b) {
  const bool transposed = (op != Op::NoTrans) != (side == Side::Right);
  const bool upper = (uplo == Uplo::Upper) != transposed;
  return {action,
          alpha,
          (transposed ? a.transposed() : a).reversed(upper, upper),
          op == Op::ConjTrans,
          diag,
          (side == Side::Right ? b.transposed() : b).reversed(upper, false)};
}

/// B = op(A)^-1 B for each member.
template <class T>
Triangular<T> as_triangular_solves(Uplo uplo, Op op, Diag diag, Batch<const T> a, Batch<T> b) {
  Triangular<T> all =
      as_triangular(Action::Solve, Side::Left, uplo, op, diag, T(1), a.first, b.first);
  all.count = b.count;
  all.l_stride = a.stride;
  all.b_stride = b.stride;
  return all;
}

}  // namespace gabbro::impl
