// The one description of every product, from ger to her2k, that every path takes.
#pragma once

#include <gabbro/config.hpp>
#include <gabbro/flags.hpp>
#include <gabbro/impl/core/matrix.hpp>

namespace gabbro::impl {

enum class Symmetry { General, Symmetric, Hermitian };

inline Uplo flipped(Uplo uplo) { return uplo == Uplo::Lower ? Uplo::Upper : Uplo::Lower; }

/// Its members are rows x depth. Unless General they are square, and stored as a lower triangle.
template <class T>
struct Operand {
  Batch<const T> batch;
  bool conjugated = false;
  Symmetry symmetry = Symmetry::General;

  [[nodiscard]] KOKKOS_FUNCTION bool symmetric() const { return symmetry != Symmetry::General; }
  [[nodiscard]] KOKKOS_FUNCTION bool hermitian() const {
    return is_complex<T> && symmetry == Symmetry::Hermitian;
  }

  [[nodiscard]] KOKKOS_FUNCTION Operand conjugated_if(bool wanted) const {
    return {batch, conjugated != wanted, symmetry};
  }
  [[nodiscard]] KOKKOS_FUNCTION Operand transposed() const {
    return symmetric() ? conjugated_if(hermitian()) : Operand{batch.transposed(), conjugated};
  }
  [[nodiscard]] Operand members(Index first, Index count) const {
    return {batch.members(first, count), conjugated, symmetry};
  }
  /// Of a symmetric operand, a block must be square on the diagonal or wholly on one side of it.
  [[nodiscard]] Operand block(Index i, Index k, Index rows, Index depth) const {
    if (symmetric() && i < k) {
      return {batch.transposed().block(i, k, rows, depth), conjugated != hermitian()};
    }
    return {batch.block(i, k, rows, depth), conjugated, i == k ? symmetry : Symmetry::General};
  }
};

/// op(A), for each member.
template <class T>
KOKKOS_FUNCTION Operand<T> operand(Op op, Batch<const T> a) {
  return {op == Op::NoTrans ? a : a.transposed(), op == Op::ConjTrans};
}

template <class T>
KOKKOS_FUNCTION Operand<T> operand(Op op, Matrix<const T> a) {
  return operand(op, batch_of_one(a));
}

/// W = alpha X Y^T.
template <class T>
struct Term {
  T alpha;
  Operand<T> x;
  Operand<T> y;

  [[nodiscard]] Term members(Index first, Index count) const {
    return {alpha, x.members(first, count), y.members(first, count)};
  }

  /// Some steps of the sum, taken as one of general operands.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Term steps(Index first, Index count) const {
    return {alpha,
            {x.batch.block(0, first, x.batch.first.rows, count), x.conjugated},
            {y.batch.block(0, first, y.batch.first.rows, count), y.conjugated}};
  }
};

/// The W of syrk and syr2k, op(A) op(B)^T, or of herk and her2k, op(A) op(B)^H.
template <class T>
KOKKOS_FUNCTION Term<T> rank_k_term(Symmetry symmetry, Op op, T alpha, Batch<const T> a,
                                    Batch<const T> b) {
  return {alpha, operand(op, a), operand(op, b).conjugated_if(symmetry == Symmetry::Hermitian)};
}

/// C = W + beta C. Unless General, that is on one triangle of C, and W^T or W^H may be added.
template <class T>
struct Product {
  Term<T> w;
  T beta;
  Batch<T> c;
  Symmetry symmetry = Symmetry::General;
  Uplo uplo = Uplo::Lower;
  bool adds_mirror = symmetry != Symmetry::General;

  [[nodiscard]] KOKKOS_FUNCTION Index depth() const { return w.x.batch.first.cols; }
  [[nodiscard]] KOKKOS_FUNCTION bool triangular() const { return symmetry != Symmetry::General; }
  [[nodiscard]] KOKKOS_FUNCTION bool hermitian() const {
    return is_complex<T> && symmetry == Symmetry::Hermitian;
  }

  [[nodiscard]] bool has_symmetric_operand() const { return w.x.symmetric() || w.y.symmetric(); }

  /// W^T or W^H as a term of its own.
  [[nodiscard]] KOKKOS_FUNCTION Term<T> mirror() const {
    return {conjugate_if(hermitian(), w.alpha), w.y.conjugated_if(hermitian()),
            w.x.conjugated_if(hermitian())};
  }

  /// The same kind of update, of other operands.
  [[nodiscard]] KOKKOS_FUNCTION Product with(const Term<T>& term, T factor, Batch<T> result) const {
    return {term, factor, result, symmetry, uplo, adds_mirror};
  }

  /// The same update, stated for C^T.
  [[nodiscard]] Product transposed() const {
    return {{w.alpha, w.y, w.x}, beta, c.transposed(), symmetry, flipped(uplo), adds_mirror};
  }

  /// The same update, stated for the conjugate of C.
  [[nodiscard]] Product for_conjugate() const {
    return with({conjugate(w.alpha), w.x.conjugated_if(true), w.y.conjugated_if(true)},
                conjugate(beta), c);
  }

  [[nodiscard]] Product members(Index first, Index count) const {
    return with(w.members(first, count), beta, c.members(first, count));
  }

  /// The same update, with each of its three indices running up through the memory of C or X. The
  /// reversals of a general product thus cancel in pairs.
  [[nodiscard]] Product forward() const {
    if (triangular() || has_symmetric_operand()) return *this;
    const bool rows = c.first.row_stride < 0;
    const bool cols = c.first.col_stride < 0;
    const bool inner = w.x.batch.first.col_stride < 0;
    return {{w.alpha,
             {w.x.batch.reversed(rows, inner), w.x.conjugated},
             {w.y.batch.reversed(cols, inner), w.y.conjugated}},
            beta,
            c.reversed(rows, cols)};
  }

  [[nodiscard]] KOKKOS_FUNCTION bool changes_nothing() const {
    return c.count == 0 || c.first.empty() || (beta == T(1) && (w.alpha == T(0) || depth() == 0));
  }

  /// A W of zero becomes an empty sum, so that neither X and Y nor an infinite alpha can reach C.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Product without_zero_term() const {
    if (w.alpha != T(0) && depth() > 0) return *this;
    return with(Term<T>{T(0), w.x, w.y}.steps(0, 0), beta, c);
  }

  template <class N>
  [[nodiscard]] KOKKOS_FUNCTION bool in_triangle(N i, N j) const {
    return (i - j) * (uplo == Uplo::Lower ? 1 : -1) >= 0;
  }

  /// An entry as it is stored: a Hermitian diagonal is real.
  [[nodiscard]] KOKKOS_FUNCTION T stored(T entry, bool on_diagonal) const {
    return hermitian() && on_diagonal ? T(real_part(entry)) : entry;
  }
};

}  // namespace gabbro::impl
