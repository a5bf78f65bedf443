// Cholesky's factorization by one team, by one thread's vector lanes, or by one thread. team.hpp
// has the rules of these calls.
#pragma once

#include <gabbro/flags.hpp>
#include <gabbro/impl/core/team_requirements.hpp>
#include <gabbro/impl/dense/blas/batched/solve_job.hpp>
#include <gabbro/impl/dense/cholesky/group_cholesky.hpp>

#define GABBRO_GROUP_TRIANGLE_CHECKS(routine)                    \
  using T = impl::ScalarOf<AView>;                               \
  GABBRO_REQUIRE_SCALAR(routine);                                \
  GABBRO_ABORT_UNLESS_EITHER(routine, uplo, Uplo, Lower, Upper); \
  GABBRO_ABORT_UNLESS(routine, A.extent(0) == A.extent(1), "A must be square")

#define GABBRO_GROUP_POTRF_CHECKS(routine) \
  GABBRO_GROUP_TRIANGLE_CHECKS(routine);   \
  GABBRO_REQUIRE_OUTPUT(routine, A, 2);    \
  GABBRO_ABORT_IF_REPEATS(routine, A, false)

#define GABBRO_GROUP_SIDES_CHECKS(routine)                                               \
  GABBRO_REQUIRE_INPUT(routine, A, 2);                                                   \
  GABBRO_REQUIRE_OUTPUT_EITHER(routine, B, 1, 2);                                        \
  GABBRO_ABORT_UNLESS(routine, B.extent(0) == A.extent(0), "B needs as many rows as A"); \
  GABBRO_ABORT_IF_REPEATS(routine, B, true);                                             \
  GABBRO_ABORT_IF_PARTS_OVERLAP(routine, B, {}, A, impl::UsedPart::triangle(uplo))

namespace gabbro::impl {

template <Group G, class AView>
KOKKOS_FORCEINLINE_FUNCTION int potrf_in_kernel(const G& group, Uplo uplo, const AView& A) {
  return factor_cholesky_in_kernel<larger(static_extent<AView>(0), static_extent<AView>(1))>(
      group, describe_in_kernel(A).transposed_if(uplo == Uplo::Upper));
}

/// Does nothing unless the info is 0, and returns that.
template <Group G, class AView, class BView, class T = ScalarOf<AView>>
KOKKOS_FORCEINLINE_FUNCTION int potrs_in_kernel(const G& group, int info, Uplo uplo, const AView& A,
                                                const BView& B) {
  if (info != 0) return info;
  const Matrix<T> b = facing(Side::Left, describe_in_kernel(B));
  const auto steps = SolveSteps<T>::of_cholesky(uplo);
  group_solve(group, steps.step(0, describe_input_in_kernel(A), b));
  group_solve(group, steps.step(1, describe_input_in_kernel(A), b));
  return 0;
}

}  // namespace gabbro::impl

namespace gabbro::team {

/// A = L L^H or U^H U, in the triangle `uplo`. Returns 0, or j + 1 for the first pivot that is not
/// positive, or is NaN.
template <class Team, class AView>
[[nodiscard]] KOKKOS_FUNCTION int potrf(const Team& member, Uplo uplo, const AView& A) {
  using Exec = typename Team::execution_space;
  GABBRO_GROUP_POTRF_CHECKS("team::potrf");
  return impl::potrf_in_kernel(impl::WholeTeam<Team>(member), uplo, A);
}

/// B = A^-1 B, given the factor of A. B is n x nrhs, or of rank 1.
template <class Team, class AView, class BView>
KOKKOS_FUNCTION void potrs(const Team& member, Uplo uplo, const AView& A, const BView& B) {
  using Exec = typename Team::execution_space;
  GABBRO_GROUP_TRIANGLE_CHECKS("team::potrs");
  GABBRO_GROUP_SIDES_CHECKS("team::potrs");
  impl::potrs_in_kernel(impl::WholeTeam<Team>(member), 0, uplo, A, B);
}

/// potrf, then potrs. Returns potrf's info; unless that is 0, B is unchanged.
template <class Team, class AView, class BView>
[[nodiscard]] KOKKOS_FUNCTION int posv(const Team& member, Uplo uplo, const AView& A,
                                       const BView& B) {
  using Exec = typename Team::execution_space;
  GABBRO_GROUP_POTRF_CHECKS("team::posv");
  GABBRO_GROUP_SIDES_CHECKS("team::posv");
  const auto group = impl::WholeTeam<Team>(member);
  return impl::potrs_in_kernel(group, impl::potrf_in_kernel(group, uplo, A), uplo, A, B);
}

}  // namespace gabbro::team

namespace gabbro::thread_vector {

template <class Team, class AView>
[[nodiscard]] KOKKOS_FUNCTION int potrf(const Team& member, Uplo uplo, const AView& A) {
  using Exec = typename Team::execution_space;
  GABBRO_GROUP_POTRF_CHECKS("thread_vector::potrf");
  return impl::potrf_in_kernel(impl::Lanes<Team>(member), uplo, A);
}

template <class Team, class AView, class BView>
KOKKOS_FUNCTION void potrs(const Team& member, Uplo uplo, const AView& A, const BView& B) {
  using Exec = typename Team::execution_space;
  GABBRO_GROUP_TRIANGLE_CHECKS("thread_vector::potrs");
  GABBRO_GROUP_SIDES_CHECKS("thread_vector::potrs");
  impl::potrs_in_kernel(impl::Lanes<Team>(member), 0, uplo, A, B);
}

template <class Team, class AView, class BView>
[[nodiscard]] KOKKOS_FUNCTION int posv(const Team& member, Uplo uplo, const AView& A,
                                       const BView& B) {
  using Exec = typename Team::execution_space;
  GABBRO_GROUP_POTRF_CHECKS("thread_vector::posv");
  GABBRO_GROUP_SIDES_CHECKS("thread_vector::posv");
  const auto group = impl::Lanes<Team>(member);
  return impl::potrs_in_kernel(group, impl::potrf_in_kernel(group, uplo, A), uplo, A, B);
}

}  // namespace gabbro::thread_vector

namespace gabbro::serial {

template <class AView>
[[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int potrf(Uplo uplo, const AView& A) {
  using Exec = Kokkos::AnonymousSpace;
  GABBRO_GROUP_POTRF_CHECKS("serial::potrf");
  return impl::potrf_in_kernel(impl::OneThread{}, uplo, A);
}

template <class AView, class BView>
KOKKOS_FORCEINLINE_FUNCTION void potrs(Uplo uplo, const AView& A, const BView& B) {
  using Exec = Kokkos::AnonymousSpace;
  GABBRO_GROUP_TRIANGLE_CHECKS("serial::potrs");
  GABBRO_GROUP_SIDES_CHECKS("serial::potrs");
  impl::potrs_in_kernel(impl::OneThread{}, 0, uplo, A, B);
}

template <class AView, class BView>
[[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int posv(Uplo uplo, const AView& A, const BView& B) {
  using Exec = Kokkos::AnonymousSpace;
  GABBRO_GROUP_POTRF_CHECKS("serial::posv");
  GABBRO_GROUP_SIDES_CHECKS("serial::posv");
  const auto group = impl::OneThread{};
  return impl::potrs_in_kernel(group, impl::potrf_in_kernel(group, uplo, A), uplo, A, B);
}

}  // namespace gabbro::serial

#undef GABBRO_GROUP_TRIANGLE_CHECKS
#undef GABBRO_GROUP_POTRF_CHECKS
#undef GABBRO_GROUP_SIDES_CHECKS
