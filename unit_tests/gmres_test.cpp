#include <gabbro/krylov.hpp>
#include <gabbro/laplacian.hpp>
#include <gabbro/sparse.hpp>
#include <support/recorders.hpp>
#include <support/sparse_systems.hpp>

namespace gabbro::test::systems {
namespace {

GABBRO_SCALAR_SUITE(Gmres);

template <class T>
constexpr double tolerance = std::is_same_v<Real<T>, float> ? 1e-4 : 1e-10;

/// A preconditioner that is any function.
template <class T>
struct Applying {
  using View = Kokkos::View<T*, Exec::memory_space>;
  std::function<void(const View& b, const View& x)> function;

  void apply(const Exec& /*exec*/, const View& b, const View& x) const { function(b, x); }
};

template <class T>
struct Outcome : SolveReport {
  Values<T> x;
};

/// Solves from `guess`, or from zero, and checks the reported residual against the oracle's.
template <class T, class Preconditioner = Identity>
Outcome<T> solve(const Rows<T>& a, const Values<T>& b, const SolveOptions& options,
                 const Preconditioner& preconditioner = {}, Values<T> guess = {},
                 Layout layout = Layout::Column) {
  guess.resize(b.size());
  const DeviceVector<T> x(guess, layout);
  const SolveReport report = gmres(Exec(), upload<T>(a), DeviceVector<T>(b, layout).view(),
                                   x.view(), preconditioner, options);
  const double residual = relative_residual(a, b, x.read());
  if (std::isfinite(residual)) {
    EXPECT_NEAR(report.residual, residual, tolerance<T> / 10);
  }
  EXPECT_EQ(report.status == SolveStatus::Converged, report.residual <= options.tolerance);
  return {report, x.read()};
}

template <class T>
Rows<T> diagonal(int n, const std::function<double(int)>& entry) {
  Rows<T> a;
  for (int i = 0; i < n; ++i) {
    a.add(i, scalar<Host<T>>(entry(i)));
    a.end_row();
  }
  return a;
}

/// Unsymmetric, with its eigenvalues in a disc that is clear of zero.
template <class T>
Rows<T> shifted_random(int n) {
  Rows<T> a = oracle::canonical(random_rows<T>(n, n, 6, n));
  for (int i = 0; i < n; ++i) {
    for (int p = a.row_map[i]; p < a.row_map[i + 1]; ++p) {
      if (a.entries[p] == i) a.values[p] = scalar<Host<T>>(2.5, 1);
    }
  }
  return a;
}

template <class T>
Values<T> random_values(int n) {
  return oracle::random_vector<Host<T>>(n, 7);
}

template <class T>
void check_random_system(int n, int restart, Layout layout) {
  SCOPED_TRACE(text("n = ", n, ", restart ", restart));
  const Rows<T> a = shifted_random<T>(n);
  const SolveOptions options{.tolerance = tolerance<T>, .restart = restart};
  on_every_path([&] {
    const auto first = solve<T>(a, random_values<T>(n), options, Identity{}, {}, layout);
    const auto again = solve<T>(a, random_values<T>(n), options, Identity{}, {}, layout);
    EXPECT_EQ(first.status, SolveStatus::Converged) << SolveReport(first);
    EXPECT_TRUE(same_bits(first.x, again.x));
  });
}

TYPED_TEST(Gmres, SolvesAtEverySizeAndRestartAndRepeatsItsBits) {
  for (const int n : {1, 2, 33, 1023, 1024, 1025, 5000}) {
    check_random_system<TypeParam>(n, 50, Layout::Column);
  }
  for (const int restart : {1, 4, 5, 8, 9, std::numeric_limits<int>::max()}) {
    check_random_system<TypeParam>(300, restart, Layout::Strided);
  }
}

TYPED_TEST(Small, Gmres) { check_random_system<TypeParam>(1030, 10, Layout::Strided); }

TYPED_TEST(Gmres, TakesOneIterationPerDistinctEigenvalue) {
  using T = TypeParam;
  for (const int eigenvalues : {1, 2, 5}) {
    const auto a = diagonal<T>(300'000, [&](int i) { return 1 + i % eigenvalues; });
    const auto outcome = solve<T>(a, random_values<T>(a.rows()), {.tolerance = tolerance<T>});
    EXPECT_EQ(outcome.status, SolveStatus::Converged);
    EXPECT_EQ(outcome.iterations, eigenvalues);
  }
}

// One pass of classical Gram-Schmidt loses orthogonality here, and needs several cycles.
TYPED_TEST(Gmres, SolvesAnIllConditionedSystemInOneCycle) {
  using T = TypeParam;
  const int n = 120;
  const double condition = 1 / tolerance<T>;
  const auto a = diagonal<T>(n, [&](int i) { return std::pow(condition, i / (n - 1.0)); });
  const Values<T> b = a.values;
  const auto outcome =
      solve<T>(a, b, {.tolerance = 50 * eps<T>, .max_iterations = n, .restart = n});
  EXPECT_EQ(outcome.status, SolveStatus::Converged) << SolveReport(outcome);
}

TYPED_TEST(Gmres, AnExactPreconditionerNeedsOneIteration) {
  using T = TypeParam;
  const auto inverse = upload<T>(diagonal<T>(99, [](int i) { return 1.0 / (i + 1); }));
  const Applying<T> exact{[&](auto& b, auto& x) { spmv(Exec(), 1, inverse, b, 0, x); }};
  const auto outcome = solve<T>(diagonal<T>(99, [](int i) { return i + 1; }), random_values<T>(99),
                                {.tolerance = tolerance<T>}, exact, Values<T>(99, 1));
  EXPECT_EQ(outcome.status, SolveStatus::Converged);
  EXPECT_EQ(outcome.iterations, 1);
}

TYPED_TEST(Gmres, APreconditionerMaySolveOnTheSameInstance) {
  using T = TypeParam;
  const Rows<T> a = shifted_random<T>(200);
  const auto device_a = upload<T>(a);
  const Applying<T> inner{[&](auto& b, auto& x) {
    Identity().apply(Exec(), b, x);
    const SolveOptions options{.tolerance = tolerance<T> / 10, .restart = 150};
    EXPECT_EQ(gmres(Exec(), device_a, b, x, Identity{}, options).status, SolveStatus::Converged);
  }};
  const auto outcome = solve<T>(a, random_values<T>(200), {.tolerance = tolerance<T>}, inner);
  EXPECT_EQ(outcome.status, SolveStatus::Converged);
  EXPECT_EQ(outcome.iterations, 1);
}

TYPED_TEST(Gmres, DoesNotTrustItsEstimate) {
  using T = TypeParam;
  const auto one = upload<T>(diagonal<T>(50, [](int) { return 1; }));
  int calls = 0;
  const Applying<T> fickle{
      [&](auto& b, auto& x) { spmv(Exec(), ++calls % 2 == 0 ? 5 : 1, one, b, 0, x); }};
  const auto outcome = solve<T>(download(one), random_values<T>(50), {.max_iterations = 9}, fickle);
  EXPECT_NE(outcome.status, SolveStatus::Converged);
  EXPECT_LE(outcome.residual, 1);
}

TYPED_TEST(Gmres, HandlesTrivialSystemsWithoutIterating) {
  using T = TypeParam;
  const auto a = sparse<T>({{2, 1}, {0, 4}});
  for (const auto& [outcome, x] :
       {std::pair{solve<T>(a, {0, 0}, {}, Identity{}, {3, 4}), Values<T>{0, 0}},
        std::pair{solve<T>(a, {3, 4}, {.tolerance = 0}, Identity{}, {1, 1}), Values<T>{1, 1}},
        std::pair{solve<T>({}, {}, {}), Values<T>{}}}) {
    EXPECT_EQ(outcome.status, SolveStatus::Converged);
    EXPECT_EQ(outcome.iterations, 0);
    EXPECT_EQ(outcome.x, x);
  }
}

TYPED_TEST(Gmres, StopsAtTheIterationLimitAndReportsProgress) {
  using T = TypeParam;
  const Rows<T> a = download(laplace2d<T>(Exec(), 30));
  for (const int limit : {0, 3, 5, 12}) {
    std::vector<double> estimates{1};
    const auto record = [&](int iterations, double residual) {
      EXPECT_EQ(iterations, std::ssize(estimates));
      EXPECT_LT(residual, estimates.back());
      estimates.push_back(residual);
    };
    const auto outcome = solve<T>(a, random_values<T>(900),
                                  {.max_iterations = limit, .restart = 5, .progress = record});
    EXPECT_EQ(outcome.status, SolveStatus::IterationLimit);
    EXPECT_EQ(outcome.iterations, limit);
    EXPECT_NEAR(outcome.residual, estimates.back(), tolerance<T>);
  }
}

TYPED_TEST(Gmres, ACyclicShiftStagnatesUntilItsLastIteration) {
  using T = TypeParam;
  const auto shift = sparse<T>({{0, 0, 1}, {1, 0, 0}, {0, 1, 0}});
  EXPECT_EQ(solve<T>(shift, {1, 0, 0}, {}).x, (Values<T>{0, 0, 1}));
  EXPECT_EQ(solve<T>(shift, {1, 0, 0}, {.max_iterations = 20, .restart = 2}).status,
            SolveStatus::IterationLimit);
}

TYPED_TEST(Gmres, ASingularSystemBreaksDownAtItsLeastResidual) {
  using T = TypeParam;
  for (const auto& [a, least] : {std::pair{sparse<T>({{1, 0}, {0, 0}}), 0.8},
                                 std::pair{sparse<T>({{1, 1}, {1, 1}}), std::sqrt(0.02)},
                                 std::pair{sparse<T>({{0, 0}, {0, 0}}), 1.0}}) {
    const auto outcome = solve<T>(a, {3, 4}, {});
    EXPECT_EQ(outcome.status, SolveStatus::Breakdown);
    EXPECT_NEAR(outcome.residual, least, tolerance<T>);
  }
}

TYPED_TEST(Gmres, NanIsABreakdownThatKeepsTheGuess) {
  using T = TypeParam;
  const auto nan = not_a_number<Host<T>>();
  const Host<T> infinity = std::numeric_limits<Real<T>>::infinity();
  const auto a = sparse<T>({{2, 1}, {0, 4}});
  const Applying<T> poison{[&](auto& /*b*/, auto& x) { Kokkos::deep_copy(x, T(nan)); }};
  for (const auto& outcome :
       {solve<T>(a, {1, nan}, {}, Identity{}, {5, 6}),
        solve<T>(a, {1, infinity}, {}, Identity{}, {5, 6}),
        solve<T>({{0, 1, 2}, {0, 1}, {1, nan}}, {1, 1}, {}, Identity{}, {5, 6}),
        solve<T>(a, {1, 1}, {}, poison, {5, 6})}) {
    EXPECT_EQ(outcome.status, SolveStatus::Breakdown);
    EXPECT_LE(outcome.iterations, 1);
    EXPECT_EQ(outcome.x, (Values<T>{5, 6}));
  }
}

TYPED_TEST(Gmres, IsIndifferentToScalesWhoseSquaresAreOutOfRange) {
  using T = TypeParam;
  const Rows<T> a = shifted_random<T>(100);
  const int plain = solve<T>(a, random_values<T>(100), {.tolerance = tolerance<T>}).iterations;
  const int exponent = std::numeric_limits<Real<T>>::max_exponent * 2 / 3;
  for (const int sign : {-1, 1}) {
    Rows<T> scaled = a;
    Values<T> b = random_values<T>(100);
    for (auto& value : scaled.values) value *= std::ldexp(Real<T>(1), sign * exponent);
    for (auto& value : b) value *= std::ldexp(Real<T>(1), sign * exponent);
    const auto outcome = solve<T>(scaled, b, {.tolerance = tolerance<T>});
    EXPECT_EQ(outcome.status, SolveStatus::Converged);
    EXPECT_EQ(outcome.iterations, plain);
  }
}

TYPED_TEST(Gmres, RejectsBadArgumentsBeforeWriting) {
  using T = TypeParam;
  const auto good = upload<T>(sparse<T>({{2, 1}, {0, 4}}));
  const auto b = to_device<T>({1, 2});
  const auto x = to_device<T>({5, 6});
  const auto three = to_device<T>({1, 2, 3});
  const auto check = [](const auto& a, const auto& rhs, const auto& solution,
                        const SolveOptions& options, const char* cause) {
    EXPECT_TRUE(throws([&] { (void)gmres(Exec(), a, rhs, solution, Identity{}, options); },
                       {"gmres", cause}));
  };
  check(good, three, x, {}, "b is of length 3, but A is 2 x 2");
  check(good, b, three, {}, "x is of length 3, but A is 2 x 2");
  check(good, x, x, {}, "same View");
  check(good, b, x, {.tolerance = -1}, "tolerance");
  check(good, b, x, {.tolerance = std::nan("")}, "tolerance");
  check(good, b, x, {.max_iterations = -1}, "max_iterations");
  check(good, b, x, {.restart = 0}, "restart");
  check(upload<T>(download(good), 3), b, three, {}, "square");
  check(upload<T>({{0, 1, 2}, {0, 2}, {1, 1}}), b, x, {}, "entries(1)");
  check(upload<T>({{0, 1, 2}, {-1, 1}, {1, 1}}), b, x, {}, "entries(0)");
  check(upload<T>({{0, 3, 2}, {0, 1}, {1, 1}}), b, x, {}, "row_map(2)");
  check(upload<T>({{0, 1, 3}, {0, 1}, {1, 1}}), b, x, {}, "row_map(2)");
  EXPECT_EQ(to_host(x), (Values<T>{5, 6}));
}

TYPED_TEST(Gmres, NamesItselfAndReusesItsWorkspace) {
  using T = TypeParam;
  const auto a = laplace2d<T>(Exec(), 10);
  const auto b = to_device<T>(random_values<T>(100));
  const auto x = to_device<T>(Values<T>(100));
  const auto call = [&] { (void)gmres(Exec(), a, b, x, Identity{}, {.max_iterations = 3}); };
  EXPECT_EQ(regions_of(call).at(0), "gabbro::gmres[portable]");
  EXPECT_EQ(allocations_of(call).labels, std::vector<std::string>{});
}

TEST(SolveReports, PrintAsSentences) {
  EXPECT_EQ(text(SolveReport{SolveStatus::Converged, 1, 0.5}),
            "The solve converged after 1 iteration, with a relative residual of 0.5.");
  EXPECT_TRUE(mentions(text(SolveReport{SolveStatus::IterationLimit, 7, 0.5}), {"limit", "7"}));
  EXPECT_TRUE(mentions(text(SolveReport{SolveStatus::Breakdown, 2, 0.5}), {"singular"}));
  EXPECT_TRUE(mentions(text(SolveReport{SolveStatus::Breakdown, 0, std::nan("")}), {"NaN"}));
}

}  // namespace
}  // namespace gabbro::test::systems
