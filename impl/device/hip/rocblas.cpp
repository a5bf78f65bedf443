#define GABBRO_ROUTINE_AS(real, complex)                                             \
  for_scalar<T>(rocblas_s##real##_64, rocblas_d##real##_64, rocblas_c##complex##_64, \
                rocblas_z##complex##_64)
// Release 4.4 marks set_atomics_mode as deprecated, only to announce a new default.
#define ROCBLAS_NO_DEPRECATED_WARNINGS
#include <rocblas/rocblas.h>

#include <gabbro/impl/device/cuda_hip/blas.hpp>

#include <algorithm>
#include <limits>

namespace gabbro::impl::device {
namespace {

struct Rocblas {
  using Handle = rocblas_handle;
  template <class T>
  using Scalar =
      decltype(for_scalar<T>(float{}, double{}, rocblas_float_complex{}, rocblas_double_complex{}));

  static rocblas_operation flag(Op op) {
    if (op == Op::NoTrans) return rocblas_operation_none;
    return op == Op::Trans ? rocblas_operation_transpose : rocblas_operation_conjugate_transpose;
  }
  static rocblas_fill flag(Uplo uplo) {
    return uplo == Uplo::Lower ? rocblas_fill_lower : rocblas_fill_upper;
  }
  static rocblas_side flag(Side side) {
    return side == Side::Left ? rocblas_side_left : rocblas_side_right;
  }
  static rocblas_diagonal flag(Diag diag) {
    return diag == Diag::Unit ? rocblas_diagonal_unit : rocblas_diagonal_non_unit;
  }

  template <class T>
  static auto batched_gemm() {
    return GABBRO_ROUTINE_AS(gemm_strided_batched, gemm_strided_batched);
  }

  /// Atomics would make the bits differ from run to run. XF32 is off unless a handle asks for it.
  static auto create() {
    Handle handle = nullptr;
    check(rocblas_create_handle(&handle));
    std::shared_ptr<std::remove_pointer_t<Handle>> owner(handle, rocblas_destroy_handle);
    check(rocblas_set_atomics_mode(handle, rocblas_atomics_not_allowed));
    return owner;
  }

  static void attach(Handle handle, Stream stream, void* memory, std::size_t bytes) {
    check(rocblas_set_stream(handle, stream));
    check(rocblas_set_workspace(handle, memory, bytes));
  }

  /// A large symv needs more than the workspace, which rocBLAS may not replace.
  static bool declines(rocblas_status status) {
    return status == rocblas_status_memory_error || status == rocblas_status_not_implemented ||
           status == rocblas_status_excluded_from_build;
  }

  /// A call that had too little workspace for its fastest way has still been made.
  static void check(rocblas_status status) {
    if (status == rocblas_status_success || status == rocblas_status_perf_degraded) return;
    throw std::runtime_error(std::string("gabbro: rocBLAS failed: ") +
                             rocblas_status_to_string(status));
  }
};

}  // namespace

// Not every `_64` routine supports every argument past 32 bits.
template <class T>
bool blas_takes(const BlasCall<T>& call) {
  return std::max({call.m, call.n, call.k, call.a.ld, call.b.ld, call.c.ld}) <=
         std::numeric_limits<int>::max();
}

template <class Exec, class T>
bool call_blas(const Exec& exec, const BlasCall<T>& call) {
  return call_library<Rocblas>(exec, call);
}

#define GABBRO_INSTANTIATE(T)                   \
  template bool blas_takes(const BlasCall<T>&); \
  template bool call_blas(const Space&, const BlasCall<T>&);
GABBRO_FOR_EACH_SCALAR(GABBRO_INSTANTIATE)

}  // namespace gabbro::impl::device

#undef GABBRO_ROUTINE_AS
#undef ROCBLAS_NO_DEPRECATED_WARNINGS
