// Gabbro's BLAS under the Fortran names. Each macro defines `symbol` by a call of `routine`.
#include "shim.hpp"

#include <gabbro/blas.hpp>

#include <bit>

namespace gabbro::shim {

#define GABBRO_ENTRY const Entry entry(__func__)

#define GABBRO_SWAP(symbol, T)                                          \
  void symbol(Size n, T* x, Size incx, T* y, Size incy) {               \
    GABBRO_ENTRY;                                                       \
    swap(Exec(), Vector(x, n, incx).view(), Vector(y, n, incy).view()); \
  }

// With both increments 0, BLAS stores one entry again and again, which Gabbro refuses.
#define GABBRO_COPY(symbol, T)                                                  \
  void symbol(Size n, T* x, Size incx, T* y, Size incy) {                       \
    GABBRO_ENTRY;                                                               \
    const int size = *incx == 0 && *incy == 0 ? std::min(*n, 1) : *n;           \
    copy(Exec(), Vector(x, &size, incx).view(), Vector(y, &size, incy).view()); \
  }

#define GABBRO_SCAL(symbol, T)                           \
  void symbol(Size n, const T* alpha, T* x, Size incx) { \
    GABBRO_ENTRY;                                        \
    scal(Exec(), *alpha, Vector(x, n, incx).view());     \
  }

#define GABBRO_AXPY(symbol, T)                                                  \
  void symbol(Size n, const T* alpha, T* x, Size incx, T* y, Size incy) {       \
    GABBRO_ENTRY;                                                               \
    axpy(Exec(), *alpha, Vector(x, n, incx).view(), Vector(y, n, incy).view()); \
  }

#define GABBRO_IAMAX(symbol, T)                                            \
  int symbol(Size n, T* x, Size incx) {                                    \
    GABBRO_ENTRY;                                                          \
    return static_cast<int>(iamax(Exec(), Vector(x, n, incx).view())) + 1; \
  }

#define GABBRO_NRM2(symbol, T, routine)                \
  impl::Real<T> symbol(Size n, T* x, Size incx) {      \
    GABBRO_ENTRY;                                      \
    return routine(Exec(), Vector(x, n, incx).view()); \
  }

#define GABBRO_DOT(symbol, T, Returned, routine)                                \
  Returned symbol(Size n, T* x, Size incx, T* y, Size incy) {                   \
    GABBRO_ENTRY;                                                               \
    return std::bit_cast<Returned>(                                             \
        routine(Exec(), Vector(x, n, incx).view(), Vector(y, n, incy).view())); \
  }

// With an empty inner dimension Gabbro scales y by beta, and BLAS does not.
#define GABBRO_GEMV(symbol, T)                                                                  \
  void symbol(Flag op, Size m, Size n, const T* alpha, const T* a, Size lda, T* x, Size incx,   \
              const T* beta, T* y, Size incy) {                                                 \
    GABBRO_ENTRY;                                                                               \
    const Size inner = is(op, 'N') ? n : m;                                                     \
    if (*inner == 0) return;                                                                    \
    gemv(Exec(), as_op(op), *alpha, matrix(a, m, n, lda), Vector(x, inner, incx).view(), *beta, \
         Vector(y, is(op, 'N') ? m : n, incy).view());                                          \
  }

#define GABBRO_GER(symbol, T, routine)                                                            \
  void symbol(Size m, Size n, const T* alpha, T* x, Size incx, T* y, Size incy, T* a, Size lda) { \
    GABBRO_ENTRY;                                                                                 \
    routine(Exec(), *alpha, Vector(x, m, incx).view(), Vector(y, n, incy).view(),                 \
            matrix(a, m, n, lda));                                                                \
  }

#define GABBRO_ROT(symbol, T)                                                     \
  void symbol(Size n, T* x, Size incx, T* y, Size incy, const T* c, const T* s) { \
    GABBRO_ENTRY;                                                                 \
    rot(Exec(), Vector(x, n, incx).view(), Vector(y, n, incy).view(), *c, *s);    \
  }

#define GABBRO_SYR(symbol, T, routine)                                                          \
  void symbol(Flag uplo, Size n, const impl::Real<T>* alpha, T* x, Size incx, T* a, Size lda) { \
    GABBRO_ENTRY;                                                                               \
    routine(Exec(), as_uplo(uplo), *alpha, Vector(x, n, incx).view(), matrix(a, n, n, lda));    \
  }

#define GABBRO_SYR2(symbol, T, routine)                                                          \
  void symbol(Flag uplo, Size n, const T* alpha, T* x, Size incx, T* y, Size incy, T* a,         \
              Size lda) {                                                                        \
    GABBRO_ENTRY;                                                                                \
    routine(Exec(), as_uplo(uplo), *alpha, Vector(x, n, incx).view(), Vector(y, n, incy).view(), \
            matrix(a, n, n, lda));                                                               \
  }

#define GABBRO_SYMV(symbol, T, routine)                                                            \
  void symbol(Flag uplo, Size n, const T* alpha, const T* a, Size lda, T* x, Size incx,            \
              const T* beta, T* y, Size incy) {                                                    \
    GABBRO_ENTRY;                                                                                  \
    routine(Exec(), as_uplo(uplo), *alpha, matrix(a, n, n, lda), Vector(x, n, incx).view(), *beta, \
            Vector(y, n, incy).view());                                                            \
  }

#define GABBRO_TRSV(symbol, T, routine)                                                       \
  void symbol(Flag uplo, Flag op, Flag diag, Size n, const T* a, Size lda, T* x, Size incx) { \
    GABBRO_ENTRY;                                                                             \
    routine(Exec(), as_uplo(uplo), as_op(op), as_diag(diag), matrix(a, n, n, lda),            \
            Vector(x, n, incx).view());                                                       \
  }

#define GABBRO_GEMM(symbol, T)                                                                    \
  void symbol(Flag op_a, Flag op_b, Size m, Size n, Size k, const T* alpha, const T* a, Size lda, \
              const T* b, Size ldb, const T* beta, T* c, Size ldc) {                              \
    GABBRO_ENTRY;                                                                                 \
    gemm(Exec(), as_op(op_a), as_op(op_b), *alpha, matrix(a, m, k, lda, op_a),                    \
         matrix(b, k, n, ldb, op_b), *beta, matrix(c, m, n, ldc));                                \
  }

#define GABBRO_SYMM(symbol, T, routine)                                                   \
  void symbol(Flag side, Flag uplo, Size m, Size n, const T* alpha, const T* a, Size lda, \
              const T* b, Size ldb, const T* beta, T* c, Size ldc) {                      \
    GABBRO_ENTRY;                                                                         \
    const Size k = is(side, 'L') ? m : n;                                                 \
    routine(Exec(), as_side(side), as_uplo(uplo), *alpha, matrix(a, k, k, lda),           \
            matrix(b, m, n, ldb), *beta, matrix(c, m, n, ldc));                           \
  }

#define GABBRO_SYRK(symbol, T, routine, Factor)                                              \
  void symbol(Flag uplo, Flag op, Size n, Size k, const Factor* alpha, const T* a, Size lda, \
              const Factor* beta, T* c, Size ldc) {                                          \
    GABBRO_ENTRY;                                                                            \
    routine(Exec(), as_uplo(uplo), as_op(op), *alpha, matrix(a, n, k, lda, op), *beta,       \
            matrix(c, n, n, ldc));                                                           \
  }

#define GABBRO_SYR2K(symbol, T, routine, Beta)                                          \
  void symbol(Flag uplo, Flag op, Size n, Size k, const T* alpha, const T* a, Size lda, \
              const T* b, Size ldb, const Beta* beta, T* c, Size ldc) {                 \
    GABBRO_ENTRY;                                                                       \
    routine(Exec(), as_uplo(uplo), as_op(op), *alpha, matrix(a, n, k, lda, op),         \
            matrix(b, n, k, ldb, op), *beta, matrix(c, n, n, ldc));                     \
  }

#define GABBRO_TRMM(symbol, T, routine)                                                 \
  void symbol(Flag side, Flag uplo, Flag op, Flag diag, Size m, Size n, const T* alpha, \
              const T* a, Size lda, T* b, Size ldb) {                                   \
    GABBRO_ENTRY;                                                                       \
    const Size k = is(side, 'L') ? m : n;                                               \
    routine(Exec(), as_side(side), as_uplo(uplo), as_op(op), as_diag(diag), *alpha,     \
            matrix(a, k, k, lda), matrix(b, m, n, ldb));                                \
  }

#define GABBRO_ANY_SCALAR(p, T)        \
  GABBRO_SWAP(p##swap_, T)             \
  GABBRO_COPY(p##copy_, T)             \
  GABBRO_SCAL(p##scal_, T)             \
  GABBRO_AXPY(p##axpy_, T)             \
  GABBRO_IAMAX(i##p##amax_, T)         \
  GABBRO_GEMV(p##gemv_, T)             \
  GABBRO_TRSV(p##trsv_, T, trsv)       \
  GABBRO_TRSV(p##trmv_, T, trmv)       \
  GABBRO_GEMM(p##gemm_, T)             \
  GABBRO_SYMM(p##symm_, T, symm)       \
  GABBRO_SYRK(p##syrk_, T, syrk, T)    \
  GABBRO_SYR2K(p##syr2k_, T, syr2k, T) \
  GABBRO_TRMM(p##trmm_, T, trmm)       \
  GABBRO_TRMM(p##trsm_, T, trsm)

#define GABBRO_REAL(p, R)        \
  GABBRO_ANY_SCALAR(p, R)        \
  GABBRO_NRM2(p##nrm2_, R, nrm2) \
  GABBRO_NRM2(p##asum_, R, asum) \
  GABBRO_ROT(p##rot_, R)         \
  GABBRO_SYR(p##syr_, R, syr)    \
  GABBRO_SYR2(p##syr2_, R, syr2) \
  GABBRO_DOT(p##dot_, R, R, dot) \
  GABBRO_GER(p##ger_, R, ger)    \
  GABBRO_SYMV(p##symv_, R, symv)

#define GABBRO_COMPLEX(p, real_p, R)                         \
  GABBRO_ANY_SCALAR(p, Kokkos::complex<R>)                   \
  GABBRO_NRM2(real_p##p##nrm2_, Kokkos::complex<R>, nrm2)    \
  GABBRO_NRM2(real_p##p##asum_, Kokkos::complex<R>, asum)    \
  GABBRO_SYR(p##her_, Kokkos::complex<R>, her)               \
  GABBRO_SYR2(p##her2_, Kokkos::complex<R>, her2)            \
  GABBRO_DOT(p##dotc_, Kokkos::complex<R>, _Complex R, dot)  \
  GABBRO_DOT(p##dotu_, Kokkos::complex<R>, _Complex R, dotu) \
  GABBRO_GER(p##gerc_, Kokkos::complex<R>, gerc)             \
  GABBRO_GER(p##geru_, Kokkos::complex<R>, geru)             \
  GABBRO_SYMV(p##hemv_, Kokkos::complex<R>, hemv)            \
  GABBRO_SYMM(p##hemm_, Kokkos::complex<R>, hemm)            \
  GABBRO_SYRK(p##herk_, Kokkos::complex<R>, herk, R)         \
  GABBRO_SYR2K(p##her2k_, Kokkos::complex<R>, her2k, R)

// NOLINTBEGIN(readability-identifier-naming): BLAS's symbols
extern "C" {
#ifdef GABBRO_SHIM_s
GABBRO_REAL(s, float)
#endif
#ifdef GABBRO_SHIM_d
GABBRO_REAL(d, double)
#endif
#ifdef GABBRO_SHIM_c
GABBRO_COMPLEX(c, s, float)
#endif
#ifdef GABBRO_SHIM_z
GABBRO_COMPLEX(z, d, double)
#endif
}
// NOLINTEND(readability-identifier-naming)

}  // namespace gabbro::shim
