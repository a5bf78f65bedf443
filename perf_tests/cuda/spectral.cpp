// cuSOLVER's batched eigenvalues and singular values.
#include "support.hpp"

namespace gabbro::bench::peer {
namespace {

constexpr cusolverEigMode_t with_vectors = CUSOLVER_EIG_MODE_VECTOR;

template <class T>
Action cusolver_gesvdj(Stream stream, const SpectralCall<T>& p) {
  if (p.m != p.n || p.n > 32) throw Unavailable("the peer cusolver takes squares of up to 32");
  const auto handle = make_cusolver(stream);
  const auto options = make_handle(cusolverDnCreateGesvdjInfo, cusolverDnDestroyGesvdjInfo);
  const auto call = [=](auto routine, auto... rest) {
    check(routine(handle.get(), with_vectors, p.n, p.n, as_vendor(p.a), p.n, p.values,
                  as_vendor(p.b), p.n, as_vendor(p.vh), p.n, rest..., options.get(), p.batch),
          "cuSOLVER's gesvdjBatched");
  };
  int size = 0;
  call(GABBRO_FOR_T(cusolverDn, gesvdjBatched_bufferSize), &size);
  return [=, work = allocate<Vendor<T>>(size + 1)] {
    call(GABBRO_FOR_T(cusolverDn, gesvdjBatched), work.get(), size, p.info);
  };
}

template <class T>
Action cusolver_syevj(Stream stream, const SpectralCall<T>& p) {
  const auto handle = make_cusolver(stream);
  const auto options = make_handle(cusolverDnCreateSyevjInfo, cusolverDnDestroySyevjInfo);
  const auto call = [=](auto routine, auto... rest) {
    check(routine(handle.get(), with_vectors, CUBLAS_FILL_MODE_LOWER, p.n, as_vendor(p.a), p.n,
                  p.values, rest..., options.get(), p.batch),
          "cuSOLVER's syevjBatched");
  };
  int size = 0;
  call(for_scalar<T>(cusolverDnSsyevjBatched_bufferSize, cusolverDnDsyevjBatched_bufferSize,
                     cusolverDnCheevjBatched_bufferSize, cusolverDnZheevjBatched_bufferSize),
       &size);
  return [=, work = allocate<Vendor<T>>(size + 1)] {
    call(for_scalar<T>(cusolverDnSsyevjBatched, cusolverDnDsyevjBatched, cusolverDnCheevjBatched,
                       cusolverDnZheevjBatched),
         work.get(), size, p.info);
  };
}

/// It refuses long batches, or asks for too much workspace, so those go in parts.
template <class T>
Action cusolver_syev(Stream stream, const SpectralCall<T>& p) {
  constexpr cudaDataType type = for_scalar<T>(CUDA_R_32F, CUDA_R_64F, CUDA_C_32F, CUDA_C_64F);
  constexpr cudaDataType real = for_scalar<T>(CUDA_R_32F, CUDA_R_64F, CUDA_R_32F, CUDA_R_64F);
  const auto handle = make_cusolver(stream);
  const auto options = make_handle(cusolverDnCreateParams, cusolverDnDestroyParams);
  const auto call = [=](auto routine, std::int64_t first, auto... rest) {
    return routine(handle.get(), options.get(), with_vectors, CUBLAS_FILL_MODE_LOWER, p.n, type,
                   p.a + first * p.n * p.n, p.n, real, p.values + first * p.n, type, rest...);
  };
  std::size_t bytes = 0;
  std::size_t host_bytes = 0;
  int part = p.batch;
  while (part > 1 && (call(cusolverDnXsyevBatched_bufferSize, 0, &bytes, &host_bytes, part) !=
                          CUSOLVER_STATUS_SUCCESS ||
                      bytes > std::size_t{16} << 30)) {
    part = (part + 1) / 2;
  }
  check(call(cusolverDnXsyevBatched_bufferSize, 0, &bytes, &host_bytes, part),
        "cuSOLVER's XsyevBatched_bufferSize");
  return [=, work = allocate<char>(bytes + 1),
          host_work = std::make_shared<std::vector<char>>(host_bytes + 1)] {
    for (int first = 0; first < p.batch; first += part) {
      check(call(cusolverDnXsyevBatched, first, work.get(), bytes, host_work->data(), host_bytes,
                 p.info + first, std::min(part, p.batch - first)),
            "cuSOLVER's XsyevBatched");
    }
  };
}

}  // namespace

template <class T>
std::vector<Action> vendor_spectra(Stream stream, const SpectralCall<T>& call) {
  if (call.routine == Spectral::Gesvd) return {cusolver_gesvdj(stream, call)};
  if (call.n > 32) return {cusolver_syev(stream, call)};
  return {cusolver_syevj(stream, call), cusolver_syev(stream, call)};
}

#define GABBRO_INSTANTIATE(T) \
  template std::vector<Action> vendor_spectra(Stream, const SpectralCall<T>&);
GABBRO_FOR_EACH_PEER_SCALAR(GABBRO_INSTANTIATE)

}  // namespace gabbro::bench::peer
