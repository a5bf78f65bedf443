#pragma once

#include <gabbro/impl/blas/product.hpp>
#include <gabbro/impl/cuda/mma.cuh>

namespace gabbro::impl::cuda {

/// The way of a term's entries into the tensor cores, and of its sums out of them. A real alpha is
/// applied to the sums. A complex one differs between a Hermitian product's two terms, which share
/// their sums, so it is applied to Y.
template <class T>
struct TermFactors {
  T alpha;
  bool conjugate_x;
  bool conjugate_y;

  __device__ explicit TermFactors(const Term<T>& term)
      : alpha(term.alpha), conjugate_x(term.x.conjugated), conjugate_y(term.y.conjugated) {}

  [[nodiscard]] __device__ Wide<T> x(T entry) const { return conjugate_if(conjugate_x, entry); }

  [[nodiscard]] __device__ Wide<T> y(T entry) const {
    if constexpr (is_complex<T>) {
      return alpha * conjugate_if(conjugate_y, entry);
    } else {
      return entry;
    }
  }

  [[nodiscard]] __device__ T finish(Wide<T> sum) const {
    if constexpr (is_complex<T>) {
      return T(sum);
    } else {
      return alpha * static_cast<T>(sum);
    }
  }
};

}  // namespace gabbro::impl::cuda
