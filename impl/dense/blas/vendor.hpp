// The vendor's BLAS for an execution space, where there is one.
#pragma once

#include <gabbro/impl/core/region.hpp>
#include <gabbro/impl/dense/blas/entrywise.hpp>
#include <gabbro/impl/device/vendor_blas.hpp>
#include <gabbro/impl/host/blas.hpp>
#include <gabbro/path.hpp>

namespace gabbro::impl {

template <class Exec>
inline constexpr const char* vendor_label = is_gpu<Exec> ? device::blas_label : "blas";

/// Whether large products on a CPU go to the system's BLAS.
template <class Exec>
bool sends_to_host_blas() {
  if constexpr (host::has_blas<Exec>) {
    return current_path() == Path::Best && uses_simd<Exec>() && host::blas_suits_threads<Exec>();
  } else {
    return false;
  }
}

/// The call that a Product or a triangular one should be, if the best path is the vendor's.
template <class Exec, template <class> class Problem, class T>
MaybeBlasCall<T> vendor_call([[maybe_unused]] const Problem<T>& problem) {
  if constexpr (device::has_blas<Exec>) {
    if (current_path() == Path::Best) {
      const auto call = as_blas_call(problem);
      // Only a single C is conjugated around a call.
      if (call && device::blas_takes(*call) && !(call->conjugates_c && call->count > 1))
        return call;
    }
  } else if constexpr (host::has_blas<Exec>) {
    if (host::is_large(problem) && sends_to_host_blas<Exec>()) {
      const auto call = as_blas_call(problem);
      if (call && host::fits_fortran(*call)) return call;
    }
  }
  return std::nullopt;
}

template <class Exec, class T>
void conjugate_output(const Exec& exec, const BlasCall<T>& call) {
  using enum BlasRoutine;
  const bool vector = call.routine == Gemv || call.routine == Symv;
  const bool triangle = call.routine == Syrk || call.routine == Syr2k;
  const Matrix<T> c{call.c.data, call.m, call.n, vector ? call.c.ld : 1, call.c.ld};
  conjugate_entries(exec, Entries<T>{c, triangle, call.uplo});
}

/// Returns false, with C as it was, if there is no call or the vendor turns it down.
template <class Exec, class T>
[[nodiscard]] bool call_vendor(const Exec& exec, const char* routine,
                               const MaybeBlasCall<T>& call) {
  if (!call) return false;
  const Region region(routine, vendor_label<Exec>);
  const auto conjugate_c_if = [&]([[maybe_unused]] bool wanted) {
    if constexpr (is_complex<T>) {
      if (wanted && call->conjugates_c) conjugate_output(exec, *call);
    }
  };
  const bool reads_c = call->beta != T(0);
  conjugate_c_if(reads_c);
  bool done = true;
  if constexpr (device::has_blas<Exec>) done = device::call_blas(exec, *call);
  if constexpr (host::has_blas<Exec>) host::call_blas(*call);
  conjugate_c_if(done || reads_c);
  return done;
}

}  // namespace gabbro::impl
