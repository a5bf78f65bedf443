// syev, sygv and gesvd inside a kernel.
#include <gabbro/team_spectral.hpp>
#include <support/spectral_checks.hpp>
#include <support/teams.hpp>

namespace gabbro::test {
namespace {

enum class SpectralRoutine { Syev, Sygv, Gesvd };

/// sygv is by the last thread's lanes, and the others by the team.
template <class T, SpectralRoutine Routine>
struct SpectrumInKernel {
  Uplo uplo;
  StridedView<T***> a;
  StridedView<T***> b;  // or U
  StridedView<T***> vh;
  StridedView<Real<T>**> values;
  StridedView<int*> info;
  Kokkos::View<T**, Kokkos::LayoutRight, Exec> work;

  KOKKOS_FUNCTION void operator()(const TeamMember& team) const {
    const int i = team.league_rank();
    const auto A = member_of(team, a);
    [[maybe_unused]] const auto B = member_of(team, b);
    const auto w = Kokkos::subview(values, i, Kokkos::ALL);
    const auto room = Kokkos::subview(work, i, Kokkos::ALL);
    const bool last = team.team_rank() == team.team_size() - 1;
    int found = 0;
    if constexpr (Routine == SpectralRoutine::Gesvd) {
      found = team::gesvd(team, A, w, B, member_of(team, vh), room);
    } else if constexpr (Routine == SpectralRoutine::Sygv) {
      if (last) found = thread_vector::hegv(team, Job::Vectors, uplo, A, B, w, room);
    } else {
      found = team::heev(team, Job::Vectors, uplo, A, w, room);
    }
    if (last) info(i) = found;
  }
};

template <class T, SpectralRoutine Routine>
void run_spectrum_in_kernel(TeamSetting setting, Uplo uplo, HostMatrices<T>& a, HostMatrices<T>& b,
                            HostMatrices<T>& vh, const DeviceSpectra<T>& found) {
  const Index work = Routine == SpectralRoutine::Gesvd
                         ? team::gesvd_work_size(Job::Vectors, a[0].rows, a[0].cols)
                         : team::syev_work_size(a[0].rows);
  const DeviceBatch<T> A(HostBatch<T>::joined(a),
                         uplo == Uplo::Lower ? Layout::Row : Layout::Padded);
  const DeviceBatch<T> B(HostBatch<T>::joined(b), Layout::Row);
  const DeviceBatch<T> Vh(HostBatch<T>::joined(vh));
  using Kernel = SpectrumInKernel<T, Routine>;
  launch_teams(setting,
               Kernel{uplo, A.view(), B.view(), Vh.view(), found.values.view(), found.info.view(),
                      decltype(Kernel::work)("work", a.size(), work)},
               A.view());
  a = A.read().split();
  b = B.read().split();
  vh = Vh.read().split();
}

GABBRO_SCALAR_SUITE(TeamSpectral);

TYPED_TEST(TeamSpectral, ByATeam) {
  using T = TypeParam;
  int turn = 0;
  for_each_team_setting([&](TeamSetting setting) {
    if (setting.in_scratch) return;
    for (const auto& [m, n] : {std::pair{0, 2}, {1, 1}, {2, 3}, {3, 3}, {4, 4}, {7, 11}, {35, 9}}) {
      const Uplo uplo = ++turn % 2 == 0 ? Uplo::Lower : Uplo::Upper;
      SCOPED_TRACE(text(m, " x ", n));
      const SpectralMembers<T> general({std::vector(5, std::pair(m, n)), Layout::Row}, false, turn);
      auto a = general.given;
      auto u = general.vectors(Side::Left);
      auto vh = general.vectors(Side::Right);
      DeviceSpectra<T> found = general.spectra();
      run_spectrum_in_kernel<T, SpectralRoutine::Gesvd>(setting, uplo, a, u, vh, found);
      general.expect_singular_values(u, vh, found);

      const SpectralMembers<T> hermitian({std::vector(5, std::pair(m, m)), Layout::Row}, true,
                                         turn);
      a = hermitian.triangles(uplo);
      found = hermitian.spectra();
      run_spectrum_in_kernel<T, SpectralRoutine::Syev>(setting, uplo, a, u, vh, found);
      hermitian.expect_eigenvalues(Job::Vectors, uplo, a, found);
    }
  });
}

TYPED_TEST(TeamSpectral, ByLanes) {
  using T = TypeParam;
  for_each_lower_level([](Level level, TeamSetting setting) {
    if (level != Level::ThreadVector) return;
    for (const int n : {3, 10}) {
      const Uplo uplo = n == 3 ? Uplo::Upper : Uplo::Lower;
      expect_sygv<T>({std::vector(8, std::pair(n, n)), Layout::Row}, Job::Vectors, uplo,
                     [&](auto& a, auto& b, const auto& found) {
                       auto unused = a;
                       run_spectrum_in_kernel<T, SpectralRoutine::Sygv>(setting, uplo, a, b, unused,
                                                                        found);
                     });
    }
  });
}

/// The singular values of a copy of a member with static extents, and then its eigenvectors.
template <class T, int Order>
struct StaticSpectra {
  StridedView<T***> a;
  StridedView<Real<T>**> singular_values;
  StridedView<int*> singular_info;
  StridedView<Real<T>**> eigenvalues;
  StridedView<int*> eigen_info;

  KOKKOS_FUNCTION void operator()(int member) const {
    T entries[Order * Order];
    const Kokkos::View<T[Order][Order], Kokkos::AnonymousSpace> A(entries);
    for (int e = 0; e < Order * Order; ++e)
      A(e / Order, e % Order) = a(member, e / Order, e % Order);
    singular_info(member) = serial::gesvd(A, Kokkos::subview(singular_values, member, Kokkos::ALL));
    eigen_info(member) = serial::syev(Job::Vectors, Uplo::Upper, A,
                                      Kokkos::subview(eigenvalues, member, Kokkos::ALL));
    for (int e = 0; e < Order * Order; ++e)
      a(member, e / Order, e % Order) = A(e / Order, e % Order);
  }
};

template <class T, int Order>
void expect_static_spectra() {
  constexpr int count = 100;
  const SpectralMembers<T> members({std::vector(count, std::pair(Order, Order)), Layout::Row}, true,
                                   0);
  const DeviceBatch<T> A(HostBatch<T>::joined(members.given));
  const DeviceSpectra<T> s = members.spectra();
  const DeviceSpectra<T> w = members.spectra();
  Kokkos::parallel_for(Kokkos::RangePolicy<Exec>(0, count),
                       StaticSpectra<T, Order>{A.view(), s.values.view(), s.info.view(),
                                               w.values.view(), w.info.view()});
  members.expect_singular_values({}, {}, s);
  members.expect_eigenvalues(Job::Vectors, Uplo::Upper, A.read().split(), w);
}

TYPED_TEST(TeamSpectral, ByAThreadWithNoWork) {
  expect_static_spectra<TypeParam, 3>();
  expect_static_spectra<TypeParam, 6>();
}

}  // namespace
}  // namespace gabbro::test
