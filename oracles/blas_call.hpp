// A call of any BLAS routine as plain data, so that one table can drive Gabbro and its references.
#pragma once

#include <gabbro/flags.hpp>
#include <oracles/host_matrix.hpp>

namespace gabbro::oracle {

/// With vectors as matrices of one column, every routine writes an m x n matrix C or nothing, and
/// k is the length of its sums.
enum class Blas {
  Swap,   // A and C
  Scal,   // C = alpha C
  Axpy,   // C += alpha A
  Iamax,  // of A, which is m x 1 with k = m
  Nrm2,   // likewise
  Dot,    // A^H B, likewise
  Gemv,   // C = alpha op(A) B + beta C
  Ger,    // C += alpha A B^T
  Symv,   // C = alpha A B + beta C
  Trsv,   // C = op(A)^-1 C
  Gemm,
  Symm,
  Syrk,
  Syr2k,
  Trmm,  // C is BLAS's B
  Trsm,  // likewise
};

inline bool in_triangle(Uplo uplo, Index i, Index j) {
  return uplo == Uplo::Lower ? i >= j : i <= j;
}

struct Extents {
  int rows = 0;
  int cols = 0;
};

struct BlasProblem {
  Blas routine;
  bool hermitian = false;  // turns ger into gerc, and symv to syr2k into hemv to her2k
  int m = 0;
  int n = 1;
  int k = 1;
  Side side = Side::Left;
  Uplo uplo = Uplo::Lower;
  Op op = Op::NoTrans;
  Op op_b = Op::NoTrans;  // gemm's second
  Diag diag = Diag::NonUnit;
  /// Turns swap into rot, axpy into copy, nrm2 into asum, dot into dotu, and syrk, syr2k and trmm
  /// on vectors into syr, syr2 and trmv. The factors must be those that these imply. Those of rot
  /// are real, with its cosine in alpha.
  bool sibling = false;

  [[nodiscard]] bool reduces() const { return is(Blas::Iamax, Blas::Nrm2, Blas::Dot); }
  [[nodiscard]] bool solves() const { return is(Blas::Trsv, Blas::Trsm); }
  [[nodiscard]] bool a_is_triangular() const { return solves() || is(Blas::Trmm); }
  [[nodiscard]] bool a_is_symmetric() const { return is(Blas::Symv, Blas::Symm); }
  [[nodiscard]] bool c_is_symmetric() const { return is(Blas::Syrk, Blas::Syr2k); }

  // How the operands are stored. One that the routine does not take is empty.
  [[nodiscard]] Extents a_extents() const {
    if (is(Blas::Scal)) return {};
    if (reduces()) return {m, 1};
    if (a_is_triangular() || a_is_symmetric()) return {k, k};
    return before(op, m, k);
  }
  [[nodiscard]] Extents b_extents() const {
    if (is(Blas::Syr2k, Blas::Dot)) return a_extents();
    if (is(Blas::Ger)) return {n, 1};
    if (a_is_symmetric()) return {m, n};
    return is(Blas::Gemv, Blas::Gemm) ? before(op_b, k, n) : Extents{};
  }
  [[nodiscard]] Extents c_extents() const { return reduces() ? Extents{} : Extents{m, n}; }

  template <class... Routines>
  [[nodiscard]] bool is(Routines... routines) const {
    return ((routine == routines) || ...);
  }

 private:
  static Extents before(Op applied, int rows, int cols) {
    return applied == Op::NoTrans ? Extents{rows, cols} : Extents{cols, rows};
  }
};

/// Operands are column-major without padding. Where BLAS wants a real factor, the real part counts.
template <class T>
struct BlasCall : BlasProblem {
  T alpha;
  T beta;
  T* a;
  const T* b;
  T* c;
};

/// What a reduction returns, iamax counting from 0. Zero for the other routines.
using Reduced = std::complex<double>;

/// Makes the call `p` with the BLAS that was linked.
template <class T>
Reduced host_blas(const BlasCall<T>& p);

}  // namespace gabbro::oracle
