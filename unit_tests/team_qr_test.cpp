// QR and QL inside a kernel, by teams of many shapes, on Views in global and in scratch memory.
#include <gabbro/team.hpp>
#include <support/batched_qr_checks.hpp>

namespace gabbro::test {

struct TeamSetting {
  int threads;
  int lanes;
  bool in_scratch;
};

/// Factors each member of `a` or, if it `multiplies`, applies their Q to `c`.
template <class T>
struct TeamQrKernel {
  using Member = typename Kokkos::TeamPolicy<Exec>::member_type;
  using Scratch = Kokkos::View<T**, typename Exec::scratch_memory_space, Kokkos::MemoryUnmanaged>;

  bool in_scratch;
  bool ql;
  bool multiplies;
  Side side;
  Op op;
  StridedView<T***> a;
  StridedView<T***> tau;
  StridedView<T***> c;

  template <class A, class Tau, class C>
  KOKKOS_FUNCTION void call(const Member& team, const A& factors, const Tau& taus,
                            const C& product) const {
    if (multiplies) {
      ql ? team::unmql(team, side, op, factors, taus, product)
         : team::unmqr(team, side, op, factors, taus, product);
    } else {
      ql ? team::geqlf(team, factors, taus) : team::geqrf(team, factors, taus);
    }
  }

  template <class From, class To>
  KOKKOS_FUNCTION static void copy(const Member& team, const From& from, const To& to) {
    const int rows = to.extent_int(0);
    Kokkos::parallel_for(Kokkos::TeamVectorRange(team, rows * to.extent_int(1)),
                         [&](int i) { to(i % rows, i / rows) = from(i % rows, i / rows); });
  }

  KOKKOS_FUNCTION void operator()(const Member& team) const {
    const auto own_a = Kokkos::subview(a, team.league_rank(), Kokkos::ALL, Kokkos::ALL);
    const auto own_tau = Kokkos::subview(tau, team.league_rank(), Kokkos::ALL, 0);
    const auto own_c = Kokkos::subview(c, team.league_rank(), Kokkos::ALL, Kokkos::ALL);
    if (!in_scratch) {
      if (c.extent(2) == 1 && side == Side::Left) {
        return call(team, own_a, own_tau, Kokkos::subview(own_c, Kokkos::ALL, 0));
      }
      return call(team, own_a, own_tau, own_c);
    }
    const Scratch near_a(team.team_scratch(0), a.extent(1), a.extent(2));
    const Scratch near_c(team.team_scratch(0), c.extent(1), c.extent(2));
    copy(team, own_a, near_a);
    copy(team, own_c, near_c);
    team.team_barrier();
    call(team, near_a, own_tau, near_c);
    multiplies ? copy(team, near_c, own_c) : copy(team, near_a, own_a);  // after the call's barrier
  }
};

template <class T>
struct TeamQr {
  using View = StridedView<T***>;
  TeamSetting setting;

  void launch(const TeamQrKernel<T>& kernel) const {
    using Scratch = typename TeamQrKernel<T>::Scratch;
    Kokkos::TeamPolicy<Exec, Kokkos::LaunchBounds<256, 1>> policy(kernel.a.extent_int(0),
                                                                  setting.threads, setting.lanes);
    if (setting.in_scratch) {
      policy.set_scratch_size(
          0, Kokkos::PerTeam(Scratch::shmem_size(kernel.a.extent(1), kernel.a.extent(2)) +
                             Scratch::shmem_size(kernel.c.extent(1), kernel.c.extent(2))));
    }
    Kokkos::parallel_for("test", policy, kernel);
  }
  void factor(Factorization kind, const View& a, const View& tau) const {
    launch({setting.in_scratch, kind == Factorization::QL, false, {}, {}, a, tau, a});
  }
  void multiply(Factorization kind, Side side, Op op, const View& a, const View& tau,
                const View& c) const {
    launch({setting.in_scratch, kind == Factorization::QL, true, side, op, a, tau, c});
  }
};

namespace {

template <class T>
void for_each_team_setting(const std::function<void(const TeamQr<T>&)>& body) {
  using Shapes = std::vector<std::pair<int, int>>;
  const Shapes shapes = on_gpu ? Shapes{{1, 1}, {1, 32}, {3, 4}, {5, 32}, {37, 1}, {32, 8}}
                               : Shapes{{1, 1}, {1, 8}, {std::min(2, Exec().concurrency()), 4}};
  for (const auto& [threads, lanes] : shapes) {
    for (const bool in_scratch : {false, true}) {
      SCOPED_TRACE(text(threads, " threads of ", lanes, " lanes", in_scratch ? ", scratch" : ""));
      body({{threads, lanes, in_scratch}});
    }
  }
}

GABBRO_SCALAR_SUITE(TeamOrthogonal);

template <class T>
void expect_teams_to_factor_and_multiply(Index m, Index n, Layout layout) {
  for_each_team_setting<T>([&](const TeamQr<T>& teams) {
    for (const Factorization kind : factorizations) {
      const Index k = std::min(m, n);
      expect_to_factor_members<T>(kind, random_members<T>(3, m, n), layout, teams);
      expect_to_multiply_members<T>(kind, {3, m, n, k, 1}, {layout, Layout::Column}, teams);
      expect_to_multiply_members<T>(kind, {3, m, n, k / 2, 7}, {Layout::Row, layout}, teams);
    }
  });
}

TYPED_TEST(Small, TeamQr) { expect_teams_to_factor_and_multiply<TypeParam>(11, 6, Layout::Column); }

TYPED_TEST(TeamOrthogonal, AnyShapeAndLayout) {
  expect_teams_to_factor_and_multiply<TypeParam>(1, 1, Layout::Row);
  expect_teams_to_factor_and_multiply<TypeParam>(9, 9, Layout::BatchFastest);
  expect_teams_to_factor_and_multiply<TypeParam>(5, 40, Layout::Strided);
  expect_teams_to_factor_and_multiply<TypeParam>(70, 12, Layout::Row);
}

TYPED_TEST(TeamOrthogonal, OrmqlUpdatesTheColumnsBeforeItsReflectors) {
  expect_to_update_unread_columns<TypeParam>(TeamQr<TypeParam>{{1, 1, false}});
}

TYPED_TEST(TeamOrthogonal, BadlyScaledInput) {
  Members<TypeParam> members;
  for (const auto& named : oracle::badly_scaled_matrices<Host<TypeParam>>(40, 9)) {
    members.push_back(named.matrix);
  }
  for_each_team_setting<TypeParam>([&](const TeamQr<TypeParam>& teams) {
    expect_to_factor_members<TypeParam>(Factorization::QL, members, Layout::Column, teams);
  });
}

TEST(TeamOrthogonalDeathTest, AWrongShapeAborts) {
  if (on_gpu) GTEST_SKIP() << "a GPU's abort reaches the host as an error of the whole device";
  using T = AnyScalar;
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const DeviceBatch<T> a(HostBatch<T>::random(1, 5, 3, 1));
  const DeviceBatch<T> four(HostBatch<T>::random(1, 4, 1, 1));
  const DeviceBatch<T> three(HostBatch<T>::random(1, 3, 1, 1));
  const TeamQr<T> teams{{1, 1, false}};
  EXPECT_DEATH(teams.factor(Factorization::QL, a.view(), four.view()), "team::geqlf: tau needs");
  EXPECT_DEATH(teams.multiply(Factorization::QR, Side::Left, Op::NoTrans, a.view(), three.view(),
                              four.view()),
               "team::ormqr: C needs");
}

}  // namespace
}  // namespace gabbro::test
