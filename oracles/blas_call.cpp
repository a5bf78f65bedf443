#include <oracles/blas_call.hpp>
#include <oracles/fortran.hpp>

namespace gabbro::oracle {

namespace {

template <class T>
Reduced host_sibling(const BlasCall<T>& p) {
  using namespace fortran;
  const char uplo = letter(p.uplo);
  if (p.is(Blas::Nrm2)) return call<Real<T>>(asum_for<T>, p.m, p.a, 1);
  if (p.is(Blas::Dot)) return call<T>(dotu_for<T>, p.m, p.a, 1, p.b, 1);
  if (p.is(Blas::Swap)) call(rot_for<T>, p.m, p.a, 1, p.c, 1, p.alpha, p.beta);
  if (p.is(Blas::Axpy)) call(copy_for<T>, p.m, p.a, 1, p.c, 1);
  if (p.is(Blas::Syrk)) call(her_for<T>, uplo, p.m, p.alpha, p.a, 1, p.c, p.m);
  if (p.is(Blas::Syr2k)) call(her2_for<T>, uplo, p.m, p.alpha, p.a, 1, p.b, 1, p.c, p.m);
  if (p.is(Blas::Trmm))
    call(trmv_for<T>, uplo, letter<T>(p.op), letter(p.diag), p.m, p.a, p.m, p.c, 1);
  return 0;
}

}  // namespace

// A complex number's address is that of its real part, which serves the routines that want one.
template <class T>
Reduced host_blas(const BlasCall<T>& p) {
  using namespace fortran;
  if (p.sibling) return host_sibling(p);
  const Extents a = p.a_extents();
  const int lda = std::max(a.rows, 1);
  const int ldb = std::max(p.b_extents().rows, 1);
  const int ldc = std::max(p.m, 1);
  const char side = letter(p.side);
  const char uplo = letter(p.uplo);
  const char op = letter<T>(p.op);
  const char diag = letter(p.diag);
  switch (p.routine) {
    case Blas::Swap:
      call(swap_for<T>, p.m, p.a, 1, p.c, 1);
      break;
    case Blas::Scal:
      call(scal_for<T>, p.m, p.alpha, p.c, 1);
      break;
    case Blas::Axpy:
      call(axpy_for<T>, p.m, p.alpha, p.a, 1, p.c, 1);
      break;
    case Blas::Iamax:
      return call<int>(iamax_for<T>, p.m, p.a, 1) - 1;
    case Blas::Nrm2:
      return call<Real<T>>(nrm2_for<T>, p.m, p.a, 1);
    case Blas::Dot:
      return call<T>(dot_for<T>, p.m, p.a, 1, p.b, 1);
    case Blas::Gemv:
      call(gemv_for<T>, op, a.rows, a.cols, p.alpha, p.a, lda, p.b, 1, p.beta, p.c, 1);
      break;
    case Blas::Ger:
      call(p.hermitian ? gerc_for<T> : geru_for<T>, p.m, p.n, p.alpha, p.a, 1, p.b, 1, p.c, ldc);
      break;
    case Blas::Symv:
      call(p.hermitian ? hemv_for<T> : symv_for<T>, uplo, p.m, p.alpha, p.a, lda, p.b, 1, p.beta,
           p.c, 1);
      break;
    case Blas::Trsv:
      call(trsv_for<T>, uplo, op, diag, p.m, p.a, lda, p.c, 1);
      break;
    case Blas::Gemm:
      call(gemm_for<T>, op, letter<T>(p.op_b), p.m, p.n, p.k, p.alpha, p.a, lda, p.b, ldb, p.beta,
           p.c, ldc);
      break;
    case Blas::Symm:
      call(p.hermitian ? hemm_for<T> : symm_for<T>, side, uplo, p.m, p.n, p.alpha, p.a, lda, p.b,
           ldb, p.beta, p.c, ldc);
      break;
    case Blas::Syrk:
      call(p.hermitian ? herk_for<T> : syrk_for<T>, uplo, op, p.n, p.k, p.alpha, p.a, lda, p.beta,
           p.c, ldc);
      break;
    case Blas::Syr2k:
      call(p.hermitian ? her2k_for<T> : syr2k_for<T>, uplo, op, p.n, p.k, p.alpha, p.a, lda, p.b,
           ldb, p.beta, p.c, ldc);
      break;
    case Blas::Trmm:
    case Blas::Trsm:
      call(p.solves() ? trsm_for<T> : trmm_for<T>, side, uplo, op, diag, p.m, p.n, p.alpha, p.a,
           lda, p.c, ldc);
      break;
  }
  return 0;
}

template Reduced host_blas(const BlasCall<float>&);
template Reduced host_blas(const BlasCall<double>&);
template Reduced host_blas(const BlasCall<std::complex<float>>&);
template Reduced host_blas(const BlasCall<std::complex<double>>&);

}  // namespace gabbro::oracle
