#include <gabbro/impl/device/vendor_blas.hpp>

#include <gabbro/impl/core/policy.hpp>
#include <gabbro/impl/core/workspace.hpp>
#include <gabbro/impl/device/cuda/status.hpp>

#include <cublas_v2.h>

#include <algorithm>
#include <cstdlib>
#include <limits>
#include <string_view>
#include <tuple>

namespace gabbro::impl::device {
namespace {

// What NVIDIA recommends for Hopper. Owning it keeps cuBLAS from allocating, also in a graph.
constexpr std::size_t workspace_bytes = std::size_t{32} << 20;
constexpr std::size_t workspace_alignment = 256;  // more than a View has

void check(cublasStatus_t status) {
  if (status == CUBLAS_STATUS_SUCCESS) return;
  throw std::runtime_error(std::string("gabbro: cuBLAS failed: ") + cublasGetStatusString(status));
}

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

struct Handle {
  std::shared_ptr<cublasContext> context;
  std::optional<cudaStream_t> stream;  // that it was last given
};

cublasHandle_t handle_for(const Kokkos::Cuda& exec, Workspace<Kokkos::Cuda>& workspace) {
  device::check(cudaSetDevice(exec.cuda_device()));
  std::shared_ptr<void>& owner = workspace.vendor_handle();
  if (!owner) {
    workspace.require_no_capture();
    cublasHandle_t created = nullptr;
    check(cublasCreate(&created));
    std::shared_ptr<cublasContext> context(created, cublasDestroy);
    if (environment_lowers_precision()) check(cublasSetMathMode(created, CUBLAS_PEDANTIC_MATH));
    owner = std::make_shared<Handle>(Handle{context, std::nullopt});
  }
  auto& [context, stream] = *static_cast<Handle*>(owner.get());
  if (stream != exec.cuda_stream()) {
    // In this order: setting a stream drops the workspace.
    check(cublasSetStream(context.get(), exec.cuda_stream()));
    std::size_t room = workspace_bytes + workspace_alignment;
    void* memory = workspace.get<char>(Slot::VendorBlas, static_cast<Index>(room));
    check(cublasSetWorkspace(context.get(),
                             std::align(workspace_alignment, workspace_bytes, memory, room),
                             workspace_bytes));
    stream = exec.cuda_stream();
  }
  return context.get();
}

template <class T>
using Native = decltype(for_scalar<T>(float{}, double{}, cuComplex{}, cuDoubleComplex{}));

template <class T>
const Native<T>* native(const T* data) {
  return reinterpret_cast<const Native<T>*>(data);
}

cublasOperation_t native(Op op) {
  if (op == Op::NoTrans) return CUBLAS_OP_N;
  return op == Op::Trans ? CUBLAS_OP_T : CUBLAS_OP_C;
}

cublasFillMode_t native(Uplo uplo) {
  return uplo == Uplo::Lower ? CUBLAS_FILL_MODE_LOWER : CUBLAS_FILL_MODE_UPPER;
}

cublasSideMode_t native(Side side) {
  return side == Side::Left ? CUBLAS_SIDE_LEFT : CUBLAS_SIDE_RIGHT;
}

cublasDiagType_t native(Diag diag) {
  return diag == Diag::Unit ? CUBLAS_DIAG_UNIT : CUBLAS_DIAG_NON_UNIT;
}

// The routine for T. Those for real scalars may have another name: syrk for herk.
#define GABBRO_CUBLAS_AS(real, complex)                                        \
  for_scalar<T>(cublasS##real##_64, cublasD##real##_64, cublasC##complex##_64, \
                cublasZ##complex##_64)
#define GABBRO_CUBLAS(name) GABBRO_CUBLAS_AS(name, name)

template <class T>
cublasStatus_t run(cublasHandle_t handle, const BlasCall<T>& call, Index member) {
  // A beta with a part of -0 is not zero to some of cuBLAS's kernels, and they would read C.
  alignas(Native<T>) const T coefficients[] = {call.alpha, call.beta == T(0) ? T(0) : call.beta};
  const auto* const alpha = native(&coefficients[0]);
  const auto* const beta = native(&coefficients[1]);
  const Real<T> real_alpha = real_part(call.alpha);
  const Real<T> real_beta = real_part(coefficients[1]);
  const auto* const a = native(call.a.data + member * call.a.stride);
  const auto* const b = native(call.b.data + member * call.b.stride);
  auto* const c = reinterpret_cast<Native<T>*>(call.c.data + member * call.c.stride);
  const auto [m, n, k] = std::tuple(call.m, call.n, call.k);
  const auto [lda, ldb, ldc] = std::tuple(call.a.ld, call.b.ld, call.c.ld);
  const auto [op, uplo, side, diag] =
      std::tuple(native(call.a.op), native(call.uplo), native(call.side), native(call.diag));

  switch (call.routine) {
    case BlasRoutine::Gemv:
      return GABBRO_CUBLAS(gemv)(handle, op, op == CUBLAS_OP_N ? m : k, op == CUBLAS_OP_N ? k : m,
                                 alpha, a, lda, b, ldb, beta, c, ldc);
    case BlasRoutine::Symv:
      return (call.hermitian ? GABBRO_CUBLAS_AS(symv, hemv) : GABBRO_CUBLAS(symv))(
          handle, uplo, m, alpha, a, lda, b, ldb, beta, c, ldc);
    case BlasRoutine::Ger:
      return (call.hermitian ? GABBRO_CUBLAS_AS(ger, gerc) : GABBRO_CUBLAS_AS(ger, geru))(
          handle, m, n, alpha, a, lda, b, ldb, c, ldc);
    case BlasRoutine::Gemm:
      if (call.count == 1) {
        return GABBRO_CUBLAS(gemm)(handle, op, native(call.b.op), m, n, k, alpha, a, lda, b, ldb,
                                   beta, c, ldc);
      }
      return GABBRO_CUBLAS(gemmStridedBatched)(handle, op, native(call.b.op), m, n, k, alpha, a,
                                               lda, call.a.stride, b, ldb, call.b.stride, beta, c,
                                               ldc, call.c.stride, call.count);
    case BlasRoutine::Symm:
      return (call.hermitian ? GABBRO_CUBLAS_AS(symm, hemm) : GABBRO_CUBLAS(symm))(
          handle, side, uplo, m, n, alpha, a, lda, b, ldb, beta, c, ldc);
    case BlasRoutine::Syrk:
      return call.hermitian
                 ? GABBRO_CUBLAS_AS(syrk, herk)(handle, uplo, op, n, k, &real_alpha, a, lda,
                                                &real_beta, c, ldc)
                 : GABBRO_CUBLAS(syrk)(handle, uplo, op, n, k, alpha, a, lda, beta, c, ldc);
    case BlasRoutine::Syr2k:
      return call.hermitian ? GABBRO_CUBLAS_AS(syr2k, her2k)(handle, uplo, op, n, k, alpha, a, lda,
                                                             b, ldb, &real_beta, c, ldc)
                            : GABBRO_CUBLAS(syr2k)(handle, uplo, op, n, k, alpha, a, lda, b, ldb,
                                                   beta, c, ldc);
    case BlasRoutine::Trmm:  // which is out of place, unless B is given as its output too
      return GABBRO_CUBLAS(trmm)(handle, side, uplo, op, diag, m, n, alpha, a, lda, c, ldc, c, ldc);
  }
  return CUBLAS_STATUS_INVALID_VALUE;
}

#undef GABBRO_CUBLAS
#undef GABBRO_CUBLAS_AS

/// cuBLAS lets a NaN in the imaginary part of a Hermitian diagonal spread to the real part.
template <class T>
struct MakeDiagonalsReal {
  Batch<T> c;

  KOKKOS_FUNCTION void operator()(Index index) const {
    const Index i = index % c.first.rows;
    T& entry = c[index / c.first.rows](i, i);
    entry = real_part(entry);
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
  Workspace workspace(exec);
  auto* const handle = handle_for(exec, workspace);
  const bool on_triangle = call.routine == BlasRoutine::Syrk || call.routine == BlasRoutine::Syr2k;
  if (on_triangle && call.hermitian && call.beta != T(0)) {
    const Batch<T> c{{call.c.data, call.n, call.n, 1, call.c.ld}, call.count, call.c.stride};
    Kokkos::parallel_for("gabbro::make_diagonals_real", range_policy(exec, call.count * call.n),
                         MakeDiagonalsReal<T>{c});
  }
  const Index calls = call.routine == BlasRoutine::Gemm ? 1 : call.count;  // only gemm is batched
  for (Index member = 0; member < calls; ++member) {
    const cublasStatus_t status = run(handle, call, member);
    if (member == 0 && status == CUBLAS_STATUS_NOT_SUPPORTED) return false;
    check(status);
  }
  return true;
}

#define GABBRO_INSTANTIATE(T)                   \
  template bool blas_takes(const BlasCall<T>&); \
  template bool call_blas(const Space&, const BlasCall<T>&);
GABBRO_FOR_EACH_SCALAR(GABBRO_INSTANTIATE)

}  // namespace gabbro::impl::device
