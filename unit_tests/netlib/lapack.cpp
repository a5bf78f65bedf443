// Gabbro's factorizations under LAPACK's names. Each macro defines `symbol` by a call of `routine`.
#include "lu.hpp"
#include "shim.hpp"
#include "solves.hpp"

#include <gabbro/orthogonal.hpp>

namespace gabbro::shim {

// Gabbro keeps its own workspace, so one entry is the answer to a query for its size.
template <class T>
bool answers_query(T* work, Size lwork, int* info) {
  *info = 0;
  *work = 1;
  return *lwork == -1;
}

#define GABBRO_FACTOR(symbol, T, routine)                                               \
  void symbol(Size m, Size n, T* a, Size lda, T* tau, T* work, Size lwork, int* info) { \
    if (answers_query(work, lwork, info)) return;                                       \
    const Entry entry(__func__);                                                        \
    routine(Exec(), matrix(a, m, n, lda), contiguous(tau, std::min(*m, *n)));           \
  }

#define GABBRO_APPLY(symbol, T, routine)                                                      \
  void symbol(Flag side, Flag op, Size m, Size n, Size k, const T* a, Size lda, const T* tau, \
              T* c, Size ldc, T* work, Size lwork, int* info) {                               \
    if (answers_query(work, lwork, info)) return;                                             \
    const Entry entry(__func__);                                                              \
    routine(Exec(), as_side(side), as_op(op), matrix(a, is(side, 'L') ? m : n, k, lda),       \
            contiguous(tau, *k), matrix(c, m, n, ldc));                                       \
  }

#define GABBRO_FORM(symbol, T, routine)                                                  \
  void symbol(Size m, Size n, Size k, T* a, Size lda, const T* tau, T* work, Size lwork, \
              int* info) {                                                               \
    if (answers_query(work, lwork, info)) return;                                        \
    const Entry entry(__func__);                                                         \
    routine(Exec(), matrix(a, m, n, lda), contiguous(tau, *k));                          \
  }

#define GABBRO_LU(p, T)                                                                       \
  void p##getrf_(Size m, Size n, T* a, Size lda, int* pivots, int* info) {                    \
    lapack_getrf(__func__, matrix(a, m, n, lda), contiguous(pivots, std::min(*m, *n)), info); \
  }                                                                                           \
  void p##getrs_(Flag op, Size n, Size k, const T* lu, Size lda, const int* pivots, T* b,     \
                 Size ldb, int* info) {                                                       \
    *info = 0;                                                                                \
    lapack_getrs(__func__, as_op(op), matrix(lu, n, n, lda), pivots, matrix(b, n, k, ldb));   \
  }                                                                                           \
  void p##gesv_(Size n, Size k, T* a, Size lda, int* pivots, T* b, Size ldb, int* info) {     \
    lapack_gesv(__func__, matrix(a, n, n, lda), contiguous(pivots, *n), matrix(b, n, k, ldb), \
                info);                                                                        \
  }                                                                                           \
  void p##laswp_(Size n, T* a, Size lda, Size first, Size last, const int* pivots,            \
                 Size increment) {                                                            \
    const Entry entry(__func__);                                                              \
    const std::vector<int> forward = forward_pivots(*first, *last, pivots, *increment);       \
    const auto m = static_cast<int>(forward.size());                                          \
    laswp(Exec(), matrix(a, &m, n, lda), contiguous(forward.data(), m));                      \
  }

#define GABBRO_SOLVES(p, T)                                                                       \
  void p##potrf_(Flag uplo, Size n, T* a, Size lda, int* info) {                                  \
    lapack_potrf(__func__, as_uplo(uplo), matrix(a, n, n, lda), info);                            \
  }                                                                                               \
  void p##potrs_(Flag uplo, Size n, Size k, const T* a, Size lda, T* b, Size ldb, int* info) {    \
    *info = 0;                                                                                    \
    lapack_potrs(__func__, as_uplo(uplo), matrix(a, n, n, lda), matrix(b, n, k, ldb));            \
  }                                                                                               \
  void p##posv_(Flag uplo, Size n, Size k, T* a, Size lda, T* b, Size ldb, int* info) {           \
    lapack_posv(__func__, as_uplo(uplo), matrix(a, n, n, lda), matrix(b, n, k, ldb), info);       \
  }                                                                                               \
  void p##gbtrf_(Size m, Size n, Size kl, Size ku, T* ab, Size ldab, int* pivots, int* info) {    \
    const Entry entry(__func__);                                                                  \
    *info = lapack_gbtrf(*m, *kl, *ku, band(ab, *kl, *ku, n, ldab), pivots);                      \
  }                                                                                               \
  void p##gbtrs_(Flag op, Size n, Size kl, Size ku, Size k, const T* ab, Size ldab,               \
                 const int* pivots, T* b, Size ldb, int* info) {                                  \
    const Entry entry(__func__);                                                                  \
    *info = 0;                                                                                    \
    lapack_gbtrs(as_op(op), *kl, *ku, band(ab, *kl, *ku, n, ldab), pivots, matrix(b, n, k, ldb)); \
  }                                                                                               \
  void p##gbsv_(Size n, Size kl, Size ku, Size k, T* ab, Size ldab, int* pivots, T* b, Size ldb,  \
                int* info) {                                                                      \
    const Entry entry(__func__);                                                                  \
    batched::gbsv(Exec(), *kl, *ku, batch_of_one(band(ab, *kl, *ku, n, ldab)),                    \
                  batch_of_one(contiguous(pivots, *n)), batch_of_one(matrix(b, n, k, ldb)),       \
                  contiguous(info, 1));                                                           \
    count_from_one(contiguous(pivots, *n));                                                       \
  }

#define GABBRO_LAPACK(p, T, orm, org)   \
  GABBRO_SOLVES(p, T)                   \
  GABBRO_LU(p, T)                       \
  GABBRO_FACTOR(p##geqrf_, T, geqrf)    \
  GABBRO_FACTOR(p##geqlf_, T, geqlf)    \
  GABBRO_APPLY(p##orm##qr_, T, orm##qr) \
  GABBRO_APPLY(p##orm##ql_, T, orm##ql) \
  GABBRO_FORM(p##org##qr_, T, org##qr)  \
  GABBRO_FORM(p##org##ql_, T, org##ql)

// NOLINTBEGIN(readability-identifier-naming): LAPACK's symbols
extern "C" {
#ifdef GABBRO_SHIM_s
GABBRO_LAPACK(s, float, orm, org)
#endif
#ifdef GABBRO_SHIM_d
GABBRO_LAPACK(d, double, orm, org)
#endif
#ifdef GABBRO_SHIM_c
GABBRO_LAPACK(c, Kokkos::complex<float>, unm, ung)
#endif
#ifdef GABBRO_SHIM_z
GABBRO_LAPACK(z, Kokkos::complex<double>, unm, ung)
#endif
}
// NOLINTEND(readability-identifier-naming)

}  // namespace gabbro::shim
