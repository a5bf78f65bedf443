// LU with partial pivoting by one team, or by one thread. team.hpp has the rules of these calls.
#pragma once

#include <gabbro/flags.hpp>
#include <gabbro/impl/core/team_requirements.hpp>
#include <gabbro/impl/dense/lu/group_lu.hpp>

#define GABBRO_CREW_FACTOR_CHECKS(routine)                                                  \
  using T = impl::ScalarOf<AView>;                                                          \
  GABBRO_REQUIRE_SCALAR(routine);                                                           \
  GABBRO_REQUIRE_OUTPUT(routine, A, 2);                                                     \
  GABBRO_REQUIRE_OUTPUT_OF(routine, pivots, 1, int, "int");                                 \
  GABBRO_ABORT_UNLESS(routine, pivots.extent(0) == impl::smaller(A.extent(0), A.extent(1)), \
                      "pivots needs min(m, n) entries");                                    \
  GABBRO_ABORT_IF_REPEATS(routine, A, true);                                                \
  GABBRO_ABORT_IF_REPEATS(routine, pivots, true);                                           \
  GABBRO_ABORT_IF_OVERLAP(routine, pivots, A)

#define GABBRO_CREW_SYSTEM_CHECKS(routine, A)                                                \
  GABBRO_REQUIRE_OUTPUT_EITHER(routine, B, 1, 2);                                            \
  GABBRO_ABORT_UNLESS(routine, (A).extent(0) == (A).extent(1), #A " must be square");        \
  GABBRO_ABORT_UNLESS(routine, B.extent(0) == (A).extent(0), "B needs as many rows as " #A); \
  GABBRO_ABORT_IF_REPEATS(routine, B, true);                                                 \
  GABBRO_ABORT_IF_OVERLAP(routine, B, A);                                                    \
  GABBRO_ABORT_IF_OVERLAP(routine, B, pivots)

#define GABBRO_CREW_SOLVE_CHECKS(routine)                  \
  using T = impl::ScalarOf<BView>;                         \
  GABBRO_REQUIRE_SCALAR(routine);                          \
  GABBRO_REQUIRE_INPUT(routine, LU, 2);                    \
  GABBRO_REQUIRE_INPUT_OF(routine, pivots, 1, int, "int"); \
  GABBRO_CREW_SYSTEM_CHECKS(routine, LU);                  \
  GABBRO_ABORT_UNLESS_OP(routine, op);                     \
  GABBRO_ABORT_UNLESS(routine, pivots.extent(0) == LU.extent(0), "pivots needs n entries")

namespace gabbro::team {

/// P A = L U in place, for any m x n. `pivots` has min(m, n) ints: step j swapped row j with row
/// pivots(j), counted from 0. Returns 0, or j + 1 if U(j, j) is the first exact zero; the factors
/// are complete either way.
template <class Team, class AView, class PivotView>
[[nodiscard]] KOKKOS_FUNCTION int getrf(const Team& member, const AView& A,
                                        const PivotView& pivots) {
  using Exec = typename Team::execution_space;
  GABBRO_CREW_FACTOR_CHECKS("team::getrf");
  return impl::group_factor_lu(impl::WholeTeam<Team>(member), impl::describe_in_kernel(A),
                               impl::describe_in_kernel(pivots));
}

/// B = op(A)^-1 B, from what getrf made of a square A. B is n x nrhs, or of rank 1. A pivot
/// outside [0, n) makes B NaN.
template <class Team, class LuView, class PivotView, class BView>
KOKKOS_FUNCTION void getrs(const Team& member, Op op, const LuView& LU, const PivotView& pivots,
                           const BView& B) {
  using Exec = typename Team::execution_space;
  GABBRO_CREW_SOLVE_CHECKS("team::getrs");
  impl::group_solve_lu(impl::WholeTeam<Team>(member), op, impl::describe_input_in_kernel(LU),
                       impl::describe_input_in_kernel(pivots),
                       impl::facing(Side::Left, impl::describe_in_kernel(B)));
}

/// getrf, then B = A^-1 B. Returns getrf's info; unless that is 0, B is unchanged.
template <class Team, class AView, class PivotView, class BView>
[[nodiscard]] KOKKOS_FUNCTION int gesv(const Team& member, const AView& A, const PivotView& pivots,
                                       const BView& B) {
  using Exec = typename Team::execution_space;
  GABBRO_CREW_FACTOR_CHECKS("team::gesv");
  GABBRO_CREW_SYSTEM_CHECKS("team::gesv", A);
  return impl::group_factor_and_solve(impl::WholeTeam<Team>(member), impl::describe_in_kernel(A),
                                      impl::describe_in_kernel(pivots),
                                      impl::facing(Side::Left, impl::describe_in_kernel(B)));
}

}  // namespace gabbro::team

// The same by the calling thread alone, without a barrier. No argument tells where that thread
// runs, so the Views' memory is not checked.
namespace gabbro::serial {

template <class AView, class PivotView>
[[nodiscard]] KOKKOS_FUNCTION int getrf(const AView& A, const PivotView& pivots) {
  using Exec = Kokkos::AnonymousSpace;
  GABBRO_CREW_FACTOR_CHECKS("serial::getrf");
  return impl::group_factor_lu(impl::OneThread{}, impl::describe_in_kernel(A),
                               impl::describe_in_kernel(pivots));
}

template <class LuView, class PivotView, class BView>
KOKKOS_FUNCTION void getrs(Op op, const LuView& LU, const PivotView& pivots, const BView& B) {
  using Exec = Kokkos::AnonymousSpace;
  GABBRO_CREW_SOLVE_CHECKS("serial::getrs");
  impl::group_solve_lu(impl::OneThread{}, op, impl::describe_input_in_kernel(LU),
                       impl::describe_input_in_kernel(pivots),
                       impl::facing(Side::Left, impl::describe_in_kernel(B)));
}

template <class AView, class PivotView, class BView>
[[nodiscard]] KOKKOS_FUNCTION int gesv(const AView& A, const PivotView& pivots, const BView& B) {
  using Exec = Kokkos::AnonymousSpace;
  GABBRO_CREW_FACTOR_CHECKS("serial::gesv");
  GABBRO_CREW_SYSTEM_CHECKS("serial::gesv", A);
  return impl::group_factor_and_solve(impl::OneThread{}, impl::describe_in_kernel(A),
                                      impl::describe_in_kernel(pivots),
                                      impl::facing(Side::Left, impl::describe_in_kernel(B)));
}

}  // namespace gabbro::serial

#undef GABBRO_CREW_FACTOR_CHECKS
#undef GABBRO_CREW_SYSTEM_CHECKS
#undef GABBRO_CREW_SOLVE_CHECKS
