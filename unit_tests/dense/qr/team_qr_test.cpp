// QR and QL inside a kernel, by teams of many shapes, on Views in global and in scratch memory.
#include <gabbro/team.hpp>
#include <support/random_qr.hpp>
#include <support/teams.hpp>

namespace gabbro::test {

/// Factors each member of `a` or, if it `multiplies`, applies their Q to `c`.
template <class T>
struct TeamQrKernel {
  bool in_scratch;
  bool ql;
  bool multiplies;
  Side side;
  Op op;
  StridedView<T***> a;
  StridedView<T***> tau;
  StridedView<T***> c;

  template <class A, class Tau, class C>
  KOKKOS_FUNCTION void call(const TeamMember& team, const A& factors, const Tau& taus,
                            const C& product) const {
    if (multiplies) {
      ql ? team::unmql(team, side, op, factors, taus, product)
         : team::unmqr(team, side, op, factors, taus, product);
    } else {
      ql ? team::geqlf(team, factors, taus) : team::geqrf(team, factors, taus);
    }
  }

  KOKKOS_FUNCTION void operator()(const TeamMember& team) const {
    const auto own_a = member_of(team, a);
    const auto own_tau = Kokkos::subview(tau, team.league_rank(), Kokkos::ALL, 0);
    const auto own_c = member_of(team, c);
    if (!in_scratch) {
      if (c.extent(2) == 1 && side == Side::Left) {
        return call(team, own_a, own_tau, Kokkos::subview(own_c, Kokkos::ALL, 0));
      }
      return call(team, own_a, own_tau, own_c);
    }
    const auto near_a = staged(team, own_a);
    const auto near_c = staged(team, own_c);
    call(team, near_a, own_tau, near_c);
    copy_in_team(team, multiplies ? near_c : near_a, multiplies ? own_c : own_a);
  }
};

template <class T>
struct TeamQr {
  using View = StridedView<T***>;
  TeamSetting setting;

  void launch(const TeamQrKernel<T>& kernel) const {
    launch_teams(setting, kernel, kernel.a, kernel.c);
  }
  void factor(Factorization kind, const View& a, const View& tau) const {
    launch({setting.in_scratch, kind == Factorization::QL, false, {}, {}, a, tau, a});
  }
  void multiply(Factorization kind, Side side, Op op, const View& a, const View& tau,
                const View& c) const {
    launch({setting.in_scratch, kind == Factorization::QL, true, side, op, a, tau, c});
  }
};

template <class T>
struct TeamGelsKernel {
  StridedView<T***> a;
  StridedView<T***> b;
  StridedView<T***> work;
  StridedView<int*> info;

  KOKKOS_FUNCTION void operator()(const TeamMember& team) const {
    const int i = team.league_rank();
    const int result = team::gels(team, member_of(team, a), member_of(team, b),
                                  Kokkos::subview(work, i, Kokkos::ALL, 0));
    Kokkos::single(Kokkos::PerTeam(team), [&] { info(i) = result; });
  }
};

namespace {

/// The second member repeats a column, or a row, but for a factor. The third is near overflow.
template <class T>
void expect_teams_to_solve(Index m, Index n, Index sides) {
  auto members = random_members<T>(3, m, n);
  for (Index i = 0; i < std::max(m, n); ++i) {
    (m < n ? members[1](2, i) : members[1](i, 2)) =
        Real<T>(0.1) * (m < n ? members[1](0, i) : members[1](i, 0));
  }
  const auto start = random_members<T>(3, std::max(m, n), sides);
  auto scaled = members;
  auto scaled_sides = start;
  for (auto* values : {&scaled[2].values, &scaled_sides[2].values}) {
    for (Host<T>& entry : *values)
      entry = oracle::times_power_of_two(entry, std::numeric_limits<Real<T>>::max_exponent - 1);
  }
  for_each_team_setting([&](TeamSetting setting) {
    if (setting.in_scratch) return;
    const auto a = device_batch<T>(scaled, Layout::Row);
    const auto b = device_batch<T>(scaled_sides, Layout::Padded);
    const DeviceBatch<T> work(
        HostBatch<T>::filled(3, team::gels_work_size<T>(m, n, sides), 1, not_a_number<Host<T>>()),
        Layout::Padded);
    const DeviceVector<int> info(std::vector(3, -1));
    launch_teams(setting, TeamGelsKernel<T>{a.view(), b.view(), work.view(), info.view()},
                 a.view());
    const auto x = b.read();
    (void)work.read();  // checks the padding
    EXPECT_EQ(info.read(), std::vector({0, 3, 0}));
    EXPECT_TRUE(same_bits(x[1].values, start[1].values));
    for (const int i : {0, 2}) {
      EXPECT_LT(oracle::least_squares_error(members[i], start[i], x[i]), oracle::factor_limit<T>)
          << i;
    }
  });
}

TYPED_TEST(Small, TeamGels) {
  expect_teams_to_solve<TypeParam>(19, 10, 1);
  expect_teams_to_solve<TypeParam>(6, 13, 3);
  expect_teams_to_solve<TypeParam>(37, 37, 2);
}

GABBRO_SCALAR_SUITE(TeamOrthogonal);

template <class T>
void expect_teams_to_factor_and_multiply(Index m, Index n, Layout layout) {
  for_each_team_setting([&](TeamSetting setting) {
    const TeamQr<T> teams{setting};
    for (const Factorization kind : factorizations) {
      const Index k = std::min(m, n);
      expect_to_factor_members<T>(kind, random_members<T>(3, m, n), layout, teams);
      expect_to_multiply_members<T>(kind, {3, m, n, k, 1}, {layout, Layout::Column}, teams);
      expect_to_multiply_members<T>(kind, {3, m, n, k / 2, 7}, {Layout::Row, layout}, teams);
    }
  });
}

TYPED_TEST(Small, TeamQr) { expect_teams_to_factor_and_multiply<TypeParam>(11, 6, Layout::Column); }

TYPED_TEST(Properties, TeamQr) {
  for_each_case(8, [](Draw& draw) {
    const int m = draw.size(30);
    const int n = draw.size(30);
    const Layout layout = draw.layout();
    expect_teams_to_factor_and_multiply<TypeParam>(m, n, layout);

    const Factorization kind = draw.one_of(factorizations);
    const auto members = draw_qr_members<TypeParam>(draw, kind, 2, m, n);
    for_each_team_setting([&](TeamSetting setting) {
      const auto results =
          factor_members<TypeParam>(kind, members, layout, TeamQr<TypeParam>{setting});
      for (const int i : {0, 1}) expect_factors_of<TypeParam>(members[i], results[i]);
    });
  });
}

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
  HostMatrices<TypeParam> members;
  for (const auto& named : oracle::badly_scaled_matrices<Host<TypeParam>>(40, 9)) {
    members.push_back(named.matrix);
  }
  for_each_team_setting([&](TeamSetting setting) {
    const TeamQr<TypeParam> teams{setting};
    expect_to_factor_members<TypeParam>(Factorization::QL, members, Layout::Column, teams);
  });
}

TEST(TeamOrthogonalDeathTest, AWrongShapeAborts) {
  GABBRO_SKIP_ABORTS_ON_GPU();
  using T = AnyScalar;
  const DeviceBatch<T> a(HostBatch<T>::random(1, 5, 3, 1));
  const DeviceBatch<T> four(HostBatch<T>::random(1, 4, 1, 1));
  const DeviceBatch<T> three(HostBatch<T>::random(1, 3, 1, 1));
  const TeamQr<T> teams{{1, 1, false}};
  EXPECT_DEATH(teams.factor(Factorization::QL, a.view(), four.view()), "team::geqlf: tau needs");
  EXPECT_DEATH(teams.multiply(Factorization::QR, Side::Left, Op::NoTrans, a.view(), three.view(),
                              four.view()),
               "team::ormqr: C needs");
}

TEST(TeamOrthogonalDeathTest, AnOutputThatIsAnInputAborts) {
  GABBRO_SKIP_ABORTS_ON_GPU();
  using T = AnyScalar;
  const DeviceBatch<T> a(HostBatch<T>::random(1, 3, 3, 1));
  const DeviceBatch<T> tau(HostBatch<T>::random(1, 3, 1, 1));
  const TeamQr<T> teams{{1, 1, false}};
  EXPECT_DEATH(teams.factor(Factorization::QL, a.view(), a.view()),
               "team::geqlf: the output tau overlaps A");
  EXPECT_DEATH(
      teams.multiply(Factorization::QR, Side::Left, Op::NoTrans, a.view(), tau.view(), tau.view()),
      "team::ormqr: the output C overlaps tau");
}

}  // namespace
}  // namespace gabbro::test
