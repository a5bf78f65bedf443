// LU with partial pivoting of many matrices at once, each in LAPACK's storage.
#pragma once

#include <gabbro/flags.hpp>
#include <gabbro/impl/core/requirements.hpp>
#include <gabbro/impl/dense/lu/batched/batched.hpp>
#include <gabbro/ragged.hpp>

namespace gabbro::batched {

/// P A = L U in place, for each member. A is batch x m x n, and `pivots` is batch x min(m, n) ints:
/// step j swapped row j with row pivots(member, j), counted from 0.
///
/// info has an int for each member: 0, or j + 1 if U(j, j) is the first exact zero; the factors are
/// complete either way. Does not wait. Throws std::invalid_argument on a wrong shape,
/// and if arguments overlap.
template <class Exec, class AView, class PivotView, class InfoView>
void getrf(const Exec& exec, const AView& A, const PivotView& pivots, const InfoView& info) {
  using T = impl::ScalarOf<AView>;
  GABBRO_REQUIRE_HOST_CALL("batched::getrf");
  GABBRO_REQUIRE_OUTPUT("batched::getrf", A, 3);
  GABBRO_REQUIRE_OUTPUT_OF("batched::getrf", pivots, 2, int, "int");
  GABBRO_REQUIRE_OUTPUT_OF("batched::getrf", info, 1, int, "int");
  impl::batched_getrf(exec, impl::Members<T>{impl::describe(A)}, impl::describe(pivots),
                      impl::describe(info));
}

/// B = op(A)^-1 B for each member, from what getrf made of a square A. B is batch x n x nrhs, or
/// of rank 2 for one vector each. A singular member gets Inf or NaN.
///
/// Does not wait. Throws std::invalid_argument on a wrong shape or op, and if B overlaps an input.
/// A pivot outside [0, n) throws too on a CPU, and on a GPU makes that member's B NaN.
template <class Exec, class LuView, class PivotView, class BView>
void getrs(const Exec& exec, Op op, const LuView& LU, const PivotView& pivots, const BView& B) {
  using T = impl::ScalarOf<BView>;
  GABBRO_REQUIRE_HOST_CALL("batched::getrs");
  GABBRO_REQUIRE_INPUT("batched::getrs", LU, 3);
  GABBRO_REQUIRE_INPUT_OF("batched::getrs", pivots, 2, int, "int");
  GABBRO_REQUIRE_OUTPUT_EITHER("batched::getrs", B, 2, 3);
  impl::batched_getrs(exec, op, impl::Members<const T>{impl::describe_input(LU)},
                      impl::describe_input(pivots),
                      impl::Members<T>{impl::as_batch(Side::Left, impl::describe(B))});
}

/// getrf, then B = A^-1 B for each member whose info is 0. The others' B is unchanged. Shapes and
/// failures are those of getrf and getrs.
template <class Exec, class AView, class PivotView, class BView, class InfoView>
void gesv(const Exec& exec, const AView& A, const PivotView& pivots, const BView& B,
          const InfoView& info) {
  using T = impl::ScalarOf<AView>;
  GABBRO_REQUIRE_HOST_CALL("batched::gesv");
  GABBRO_REQUIRE_OUTPUT("batched::gesv", A, 3);
  GABBRO_REQUIRE_OUTPUT_OF("batched::gesv", pivots, 2, int, "int");
  GABBRO_REQUIRE_OUTPUT_EITHER("batched::gesv", B, 2, 3);
  GABBRO_REQUIRE_OUTPUT_OF("batched::gesv", info, 1, int, "int");
  impl::batched_gesv(exec, impl::Members<T>{impl::describe(A)}, impl::describe(pivots),
                     impl::Members<T>{impl::as_batch(Side::Left, impl::describe(B))},
                     impl::describe(info));
}

/// getrf of a ragged batch. `pivots` has at least as many columns as any member has pivots, and
/// the rest of a member's row is left alone.
template <class Exec, class Value, class Space, class PivotView, class InfoView>
void getrf(const Exec& exec, const Ragged<Value, Space>& A, const PivotView& pivots,
           const InfoView& info) {
  using T = std::remove_const_t<Value>;
  GABBRO_REQUIRE_HOST_CALL("batched::getrf");
  GABBRO_REQUIRE_RAGGED_OUTPUT("batched::getrf", A);
  GABBRO_REQUIRE_OUTPUT_OF("batched::getrf", pivots, 2, int, "int");
  GABBRO_REQUIRE_OUTPUT_OF("batched::getrf", info, 1, int, "int");
  impl::batched_getrf(exec, A.members(), impl::describe(pivots), impl::describe(info));
}

/// getrs of a ragged batch. Each member of B has as many rows as that of LU, and any columns.
template <class Exec, class Value, class Space, class PivotView, class BRagged>
void getrs(const Exec& exec, Op op, const Ragged<Value, Space>& LU, const PivotView& pivots,
           const BRagged& B) {
  using T = std::remove_const_t<Value>;
  GABBRO_REQUIRE_HOST_CALL("batched::getrs");
  GABBRO_REQUIRE_RAGGED_INPUT("batched::getrs", LU);
  GABBRO_REQUIRE_INPUT_OF("batched::getrs", pivots, 2, int, "int");
  GABBRO_REQUIRE_RAGGED_OUTPUT("batched::getrs", B);
  impl::batched_getrs(exec, op, LU.members().as_const(), impl::describe_input(pivots), B.members());
}

/// gesv of a ragged batch.
template <class Exec, class Value, class Space, class PivotView, class BRagged, class InfoView>
void gesv(const Exec& exec, const Ragged<Value, Space>& A, const PivotView& pivots,
          const BRagged& B, const InfoView& info) {
  using T = std::remove_const_t<Value>;
  GABBRO_REQUIRE_HOST_CALL("batched::gesv");
  GABBRO_REQUIRE_RAGGED_OUTPUT("batched::gesv", A);
  GABBRO_REQUIRE_OUTPUT_OF("batched::gesv", pivots, 2, int, "int");
  GABBRO_REQUIRE_RAGGED_OUTPUT("batched::gesv", B);
  GABBRO_REQUIRE_OUTPUT_OF("batched::gesv", info, 1, int, "int");
  impl::batched_gesv(exec, A.members(), impl::describe(pivots), B.members(), impl::describe(info));
}

}  // namespace gabbro::batched
