// Static pivoting, as in Li and Demmel's SuperLU_DIST (ACM Trans. Math. Softw. 29, 2003).
#pragma once

#include <gabbro/impl/core/scalar.hpp>
#include <gabbro/impl/sparse/tuning.hpp>

namespace gabbro::impl::ilu {

/// For a matrix whose entries are about one at most. Says whether it was tiny.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION bool replace_if_tiny(T& pivot) {
  using R = Real<T>;
  constexpr R tiny = tuning::tiny_pivot_epsilons * Kokkos::Experimental::epsilon_v<R>;
  if (!(largest_part(pivot) < tiny)) return false;
  pivot = static_cast<R>(real_part(pivot) < 0 ? -tuning::replaced_pivot : tuning::replaced_pivot);
  return true;
}

}  // namespace gabbro::impl::ilu
