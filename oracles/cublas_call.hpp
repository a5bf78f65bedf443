// cuBLAS called directly, as a reference and a peer. Only CUDA builds include this.
#pragma once

#include <oracles/blas_call.hpp>

#include <cublas_v2.h>

#include <stdexcept>
#include <string>

namespace gabbro::oracle {

/// T as NVIDIA's libraries spell it.
template <class T>
using Vendor = decltype(for_scalar<T>(float(), double(), cuComplex(), cuDoubleComplex()));

template <class T>
Vendor<T>* as_vendor(T* data) {
  return reinterpret_cast<Vendor<T>*>(data);
}
template <class T>
const Vendor<T>* as_vendor(const T* data) {
  return reinterpret_cast<const Vendor<T>*>(data);
}

/// The CUDA runtime and all its libraries report success as zero.
template <class Status>
void check(Status status, const char* call) {
  if (static_cast<int>(status) == 0) return;
  throw std::runtime_error(std::string(call) + " failed with status " +
                           std::to_string(static_cast<int>(status)));
}

inline cublasSideMode_t cublas_flag(Side side) {
  return side == Side::Left ? CUBLAS_SIDE_LEFT : CUBLAS_SIDE_RIGHT;
}
template <class T>
cublasOperation_t cublas_flag(Op op) {
  if (op == Op::NoTrans) return CUBLAS_OP_N;
  return op == Op::ConjTrans && is_complex<T> ? CUBLAS_OP_C : CUBLAS_OP_T;
}

#define GABBRO_CUBLAS_AS(s, d, c, z) for_scalar<T>(cublas##s, cublas##d, cublas##c, cublas##z)
#define GABBRO_CUBLAS(name) GABBRO_CUBLAS_AS(S##name, D##name, C##name, Z##name)

/// Makes a call on device pointers, with a handle in host pointer mode. Only reductions wait.
template <class T>
Reduced cublas(cublasHandle_t handle, const BlasCall<T>& p) {
  const Extents stored = p.a_extents();
  const int lda = std::max(stored.rows, 1);
  const int ldb = std::max(p.b_extents().rows, 1);
  const int ldc = std::max(p.m, 1);
  const auto side = cublas_flag(p.side);
  const auto uplo = p.uplo == Uplo::Lower ? CUBLAS_FILL_MODE_LOWER : CUBLAS_FILL_MODE_UPPER;
  const auto op = cublas_flag<T>(p.op);
  const auto diag = p.diag == Diag::Unit ? CUBLAS_DIAG_UNIT : CUBLAS_DIAG_NON_UNIT;
  alignas(Vendor<T>) const T factors[] = {p.alpha, p.beta};
  const Real<T> real_alpha = std::real(p.alpha);
  const Real<T> real_beta = std::real(p.beta);
  const auto* alpha = as_vendor(&factors[0]);
  const auto* beta = as_vendor(&factors[1]);
  auto* a = as_vendor(p.a);
  const auto* b = as_vendor(p.b);
  auto* c = as_vendor(p.c);
  const auto run = [handle](auto routine, auto... arguments) {
    check(routine(handle, arguments...), "a call of cuBLAS");
  };

  if (p.sibling) {
    Real<T> total = 0;
    alignas(Vendor<T>) T sum{};
    if (p.is(Blas::Nrm2)) run(GABBRO_CUBLAS_AS(Sasum, Dasum, Scasum, Dzasum), p.m, a, 1, &total);
    if (p.is(Blas::Dot))
      run(GABBRO_CUBLAS_AS(Sdot, Ddot, Cdotu, Zdotu), p.m, a, 1, b, 1, as_vendor(&sum));
    if (p.is(Blas::Swap))
      run(GABBRO_CUBLAS_AS(Srot, Drot, Csrot, Zdrot), p.m, a, 1, c, 1, &real_alpha, &real_beta);
    if (p.is(Blas::Axpy)) run(GABBRO_CUBLAS(copy), p.m, a, 1, c, 1);
    if (p.is(Blas::Syrk))
      run(GABBRO_CUBLAS_AS(Ssyr, Dsyr, Cher, Zher), uplo, p.m, &real_alpha, a, 1, c, ldc);
    if (p.is(Blas::Syr2k))
      run(GABBRO_CUBLAS_AS(Ssyr2, Dsyr2, Cher2, Zher2), uplo, p.m, alpha, a, 1, b, 1, c, ldc);
    if (p.is(Blas::Trmm)) run(GABBRO_CUBLAS(trmv), uplo, op, diag, p.m, a, lda, c, 1);
    return sum + total;
  }
  switch (p.routine) {
    case Blas::Swap:
      run(GABBRO_CUBLAS(swap), p.m, a, 1, c, 1);
      break;
    case Blas::Scal:
      run(GABBRO_CUBLAS(scal), p.m, alpha, c, 1);
      break;
    case Blas::Axpy:
      run(GABBRO_CUBLAS(axpy), p.m, alpha, a, 1, c, 1);
      break;
    case Blas::Iamax: {
      int position = 0;
      run(GABBRO_CUBLAS_AS(Isamax, Idamax, Icamax, Izamax), p.m, a, 1, &position);
      return position - 1;
    }
    case Blas::Nrm2: {
      Real<T> length = 0;
      run(GABBRO_CUBLAS_AS(Snrm2, Dnrm2, Scnrm2, Dznrm2), p.m, a, 1, &length);
      return length;
    }
    case Blas::Dot: {
      alignas(Vendor<T>) T sum{};
      run(GABBRO_CUBLAS_AS(Sdot, Ddot, Cdotc, Zdotc), p.m, a, 1, b, 1, as_vendor(&sum));
      return sum;
    }
    case Blas::Gemv:
      run(GABBRO_CUBLAS(gemv), op, stored.rows, stored.cols, alpha, a, lda, b, 1, beta, c, 1);
      break;
    case Blas::Ger:
      run(p.hermitian ? GABBRO_CUBLAS_AS(Sger, Dger, Cgerc, Zgerc)
                      : GABBRO_CUBLAS_AS(Sger, Dger, Cgeru, Zgeru),
          p.m, p.n, alpha, a, 1, b, 1, c, ldc);
      break;
    case Blas::Symv:
      run(p.hermitian ? GABBRO_CUBLAS_AS(Ssymv, Dsymv, Chemv, Zhemv) : GABBRO_CUBLAS(symv), uplo,
          p.m, alpha, a, lda, b, 1, beta, c, 1);
      break;
    case Blas::Trsv:
      run(GABBRO_CUBLAS(trsv), uplo, op, diag, p.m, a, lda, c, 1);
      break;
    case Blas::Gemm:
      run(GABBRO_CUBLAS(gemm), op, cublas_flag<T>(p.op_b), p.m, p.n, p.k, alpha, a, lda, b, ldb,
          beta, c, ldc);
      break;
    case Blas::Symm:
      run(p.hermitian ? GABBRO_CUBLAS_AS(Ssymm, Dsymm, Chemm, Zhemm) : GABBRO_CUBLAS(symm), side,
          uplo, p.m, p.n, alpha, a, lda, b, ldb, beta, c, ldc);
      break;
    case Blas::Syrk:
      if (p.hermitian) {
        run(GABBRO_CUBLAS_AS(Ssyrk, Dsyrk, Cherk, Zherk), uplo, op, p.n, p.k, &real_alpha, a, lda,
            &real_beta, c, ldc);
      } else {
        run(GABBRO_CUBLAS(syrk), uplo, op, p.n, p.k, alpha, a, lda, beta, c, ldc);
      }
      break;
    case Blas::Syr2k:
      if (p.hermitian) {
        run(GABBRO_CUBLAS_AS(Ssyr2k, Dsyr2k, Cher2k, Zher2k), uplo, op, p.n, p.k, alpha, a, lda, b,
            ldb, &real_beta, c, ldc);
      } else {
        run(GABBRO_CUBLAS(syr2k), uplo, op, p.n, p.k, alpha, a, lda, b, ldb, beta, c, ldc);
      }
      break;
    case Blas::Trmm:
      run(GABBRO_CUBLAS(trmm), side, uplo, op, diag, p.m, p.n, alpha, a, lda, c, ldc, c, ldc);
      break;
    case Blas::Trsm:
      run(GABBRO_CUBLAS(trsm), side, uplo, op, diag, p.m, p.n, alpha, a, lda, c, ldc);
      break;
  }
  return 0;
}

#undef GABBRO_CUBLAS
#undef GABBRO_CUBLAS_AS

}  // namespace gabbro::oracle
