// The solver that needs no choices.
#include <gabbro/laplacian.hpp>
#include <gabbro/solver.hpp>
#include <support/ilu_checks.hpp>
#include <support/recorders.hpp>
#include <support/solve_checks.hpp>

#include <fstream>
#include <numbers>

namespace gabbro::test::solvers {
namespace {

template <class T>
constexpr bool is_single = std::is_same_v<Real<T>, float>;

/// b = A x, for a random x.
template <class T>
struct Manufactured {
  HostCsr<T> a;
  Values<T> x = random_values<T>(a.rows());

  [[nodiscard]] auto b() const {
    Values<T> sums;
    for (int i = 0; i < a.rows(); ++i) {
      const oracle::Exact sum = oracle::row_product(a, i, x).value;
      sums.push_back(
          scalar<Host<T>>(static_cast<double>(sum.real()), static_cast<double>(sum.imag())));
    }
    return to_device<T>(sums);
  }

  SolveReport expect_solved(Solver<T>& solver, const SolveOptions& options = {}) const {
    const DeviceVector<T> found(Values<T>(x.size()), Layout::Misaligned);
    const SolveReport report = solver.solve(Exec(), b(), found.view(), options);
    EXPECT_EQ(report.status, SolveStatus::Converged) << report;
    const double error = oracle::distance(found.read(), x);
    EXPECT_LT(error, is_single<T> ? 5e-2 : 1e-3) << report;
    // Below this, the rounding of b may be all that parts x from the solution.
    const double rounding = is_single<T> ? 1e-2 : 1e-5;
    EXPECT_LT(error, 100 * report.estimated_error + rounding) << report;
    return report;
  }

  SolveReport expect_solved(const SolveOptions& options = {}) const {
    Solver<T> solver(Exec(), upload<T>(a));
    return expect_solved(solver, options);
  }
};

/// The Laplacian of a grid with no boundary values, whose null vector is constant but for what
/// `ground` adds to its diagonal.
template <class T>
HostCsr<T> floating_grid(int side, double ground = 0) {
  HostCsr<T> a = download(laplace2d<T>(Exec(), side));
  for (int i = 0; i < a.rows(); ++i) {
    for (int p = a.row_map[i]; p < a.row_map[i + 1]; ++p) {
      if (a.entries[p] == i)
        a.values[p] = static_cast<Real<T>>(a.row_map[i + 1] - a.row_map[i] - 1 + ground);
    }
  }
  return a;
}

GABBRO_SCALAR_SUITE(AutomaticSolver);

TYPED_TEST(AutomaticSolver, EasySystemsTakeWhatAUserWouldPick) {
  using T = TypeParam;
  on_every_path([&] {
    for (const bool definite : {true, false}) {
      const auto A = definite ? laplace2d<T>(Exec(), 20) : convdiff2d<T>(Exec(), 12);
      const Manufactured<T> system{download(A)};
      const SolveReport report = system.expect_solved();
      EXPECT_EQ(report.stages, 1);
      EXPECT_TRUE(mentions(text(report),
                           {definite ? "cg with IC(0)" : "bicgstab with ILU(0)", "error of x"}));

      ParIlu<T> ilu(Exec(), A, {.hermitian = definite});
      const bool exact = impl::uses_simd<Exec>();  // as it is cheaper for so few rows
      ASSERT_EQ(ilu.factor(Exec(), A, {.exact = exact}).status, IluStatus::Ok);
      const auto x = to_device<T>(Values<T>(A.rows));
      EXPECT_EQ(report.iterations, solve_by(report.stage.method, A, system.b(), x, ilu).iterations);
    }
  });
}

TYPED_TEST(AutomaticSolver, ChecksAndInspectsAnEasySystemOnce) {
  using T = TypeParam;
  const Manufactured<T> system{download(laplace2d<T>(Exec(), 20))};
  const auto waits = fences_of([&] { static_cast<void>(system.expect_solved()); });
  EXPECT_EQ(std::ranges::count(waits, "gabbro::check_pattern"), 1);
  EXPECT_EQ(std::ranges::count(waits, "gabbro::solve::measure_couplings"), 1);
}

TYPED_TEST(AutomaticSolver, SolvesWhatPlainIluCannot) {
  using T = TypeParam;
  const SolveReport solid =
      Manufactured<T>{download(elasticity3d<T>(Exec(), 4, 0.49))}.expect_solved();
  EXPECT_EQ(solid.stage.method, KrylovMethod::Cg);
  EXPECT_GT(solid.stage.factored.shift, 0);
  on_every_path([&] {
    const SolveReport flow = Manufactured<T>{download(stokes2d<T>(Exec(), 10))}.expect_solved();
    EXPECT_TRUE(flow.stage.preconditioner.matching);
  });
}

// With a matching, even complete factors of this matrix are unstable.
TEST(AutomaticSolverAtSize, KeepsTheDiagonalOfCentralDifferences) {
  const SolveReport report =
      Manufactured<AnyScalar>{download(central2d<AnyScalar>(Exec(), 128, 20))}.expect_solved();
  EXPECT_GT(report.stages, 1);
  EXPECT_FALSE(report.stage.preconditioner.matching);
}

TYPED_TEST(AutomaticSolver, LeavesCgIfAOnlyLooksDefinite) {
  using T = TypeParam;
  HostCsr<T> indefinite = download(laplace2d<T>(Exec(), 16));
  for (auto& value : indefinite.values) value = std::real(value) > 0 ? Real<T>(3.3) : value;
  EXPECT_NE(Manufactured<T>{indefinite}.expect_solved().stage.method, KrylovMethod::Cg);

  HostCsr<T> nearly_hermitian = suitable<T>(KrylovMethod::Cg, 20'000);
  nearly_hermitian.values[1] = 1;
  EXPECT_EQ(Manufactured<T>{nearly_hermitian}.expect_solved().stage.method, KrylovMethod::Bicgstab);
}

// Each inclusion moves as a whole at almost no cost in the residual.
TYPED_TEST(AutomaticSolver, FindsModesThatTheResidualHides) {
  using T = TypeParam;
  constexpr int side = 32;
  const auto is_inside = [](int i) {
    return i % 8 / 4 == 1 && i / side % 8 / 4 == 1 && i % side < 24 && i / side < 24;
  };
  HostCsr<T> inclusions = download(laplace2d<T>(Exec(), side));
  const Real<T> contrast = is_single<T> ? 0x1p12 : 0x1p27;
  for (int i = 0; i < inclusions.rows(); ++i) {
    Real<T> sum = 4;
    for (int p = inclusions.row_map[i]; p < inclusions.row_map[i + 1]; ++p) {
      const int j = inclusions.entries[p];
      if (j == i || !is_inside(i) || !is_inside(j)) continue;
      inclusions.values[p] -= contrast;
      sum += contrast;
    }
    for (int p = inclusions.row_map[i]; p < inclusions.row_map[i + 1]; ++p) {
      if (inclusions.entries[p] == i) inclusions.values[p] = sum;
    }
  }
  static_cast<void>(Manufactured<T>{inclusions}.expect_solved());
  if (!is_single<T>)
    static_cast<void>(Manufactured<T>{inclusions}.expect_solved({.tolerance = 1e-8}));

  HostCsr<T> grounded = floating_grid<T>(12);
  grounded.values[0] += static_cast<Real<T>>(is_single<T> ? 0x1p-8 : 0x1p-27);
  static_cast<void>(Manufactured<T>{grounded}.expect_solved());
}

// The constant in the error stays below even the residual that confirms x.
TYPED_TEST(AutomaticSolver, FindsTheConstantOfABarelyGroundedGrid) {
  using T = TypeParam;
  if (is_single<T>) GTEST_SKIP() << "in single precision this matrix is singular";
  Manufactured<T> system{floating_grid<T>(50)};
  system.a.values[0] += scalar<Host<T>>(1e-9);
  for (Host<T>& entry : system.x) entry += scalar<Host<T>>(0.01);
  static_cast<void>(system.expect_solved());
}

TYPED_TEST(AutomaticSolver, FindsTheLowestModeOfALaplacianShiftedAlmostToIt) {
  using T = TypeParam;
  constexpr int side = 20;
  const double least = 4 - 4 * std::cos(std::numbers::pi / (side + 1));
  for (const double sign : {1, -1}) {
    Manufactured<T> system{download(laplace2d<T>(Exec(), side))};
    const double shift = least * (1 - sign * (is_single<T> ? 1e-3 : 1e-7));
    for (auto& value : system.a.values) value = std::real(value) > 0 ? Real<T>(4 - shift) : value;
    for (Host<T>& entry : system.x) entry += scalar<Host<T>>(0.05);
    static_cast<void>(system.expect_solved());
  }
}

// No row has much contrast, yet the well-conducting layers are all but cut off.
// Each row's sum alone could be rounding.
TYPED_TEST(AutomaticSolver, FindsTheConstantThatAFaintGroundingFixes) {
  using T = TypeParam;
  constexpr double ground = 32 * std::numeric_limits<Real<T>>::epsilon();
  Manufactured<T> system{floating_grid<T>(24, ground)};
  for (int i = 0; i < system.a.rows(); ++i) system.x[i] = scalar<Host<T>>(i % 7);
  const auto x = to_device<T>(Values<T>(system.a.rows()));
  const SolveReport report = gabbro::solve(Exec(), upload<T>(system.a), system.b(), x);
  ASSERT_EQ(report.status, SolveStatus::Converged) << report;
  EXPECT_LT(oracle::distance(to_host(x), system.x), 0.1) << report;
}

TYPED_TEST(AutomaticSolver, EstimatesTheErrorThatRoundingLeaves) {
  using T = TypeParam;
  constexpr double epsilon = std::numeric_limits<Real<T>>::epsilon();
  constexpr double ground = (is_single<T> ? 64 : 1024) * epsilon;
  const HostCsr<T> a = floating_grid<T>(24, ground);
  // The solution is all ones, and each row's rounding is a large share of its b.
  const Values<T> b(a.rows(), scalar<Host<T>>(ground));
  // From a guess that is nearly right, all rows round alike.
  for (const double guess : {0.0, 1 + 0.4 * epsilon / ground, 1 + epsilon / ground}) {
    const auto x = to_device<T>(Values<T>(a.rows(), scalar<Host<T>>(guess)));
    const SolveReport report = gabbro::solve(Exec(), upload<T>(a), to_device<T>(b), x);
    ASSERT_EQ(report.status, SolveStatus::Converged) << report;
    EXPECT_LT(oracle::distance(to_host(x), Values<T>(a.rows(), 1)), 10 * report.estimated_error);
    EXPECT_LT(report.estimated_error, 100 * epsilon / ground) << report;
  }
}

TYPED_TEST(AutomaticSolver, ACallbackMaySolveToo) {
  using T = TypeParam;
  const Manufactured<T> outer{download(laplace2d<T>(Exec(), 12))};
  const Manufactured<T> inner{download(laplace2d<T>(Exec(), 20))};
  (void)outer.expect_solved({.progress = [&](int iteration, double /*residual*/) {
    if (iteration == 2) (void)inner.expect_solved();
  }});
}

TYPED_TEST(AutomaticSolver, FindsLayersOfASmoothCoefficient) {
  using T = TypeParam;
  if (is_single<T>) GTEST_SKIP() << "in single precision this matrix is singular";
  constexpr int side = 50;
  const auto root = [](int i) {
    const int layer = i / side;
    return scalar<Host<T>>(
        std::pow(10.0, -5 * std::pow(std::sin(layer * std::numbers::pi / 25), 2)));
  };
  HostCsr<T> a = floating_grid<T>(side);
  for (int i = 0; i < a.rows(); ++i) {
    Host<T> sum = i < side ? 1 : 0;
    for (int p = a.row_map[i]; p < a.row_map[i + 1]; ++p) {
      if (a.entries[p] != i) sum -= a.values[p] *= root(i) * root(a.entries[p]);
    }
    for (int p = a.row_map[i]; p < a.row_map[i + 1]; ++p) {
      if (a.entries[p] == i) a.values[p] = sum;
    }
  }
  static_cast<void>(Manufactured<T>{a}.expect_solved());
}

TYPED_TEST(AutomaticSolver, RecoversFromAGuessThatIsFarTooLong) {
  using T = TypeParam;
  const Manufactured<T> system{download(stokes2d<T>(Exec(), 6))};
  const auto x = to_device<T>(Values<T>(system.x.size(), Real<T>(1e20)));
  const SolveReport report = gabbro::solve(Exec(), upload<T>(system.a), system.b(), x);
  EXPECT_EQ(report.status, SolveStatus::Converged) << report;
  EXPECT_LT(oracle::distance(to_host(x), system.x), 1e-2);
}

TYPED_TEST(AutomaticSolver, MovesOnEvenIfEachSolveHasFewIterations) {
  using T = TypeParam;
  const Manufactured<T> system{download(central2d<T>(Exec(), 48, 100))};
  Solver<T> solver(Exec(), upload<T>(system.a));
  const auto x = to_device<T>(Values<T>(system.x.size()));
  int calls = 1;
  while (calls < 40 && solver.solve(Exec(), system.b(), x, {.max_iterations = 40}).status !=
                           SolveStatus::Converged) {
    ++calls;
  }
  EXPECT_LT(calls, 40);
}

TYPED_TEST(AutomaticSolver, RemembersWhatWorked) {
  using T = TypeParam;
  Manufactured<T> system{download(stokes2d<T>(Exec(), 6))};
  Solver<T> solver(Exec(), upload<T>(system.a));
  EXPECT_GT(system.expect_solved(solver).stages, 1);
  const auto launches = [&](const std::string& kernel) {
    const auto kernels = kernels_of([&] { EXPECT_EQ(system.expect_solved(solver).stages, 1); });
    return std::ranges::count(kernels, "gabbro::" + kernel);
  };
  EXPECT_EQ(launches("ordering::gather_entries"), 0);

  for (auto& value : system.a.values) value *= Real<T>(1.5);
  solver.update(Exec(), upload<T>(system.a));
  EXPECT_EQ(launches("ilu::eliminate_with_threshold"), 0);
  const auto x = to_device<T>(Values<T>(system.x.size()));
  EXPECT_EQ(solver.solve(Exec(), system.b(), x, {.max_bytes = 100}).status, SolveStatus::Stagnated);

  // The same pattern, with values that the old matching does not suit.
  system.a = nonzeros_of<T>({{1e-30, 1, 0}, {1, 1e-30, 1e-30}, {0, 1e-30, 1}});
  system.x.resize(3);
  solver.update(Exec(), upload<T>(system.a));
  static_cast<void>(system.expect_solved(solver));
  system.a = nonzeros_of<T>({{1, 1e-30, 0}, {1e-30, 1e-30, 1}, {0, 1, 1e-30}});
  solver.update(Exec(), upload<T>(system.a));
  static_cast<void>(system.expect_solved(solver));
}

TYPED_TEST(AutomaticSolver, NamesASingularMatrix) {
  using T = TypeParam;
  for (const HostCsr<T>& a : {floating_grid<T>(40), nonzeros_of<T>({{1, 1}, {1, 1}}),
                              nonzeros_of<T>({{1, 0, 0}, {1, 0, 0}, {1, 1, 1}})}) {
    const Values<T> b = random_values<T>(a.rows());
    const auto x = to_device<T>(Values<T>(a.rows()));
    const SolveReport report = gabbro::solve(Exec(), upload<T>(a), to_device<T>(b), x);
    EXPECT_EQ(report.cause, BreakdownCause::Singular) << report;
    EXPECT_TRUE(mentions(text(report), {"A is singular"}));
    EXPECT_LE(report.stages, 4);
    EXPECT_LE(oracle::relative_residual(a, b, to_host(x)), 1);
  }
  const Manufactured<T> consistent{floating_grid<T>(40)};
  const auto x = to_device<T>(Values<T>(1600));
  EXPECT_EQ(gabbro::solve(Exec(), upload<T>(consistent.a), consistent.b(), x).status,
            SolveStatus::Converged);
}

TYPED_TEST(AutomaticSolver, KeepsToItsLimitsAndTellsOfEachStage) {
  using T = TypeParam;
  const Manufactured<T> system{download(stokes2d<T>(Exec(), 20))};
  std::vector<SolveReport> stages;
  int heard = 0;
  SolveOptions options{.progress = [&](int iterations, double) { EXPECT_EQ(iterations, ++heard); },
                       .after_stage = [&](const SolveReport& stage) { stages.push_back(stage); }};
  const SolveReport report = system.expect_solved(options);
  EXPECT_EQ(std::ssize(stages), report.stages);
  EXPECT_EQ(heard, report.iterations);
  EXPECT_EQ(stages.front().stage.factored.status, IluStatus::ZeroPivot);

  const auto outcome = [&](const SolveOptions& limits) {
    return gabbro::solve(Exec(), upload<T>(system.a), system.b(),
                         to_device<T>(Values<T>(system.x.size())), limits);
  };
  const SolveReport hurried = outcome({.max_iterations = 3});
  EXPECT_EQ(hurried.status, SolveStatus::IterationLimit);
  EXPECT_EQ(hurried.iterations, 3);
  EXPECT_EQ(outcome({.max_iterations = 0}).residual, 1);
  EXPECT_TRUE(mentions(text(outcome({.max_bytes = 1000})), {"stagnated", "more memory"}));
  EXPECT_GT(outcome({.tolerance = 1e-2}).residual, 1e-4);
}

TYPED_TEST(AutomaticSolver, RefusesBadInputBeforeItWrites) {
  using T = TypeParam;
  HostCsr<T> a = shifted_random<T>(30);
  const Values<T> guess = random_values<T>(30);
  const auto b = to_device<T>(guess);
  const auto x = to_device<T>(guess);
  const auto refused = [&](const auto& A, const auto& rhs, const SolveOptions& options,
                           const char* cause) {
    return throws([&] { (void)gabbro::solve(Exec(), A, rhs, x, options); }, {cause});
  };
  EXPECT_TRUE(refused(upload<T>(a, 31), b, {}, "square"));
  EXPECT_TRUE(refused(upload<T>(a), to_device<T>(Values<T>(29)), {}, "one entry per row"));
  EXPECT_TRUE(refused(upload<T>(a), x, {}, "same View"));
  EXPECT_TRUE(refused(upload<T>(a), b, {.absolute_tolerance = -1}, "absolute_tolerance"));
  a.values[4] = not_a_number<Host<T>>();
  EXPECT_EQ(gabbro::solve(Exec(), upload<T>(a), b, x).cause, BreakdownCause::NonFinite);
  a.entries[4] = -1;
  EXPECT_TRUE(refused(upload<T>(a), b, {}, "out of range"));
  EXPECT_TRUE(same_bits(to_host(x), guess));

  const auto none = to_device<T>(Values<T>());
  EXPECT_EQ(gabbro::solve(Exec(), upload<T>(HostCsr<T>()), none, none).status,
            SolveStatus::Converged);
  const SolveReport zero =
      gabbro::solve(Exec(), upload<T>(shifted_random<T>(30)), to_device<T>(Values<T>(30)), x);
  EXPECT_EQ(zero.estimated_error, 0);
  EXPECT_EQ(to_host(x), Values<T>(30));
}

TYPED_TEST(AutomaticSolver, SolvesPublicMatrices) {
  using T = TypeParam;
  GABBRO_SKIP_WITHOUT_DATA();
  if (is_single<T> || GABBRO_HAS_AMD == 0)
    GTEST_SKIP() << "they need double precision and an ordering";
  std::ifstream index(data_directory() / "corpus" / "INDEX.tsv");
  std::string line;
  int count = 0;
  for (std::getline(index, line); std::getline(index, line);) {
    MatrixMarketReader file(data_directory() / "corpus" / line.substr(0, line.find('\t')));
    if (file.header().is_complex() != is_complex<T>) continue;
    SCOPED_TRACE(file.name());
    static_cast<void>(
        Manufactured<T>{download(read_matrix_market<T>(Exec(), file))}.expect_solved());
    ++count;
  }
  EXPECT_GT(count, 0);
}

}  // namespace
}  // namespace gabbro::test::solvers
