// The vendor's BLAS for an execution space, where there is one.
#pragma once

#include <gabbro/impl/blas/entrywise.hpp>
#include <gabbro/impl/core/region.hpp>
#include <gabbro/impl/cuda/cublas.hpp>
#include <gabbro/impl/host/blas.hpp>
#include <gabbro/path.hpp>

namespace gabbro::impl {

template <class Exec>
inline constexpr const char* vendor_label = is_gpu<Exec> ? "cublas" : "blas";

/// The call that a Product or a Triangular should be, if the best path is the vendor's.
template <class Exec, template <class> class Problem, class T>
MaybeBlasCall<T> vendor_call([[maybe_unused]] const Problem<T>& problem) {
  if constexpr (cuda::has_cublas<Exec>) {
    if (current_path() == Path::Best) {
      const auto call = as_blas_call(problem);
      if (call && cuda::cublas_can_address(*call)) return call;
    }
  } else if constexpr (host::has_blas<Exec>) {
    if (current_path() == Path::Best && uses_simd<Exec>() && host::is_large(problem)) {
      const auto call = as_blas_call(problem);
      if (call && host::fits_fortran(*call)) return call;
    }
  }
  return std::nullopt;
}

template <class Exec, class T>
void conjugate_output(const Exec& exec, const BlasCall<T>& call) {
  using enum BlasRoutine;
  const bool vector = call.routine == Gemv || call.routine == Symv || call.routine == Trsv;
  const bool triangle = call.routine == Syrk || call.routine == Syr2k;
  const Matrix<T> c{call.c.data, call.m, call.n, vector ? call.c.ld : 1, call.c.ld};
  for (Index member = 0; member < call.count; ++member) {
    const Entries<T> entries{Batch<T>{c, call.count, call.c.stride}[member], triangle, call.uplo};
    conjugate_entries(exec, entries);
  }
}

template <class Exec, class T>
void call_vendor(const Exec& exec, const char* routine, const BlasCall<T>& call) {
  const Region region(routine, vendor_label<Exec>);
  if constexpr (is_complex<T>) {
    if (call.conjugates_c && call.beta != T(0)) conjugate_output(exec, call);
  }
  if constexpr (cuda::has_cublas<Exec>) cuda::call_cublas(exec, call);
  if constexpr (host::has_blas<Exec>) host::call_blas(call);
  if constexpr (is_complex<T>) {
    if (call.conjugates_c) conjugate_output(exec, call);
  }
}

}  // namespace gabbro::impl
