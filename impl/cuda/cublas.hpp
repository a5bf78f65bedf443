#pragma once

#include <gabbro/impl/blas/blas_call.hpp>
#include <gabbro/impl/cuda/available.hpp>

namespace gabbro::impl::cuda {

/// Makes the call on the instance's stream, for each member. It leaves `conjugates_c` to the
/// caller.
template <class Exec, class T>
void call_cublas(const Exec& exec, const BlasCall<T>& call);

}  // namespace gabbro::impl::cuda
