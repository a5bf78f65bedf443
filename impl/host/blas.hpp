// The system's BLAS, for large level 3 calls. Level 2 runs at the speed of memory without it.
#pragma once

#include <gabbro/config.hpp>
#include <gabbro/impl/core/blas_call.hpp>
#include <gabbro/impl/host/tuning.hpp>

#include <dlfcn.h>

#include <algorithm>
#include <limits>
#include <string_view>

namespace gabbro::impl::host {

// Fortran takes everything by address, followed by the length of each string. Any BLAS in the
// process may answer to these names. Where the low half of an integer comes first, one of 64 bits
// reads the same to a BLAS that expects 32.
namespace fortran {
using Flag = const char*;
using Size = const Index*;
using In = const void*;
using Length = std::size_t;

using Gemm = void(Flag, Flag, Size, Size, Size, In, In, Size, In, Size, In, void*, Size, Length,
                  Length);
using TwoInputs = void(Flag, Flag, Size, Size, In, In, Size, In, Size, In, void*, Size, Length,
                       Length);
using RankK = void(Flag, Flag, Size, Size, In, In, Size, In, void*, Size, Length, Length);
using InPlace = void(Flag, Flag, Flag, Flag, Size, Size, In, In, Size, void*, Size, Length, Length,
                     Length, Length);

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {
Gemm sgemm_, dgemm_, cgemm_, zgemm_;
TwoInputs ssymm_, dsymm_, csymm_, zsymm_, chemm_, zhemm_;
TwoInputs ssyr2k_, dsyr2k_, csyr2k_, zsyr2k_, cher2k_, zher2k_;
RankK ssyrk_, dsyrk_, csyrk_, zsyrk_, cherk_, zherk_;
InPlace strmm_, dtrmm_, ctrmm_, ztrmm_;
}
// NOLINTEND(readability-identifier-naming)
}  // namespace fortran

/// The BLAS brings its own threads, so it does not serve Serial beside a threaded space.
template <class Exec>
inline constexpr bool has_blas =
    GABBRO_HAS_HOST_BLAS && std::is_same_v<Exec, Kokkos::DefaultHostExecutionSpace>;

/// Whether the BLAS can use all of Exec's cores without a second pool of threads. Idle threads of
/// one pool spin on the cores of the other, and those started by a bound thread share its core.
/// Only OpenBLAS tells how it runs. Any other is trusted where Kokkos has a single thread.
template <class Exec>
bool blas_suits_threads() {
  using Query = int (*)();
  static const auto model = reinterpret_cast<Query>(dlsym(RTLD_DEFAULT, "openblas_get_parallel"));
  static const auto threads =
      reinterpret_cast<Query>(dlsym(RTLD_DEFAULT, "openblas_get_num_threads"));
  constexpr int openmp_model = 2;
  const std::string_view space = Exec::name();
  const int concurrency = Exec().concurrency();
  if (space == "Serial" || model == nullptr || threads == nullptr) return concurrency == 1;
  if (space == "OpenMP" && model() == openmp_model) return threads() >= concurrency;
  return concurrency == 1 && threads() == 1;
}

/// A batch is better shared by members, and a thin product by rows or depth, than a BLAS would.
template <class T>
bool is_large(const Product<T>& product) {
  const Matrix<T>& c = product.c.first;
  return product.c.count == 1 &&
         std::min({c.rows, c.cols, product.depth()}) >= tuning::host_blas_side;
}

template <class T>
bool is_large(const Triangular<T>& problem) {
  return smaller(problem.b.rows, problem.b.cols) >= tuning::host_blas_side;
}

template <class T>
bool fits_fortran(const BlasCall<T>& call) {
  return std::max({call.m, call.n, call.k, call.a.ld, call.b.ld, call.c.ld}) <=
         std::numeric_limits<int>::max();
}

/// Makes a level 3 call, for one member, that fits Fortran. It leaves `conjugates_c` to the caller.
template <class T>
void call_blas(const BlasCall<T>& call) {
  using namespace fortran;
  const auto flag = [](Op op) { return op == Op::NoTrans ? "N" : op == Op::Trans ? "T" : "C"; };
  const Flag op = flag(call.a.op);
  const Flag uplo = call.uplo == Uplo::Lower ? "L" : "U";
  const Flag side = call.side == Side::Left ? "L" : "R";
  const Flag diag = call.diag == Diag::Unit ? "U" : "N";
  const Index m = call.m;
  const Index n = call.n;
  const Index k = call.k;
  const Index lda = call.a.ld;
  const Index ldb = call.b.ld;
  const Index ldc = call.c.ld;
  // Where a Hermitian routine wants a real coefficient, it finds the real part at the same address.
  const T* const alpha = &call.alpha;
  const T* const beta = &call.beta;
  const T* const a = call.a.data;
  const T* const b = call.b.data;
  T* const c = call.c.data;

  // A BLAS may let a NaN in the imaginary part of a Hermitian diagonal spread to the real part.
  if (call.hermitian && call.routine != BlasRoutine::Symm && call.beta != T(0)) {
    for (Index i = 0; i < n; ++i) c[i * ldc + i] = real_part(c[i * ldc + i]);
  }

  if (call.routine == BlasRoutine::Gemm) {
    for_scalar<T>(sgemm_, dgemm_, cgemm_, zgemm_)(op, flag(call.b.op), &m, &n, &k, alpha, a, &lda,
                                                  b, &ldb, beta, c, &ldc, 1, 1);
  } else if (call.routine == BlasRoutine::Symm) {
    const auto routine = call.hermitian ? for_scalar<T>(ssymm_, dsymm_, chemm_, zhemm_)
                                        : for_scalar<T>(ssymm_, dsymm_, csymm_, zsymm_);
    routine(side, uplo, &m, &n, alpha, a, &lda, b, &ldb, beta, c, &ldc, 1, 1);
  } else if (call.routine == BlasRoutine::Syrk) {
    const auto routine = call.hermitian ? for_scalar<T>(ssyrk_, dsyrk_, cherk_, zherk_)
                                        : for_scalar<T>(ssyrk_, dsyrk_, csyrk_, zsyrk_);
    routine(uplo, op, &n, &k, alpha, a, &lda, beta, c, &ldc, 1, 1);
  } else if (call.routine == BlasRoutine::Syr2k) {
    const auto routine = call.hermitian ? for_scalar<T>(ssyr2k_, dsyr2k_, cher2k_, zher2k_)
                                        : for_scalar<T>(ssyr2k_, dsyr2k_, csyr2k_, zsyr2k_);
    routine(uplo, op, &n, &k, alpha, a, &lda, b, &ldb, beta, c, &ldc, 1, 1);
  } else {
    const auto routine = for_scalar<T>(strmm_, dtrmm_, ctrmm_, ztrmm_);
    routine(side, uplo, op, diag, &m, &n, alpha, a, &lda, c, &ldc, 1, 1, 1, 1);
  }
}

}  // namespace gabbro::impl::host
