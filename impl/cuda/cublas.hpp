#pragma once

#include <gabbro/impl/blas/blas_call.hpp>
#include <gabbro/impl/cuda/available.hpp>

#include <limits>

namespace gabbro::impl::cuda {

/// Whether a call keeps clear of cuBLAS's known faults.
template <class T>
bool cublas_takes(const BlasCall<T>& call) {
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

/// Makes the call on the instance's stream, for each member. It leaves `conjugates_c` to the
/// caller. Returns false, having done nothing, if cuBLAS does not support the call.
template <class Exec, class T>
[[nodiscard]] bool call_cublas(const Exec& exec, const BlasCall<T>& call);

}  // namespace gabbro::impl::cuda
