// LU with partial pivoting in LAPACK's storage, and what uses it. Pivots are counted from 0. A
// wrong shape or flag, or an output that overlaps an argument, throws std::invalid_argument before
// anything is written.
#pragma once

#include <gabbro/flags.hpp>
#include <gabbro/impl/core/error.hpp>
#include <gabbro/impl/core/requirements.hpp>
#include <gabbro/impl/dense/lu/lu.hpp>

namespace gabbro {

/// P A = L U, in place. A is m x n and `pivots` has min(m, n) entries: step j swapped row j with
/// row pivots(j). L's unit diagonal is not stored.
///
/// Waits, and returns 0, or j + 1 if U(j, j) is the first exact zero; the factors are complete
/// either way.
template <class Exec, class AView, class PivotView>
[[nodiscard]] int getrf(const Exec& exec, const AView& A, const PivotView& pivots) {
  using T = impl::ScalarOf<AView>;
  GABBRO_REQUIRE_HOST_CALL("getrf");
  GABBRO_REQUIRE_OUTPUT("getrf", A, 2);
  GABBRO_REQUIRE_OUTPUT_OF("getrf", pivots, 1, int, "int");
  return impl::PivotedLu<Exec, T>::factor(exec, "getrf", impl::describe(A), impl::describe(pivots));
}

/// The same, but writes to the rank-0 View `info` and does not wait.
template <class Exec, class AView, class PivotView, class InfoView>
void getrf(const Exec& exec, const AView& A, const PivotView& pivots, const InfoView& info) {
  using T = impl::ScalarOf<AView>;
  GABBRO_REQUIRE_HOST_CALL("getrf");
  GABBRO_REQUIRE_OUTPUT("getrf", A, 2);
  GABBRO_REQUIRE_OUTPUT_OF("getrf", pivots, 1, int, "int");
  GABBRO_REQUIRE_OUTPUT_OF("getrf", info, 0, int, "int");
  impl::PivotedLu<Exec, T>::factor(exec, "getrf", impl::describe(A), impl::describe(pivots),
                                   impl::result_in("getrf", "info", info));
}

/// LAPACK's name for the factorization of a panel. It is getrf, whose method follows the shape.
template <class Exec, class AView, class PivotView>
[[nodiscard]] int getf2(const Exec& exec, const AView& A, const PivotView& pivots) {
  using T = impl::ScalarOf<AView>;
  GABBRO_REQUIRE_HOST_CALL("getf2");
  GABBRO_REQUIRE_OUTPUT("getf2", A, 2);
  GABBRO_REQUIRE_OUTPUT_OF("getf2", pivots, 1, int, "int");
  return impl::PivotedLu<Exec, T>::factor(exec, "getf2", impl::describe(A), impl::describe(pivots));
}

/// The same, but writes to the rank-0 View `info` and does not wait.
template <class Exec, class AView, class PivotView, class InfoView>
void getf2(const Exec& exec, const AView& A, const PivotView& pivots, const InfoView& info) {
  using T = impl::ScalarOf<AView>;
  GABBRO_REQUIRE_HOST_CALL("getf2");
  GABBRO_REQUIRE_OUTPUT("getf2", A, 2);
  GABBRO_REQUIRE_OUTPUT_OF("getf2", pivots, 1, int, "int");
  GABBRO_REQUIRE_OUTPUT_OF("getf2", info, 0, int, "int");
  impl::PivotedLu<Exec, T>::factor(exec, "getf2", impl::describe(A), impl::describe(pivots),
                                   impl::result_in("getf2", "info", info));
}

/// B = op(A)^-1 B, given getrf's n x n factors of A. B has n rows, or is one such vector. Does not
/// wait. A zero on U's diagonal gives Inf or NaN. A pivot outside [0, n) throws
/// std::invalid_argument on a CPU, and on a GPU makes B NaN.
template <class Exec, class LuView, class PivotView, class BView>
void getrs(const Exec& exec, Op op, const LuView& LU, const PivotView& pivots, const BView& B) {
  using T = impl::ScalarOf<BView>;
  GABBRO_REQUIRE_HOST_CALL("getrs");
  GABBRO_REQUIRE_INPUT("getrs", LU, 2);
  GABBRO_REQUIRE_INPUT_OF("getrs", pivots, 1, int, "int");
  GABBRO_REQUIRE_OUTPUT_EITHER("getrs", B, 1, 2);
  impl::PivotedLu<Exec, T>::getrs(exec, op, impl::describe_input(LU), impl::describe_input(pivots),
                                  impl::facing(Side::Left, impl::describe(B)));
}

/// B = A^-1 B for an n x n A, which is left as getrf leaves it. B has n rows, or is one such
/// vector. Waits, and returns getrf's info. Unless that is 0, B is left as it was.
template <class Exec, class AView, class PivotView, class BView>
[[nodiscard]] int gesv(const Exec& exec, const AView& A, const PivotView& pivots, const BView& B) {
  using T = impl::ScalarOf<AView>;
  GABBRO_REQUIRE_HOST_CALL("gesv");
  GABBRO_REQUIRE_OUTPUT("gesv", A, 2);
  GABBRO_REQUIRE_OUTPUT_OF("gesv", pivots, 1, int, "int");
  GABBRO_REQUIRE_OUTPUT_EITHER("gesv", B, 1, 2);
  return impl::PivotedLu<Exec, T>::gesv(exec, impl::describe(A), impl::describe(pivots),
                                        impl::facing(Side::Left, impl::describe(B)));
}

/// The same, but writes to the rank-0 View `info` and does not wait.
template <class Exec, class AView, class PivotView, class BView, class InfoView>
void gesv(const Exec& exec, const AView& A, const PivotView& pivots, const BView& B,
          const InfoView& info) {
  using T = impl::ScalarOf<AView>;
  GABBRO_REQUIRE_HOST_CALL("gesv");
  GABBRO_REQUIRE_OUTPUT("gesv", A, 2);
  GABBRO_REQUIRE_OUTPUT_OF("gesv", pivots, 1, int, "int");
  GABBRO_REQUIRE_OUTPUT_EITHER("gesv", B, 1, 2);
  GABBRO_REQUIRE_OUTPUT_OF("gesv", info, 0, int, "int");
  impl::PivotedLu<Exec, T>::gesv(exec, impl::describe(A), impl::describe(pivots),
                                 impl::facing(Side::Left, impl::describe(B)),
                                 impl::result_in("gesv", "info", info));
}

/// A = P A: swaps row j with row pivots(j), for j = 0, 1, ... A has m rows, or is one such vector,
/// and `pivots` has m entries at most. Does not wait. A pivot outside [0, m) throws
/// std::invalid_argument on a CPU, and on a GPU makes A NaN.
template <class Exec, class AView, class PivotView>
void laswp(const Exec& exec, const AView& A, const PivotView& pivots) {
  using T = impl::ScalarOf<AView>;
  GABBRO_REQUIRE_HOST_CALL("laswp");
  GABBRO_REQUIRE_OUTPUT_EITHER("laswp", A, 1, 2);
  GABBRO_REQUIRE_INPUT_OF("laswp", pivots, 1, int, "int");
  impl::PivotedLu<Exec, T>::laswp(exec, impl::facing(Side::Left, impl::describe(A)),
                                  impl::describe_input(pivots));
}

}  // namespace gabbro
