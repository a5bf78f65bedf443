// NVIDIA's LU: cuSOLVER's for one matrix, and cuBLAS's for a batch.
#include "support.hpp"

namespace gabbro::bench::peer {
namespace {

template <class T>
Action cusolver_lu(Stream stream, const LuCall<T>& p) {
  const auto handle = make_cusolver(stream);
  const auto measure = for_scalar<T>(cusolverDnSgetrf_bufferSize, cusolverDnDgetrf_bufferSize,
                                     cusolverDnCgetrf_bufferSize, cusolverDnZgetrf_bufferSize);
  int size = 0;
  check(measure(handle.get(), p.m, p.n, as_vendor(p.a), p.m, &size), "cuSOLVER's getrf_bufferSize");
  const auto work = allocate<Vendor<T>>(size + 1);
  const auto solve_info = allocate<int>(1);
  return [=] {
    const auto getrf =
        for_scalar<T>(cusolverDnSgetrf, cusolverDnDgetrf, cusolverDnCgetrf, cusolverDnZgetrf);
    const auto getrs =
        for_scalar<T>(cusolverDnSgetrs, cusolverDnDgetrs, cusolverDnCgetrs, cusolverDnZgetrs);
    if (p.factors()) {
      check(getrf(handle.get(), p.m, p.n, as_vendor(p.a), p.m, work.get(), p.pivots, p.info),
            "cuSOLVER's getrf");
    }
    if (p.k == 0) return;
    check(getrs(handle.get(), oracle::cublas_flag<T>(p.op), p.n, p.k, as_vendor(p.a), p.n, p.pivots,
                as_vendor(p.b), p.n, solve_info.get()),
          "cuSOLVER's getrs");
  };
}

template <class T>
Action cublas_batched_lu(Stream stream, const LuCall<T>& p) {
  const auto handle = make_cublas(stream);
  const auto a = member_pointers(stream, p.a, std::int64_t{p.n} * p.n, p.batch);
  const auto b = member_pointers(stream, p.b, std::int64_t{p.n} * p.k, p.k > 0 ? p.batch : 1);
  return [=] {
    const auto getrf = for_scalar<T>(cublasSgetrfBatched, cublasDgetrfBatched, cublasCgetrfBatched,
                                     cublasZgetrfBatched);
    const auto getrs = for_scalar<T>(cublasSgetrsBatched, cublasDgetrsBatched, cublasCgetrsBatched,
                                     cublasZgetrsBatched);
    check(getrf(handle.get(), p.n, a.get(), p.n, p.pivots, p.info, p.batch),
          "cuBLAS's batched getrf");
    if (p.k == 0) return;
    int info = 0;
    check(getrs(handle.get(), CUBLAS_OP_N, p.n, p.k, a.get(), p.n, p.pivots, b.get(), p.n, &info,
                p.batch),
          "cuBLAS's batched getrs");
  };
}

}  // namespace

template <class T>
Action vendor_lu(Stream stream, const LuCall<T>& call) {
  return call.batched() ? cublas_batched_lu(stream, call) : cusolver_lu(stream, call);
}

#define GABBRO_INSTANTIATE(T) template Action vendor_lu(Stream, const LuCall<T>&);
GABBRO_FOR_EACH_PEER_SCALAR(GABBRO_INSTANTIATE)

}  // namespace gabbro::bench::peer
