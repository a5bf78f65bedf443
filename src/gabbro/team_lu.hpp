// LU with partial pivoting by one team, by one thread's vector lanes, or by one thread. team.hpp
// has the rules of these calls.
#pragma once

#include <gabbro/flags.hpp>
#include <gabbro/impl/core/team_requirements.hpp>
#include <gabbro/impl/dense/lu/inverse/group_inverse.hpp>

#define GABBRO_GROUP_FACTOR_CHECKS(routine)                                                 \
  using T = impl::ScalarOf<AView>;                                                          \
  GABBRO_REQUIRE_SCALAR(routine);                                                           \
  GABBRO_REQUIRE_OUTPUT(routine, A, 2);                                                     \
  GABBRO_REQUIRE_OUTPUT_OF(routine, pivots, 1, int, "int");                                 \
  GABBRO_ABORT_UNLESS(routine, pivots.extent(0) == impl::smaller(A.extent(0), A.extent(1)), \
                      "pivots needs min(m, n) entries");                                    \
  GABBRO_ABORT_IF_REPEATS(routine, A, true);                                                \
  GABBRO_ABORT_IF_REPEATS(routine, pivots, true);                                           \
  GABBRO_ABORT_IF_OVERLAP(routine, pivots, A)

#define GABBRO_GROUP_SYSTEM_CHECKS(routine, A)                                               \
  GABBRO_REQUIRE_OUTPUT_EITHER(routine, B, 1, 2);                                            \
  GABBRO_ABORT_UNLESS(routine, (A).extent(0) == (A).extent(1), #A " must be square");        \
  GABBRO_ABORT_UNLESS(routine, B.extent(0) == (A).extent(0), "B needs as many rows as " #A); \
  GABBRO_ABORT_IF_REPEATS(routine, B, true);                                                 \
  GABBRO_ABORT_IF_OVERLAP(routine, B, A);                                                    \
  GABBRO_ABORT_IF_OVERLAP(routine, B, pivots)

#define GABBRO_GROUP_SOLVE_CHECKS(routine)                 \
  using T = impl::ScalarOf<BView>;                         \
  GABBRO_REQUIRE_SCALAR(routine);                          \
  GABBRO_REQUIRE_INPUT(routine, LU, 2);                    \
  GABBRO_REQUIRE_INPUT_OF(routine, pivots, 1, int, "int"); \
  GABBRO_GROUP_SYSTEM_CHECKS(routine, LU);                 \
  GABBRO_ABORT_UNLESS_OP(routine, op);                     \
  GABBRO_ABORT_UNLESS(routine, pivots.extent(0) == LU.extent(0), "pivots needs n entries")

#define GABBRO_GROUP_INVERSE_CHECKS(routine)                                        \
  using T = impl::ScalarOf<InverseView>;                                            \
  GABBRO_REQUIRE_SCALAR(routine);                                                   \
  GABBRO_REQUIRE_INPUT(routine, LU, 2);                                             \
  GABBRO_REQUIRE_INPUT_OF(routine, pivots, 1, int, "int");                          \
  GABBRO_REQUIRE_OUTPUT(routine, inverse, 2);                                       \
  const auto order = pivots.extent(0);                                              \
  GABBRO_ABORT_UNLESS(routine,                                                      \
                      LU.extent(0) == order && LU.extent(1) == order &&             \
                          inverse.extent(0) == order && inverse.extent(1) == order, \
                      "LU and inverse must be n x n, with n pivots");               \
  GABBRO_ABORT_IF_REPEATS(routine, inverse, true);                                  \
  GABBRO_ABORT_IF_OVERLAP(routine, inverse, LU);                                    \
  GABBRO_ABORT_IF_OVERLAP(routine, inverse, pivots)

namespace gabbro::impl {

template <Group G, class AView, class PivotView>
KOKKOS_FORCEINLINE_FUNCTION int getrf_in_kernel(const G& group, const AView& A,
                                                const PivotView& pivots) {
  if constexpr (std::is_same_v<G, OneThread>) {
    return thread_factor_lu<static_extent<AView>(0), static_extent<AView>(1)>(
        describe_in_kernel(A), describe_in_kernel(pivots));
  } else if constexpr (requires { lanes_factor_lu(group, describe_in_kernel(A), Vector<int>{}); }) {
    return lanes_factor_lu(group, describe_in_kernel(A), describe_in_kernel(pivots));
  } else {
    return group_factor_lu(group, describe_in_kernel(A), describe_in_kernel(pivots));
  }
}

template <Group G, class LuView, class PivotView, class BView>
KOKKOS_FORCEINLINE_FUNCTION void getrs_in_kernel(const G& group, Op op, const LuView& LU,
                                                 const PivotView& pivots, const BView& B) {
  group_solve_lu(group, op, describe_input_in_kernel(LU), describe_input_in_kernel(pivots),
                 facing(Side::Left, describe_in_kernel(B)));
}

template <Group G, class AView, class PivotView, class BView>
KOKKOS_FORCEINLINE_FUNCTION int gesv_in_kernel(const G& group, const AView& A,
                                               const PivotView& pivots, const BView& B) {
  return group_solve_unless_singular(group, getrf_in_kernel(group, A, pivots),
                                     describe_in_kernel(A), describe_in_kernel(pivots),
                                     facing(Side::Left, describe_in_kernel(B)));
}

}  // namespace gabbro::impl

namespace gabbro::team {

/// P A = L U in place, for any m x n. `pivots` has min(m, n) ints: step j swapped row j with row
/// pivots(j), counted from 0. Returns 0, or j + 1 if U(j, j) is the first exact zero; the factors
/// are complete either way.
template <class Team, class AView, class PivotView>
[[nodiscard]] KOKKOS_FUNCTION int getrf(const Team& member, const AView& A,
                                        const PivotView& pivots) {
  using Exec = typename Team::execution_space;
  GABBRO_GROUP_FACTOR_CHECKS("team::getrf");
  return impl::getrf_in_kernel(impl::WholeTeam<Team>(member), A, pivots);
}

/// B = op(A)^-1 B, from what getrf made of a square A. B is n x nrhs, or of rank 1. A pivot
/// outside [0, n) makes B NaN.
template <class Team, class LuView, class PivotView, class BView>
KOKKOS_FUNCTION void getrs(const Team& member, Op op, const LuView& LU, const PivotView& pivots,
                           const BView& B) {
  using Exec = typename Team::execution_space;
  GABBRO_GROUP_SOLVE_CHECKS("team::getrs");
  impl::getrs_in_kernel(impl::WholeTeam<Team>(member), op, LU, pivots, B);
}

/// getrf, then B = A^-1 B. Returns getrf's info; unless that is 0, B is unchanged.
template <class Team, class AView, class PivotView, class BView>
[[nodiscard]] KOKKOS_FUNCTION int gesv(const Team& member, const AView& A, const PivotView& pivots,
                                       const BView& B) {
  using Exec = typename Team::execution_space;
  GABBRO_GROUP_FACTOR_CHECKS("team::gesv");
  GABBRO_GROUP_SYSTEM_CHECKS("team::gesv", A);
  return impl::gesv_in_kernel(impl::WholeTeam<Team>(member), A, pivots, B);
}

/// inverse = A^-1, from what getrf made of a square A. A pivot outside [0, n) makes it NaN.
template <class Team, class LuView, class PivotView, class InverseView>
KOKKOS_FUNCTION void getri(const Team& member, const LuView& LU, const PivotView& pivots,
                           const InverseView& inverse) {
  using Exec = typename Team::execution_space;
  GABBRO_GROUP_INVERSE_CHECKS("team::getri");
  impl::group_invert_lu(impl::WholeTeam<Team>(member), impl::describe_input_in_kernel(LU),
                        impl::describe_input_in_kernel(pivots), impl::describe_in_kernel(inverse));
}

}  // namespace gabbro::team

namespace gabbro::thread_vector {

template <class Team, class AView, class PivotView>
[[nodiscard]] KOKKOS_FUNCTION int getrf(const Team& member, const AView& A,
                                        const PivotView& pivots) {
  using Exec = typename Team::execution_space;
  GABBRO_GROUP_FACTOR_CHECKS("thread_vector::getrf");
  return impl::getrf_in_kernel(impl::Lanes<Team>(member), A, pivots);
}

template <class Team, class LuView, class PivotView, class BView>
KOKKOS_FUNCTION void getrs(const Team& member, Op op, const LuView& LU, const PivotView& pivots,
                           const BView& B) {
  using Exec = typename Team::execution_space;
  GABBRO_GROUP_SOLVE_CHECKS("thread_vector::getrs");
  impl::getrs_in_kernel(impl::Lanes<Team>(member), op, LU, pivots, B);
}

template <class Team, class AView, class PivotView, class BView>
[[nodiscard]] KOKKOS_FUNCTION int gesv(const Team& member, const AView& A, const PivotView& pivots,
                                       const BView& B) {
  using Exec = typename Team::execution_space;
  GABBRO_GROUP_FACTOR_CHECKS("thread_vector::gesv");
  GABBRO_GROUP_SYSTEM_CHECKS("thread_vector::gesv", A);
  return impl::gesv_in_kernel(impl::Lanes<Team>(member), A, pivots, B);
}

template <class Team, class LuView, class PivotView, class InverseView>
KOKKOS_FUNCTION void getri(const Team& member, const LuView& LU, const PivotView& pivots,
                           const InverseView& inverse) {
  using Exec = typename Team::execution_space;
  GABBRO_GROUP_INVERSE_CHECKS("thread_vector::getri");
  impl::group_invert_lu(impl::Lanes<Team>(member), impl::describe_input_in_kernel(LU),
                        impl::describe_input_in_kernel(pivots), impl::describe_in_kernel(inverse));
}

}  // namespace gabbro::thread_vector

namespace gabbro::serial {

template <class AView, class PivotView>
[[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int getrf(const AView& A, const PivotView& pivots) {
  using Exec = Kokkos::AnonymousSpace;
  GABBRO_GROUP_FACTOR_CHECKS("serial::getrf");
  return impl::getrf_in_kernel(impl::OneThread{}, A, pivots);
}

template <class LuView, class PivotView, class BView>
KOKKOS_FORCEINLINE_FUNCTION void getrs(Op op, const LuView& LU, const PivotView& pivots,
                                       const BView& B) {
  using Exec = Kokkos::AnonymousSpace;
  GABBRO_GROUP_SOLVE_CHECKS("serial::getrs");
  impl::getrs_in_kernel(impl::OneThread{}, op, LU, pivots, B);
}

template <class AView, class PivotView, class BView>
[[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int gesv(const AView& A, const PivotView& pivots,
                                                   const BView& B) {
  using Exec = Kokkos::AnonymousSpace;
  GABBRO_GROUP_FACTOR_CHECKS("serial::gesv");
  GABBRO_GROUP_SYSTEM_CHECKS("serial::gesv", A);
  return impl::gesv_in_kernel(impl::OneThread{}, A, pivots, B);
}

template <class LuView, class PivotView, class InverseView>
KOKKOS_FORCEINLINE_FUNCTION void getri(const LuView& LU, const PivotView& pivots,
                                       const InverseView& inverse) {
  using Exec = Kokkos::AnonymousSpace;
  GABBRO_GROUP_INVERSE_CHECKS("serial::getri");
  impl::group_invert_lu(impl::OneThread{}, impl::describe_input_in_kernel(LU),
                        impl::describe_input_in_kernel(pivots), impl::describe_in_kernel(inverse));
}

}  // namespace gabbro::serial

#undef GABBRO_GROUP_FACTOR_CHECKS
#undef GABBRO_GROUP_SYSTEM_CHECKS
#undef GABBRO_GROUP_SOLVE_CHECKS
#undef GABBRO_GROUP_INVERSE_CHECKS
