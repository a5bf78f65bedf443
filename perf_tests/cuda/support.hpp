// What the peers share: owners of device memory and handles, and scalar types.
#pragma once

#include "peers.hpp"

#include <oracles/cublas_call.hpp>

#include <cuda_runtime.h>
#include <cusolverDn.h>
#include <cuda/std/complex>

#include <complex>
#include <memory>
#include <vector>

#define GABBRO_FOR_EACH_PEER_SCALAR(X) \
  X(float) X(double) X(std::complex<float>) X(std::complex<double>)

/// The one of four routines that is for T.
#define GABBRO_FOR_T(library, name) \
  for_scalar<T>(library##S##name, library##D##name, library##C##name, library##Z##name)

namespace gabbro::bench::peer {

using oracle::as_vendor;
using oracle::check;
using oracle::for_scalar;
using oracle::Vendor;

template <class T>
std::shared_ptr<T> allocate(std::size_t count) {
  void* memory = nullptr;
  // NOLINTNEXTLINE(bugprone-sizeof-expression): T may be a pointer
  check(cudaMalloc(&memory, count * sizeof(T)), "cudaMalloc");
  return {static_cast<T*>(memory), cudaFree};
}

template <class Status, class Object>
std::shared_ptr<Object> make_handle(Status (*create)(Object**), Status (*destroy)(Object*)) {
  Object* handle = nullptr;
  check(create(&handle), "creating a CUDA library's handle");
  return {handle, destroy};
}

inline auto make_cublas(Stream stream) {
  auto handle = make_handle(cublasCreate, cublasDestroy);
  check(cublasSetStream(handle.get(), stream), "cublasSetStream");
  return handle;
}

inline auto make_cusolver(Stream stream) {
  auto handle = make_handle(cusolverDnCreate, cusolverDnDestroy);
  check(cusolverDnSetStream(handle.get(), stream), "cusolverDnSetStream");
  return handle;
}

/// A batch as cuBLAS takes it.
template <class T>
auto member_pointers(Stream stream, T* first, std::int64_t stride, int batch) {
  std::vector<Vendor<T>*> pointers(batch);
  for (int member = 0; member < batch; ++member) {
    pointers[member] = as_vendor(first + member * stride);
  }
  auto copy = allocate<Vendor<T>*>(batch);
  check(cudaMemcpyAsync(static_cast<void*>(copy.get()), static_cast<void*>(pointers.data()),
                        sizeof(void*) * batch, cudaMemcpyHostToDevice, stream),
        "cudaMemcpyAsync");
  check(cudaStreamSynchronize(stream), "cudaStreamSynchronize");
  return copy;
}

/// T as kernels can compute with it.
template <class T>
using Device = decltype(for_scalar<T>(float(), double(), cuda::std::complex<float>(),
                                      cuda::std::complex<double>()));

}  // namespace gabbro::bench::peer
