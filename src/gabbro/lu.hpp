#pragma once

#include <gabbro/impl/core/error.hpp>
#include <gabbro/impl/core/requirements.hpp>
#include <gabbro/impl/lu/getf2.hpp>

#include <limits>

namespace gabbro {
namespace impl {

template <class Exec, class AView, class PivotView>
void check_getf2(const AView& A, const PivotView& pivots) {
  using T = ScalarOf<AView>;
  GABBRO_REQUIRE_BUILT("getf2");
  GABBRO_REQUIRE_OUTPUT("getf2", A, 2);
  GABBRO_REQUIRE_OUTPUT_OF("getf2", pivots, 1, int, "int");
  const Named a{"A", describe(A)};
  const Named p{"pivots", describe(pivots)};
  if (a.value.rows > std::numeric_limits<int>::max()) {
    reject("getf2", "A is " + shape(a.value) + ", which is more rows than an int pivot can name");
  }
  require_shape("getf2", p.value.size == smaller(a.value.rows, a.value.cols), p, a,
                "pivots needs min(m, n) entries");
}

}  // namespace impl

/// LU with partial pivoting, P A = L U, in place. A is m x n and `pivots` has min(m, n) entries:
/// step j swapped row j with row pivots(j), counted from 0. L's unit diagonal is not stored.
///
/// Waits, and returns 0, or j + 1 if U(j, j) is the first exact zero; the factors are complete
/// either way. Throws std::invalid_argument on a wrong shape.
template <class Exec, class AView, class PivotView>
[[nodiscard]] int getf2(const Exec& exec, const AView& A, const PivotView& pivots) {
  impl::check_getf2<Exec>(A, pivots);
  return impl::getf2(exec, impl::describe(A), impl::describe(pivots));
}

/// The same, but writes to the rank-0 View `info` and does not wait.
template <class Exec, class AView, class PivotView, class InfoView>
void getf2(const Exec& exec, const AView& A, const PivotView& pivots, const InfoView& info) {
  GABBRO_REQUIRE_OUTPUT_OF("getf2", info, 0, int, "int");
  impl::check_getf2<Exec>(A, pivots);
  impl::getf2(exec, impl::describe(A), impl::describe(pivots),
              impl::result_in("getf2", "info", info));
}

}  // namespace gabbro
