// Eigenvalues and singular values by a team, by one thread's vector lanes, or by one thread.
// spectral.hpp says what each call computes, and team.hpp has their rules. Each returns the info.
//
// `work` is a contiguous View of the matrix's scalar, which all who make the call share. A serial::
// call does without it if the matrix has static extents, or none over 4.
#pragma once

#include <gabbro/flags.hpp>
#include <gabbro/impl/core/team_requirements.hpp>
#include <gabbro/impl/dense/spectral/in_kernel.hpp>

#define GABBRO_GROUP_SPECTRUM_CHECKS(routine, values)                                       \
  using T = impl::ScalarOf<AView>;                                                          \
  GABBRO_REQUIRE_SCALAR(routine);                                                           \
  GABBRO_REQUIRE_OUTPUT_OF(routine, values, 1, impl::Real<T>, "the matching real type");    \
  GABBRO_REQUIRE_OUTPUT(routine, work, 1);                                                  \
  GABBRO_ABORT_UNLESS(routine, values.extent(0) == impl::smaller(A.extent(0), A.extent(1)), \
                      #values " needs min(m, n) entries");                                  \
  GABBRO_ABORT_IF_REPEATS(routine, values, true);                                           \
  GABBRO_ABORT_IF_OVERLAP(routine, values, A);                                              \
  GABBRO_ABORT_IF_OVERLAP(routine, work, A);                                                \
  GABBRO_ABORT_IF_OVERLAP(routine, work, values)

#define GABBRO_GROUP_WORK_CHECK(routine, name, ...)                     \
  GABBRO_ABORT_UNLESS(routine,                                          \
                      work.extent_int(0) >= team::name(__VA_ARGS__) &&  \
                          (work.extent(0) <= 1 || work.stride(0) == 1), \
                      "it needs contiguous work, with " #name " entries")

#define GABBRO_GROUP_SYEV_CHECKS(routine)                                       \
  GABBRO_GROUP_SPECTRUM_CHECKS(routine, w);                                     \
  GABBRO_REQUIRE_OUTPUT(routine, A, 2);                                         \
  GABBRO_ABORT_UNLESS_EITHER(routine, job, Job, Values, Vectors);               \
  GABBRO_ABORT_UNLESS_EITHER(routine, uplo, Uplo, Lower, Upper);                \
  GABBRO_ABORT_UNLESS(routine, A.extent(0) == A.extent(1), "A must be square"); \
  GABBRO_ABORT_IF_REPEATS(routine, A, true);                                    \
  GABBRO_GROUP_WORK_CHECK(routine, syev_work_size, A.extent_int(0))

/// For an output of the routine's scalar, besides the values.
#define GABBRO_GROUP_MATRIX_CHECKS(routine, X, values, rows, cols, rule)                       \
  GABBRO_REQUIRE_OUTPUT(routine, X, 2);                                                        \
  GABBRO_ABORT_UNLESS(routine, X.extent(0) == rows.extent(0) && X.extent(1) == cols, #X rule); \
  GABBRO_ABORT_IF_REPEATS(routine, X, true);                                                   \
  GABBRO_ABORT_IF_OVERLAP(routine, X, A);                                                      \
  GABBRO_ABORT_IF_OVERLAP(routine, X, values);                                                 \
  GABBRO_ABORT_IF_OVERLAP(routine, work, X)

#define GABBRO_GROUP_SYGV_CHECKS(routine) \
  GABBRO_GROUP_SYEV_CHECKS(routine);      \
  GABBRO_GROUP_MATRIX_CHECKS(routine, B, w, A, A.extent(1), " must have the shape of A")

#define GABBRO_GROUP_GESVD_CHECKS(routine, job) \
  GABBRO_GROUP_SPECTRUM_CHECKS(routine, s);     \
  GABBRO_REQUIRE_INPUT(routine, A, 2);          \
  GABBRO_GROUP_WORK_CHECK(routine, gesvd_work_size, job, A.extent_int(0), A.extent_int(1))

#define GABBRO_GROUP_VECTORS_CHECKS(routine)                                            \
  GABBRO_GROUP_GESVD_CHECKS(routine, Job::Vectors);                                     \
  GABBRO_GROUP_MATRIX_CHECKS(routine, U, s, A, s.extent(0), " must be m x min(m, n)");  \
  GABBRO_GROUP_MATRIX_CHECKS(routine, Vh, s, s, A.extent(1), " must be min(m, n) x n"); \
  GABBRO_ABORT_IF_OVERLAP(routine, U, Vh)

namespace gabbro::team {

/// The entries of work for syev and sygv, at any level.
KOKKOS_FUNCTION constexpr std::int64_t syev_work_size(std::int64_t n) {
  return impl::eigenvalues_room<double>(n);
}

/// Those for gesvd, with or without U and Vh.
KOKKOS_FUNCTION constexpr std::int64_t gesvd_work_size(Job job, std::int64_t m, std::int64_t n) {
  return impl::singular_values_room<double>(job, m, n);
}

}  // namespace gabbro::team

namespace gabbro::impl {

template <class View>
inline constexpr int static_longer_side = larger(static_extent<View>(0), static_extent<View>(1));
template <class View>
inline constexpr int static_shorter_side = smaller(static_extent<View>(0), static_extent<View>(1));

template <Group G, class AView, class WView, class T>
KOKKOS_FORCEINLINE_FUNCTION int syev_on_views(const G& group, Job job, Uplo uplo, const AView& A,
                                              const WView& w, T* room) {
  return eigenvalues_in_kernel<static_longer_side<AView>>(group, job, uplo, describe_in_kernel(A),
                                                          describe_in_kernel(w), room);
}

template <Group G, class AView, class BView, class WView, class T>
KOKKOS_FORCEINLINE_FUNCTION int sygv_on_views(const G& group, Job job, Uplo uplo, const AView& A,
                                              const BView& B, const WView& w, T* room) {
  return generalized_in_kernel<static_longer_side<AView>>(
      group, job, uplo, describe_in_kernel(A), describe_in_kernel(B), describe_in_kernel(w), room);
}

template <Group G, class AView, class SView, class T>
KOKKOS_FORCEINLINE_FUNCTION int gesvd_on_views(const G& group, const AView& A, const SView& s,
                                               T* room, const Matrix<T>& u = {},
                                               const Matrix<T>& vh = {}) {
  return singular_values_in_kernel<static_shorter_side<AView>>(
      group, TallSvd<T>::of(describe_input_in_kernel(A), describe_in_kernel(s), u, vh), room);
}

/// A thread's own work, which serves any of the routines.
template <class AView>
class OwnWork {
  using T = ScalarOf<AView>;
  static constexpr int side = larger(static_longer_side<AView>, tuning::jacobi_order);
  static constexpr int size = static_cast<int>(team::gesvd_work_size(Job::Values, side, side));

 public:
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION auto view() {
    return Kokkos::View<T[size], Kokkos::AnonymousSpace, Kokkos::MemoryUnmanaged>(
        reinterpret_cast<T*>(parts_));
  }

 private:
  alignas(T) Real<T> parts_[is_complex<T> ? 2 * size : size];  // not of T, which would be zeroed
};

}  // namespace gabbro::impl

namespace gabbro::team {

template <class Team, class AView, class WView, class WorkView>
[[nodiscard]] KOKKOS_FUNCTION int syev(const Team& member, Job job, Uplo uplo, const AView& A,
                                       const WView& w, const WorkView& work) {
  using Exec = typename Team::execution_space;
  GABBRO_GROUP_SYEV_CHECKS("team::syev");
  return impl::syev_on_views(impl::WholeTeam<Team>(member), job, uplo, A, w, work.data());
}

template <class Team, class AView, class BView, class WView, class WorkView>
[[nodiscard]] KOKKOS_FUNCTION int sygv(const Team& member, Job job, Uplo uplo, const AView& A,
                                       const BView& B, const WView& w, const WorkView& work) {
  using Exec = typename Team::execution_space;
  GABBRO_GROUP_SYGV_CHECKS("team::sygv");
  return impl::sygv_on_views(impl::WholeTeam<Team>(member), job, uplo, A, B, w, work.data());
}

template <class Team, class AView, class SView, class UView, class VView, class WorkView>
[[nodiscard]] KOKKOS_FUNCTION int gesvd(const Team& member, const AView& A, const SView& s,
                                        const UView& U, const VView& Vh, const WorkView& work) {
  using Exec = typename Team::execution_space;
  GABBRO_GROUP_VECTORS_CHECKS("team::gesvd");
  return impl::gesvd_on_views(impl::WholeTeam<Team>(member), A, s, work.data(),
                              impl::describe_in_kernel(U), impl::describe_in_kernel(Vh));
}

template <class Team, class AView, class SView, class WorkView>
[[nodiscard]] KOKKOS_FUNCTION int gesvd(const Team& member, const AView& A, const SView& s,
                                        const WorkView& work) {
  using Exec = typename Team::execution_space;
  GABBRO_GROUP_GESVD_CHECKS("team::gesvd", Job::Values);
  return impl::gesvd_on_views(impl::WholeTeam<Team>(member), A, s, work.data());
}

template <class... Arguments>
[[nodiscard]] KOKKOS_FUNCTION int heev(const Arguments&... arguments) {
  return team::syev(arguments...);
}

template <class... Arguments>
[[nodiscard]] KOKKOS_FUNCTION int hegv(const Arguments&... arguments) {
  return team::sygv(arguments...);
}

}  // namespace gabbro::team

namespace gabbro::thread_vector {

template <class Team, class AView, class WView, class WorkView>
[[nodiscard]] KOKKOS_FUNCTION int syev(const Team& member, Job job, Uplo uplo, const AView& A,
                                       const WView& w, const WorkView& work) {
  using Exec = typename Team::execution_space;
  GABBRO_GROUP_SYEV_CHECKS("thread_vector::syev");
  return impl::syev_on_views(impl::Lanes<Team>(member), job, uplo, A, w, work.data());
}

template <class Team, class AView, class BView, class WView, class WorkView>
[[nodiscard]] KOKKOS_FUNCTION int sygv(const Team& member, Job job, Uplo uplo, const AView& A,
                                       const BView& B, const WView& w, const WorkView& work) {
  using Exec = typename Team::execution_space;
  GABBRO_GROUP_SYGV_CHECKS("thread_vector::sygv");
  return impl::sygv_on_views(impl::Lanes<Team>(member), job, uplo, A, B, w, work.data());
}

template <class Team, class AView, class SView, class UView, class VView, class WorkView>
[[nodiscard]] KOKKOS_FUNCTION int gesvd(const Team& member, const AView& A, const SView& s,
                                        const UView& U, const VView& Vh, const WorkView& work) {
  using Exec = typename Team::execution_space;
  GABBRO_GROUP_VECTORS_CHECKS("thread_vector::gesvd");
  return impl::gesvd_on_views(impl::Lanes<Team>(member), A, s, work.data(),
                              impl::describe_in_kernel(U), impl::describe_in_kernel(Vh));
}

template <class Team, class AView, class SView, class WorkView>
[[nodiscard]] KOKKOS_FUNCTION int gesvd(const Team& member, const AView& A, const SView& s,
                                        const WorkView& work) {
  using Exec = typename Team::execution_space;
  GABBRO_GROUP_GESVD_CHECKS("thread_vector::gesvd", Job::Values);
  return impl::gesvd_on_views(impl::Lanes<Team>(member), A, s, work.data());
}

template <class... Arguments>
[[nodiscard]] KOKKOS_FUNCTION int heev(const Arguments&... arguments) {
  return thread_vector::syev(arguments...);
}

template <class... Arguments>
[[nodiscard]] KOKKOS_FUNCTION int hegv(const Arguments&... arguments) {
  return thread_vector::sygv(arguments...);
}

}  // namespace gabbro::thread_vector

namespace gabbro::serial {

template <class AView, class WView, class WorkView>
[[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int syev(Job job, Uplo uplo, const AView& A,
                                                   const WView& w, const WorkView& work) {
  using Exec = Kokkos::AnonymousSpace;
  GABBRO_GROUP_SYEV_CHECKS("serial::syev");
  return impl::syev_on_views(impl::OneThread{}, job, uplo, A, w, work.data());
}

template <class AView, class WView>
[[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int syev(Job job, Uplo uplo, const AView& A,
                                                   const WView& w) {
  impl::OwnWork<AView> work;
  return serial::syev(job, uplo, A, w, work.view());
}

template <class AView, class BView, class WView, class WorkView>
[[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int sygv(Job job, Uplo uplo, const AView& A,
                                                   const BView& B, const WView& w,
                                                   const WorkView& work) {
  using Exec = Kokkos::AnonymousSpace;
  GABBRO_GROUP_SYGV_CHECKS("serial::sygv");
  return impl::sygv_on_views(impl::OneThread{}, job, uplo, A, B, w, work.data());
}

template <class AView, class BView, class WView>
[[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int sygv(Job job, Uplo uplo, const AView& A,
                                                   const BView& B, const WView& w) {
  impl::OwnWork<AView> work;
  return serial::sygv(job, uplo, A, B, w, work.view());
}

template <class AView, class SView, class UView, class VView, class WorkView>
[[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int gesvd(const AView& A, const SView& s, const UView& U,
                                                    const VView& Vh, const WorkView& work) {
  using Exec = Kokkos::AnonymousSpace;
  GABBRO_GROUP_VECTORS_CHECKS("serial::gesvd");
  return impl::gesvd_on_views(impl::OneThread{}, A, s, work.data(), impl::describe_in_kernel(U),
                              impl::describe_in_kernel(Vh));
}

template <class AView, class SView, class UView, class VView>
[[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int gesvd(const AView& A, const SView& s, const UView& U,
                                                    const VView& Vh) {
  impl::OwnWork<AView> work;
  return serial::gesvd(A, s, U, Vh, work.view());
}

template <class AView, class SView, class WorkView>
[[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int gesvd(const AView& A, const SView& s,
                                                    const WorkView& work) {
  using Exec = Kokkos::AnonymousSpace;
  GABBRO_GROUP_GESVD_CHECKS("serial::gesvd", Job::Values);
  return impl::gesvd_on_views(impl::OneThread{}, A, s, work.data());
}

template <class AView, class SView>
[[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int gesvd(const AView& A, const SView& s) {
  impl::OwnWork<AView> work;
  return serial::gesvd(A, s, work.view());
}

template <class... Arguments>
[[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int heev(const Arguments&... arguments) {
  return serial::syev(arguments...);
}

template <class... Arguments>
[[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int hegv(const Arguments&... arguments) {
  return serial::sygv(arguments...);
}

}  // namespace gabbro::serial

#undef GABBRO_GROUP_SPECTRUM_CHECKS
#undef GABBRO_GROUP_WORK_CHECK
#undef GABBRO_GROUP_SYEV_CHECKS
#undef GABBRO_GROUP_MATRIX_CHECKS
#undef GABBRO_GROUP_SYGV_CHECKS
#undef GABBRO_GROUP_GESVD_CHECKS
#undef GABBRO_GROUP_VECTORS_CHECKS
