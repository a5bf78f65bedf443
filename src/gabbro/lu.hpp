#pragma once

#include <gabbro/impl/core/error.hpp>
#include <gabbro/impl/core/views.hpp>
#include <gabbro/impl/lu/getf2.hpp>

#include <limits>

namespace gabbro {
namespace impl {

template <class Exec, class AView, class PivotView>
void check_getf2(const AView& A, const PivotView& pivots) {
  static_assert(compiled_for<Exec, ScalarOf<AView>>,
                "gabbro::getf2: Gabbro is not built for this execution space and A's scalar type");
  static_assert(Writable<AView, Exec, ScalarOf<AView>, 2>,
                "gabbro::getf2: A must be a non-const rank-2 View that exec can reach");
  static_assert(Writable<PivotView, Exec, int, 1>,
                "gabbro::getf2: pivots must be a non-const rank-1 View of int that exec can reach");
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
  static_assert(impl::Writable<InfoView, Exec, int, 0>,
                "gabbro::getf2: info must be a non-const rank-0 View of int that exec can reach");
  impl::check_getf2<Exec>(A, pivots);
  if (info.data() == nullptr) impl::reject("getf2", "info is a View that was never allocated");
  impl::getf2(exec, impl::describe(A), impl::describe(pivots), info.data());
}

}  // namespace gabbro
