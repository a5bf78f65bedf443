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

  /// The problem of the diagonal block that starts at row `first`.
  [[nodiscard]] Triangular part(Index first, Index count, T factor) const {
    return {action,     factor, l.block(first, first, count, count),
            conjugated, diag,   b.row_range(first, count)};
  }

  /// The same problem, stated for the conjugate of B.
  [[nodiscard]] Triangular for_conjugate() const {
    return {action, conjugate(alpha), l, !conjugated, diag, b};
  }
};

/// The right side is the left side of the transposes, and an upper triangle is a lower one read
/// backwards.
template <class T>
KOKKOS_FUNCTION Triangular<T> as_triangular(Action action, Side side, Uplo uplo, Op op, Diag diag,
                                            T alpha, Matrix<const T> a, Matrix<T> b) {
  const bool transposed = (op != Op::NoTrans) != (side == Side::Right);
  const bool upper = (uplo == Uplo::Upper) != transposed;
  return {action,
          alpha,
          (transposed ? a.transposed() : a).reversed(upper, upper),
          op == Op::ConjTrans,
          diag,
          (side == Side::Right ? b.transposed() : b).reversed(upper, false)};
}

}  // namespace gabbro::impl
