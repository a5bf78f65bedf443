// Solves with matrix-free operators, and to an absolute tolerance.
#include <gabbro/laplacian.hpp>
#include <gabbro/sparse.hpp>
#include <support/solve_checks.hpp>

namespace gabbro::test::solvers {
namespace {

GABBRO_SCALAR_SUITE(KrylovOperators);

TYPED_TEST(KrylovOperators, SolveAsTheirMatricesDo) {
  using T = TypeParam;
  for_each_method([](KrylovMethod method) {
    const HostCsr<T> a = suitable<T>(method, 1500);
    const Values<T> b = random_values<T>(1500);
    const DiagonalPreconditioner<T> jacobi(Exec(), upload<T>(a));
    const SolveOptions options{.tolerance = tolerance<T>};
    const DeviceVector<T> x(b, Layout::Misaligned);
    const SolveReport report =
        solve_by(method, matrix_free<T>(a), DeviceVector<T>(b, Layout::Row).view(), x.view(),
                 jacobi, options);
    EXPECT_EQ(report.status, SolveStatus::Converged);
    EXPECT_LE(oracle::relative_residual(a, b, x.read()), 1.1 * tolerance<T>);
    EXPECT_NEAR(report.iterations, solve<T>(method, a, b, options, jacobi, b).iterations, 2);
    EXPECT_TRUE(throws(
        [&] {
          (void)solve_by(method, matrix_free<T>(a), to_device<T>(Values<T>(7)), x.view(), jacobi);
        },
        {"length 1500"}));
  });
}

TYPED_TEST(KrylovOperators, SeeThroughPenalties) {
  using T = TypeParam;
  constexpr int n = 12;
  HostCsr<T> a;
  for (int i = 0; i < n; ++i) {
    if (i > 0) a.add(i - 1, -1);
    a.add(i, scalar<Host<T>>(i == 0 ? 1e15 : (i + 1 < n ? 2 : 1)));
    if (i + 1 < n) a.add(i + 1, -1);
    a.end_row();
  }
  Values<T> b(n);
  b[0] = a.values[0];
  for_each_method([&](KrylovMethod method) {
    const auto x = to_device<T>(Values<T>(n));
    const SolveReport report = solve_by(method, matrix_free<T>(a), to_device<T>(b), x, Identity{});
    EXPECT_EQ(report.status, SolveStatus::Converged) << report;
    EXPECT_LT(oracle::distance(to_host(x), Values<T>(n, 1)), 200 * automatic_tolerance<T>);
  });
}

TYPED_TEST(KrylovOperators, SeeThroughMildPenalties) {
  using T = TypeParam;
  constexpr double penalty = 1e4;
  const HostCsr<T> a = neumann_grid<T>(16, penalty);
  Values<T> b(a.rows());
  for (int i = 0; i < a.rows(); ++i) {
    if (a.row_map[i + 1] - a.row_map[i] < 5) b[i] = scalar<Host<T>>(penalty);
  }
  const auto x = to_device<T>(Values<T>(a.rows()));
  const SolveReport report = cg(Exec(), matrix_free<T>(a), to_device<T>(b), x,
                                DiagonalPreconditioner<T>(Exec(), upload<T>(a)));
  EXPECT_EQ(report.status, SolveStatus::Converged) << report;
  EXPECT_LT(largest_error<T>(to_host(x), Values<T>(a.rows(), 1)), 100 * automatic_tolerance<T>);
}

TYPED_TEST(KrylovOperators, MeetTheDefaultToleranceAtTheLevelOfRounding) {
  using T = TypeParam;
  const HostCsr<T> a = download(laplace2d<T>(Exec(), 64));
  const auto x = to_device<T>(Values<T>(a.rows()));
  const SolveReport report =
      cg(Exec(), matrix_free<T>(a), to_device<T>(Values<T>(a.rows(), 1)), x, Identity{});
  EXPECT_EQ(report.status, SolveStatus::Converged) << report;
  EXPECT_EQ(report.at_rounding, (std::is_same_v<Real<T>, float>));
}

TYPED_TEST(KrylovOperators, StopAtAnAbsoluteTolerance) {
  using T = TypeParam;
  const HostCsr<T> a = download(laplace2d<T>(Exec(), 20));
  const Values<T> b(400, 50);  // of norm 1000
  for_each_method([&](KrylovMethod method) {
    for (const double absolute : {1.0, 1001.0}) {
      const auto x = to_device<T>(Values<T>(400));
      const SolveReport report =
          solve_by(method, upload<T>(a), to_device<T>(b), x, Identity{},
                   SolveOptions{.tolerance = 0, .absolute_tolerance = absolute});
      EXPECT_EQ(report.status, SolveStatus::Converged);
      const double residual = 1000 * oracle::relative_residual(a, b, to_host(x));
      EXPECT_LE(residual, absolute);
      EXPECT_GT(residual, absolute / 30);
    }
  });
}

}  // namespace
}  // namespace gabbro::test::solvers
