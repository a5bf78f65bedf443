// When a solve counts as converged, and what it leaves in x when it does not.
#include <gabbro/ilu.hpp>
#include <gabbro/laplacian.hpp>
#include <support/solve_checks.hpp>

#include <numeric>

namespace gabbro::test::solvers {
namespace {

GABBRO_SCALAR_SUITE(Stopping);

/// Calls check(outcome, whether by ILU) for each method with each preconditioner.
template <class T, class Check>
void solve_every_way(const HostCsr<T>& a, const Values<T>& b, bool hermitian, const Check& check) {
  const auto A = upload<T>(a);
  for (const KrylovMethod method :
       {KrylovMethod::Gmres, KrylovMethod::Cg, KrylovMethod::Bicgstab}) {
    if (method == KrylovMethod::Cg && !hermitian) continue;
    SCOPED_TRACE(name_of(method));
    ParIlu<T> ilu(Exec(), A, {.hermitian = method == KrylovMethod::Cg, .exact_apply = true});
    ASSERT_EQ(ilu.factor(Exec(), A).status, IluStatus::Ok);
    check(solve<T>(method, a, b, {}, ilu), true);
    check(solve<T>(method, a, b, {}, DiagonalPreconditioner<T>(Exec(), A)), false);
    check(solve<T>(method, a, b, {}), false);
  }
}

TYPED_TEST(Small, OneHugeRow) {
  using T = TypeParam;
  const auto huge = scalar<Host<T>>(1e20);
  const auto a = nonzeros_of<T>({{huge, -1, 0}, {-1, 2, -1}, {0, -1, 1}});
  on_every_path([&] {
    solve_every_way<T>(a, {huge, 0, 0}, true, [](const Outcome<T>& outcome, bool /*by_ilu*/) {
      EXPECT_EQ(outcome.status, SolveStatus::Converged);
      EXPECT_LT(largest_error<T>(outcome.x, {1, 1, 1}), tolerance<T>);
    });
  });
}

TYPED_TEST(Stopping, AHugeRowHidesNoRowOfZerosThatCannotMeetB) {
  using T = TypeParam;
  const auto huge = scalar<Host<T>>(1e20);
  const auto a = nonzeros_of<T>({{huge, 0}, {0, 0}});
  for (const KrylovMethod method :
       {KrylovMethod::Gmres, KrylovMethod::Cg, KrylovMethod::Bicgstab}) {
    EXPECT_NE(solve<T>(method, a, {huge, 5}, {}).status, SolveStatus::Converged);
    EXPECT_EQ(solve<T>(method, a, {huge, 0}, {}).status, SolveStatus::Converged);
  }
}

TYPED_TEST(Stopping, PenaltiesImposeBoundaryValues) {
  using T = TypeParam;
  for (const double penalty : {1e8, 1e30}) {
    SCOPED_TRACE(penalty);
    const HostCsr<T> a = neumann_grid<T>(32, penalty);
    Values<T> b(a.rows());
    for (int i = 0; i < a.rows(); ++i) {
      if (a.row_map[i + 1] - a.row_map[i] < 5) b[i] = scalar<Host<T>>(penalty);
    }
    solve_every_way<T>(a, b, true, [&](const Outcome<T>& outcome, bool by_ilu) {
      EXPECT_EQ(outcome.status, SolveStatus::Converged);
      EXPECT_LE(outcome.iterations, by_ilu ? 35 : 70);
      EXPECT_LT(largest_error<T>(outcome.x, Values<T>(a.rows(), 1)), 500 * automatic_tolerance<T>);
    });
  }
}

TYPED_TEST(Stopping, PenaltiesAreSeenAtBothEndsOfTheRange) {
  using T = TypeParam;
  using Limits = std::numeric_limits<Real<T>>;
  const HostCsr<T> a = neumann_grid<T>(12, 1e20);
  Values<T> b(a.rows(), Real<T>(1e-9));
  for (int i = 0; i < a.rows(); ++i) {
    if (a.row_map[i + 1] - a.row_map[i] < 5) b[i] = 1;
  }
  const auto plain = solve<T>(KrylovMethod::Cg, a, b, {});
  for (const int exponent :
       {Limits::max_exponent - 2, Limits::max_exponent - 30, Limits::min_exponent * 2 / 5}) {
    const Real<T> factor = std::ldexp(Real<T>(1), exponent);
    Values<T> scaled = b;
    for (auto& entry : scaled) entry *= factor;
    solve_every_way<T>(a, scaled, true, [&](Outcome<T> outcome, bool /*by_ilu*/) {
      EXPECT_EQ(outcome.status, SolveStatus::Converged) << exponent;
      for (auto& entry : outcome.x) entry /= factor;
      EXPECT_LT(oracle::distance(outcome.x, plain.x), 500 * automatic_tolerance<T>) << exponent;
    });
  }
}

TYPED_TEST(Stopping, RowsOfAnyScaleAreAllSolved) {
  using T = TypeParam;
  for (const int spread : {8, 60}) {
    HostCsr<T> a = shifted_random<T>(300);
    const Values<T> x = random_values<T>(a.rows());
    Values<T> b(a.rows());
    for (int i = 0; i < a.rows(); ++i) {
      const Real<T> scale = std::ldexp(Real<T>(1), (i % 3 - 1) * spread / 2);
      for (int p = a.row_map[i]; p < a.row_map[i + 1]; ++p) a.values[p] *= scale;
      const oracle::Exact product = oracle::row_product(a, i, x).value;
      b[i] =
          scalar<Host<T>>(static_cast<double>(product.real()), static_cast<double>(product.imag()));
    }
    solve_every_way<T>(a, b, false, [&](const Outcome<T>& outcome, bool /*by_ilu*/) {
      EXPECT_EQ(outcome.status, SolveStatus::Converged) << SolveReport(outcome);
      EXPECT_LT(oracle::distance(outcome.x, x), 10 * automatic_tolerance<T>);
    });
  }
}

// The counts are those of double precision, whose default tolerance is the tighter.
TYPED_TEST(Stopping, TheDefaultToleranceIsMetInEveryPrecision) {
  using T = TypeParam;
  for (const auto& [side, most_iterations] : {std::pair{32, 30}, {128, 110}}) {
    const auto A = laplace2d<T>(Exec(), side);
    for (const KrylovMethod method :
         {KrylovMethod::Gmres, KrylovMethod::Cg, KrylovMethod::Bicgstab}) {
      ParIlu<T> ilu(Exec(), A, {.hermitian = method == KrylovMethod::Cg, .exact_apply = true});
      ASSERT_EQ(ilu.factor(Exec(), A).status, IluStatus::Ok);
      const auto outcome = solve<T>(method, download(A), Values<T>(A.rows, 1), {}, ilu);
      EXPECT_EQ(outcome.status, SolveStatus::Converged) << SolveReport(outcome);
      EXPECT_LE(outcome.iterations, most_iterations);
    }
  }
}

// x is a parabola of height n^2 / 8, so that rounding it leaves more than the tolerance.
TYPED_TEST(Stopping, OnlyTheDefaultToleranceGivesWayToRounding) {
  using T = TypeParam;
  const int n = std::is_same_v<Real<T>, float> ? 300 : 100'000;
  HostCsr<T> a;
  for (int i = 0; i < n; ++i) {
    if (i > 0) a.add(i - 1, -1);
    a.add(i, 2);
    if (i + 1 < n) a.add(i + 1, -1);
    a.end_row();
  }
  const Values<T> b(n, Real<T>(0.7));
  ParIlu<T> ilu(Exec(), upload<T>(a), {.hermitian = true});
  ASSERT_EQ(ilu.factor(Exec(), upload<T>(a), {.exact = true}).status, IluStatus::Ok);
  for (const KrylovMethod method :
       {KrylovMethod::Gmres, KrylovMethod::Cg, KrylovMethod::Bicgstab}) {
    const auto outcome = solve<T>(method, a, b, {}, ilu);
    EXPECT_TRUE(mentions(text(SolveReport(outcome)), {"converged", "level of rounding"}));
    EXPECT_NEAR(std::abs(outcome.x[n / 2]) / (0.7 * n * (n + 2) / 8), 1, 1e-3);
    const auto strict = solve<T>(method, a, b, {.tolerance = 1e-8}, ilu);
    EXPECT_EQ(strict.status, SolveStatus::Stagnated);
    EXPECT_LT(strict.iterations, 30);
  }
}

TYPED_TEST(Stopping, AnInconsistentSystemKeepsItsBestIterateAndNeverConverges) {
  using T = TypeParam;
  for (const int side : {6, 32}) {
    const HostCsr<T> a = neumann_grid<T>(side);
    for (const double mean : {10 * automatic_tolerance<T>, 1e-2}) {
      SCOPED_TRACE(text("side ", side, ", mean ", mean));
      Values<T> b = random_values<T>(a.rows());
      const Host<T> excess =
          std::accumulate(b.begin(), b.end(), Host<T>(0)) / static_cast<Real<T>>(a.rows());
      for (Host<T>& entry : b) entry += scalar<Host<T>>(mean) - excess;
      const auto check = [&](KrylovMethod method, const auto& preconditioner) {
        const auto x = to_device<T>(Values<T>(a.rows()));
        const SolveReport report = solve_by(method, upload<T>(a), to_device<T>(b), x,
                                            preconditioner, SolveOptions{.max_iterations = 400});
        EXPECT_NE(report.status, SolveStatus::Converged) << name_of(method);
        EXPECT_LT(oracle::relative_residual(a, b, to_host(x)), 10 * mean) << name_of(method);
      };
      ParIlu<T> ilu(Exec(), upload<T>(a), {.hermitian = true, .exact_apply = true});
      ASSERT_EQ(ilu.factor(Exec(), upload<T>(a)).status, IluStatus::Ok);
      for (const KrylovMethod method :
           {KrylovMethod::Gmres, KrylovMethod::Cg, KrylovMethod::Bicgstab}) {
        check(method, Identity{});
        if (side == 32 && mean < 1e-2) check(method, ilu);
      }
    }
  }
}

TYPED_TEST(Stopping, BicgstabEndsSoonOnASingularMatrix) {
  using T = TypeParam;
  const HostCsr<T> a = neumann_grid<T>(32);
  Values<T> b = random_values<T>(a.rows());
  for (Host<T>& entry : b) entry += Real<T>(0.1);
  const SolveReport report = solve<T>(KrylovMethod::Bicgstab, a, b, {});
  EXPECT_LT(report.iterations, 1500);
  EXPECT_TRUE(mentions(text(report), {"singular"}));
}

// Its residual and its steps first grow by many digits.
TYPED_TEST(Stopping, BicgstabOutlastsConvection) {
  using T = TypeParam;
  if (std::is_same_v<Real<T>, float>)
    GTEST_SKIP() << "single precision has too few digits for that";
  constexpr int n = 400;
  HostCsr<T> a;
  for (int i = 0; i < n; ++i) {
    if (i > 0) a.add(i - 1, scalar<Host<T>>(-1.1));
    a.add(i, 2);
    if (i + 1 < n) a.add(i + 1, scalar<Host<T>>(-0.9));
    a.end_row();
  }
  EXPECT_EQ(solve<T>(KrylovMethod::Bicgstab, a, Values<T>(n, 1), {}).status,
            SolveStatus::Converged);
}

// The residuals of cg and bicgstab start by rising far above that of x = 0.
TYPED_TEST(Stopping, ShortSolvesAddUp) {
  using T = TypeParam;
  const HostCsr<T> a = download(laplace2d<T>(Exec(), 100));
  const Values<T> b(a.rows(), 1);
  const Values<T> solution = solve<T>(KrylovMethod::Cg, a, b, {}).x;
  for (const auto& [method, limit, error] : {std::tuple{KrylovMethod::Cg, 20, 0.07},
                                             {KrylovMethod::Bicgstab, 5, 0.75},
                                             {KrylovMethod::Gmres, 5, 0.9}}) {
    const auto x = to_device<T>(Values<T>(a.rows()));
    for (int call = 0; call < 10; ++call) {
      const SolveReport report = solve_by(method, upload<T>(a), to_device<T>(b), x, Identity{},
                                          SolveOptions{.max_iterations = limit});
      EXPECT_EQ(report.status, SolveStatus::IterationLimit);
    }
    EXPECT_LT(oracle::distance(to_host(x), solution), error) << name_of(method);
  }
}

}  // namespace
}  // namespace gabbro::test::solvers
