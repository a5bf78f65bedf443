// What is particular to gmres, to cg, to bicgstab, and to the diagonal preconditioner.
#include <gabbro/impl/core/policy.hpp>
#include <gabbro/laplacian.hpp>
#include <gabbro/sparse.hpp>
#include <support/recorders.hpp>
#include <support/solve_checks.hpp>

#include <numbers>

namespace gabbro::test::solvers {
namespace {

GABBRO_SCALAR_SUITE(Gmres);
GABBRO_SCALAR_SUITE(Cg);
GABBRO_SCALAR_SUITE(Bicgstab);
GABBRO_SCALAR_SUITE(Diagonal);

// One pass of classical Gram-Schmidt loses orthogonality here, and needs several cycles.
TYPED_TEST(Gmres, SolvesAnIllConditionedSystemInOneCycle) {
  using T = TypeParam;
  const int n = 120;
  const double condition = 1 / tolerance<T>;
  const auto a = diagonal<T>(n, [&](int i) { return std::pow(condition, i / (n - 1.0)); });
  // Entries that cancel give every row the same norm, so that no scaling makes this easy.
  HostCsr<T> even;
  for (int i = 0; i < n; ++i) {
    const double rest = (condition - std::real(a.values[i])) / 2;
    even.add((i + 1) % n, scalar<Host<T>>(rest));
    even.add((i + 1) % n, scalar<Host<T>>(-rest));
    even.add(i, a.values[i]);
    even.end_row();
  }
  const auto outcome = solve<T>(KrylovMethod::Gmres, even, a.values,
                                {.tolerance = 50 * eps<T>, .max_iterations = n, .restart = n});
  EXPECT_EQ(outcome.status, SolveStatus::Converged) << SolveReport(outcome);
}

TYPED_TEST(Gmres, DoesNotTrustItsEstimate) {
  using T = TypeParam;
  const auto one = upload<T>(diagonal<T>(50, [](int) { return 1; }));
  int calls = 0;
  const Applying<T> fickle{
      [&](auto& b, auto& x) { spmv(Exec(), ++calls % 2 == 0 ? 5 : 1, one, b, 0, x); }};
  const auto outcome = solve<T>(KrylovMethod::Gmres, download(one), random_values<T>(50),
                                {.max_iterations = 9}, fickle);
  EXPECT_NE(outcome.status, SolveStatus::Converged);
  EXPECT_LE(outcome.residual, 1);
}

TYPED_TEST(Gmres, ACyclicShiftStagnatesUntilItsLastIteration) {
  using T = TypeParam;
  const auto shift = nonzeros_of<T>({{0, 0, 1}, {1, 0, 0}, {0, 1, 0}});
  EXPECT_EQ(solve<T>(KrylovMethod::Gmres, shift, {1, 0, 0}, {}).x, (Values<T>{0, 0, 1}));
  const auto restarted = solve<T>(KrylovMethod::Gmres, shift, {1, 0, 0}, {.restart = 2});
  EXPECT_EQ(restarted.status, SolveStatus::Stagnated);
  EXPECT_LT(restarted.iterations, 20);
}

TYPED_TEST(Gmres, ASingularSystemBreaksDownAtItsLeastResidual) {
  using T = TypeParam;
  for (const auto& [a, least] : {std::pair{nonzeros_of<T>({{1, 0}, {0, 0}}), 0.8},
                                 std::pair{nonzeros_of<T>({{1, 1}, {1, 1}}), std::sqrt(0.02)},
                                 std::pair{nonzeros_of<T>({{0, 0}, {0, 0}}), 1.0}}) {
    const auto outcome = solve<T>(KrylovMethod::Gmres, a, {3, 4}, {});
    EXPECT_EQ(outcome.status, SolveStatus::Breakdown);
    EXPECT_NEAR(outcome.residual, least, tolerance<T>);
  }
}

// The iterate is (r^T r / r^T A r) r, for r = b.
TYPED_TEST(Cg, StartsWithTheSteepestDescent) {
  using T = TypeParam;
  const auto outcome =
      solve<T>(KrylovMethod::Cg, nonzeros_of<T>({{1, 0}, {0, 2}}), {3, 4}, {.max_iterations = 1});
  EXPECT_LT(oracle::distance(outcome.x, Values<T>{Real<T>(75) / 41, Real<T>(100) / 41}),
            8 * eps<T>);
}

TYPED_TEST(Cg, KeepsToTheBoundOfTheConditionNumber) {
  using T = TypeParam;
  constexpr int side = 40;
  const double root = 1 / std::tan(std::numbers::pi / (2 * (side + 1)));  // of the condition
  const auto outcome = solve<T>(KrylovMethod::Cg, download(laplace2d<T>(Exec(), side)),
                                random_values<T>(side * side), {.tolerance = tolerance<T>});
  EXPECT_EQ(outcome.status, SolveStatus::Converged);
  EXPECT_LE(outcome.iterations, root / 2 * std::log(2 * root / tolerance<T>));
}

TYPED_TEST(Cg, ReportsWhatIsNotPositiveDefinite) {
  using T = TypeParam;
  on_every_path([] {
    for (const HostCsr<T>& a :
         {nonzeros_of<T>({{1, 0}, {0, -1}}), nonzeros_of<T>({{9, 0}, {0, -1}}),
          nonzeros_of<T>({{-4, 1}, {1, -4}}), nonzeros_of<T>({{0, 0}, {0, 0}})}) {
      const auto outcome = solve<T>(KrylovMethod::Cg, a, {1, 1}, {});
      EXPECT_EQ(outcome.cause, BreakdownCause::IndefiniteMatrix);
      EXPECT_LE(outcome.iterations, 1);
      EXPECT_LE(outcome.residual, 1);
    }
    for (const float last : {-1.0F, -9.0F}) {  // found before the first iteration, and after it
      const DiagonalPreconditioner<T> m(Exec(), upload<T>(nonzeros_of<T>({{1, 0}, {0, last}})));
      const auto outcome =
          solve<T>(KrylovMethod::Cg, nonzeros_of<T>({{2, 1}, {1, 4}}), {1, 1}, {}, m);
      EXPECT_EQ(outcome.cause, BreakdownCause::IndefinitePreconditioner);
      EXPECT_EQ(outcome.iterations, last == -1 ? 0 : 1);
    }
  });
}

// From r = (1, 0): alpha = 1/2, s = (0, -1/2), t = (-1/2, -3/2) and omega = 3/10.
TYPED_TEST(Bicgstab, TakesBothHalvesOfAStep) {
  using T = TypeParam;
  const auto outcome = solve<T>(KrylovMethod::Bicgstab, nonzeros_of<T>({{2, 1}, {1, 3}}), {1, 0},
                                {.max_iterations = 1});
  EXPECT_LT(oracle::distance(outcome.x, Values<T>{0.5, Real<T>(-0.15)}), 8 * eps<T>);
}

TYPED_TEST(Bicgstab, SolvesConvectionInFewerIterationsThanFullGmres) {
  using T = TypeParam;
  const HostCsr<T> a = download(convdiff2d<T>(Exec(), 12));
  const DiagonalPreconditioner<T> m(Exec(), upload<T>(a));
  const SolveOptions options{.tolerance = tolerance<T>, .restart = 144};
  const auto outcome = solve<T>(KrylovMethod::Bicgstab, a, random_values<T>(144), options, m);
  const int products =
      solve<T>(KrylovMethod::Gmres, a, random_values<T>(144), options, m).iterations;
  EXPECT_EQ(outcome.status, SolveStatus::Converged);
  EXPECT_GE(2 * outcome.iterations, products);  // as GMRES is optimal
  EXPECT_LT(outcome.iterations, products);
}

TYPED_TEST(Bicgstab, ReportsEachZeroThatItCannotDivideBy) {
  using T = TypeParam;
  const auto cause = [](const HostCsr<T>& a) {
    Values<T> b(a.rows());
    b[0] = 1;
    return solve<T>(KrylovMethod::Bicgstab, a, b, {}).cause;
  };
  on_every_path([&] {
    EXPECT_EQ(cause(nonzeros_of<T>({{0, 1}, {-1, 0}})), BreakdownCause::NoDirection);
    EXPECT_EQ(cause(nonzeros_of<T>({{1, 1}, {2, 0}})), BreakdownCause::ZeroOmega);
  });
}

// The first iteration leaves a rho of zero, and with the larger entry a residual that has grown.
TYPED_TEST(Bicgstab, RestartsAfterAZeroRho) {
  using T = TypeParam;
  on_every_path([] {
    for (const float entry : {1.0F, 4.0F}) {
      const auto outcome =
          solve<T>(KrylovMethod::Bicgstab, nonzeros_of<T>({{1, 0, 1}, {entry, 1, 0}, {0, 1, 1}}),
                   {1, 0, 0}, {.tolerance = tolerance<T>});
      EXPECT_EQ(outcome.status, SolveStatus::Converged) << SolveReport(outcome);
    }
  });
}

// The wind carries the residual away from a point source, until rho is nothing but rounding.
TYPED_TEST(Bicgstab, RestartsOnceRhoIsLostInRounding) {
  using T = TypeParam;
  const HostCsr<T> a = download(convdiff2d<T>(Exec(), 96));
  Values<T> b(a.rows());
  b[0] = 1;
  double peak = 0;
  const auto record = [&](int /*iterations*/, double residual) { peak = std::max(peak, residual); };
  const auto outcome =
      solve<T>(KrylovMethod::Bicgstab, a, b, {.tolerance = tolerance<T>, .progress = record});
  EXPECT_EQ(outcome.status, SolveStatus::Converged);
  EXPECT_LT(peak, 10);
}

template <class T>
void check_running_ahead(KrylovMethod method) {
  const auto a = laplace2d<T>(Exec(), 70);
  const auto b = to_device<T>(random_values<T>(a.rows));
  const auto run = [&](int limit) {
    return solve_by(method, a, b, to_device<T>(Values<T>(a.rows)), Identity{},
                    SolveOptions{.tolerance = 1e-4, .max_iterations = limit});
  };
  on_every_path([&] {
    int iterations = 0;
    const auto fences = fences_of([&] { iterations = run(1000).iterations; });
    EXPECT_EQ(run(iterations).status, SolveStatus::Converged);
    EXPECT_EQ(run(iterations - 1).status, SolveStatus::IterationLimit);
    if (impl::uses_simd<Exec>()) return;  // where waiting is free
    EXPECT_LT(std::count(fences.begin(), fences.end(), "gabbro: the host reads a result"),
              iterations / 2);
  });
}

TYPED_TEST(Cg, SeldomWaitsAndCountsExactly) { check_running_ahead<TypeParam>(KrylovMethod::Cg); }
TYPED_TEST(Bicgstab, SeldomWaitsAndCountsExactly) {
  check_running_ahead<TypeParam>(KrylovMethod::Bicgstab);
}

TYPED_TEST(Diagonal, AddsDuplicatesAndTakesOneForZero) {
  using T = TypeParam;
  const auto nan = not_a_number<Host<T>>();
  const HostCsr<T> a{{0, 3, 4, 5, 6}, {0, 2, 0, 0, 2, 3}, {3, nan, 1, 7, 0, -2}};
  DiagonalPreconditioner<T> m(Exec(), upload<T, std::size_t>(a, 4));
  const DeviceVector<T> x({8, 3, 5, 6}, Layout::Strided);
  m.apply(Exec(), x.view(), x.view());
  EXPECT_EQ(x.read(), (Values<T>{2, 3, 5, -3}));

  const auto twos = upload<T>(diagonal<T>(4, [](int) { return 2; }));
  EXPECT_EQ(allocations_of([&] { m.update(Exec(), twos); }).labels, std::vector<std::string>{});
  m.apply(Exec(), to_device<T>({2, 4, 6, 8}), x.view());
  EXPECT_EQ(x.read(), (Values<T>{1, 2, 3, 4}));
}

TYPED_TEST(Diagonal, IsFoundInTheMiddleOfADenseRow) {
  using T = TypeParam;
  constexpr int n = 3 * tuning::row_segment;
  constexpr int dense = n / 2;
  HostCsr<T> a;
  for (int i = 0; i < n; ++i) {
    for (int j = i == dense ? 0 : i; j < (i == dense ? n : i + 1); ++j) {
      a.add(j, scalar<Host<T>>(j == i ? 2 : 5));
    }
    a.end_row();
  }
  on_every_path([&] {
    const auto x = to_device<T>(Values<T>(n, 6));
    DiagonalPreconditioner<T>(Exec(), upload<T>(a)).apply(Exec(), x, x);
    EXPECT_EQ(to_host(x), Values<T>(n, 3));
  });
}

TYPED_TEST(Diagonal, RejectsBadArgumentsAndKeepsItsDiagonal) {
  using T = TypeParam;
  const HostCsr<T> a = nonzeros_of<T>({{2, 1}, {0, 4}});
  DiagonalPreconditioner<T> m(Exec(), upload<T>(a));
  const auto two = to_device<T>({2, 4});
  const auto three = to_device<T>({1, 2, 3});
  EXPECT_TRUE(
      throws([&] { m.update(Exec(), upload<T>(a, 3)); }, {"DiagonalPreconditioner", "square"}));
  EXPECT_TRUE(throws([&] { m.update(Exec(), upload<T>({{0, 1}, {1}, {1}})); }, {"entries(0)"}));
  EXPECT_TRUE(throws([&] { m.apply(Exec(), three, two); }, {"b is of length 3", "2 x 2"}));
  EXPECT_TRUE(throws([&] { m.apply(Exec(), two, three); }, {"x is of length 3", "2 x 2"}));
  m.apply(Exec(), two, two);
  EXPECT_EQ(to_host(two), (Values<T>{1, 1}));
}

}  // namespace
}  // namespace gabbro::test::solvers
