#define GABBRO_ROUTINE_AS(real, complex)                                       \
  for_scalar<T>(cublasS##real##_64, cublasD##real##_64, cublasC##complex##_64, \
                cublasZ##complex##_64)
#include <cublas_v2.h>

#include <gabbro/impl/device/cuda_hip/blas.hpp>

#include <algorithm>
#include <cstdlib>
#include <limits>
#include <string_view>

namespace gabbro::impl::device {
namespace {

/// With these, cuBLAS computes in TF32 or by emulation, unless its handle is pedantic. That mode
/// also forgoes some fast kernels, so it is kept for them.
bool environment_lowers_precision() {
  const auto names = {"NVIDIA_TF32_OVERRIDE", "CUBLAS_EMULATE_SINGLE_PRECISION",
                      "CUBLAS_EMULATE_DOUBLE_PRECISION"};
  return std::any_of(names.begin(), names.end(), [](const char* name) {
    const char* const value = std::getenv(name);
    return value != nullptr && std::string_view(value) != "0";
  });
}

struct Cublas {
  using Handle = cublasHandle_t;
  template <class T>
  using Scalar = decltype(for_scalar<T>(float{}, double{}, cuComplex{}, cuDoubleComplex{}));

  static cublasOperation_t flag(Op op) {
    if (op == Op::NoTrans) return CUBLAS_OP_N;
    return op == Op::Trans ? CUBLAS_OP_T : CUBLAS_OP_C;
  }
  static cublasFillMode_t flag(Uplo uplo) {
    return uplo == Uplo::Lower ? CUBLAS_FILL_MODE_LOWER : CUBLAS_FILL_MODE_UPPER;
  }
  static cublasSideMode_t flag(Side side) {
    return side == Side::Left ? CUBLAS_SIDE_LEFT : CUBLAS_SIDE_RIGHT;
  }
  static cublasDiagType_t flag(Diag diag) {
    return diag == Diag::Unit ? CUBLAS_DIAG_UNIT : CUBLAS_DIAG_NON_UNIT;
  }

  template <class T>
  static auto batched_gemm() {
    return GABBRO_ROUTINE_AS(gemmStridedBatched, gemmStridedBatched);
  }

  static std::shared_ptr<cublasContext> create() {
    Handle handle = nullptr;
    check(cublasCreate(&handle));
    std::shared_ptr<cublasContext> owner(handle, cublasDestroy);
    if (environment_lowers_precision()) check(cublasSetMathMode(handle, CUBLAS_PEDANTIC_MATH));
    return owner;
  }

  // In this order: setting a stream drops the workspace.
  static void attach(Handle handle, Stream stream, void* memory, std::size_t bytes) {
    check(cublasSetStream(handle, stream));
    check(cublasSetWorkspace(handle, memory, bytes));
  }

  static bool declines(cublasStatus_t status) { return status == CUBLAS_STATUS_NOT_SUPPORTED; }

  static void check(cublasStatus_t status) {
    if (status == CUBLAS_STATUS_SUCCESS) return;
    throw std::runtime_error(std::string("gabbro: cuBLAS failed: ") +
                             cublasGetStatusString(status));
  }
};

}  // namespace

template <class T>
bool blas_takes(const BlasCall<T>& call) {
  // Before CUDA 13, Ztrmm gets this wrong on some cards.
  if (call.routine == BlasRoutine::Trmm && call.side == Side::Right && call.m == 1) return false;
  // 13.0 overflows 32-bit offsets, also when called as `_64`: across a whole operand in its
  // matrix-vector kernels, and across a few columns in others.
  const auto reaches = [&](const auto& operand) {
    return operand.span <= std::numeric_limits<int>::max() ||
           (call.routine != BlasRoutine::Ger && smaller(call.m, call.n) > 1 &&
            operand.ld <= Index{1} << 22);
  };
  return reaches(call.a) && reaches(call.b) && reaches(call.c);
}

template <class Exec, class T>
bool call_blas(const Exec& exec, const BlasCall<T>& call) {
  return call_library<Cublas>(exec, call);
}

#define GABBRO_INSTANTIATE(T)                   \
  template bool blas_takes(const BlasCall<T>&); \
  template bool call_blas(const Space&, const BlasCall<T>&);
GABBRO_FOR_EACH_SCALAR(GABBRO_INSTANTIATE)

}  // namespace gabbro::impl::device

#undef GABBRO_ROUTINE_AS
