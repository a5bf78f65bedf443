// Products and triangular solves inside a kernel, by teams of many shapes, in global and in scratch
// memory.
#include <gabbro/team.hpp>
#include <support/blas_checks.hpp>
#include <support/special_value.hpp>
#include <support/teams.hpp>

namespace gabbro::test {

template <class T>
struct TeamBlasKernel {
  Level level;
  bool in_scratch;
  BlasProblem p;
  T alpha;
  T beta;
  StridedView<T***> a;
  StridedView<T***> b;
  StridedView<T***> c;

  template <class View>
  KOKKOS_FUNCTION void call(const TeamMember& team, const typename View::const_type& A,
                            const View& B, const View& C) const {
    if (p.routine == Blas::Gemm) {
      team::gemm(team, p.op, p.op_b, alpha, A, B, beta, C);
    } else if (p.routine == Blas::Gemv) {
      team::gemv(team, p.op, alpha, A, Kokkos::subview(B, Kokkos::ALL, 0), beta,
                 Kokkos::subview(C, Kokkos::ALL, 0));
    } else if (p.routine == Blas::Trsm) {
      team::trsm(team, p.side, p.uplo, p.op, p.diag, alpha, A, C);
    } else if (p.hermitian) {
      team::her2k(team, p.uplo, p.op, alpha, A, B, impl::real_part(beta), C);
    } else {
      team::syr2k(team, p.uplo, p.op, alpha, A, B, beta, C);
    }
  }

  template <class View>
  KOKKOS_FUNCTION void call_below_team(const TeamMember& team, const View& A, const View& B,
                                       const View& C) const {
    const bool alone = level == Level::Serial;
    if (p.routine == Blas::Gemm) {
      alone ? serial::gemm(p.op, p.op_b, alpha, A, B, beta, C)
            : thread_vector::gemm(team, p.op, p.op_b, alpha, A, B, beta, C);
    } else if (p.routine == Blas::Gemv) {
      const auto x = Kokkos::subview(B, Kokkos::ALL, 0);
      const auto y = Kokkos::subview(C, Kokkos::ALL, 0);
      alone ? serial::gemv(p.op, alpha, A, x, beta, y)
            : thread_vector::gemv(team, p.op, alpha, A, x, beta, y);
    } else {
      alone ? serial::trsm(p.side, p.uplo, p.op, p.diag, alpha, A, C)
            : thread_vector::trsm(team, p.side, p.uplo, p.op, p.diag, alpha, A, C);
    }
  }

  KOKKOS_FUNCTION void operator()(const TeamMember& team) const {
    const auto own_a = member_of(team, a);
    const auto own_b = member_of(team, b);
    const auto own_c = member_of(team, c);
    if (level != Level::Team) {
      if (team.team_rank() + 1 == team.team_size()) call_below_team(team, own_a, own_b, own_c);
      return;
    }
    if (!in_scratch) return call(team, own_a, own_b, own_c);
    const auto near_a = staged(team, own_a);
    const auto near_b = staged(team, own_b);
    const auto near_c = staged(team, own_c);
    call(team, near_a, near_b, near_c);
    copy_in_team(team, near_c, own_c);
  }
};

template <class T>
void call_blas_in_team(TeamSetting setting, const BlasCase<T>& p, const DeviceMatrix<T>& a,
                       const DeviceMatrix<T>& b, const DeviceMatrix<T>& c,
                       Level level = Level::Team) {
  const TeamBlasKernel<T> kernel{level,     setting.in_scratch, p,         T(p.alpha),
                                 T(p.beta), a.batch(),          b.batch(), c.batch()};
  launch_teams(setting, kernel, kernel.a, kernel.b, kernel.c);
}

namespace {

template <class T>
std::vector<BlasProblem> team_variants() {
  return variants_of<T>({Blas::Gemv, Blas::Gemm, Blas::Syr2k, Blas::Trsm});
}

/// The case, with NaN wherever it is not to be read, must pass the oracle in every team.
template <class T>
void expect_correct_in_teams(const BlasCase<T>& clean, Layouts layouts = {}) {
  const DeviceCase<T> device(clean.poisoned(), layouts);
  HostMatrix<T> judged;
  const auto check = [&](Level level, TeamSetting setting) {
    device.reset();
    call_blas_in_team<T>(setting, device.host, device.a, device.b, device.c, level);
    HostMatrix<T> result = device.c.read();
    if (same_bits(result.values, judged.values)) return;
    EXPECT_EQ(oracle::fault_of(device.host, result), "") << device.name();
    judged = std::move(result);
  };
  for_each_team_setting([&](TeamSetting setting) { check(Level::Team, setting); });
  if (clean.routine != Blas::Syr2k) for_each_lower_level(check);
  EXPECT_TRUE(same_bits(device.a.read().values, device.host.a.values)) << device.name();
  EXPECT_TRUE(same_bits(device.b.read().values, device.host.b.values)) << device.name();
}

GABBRO_SCALAR_SUITE(TeamBlas);

TYPED_TEST(Properties, TeamBlas) {
  using H = Host<TypeParam>;
  constexpr int most = sizeof(H) <= 8 ? 36 : 25;  // so that three operands fit in scratch
  for_each_case(30, [](Draw& draw) {
    const BlasCase<TypeParam> p{draw.one_of(team_variants<TypeParam>()),
                                {draw.size(most), draw.size(most), draw.size(most)},
                                draw.factor<H>(),
                                draw.factor<H>(),
                                draw.seed()};
    expect_correct_in_teams<TypeParam>(p, draw.layouts());
  });
}

TYPED_TEST(Properties, ASpecialValueInATeamsProduct) {
  using T = TypeParam;
  for_each_case(15, [](Draw& draw) {
    const BlasCase<T> plain{draw.one_of(variants_of<T>({Blas::Gemm, Blas::Syr2k})),
                            {draw.size(25), draw.size(25), draw.size(25)}};
    const SpecialValue<Host<T>> value(draw, plain);
    const Layouts layouts = draw.layouts();
    for_each_team_setting([&](TeamSetting setting) {
      const auto result = [&](const BlasCase<T>& p) {
        const DeviceCase<T> device(p, layouts);
        call_blas_in_team<T>(setting, p, device.a, device.b, device.c);
        return device.c.read().values;
      };
      value.expect_confined(result(plain), result(value.problem()));
    });
  });
}

TYPED_TEST(TeamBlas, EveryFlagInMixedLayouts) {
  oracle::Random random(1);
  for (const BlasProblem& variant : team_variants<TypeParam>()) {
    for (const Dimensions dimensions : {Dimensions{13, 6, 9}, Dimensions{34, 17, 3}}) {
      expect_correct_in_teams<TypeParam>({variant, dimensions}, random_layouts(random));
    }
  }
}

// Odd and even numbers of tiles of both sides, with each remainder, and both sides of the size at
// which one gives way to the other. The variants go round.
TYPED_TEST(TeamBlas, EveryOrder) {
  static_assert(tuning::group_least_tiles * tuning::group_tile * tuning::group_tile * 2 < 36 * 36);
  for (const Blas routine : {Blas::Gemm, Blas::Syr2k, Blas::Trsm}) {
    const std::vector<BlasProblem> variants = variants_of<TypeParam>({routine});
    for (int n = 1; n <= 37; ++n) {
      expect_correct_in_teams<TypeParam>(
          {variants[n % variants.size()], {n, n % 2 == 0 ? 20 : 1, 2}});
    }
  }
}

TYPED_TEST(TeamBlas, FactorsOfZeroAndOne) {
  using H = Host<TypeParam>;
  const H other = scalar<H>(0.5, -2);
  const std::vector<std::pair<H, H>> factors{{0, 0}, {0, 1}, {0, other}, {other, 0}, {1, 1}};
  for (const BlasProblem& variant : team_variants<TypeParam>()) {
    if (variant.op_b != Op::NoTrans || variant.diag == Diag::Unit) continue;
    for (const auto& [alpha, beta] : factors) {
      expect_correct_in_teams<TypeParam>({variant, {5, 3, 2}, alpha, beta});
      constexpr int side = tuning::group_mma_side;
      expect_correct_in_teams<TypeParam>({variant, {side, side, side}, alpha, beta});
    }
  }
}

TYPED_TEST(TeamBlas, EmptySizesAreValid) {
  for (const BlasProblem& variant : team_variants<TypeParam>()) {
    if (variant.op_b != Op::NoTrans || variant.diag == Diag::Unit) continue;
    for (const Dimensions dimensions : {Dimensions{0, 3, 2}, {3, 0, 2}, {3, 2, 0}}) {
      expect_correct_in_teams<TypeParam>({variant, dimensions}, {Layout::Padded});
    }
  }
}

TEST(TeamBlasDeathTest, AWrongShapeOrFlagAborts) {
  GABBRO_SKIP_ABORTS_ON_GPU();
  using T = AnyScalar;
  const DeviceMatrix<T> square(HostMatrix<T>(3, 3));
  const DeviceMatrix<T> other(HostMatrix<T>(3, 3));
  const DeviceMatrix<T> tall(HostMatrix<T>(4, 3));
  const auto call = [](BlasProblem p, const auto&... operands) {
    call_blas_in_team<T>({}, {p, {1}}, operands...);
  };
  EXPECT_DEATH(call({Blas::Gemm}, square, tall, other), "team::gemm: op.B. needs a row");
  EXPECT_DEATH(call({Blas::Gemm}, square, square, tall), "team::gemm: C needs as many rows");
  EXPECT_DEATH(call({Blas::Gemm}, square, other, other), "team::gemm: the output C overlaps B");
  EXPECT_DEATH(call({Blas::Gemv}, square, tall, other), "team::gemv: x needs an entry");
  EXPECT_DEATH(call({Blas::Syr2k}, square, tall, other), "team::syr2k: A and B must");
  EXPECT_DEATH(call({Blas::Syr2k, true}, tall, tall, other), "team::her2k: C must be n x n");
  EXPECT_DEATH(call({Blas::Trsm}, tall, other, square), "team::trsm: A must be square");
  EXPECT_DEATH(call({Blas::Trsm}, square, other, tall), "team::trsm: B needs");
}

GABBRO_SCALAR_SUITE(TeamBlasOpDeathTest);

TYPED_TEST(TeamBlasOpDeathTest, ComplexScalarsRefuseOneTranspose) {
  using T = TypeParam;
  GABBRO_SKIP_ABORTS_ON_GPU();
  if (!is_complex<T>) GTEST_SKIP() << "real scalars take every op";
  const auto call = [](bool hermitian, Op op) {
    const DeviceCase<T> device({{.routine = Blas::Syr2k, .hermitian = hermitian, .op = op}, {2}});
    call_blas_in_team<T>({}, device.host, device.a, device.b, device.c);
  };
  EXPECT_DEATH(call(false, Op::ConjTrans), "team::syr2k: op must be NoTrans or Trans");
  EXPECT_DEATH(call(true, Op::Trans), "team::her2k: op must be NoTrans or ConjTrans");
}

}  // namespace

TYPED_TEST(Small, TeamBlas) {
  using T = TypeParam;
  const BlasProblem her2k{.routine = Blas::Syr2k, .hermitian = true, .op = Op::ConjTrans};
  for (const int n : {7, 33}) {
    expect_correct_in_teams<T>({{Blas::Gemm}, {n, 17, 2}});
    expect_correct_in_teams<T>({her2k, {n, n, 2}}, {Layout::Row});
  }
  expect_correct_in_teams<T>({{Blas::Gemv}, {9, 6}});
  expect_correct_in_teams<T>({{.routine = Blas::Trsm, .op = Op::ConjTrans}, {10, 5}});
}

}  // namespace gabbro::test
