#pragma once

#include <gabbro/impl/blas/blas_call.hpp>
#include <gabbro/impl/cuda/available.hpp>

namespace gabbro::impl::cuda {

/// cuBLAS 13.0's matrix-vector kernels overflow 32-bit offsets, also when called as `_64`.
template <class T>
bool cublas_can_address(const BlasCall<T>& call) {
  return smaller(call.m, call.n) > 1 ||
         larger(larger(call.a.span, call.b.span), call.c.span) <= std::numeric_limits<int>::max();
}

/// Makes the call on the instance's stream, for each member. It leaves `conjugates_c` to the
/// caller.
template <class Exec, class T>
void call_cublas(const Exec& exec, const BlasCall<T>& call);

}  // namespace gabbro::impl::cuda
