// The BLAS of the GPU's vendor.
#pragma once

#include <gabbro/impl/core/blas_call.hpp>
#include <gabbro/impl/device/backend.hpp>

namespace gabbro::impl::device {

template <class Exec>
inline constexpr bool has_blas =
    has_device<Exec> && (GABBRO_HAS_CUBLAS != 0 || GABBRO_HAS_ROCBLAS != 0);

inline constexpr const char* blas_label = GABBRO_HAS_ROCBLAS != 0 ? "rocblas" : "cublas";

/// Whether a call keeps clear of the library's limits and known faults.
template <class T>
bool blas_takes(const BlasCall<T>& call);

/// Makes the call on the instance's stream, for each member. It leaves `conjugates_c` to the
/// caller. Returns false, having done nothing, if the library does not support the call.
template <class Exec, class T>
[[nodiscard]] bool call_blas(const Exec& exec, const BlasCall<T>& call);

}  // namespace gabbro::impl::device
