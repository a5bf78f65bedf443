// What the peers share: error checks, owners of device memory and handles, and scalar types.
#pragma once

#include "peers.hpp"

#include <cuComplex.h>
#include <cuda_runtime.h>
#include <cuda/std/complex>

#include <complex>
#include <memory>
#include <stdexcept>
#include <tuple>

#define GABBRO_FOR_EACH_PEER_SCALAR(X) \
  X(float) X(double) X(std::complex<float>) X(std::complex<double>)

namespace gabbro::bench::peer {

/// The runtime and all its libraries report success as zero.
template <class Status>
void check(Status status, const char* call) {
  if (static_cast<int>(status) == 0) return;
  throw std::runtime_error(std::string(call) + " failed with status " +
                           std::to_string(static_cast<int>(status)));
}

template <class T>
std::shared_ptr<T> allocate(std::size_t count) {
  void* memory = nullptr;
  check(cudaMalloc(&memory, count * sizeof(T)), "cudaMalloc");
  return {static_cast<T*>(memory), cudaFree};
}

template <class Status, class Object>
std::shared_ptr<Object> make_handle(Status (*create)(Object**), Status (*destroy)(Object*)) {
  Object* handle = nullptr;
  check(create(&handle), "creating a CUDA library's handle");
  return {handle, destroy};
}

template <class T>
inline constexpr std::size_t scalar_index = std::is_same_v<T, float>                 ? 0
                                            : std::is_same_v<T, double>              ? 1
                                            : std::is_same_v<T, std::complex<float>> ? 2
                                                                                     : 3;

/// Of a library's S, D, C and Z functions, the one for T.
template <class T, class... Functions>
auto for_scalar(Functions... functions) {
  return std::get<scalar_index<T>>(std::tuple(functions...));
}

/// T as the libraries spell it, and as kernels can compute with it.
template <class T>
using Vendor =
    std::tuple_element_t<scalar_index<T>, std::tuple<float, double, cuComplex, cuDoubleComplex>>;
template <class T>
using Device =
    std::tuple_element_t<scalar_index<T>, std::tuple<float, double, cuda::std::complex<float>,
                                                     cuda::std::complex<double>>>;

template <class T>
Vendor<T>* as_vendor(T* data) {
  return reinterpret_cast<Vendor<T>*>(data);
}
template <class T>
const Vendor<T>* as_vendor(const T* data) {
  return reinterpret_cast<const Vendor<T>*>(data);
}

}  // namespace gabbro::bench::peer
