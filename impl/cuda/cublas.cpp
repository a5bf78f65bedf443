#include <gabbro/impl/cuda/cublas.hpp>

#include <gabbro/impl/core/policy.hpp>
#include <gabbro/impl/core/workspace.hpp>
#include <gabbro/impl/cuda/status.hpp>

#include <cublas_v2.h>

#include <tuple>

namespace gabbro::impl::cuda {
namespace {

// What NVIDIA recommends for Hopper. Owning it keeps cuBLAS from allocating, also in a graph.
constexpr Index workspace_bytes = Index{32} << 20;

void check(cublasStatus_t status) {
  if (status == CUBLAS_STATUS_SUCCESS) return;
  throw std::runtime_error(std::string("gabbro: cuBLAS failed: ") + cublasGetStatusString(status));
}

cublasHandle_t handle_for(const Kokkos::Cuda& exec, Workspace<Kokkos::Cuda>& workspace) {
  cuda::check(cudaSetDevice(exec.cuda_device()));
  std::shared_ptr<void>& owner = workspace.vendor_handle();
  if (!owner) {
    cublasHandle_t created = nullptr;
    check(cublasCreate(&created));
    owner = std::shared_ptr<cublasContext>(created, cublasDestroy);
  }
  auto* const handle = static_cast<cublasHandle_t>(owner.get());
  // In this order: setting a stream drops the workspace.
  check(cublasSetStream(handle, exec.cuda_stream()));
  check(cublasSetWorkspace(handle, workspace.get<char>(Slot::Cublas, workspace_bytes),
                           workspace_bytes));
  return handle;
}

/// The one of four alternatives, in BLAS's order s, d, c, z, that is for T.
template <class T, class... Alternatives>
auto for_scalar(Alternatives... alternatives) {
  constexpr int index = (is_complex<T> ? 2 : 0) + (std::is_same_v<Real<T>, double> ? 1 : 0);
  return std::get<index>(std::tuple(alternatives...));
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

template <class T>
cublasStatus_t run(cublasHandle_t handle, Symmetry symmetry, const BlasCall<T>& call) {
  alignas(Native<T>) const T alpha = call.alpha;
  alignas(Native<T>) const T beta = call.beta;
  auto* const c = reinterpret_cast<Native<T>*>(call.c.data);
  if (symmetry == Symmetry::General && call.count > 1) {
    const auto gemm = for_scalar<T>(cublasSgemmStridedBatched_64, cublasDgemmStridedBatched_64,
                                    cublasCgemmStridedBatched_64, cublasZgemmStridedBatched_64);
    return gemm(handle, native(call.a.op), native(call.b.op), call.m, call.n, call.k,
                native(&alpha), native(call.a.data), call.a.ld, call.a.stride, native(call.b.data),
                call.b.ld, call.b.stride, native(&beta), c, call.c.ld, call.c.stride, call.count);
  }
  if (symmetry == Symmetry::General) {
    const auto gemm = for_scalar<T>(cublasSgemm_64, cublasDgemm_64, cublasCgemm_64, cublasZgemm_64);
    return gemm(handle, native(call.a.op), native(call.b.op), call.m, call.n, call.k,
                native(&alpha), native(call.a.data), call.a.ld, native(call.b.data), call.b.ld,
                native(&beta), c, call.c.ld);
  }
  const auto rank_2k = [&](auto routine, const auto* its_beta) {
    return routine(handle, native(call.uplo), native(call.a.op), call.n, call.k, native(&alpha),
                   native(call.a.data), call.a.ld, native(call.b.data), call.b.ld, its_beta, c,
                   call.c.ld);
  };
  if (symmetry == Symmetry::Hermitian) {
    const Real<T> real_beta = real_part(beta);
    return rank_2k(
        for_scalar<T>(cublasSsyr2k_64, cublasDsyr2k_64, cublasCher2k_64, cublasZher2k_64),
        &real_beta);
  }
  return rank_2k(for_scalar<T>(cublasSsyr2k_64, cublasDsyr2k_64, cublasCsyr2k_64, cublasZsyr2k_64),
                 native(&beta));
}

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

template <class Exec, class T>
void multiply_with_cublas(const Exec& exec, const Product<T>& product) {
  Workspace workspace(exec);
  auto* const handle = handle_for(exec, workspace);
  if (product.hermitian() && product.beta != T(0)) {
    Kokkos::parallel_for("gabbro::make_diagonals_real",
                         range_policy(exec, product.c.count * product.c.first.rows),
                         MakeDiagonalsReal<T>{product.c});
  }
  // cuBLAS has no batched rank-2k update.
  const Index at_once = product.triangular() ? 1 : product.c.count;
  for (Index first = 0; first < product.c.count; first += at_once) {
    check(run(handle, product.symmetry, as_blas_call(product.members(first, at_once)).value()));
  }
}

#define GABBRO_INSTANTIATE(T) \
  template void multiply_with_cublas(const Kokkos::Cuda&, const Product<T>&);
GABBRO_FOR_EACH_SCALAR(GABBRO_INSTANTIATE)

}  // namespace gabbro::impl::cuda
