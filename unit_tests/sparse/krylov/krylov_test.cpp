// The rules that gmres, cg and bicgstab all keep.
#include <gabbro/laplacian.hpp>
#include <gabbro/sparse.hpp>
#include <support/recorders.hpp>
#include <support/solve_checks.hpp>

namespace gabbro::test::solvers {
namespace {

GABBRO_SCALAR_SUITE(Krylov);

template <class T>
void check_random_system(KrylovMethod method, int n, int restart, Layout layout) {
  SCOPED_TRACE(text("n = ", n, ", restart ", restart));
  const HostCsr<T> a = suitable<T>(method, n);
  const SolveOptions options{.tolerance = tolerance<T>, .restart = restart};
  const auto check = [&](const auto& m) {
    const auto first = solve<T>(method, a, random_values<T>(n), options, m, {}, layout);
    const auto again = solve<T>(method, a, random_values<T>(n), options, m, {}, layout);
    EXPECT_EQ(first.status, SolveStatus::Converged) << SolveReport(first);
    EXPECT_EQ(first.iterations, again.iterations);
    EXPECT_TRUE(same_bits(first.x, again.x));
  };
  check(Identity{});
  check(DiagonalPreconditioner<T>(Exec(), upload<T>(a)));
}

TYPED_TEST(Krylov, SolvesAtEverySizeAndRestartAndRepeatsItsBits) {
  using T = TypeParam;
  for_each_method([](KrylovMethod method) {
    for (const int n : {1, 2, 33, 1024, 1025}) {
      check_random_system<T>(method, n, 50, Layout::Column);
    }
  });
  for (const int restart : {1, 4, 5, 8, 9, std::numeric_limits<int>::max()}) {
    on_every_path(
        [&] { check_random_system<T>(KrylovMethod::Gmres, 300, restart, Layout::Strided); });
  }
}

TYPED_TEST(Small, KrylovSolvers) {
  using T = TypeParam;
  for_each_method([](KrylovMethod method) {
    const HostCsr<T> a = suitable<T>(method, 1030);
    const DiagonalPreconditioner<T> m(Exec(), upload<T>(a));
    const auto outcome =
        solve<T>(method, a, random_values<T>(1030), {.tolerance = 1e-2}, m, {}, Layout::Strided);
    EXPECT_EQ(outcome.status, SolveStatus::Converged);
  });
}

TYPED_TEST(Krylov, SolvesWithADenseRowAndColumn) {
  using T = TypeParam;
  constexpr int n = 3 * tuning::row_segment;
  HostCsr<T> arrow;
  for (int i = 0; i + 1 < n; ++i) {
    arrow.add(i, scalar<Host<T>>(2 + i % 3));
    arrow.add(n - 1, scalar<Host<T>>(1.0 / 128));
    arrow.end_row();
  }
  for (int j = 0; j < n; ++j) arrow.add(j, scalar<Host<T>>(j + 1 < n ? 1.0 / 128 : 2));
  arrow.end_row();
  for_each_method([&](KrylovMethod method) {
    const auto outcome = solve<T>(method, arrow, random_values<T>(n), {.tolerance = tolerance<T>});
    EXPECT_EQ(outcome.status, SolveStatus::Converged);
    EXPECT_LE(outcome.iterations, 7);  // its distinct eigenvalues
  });
}

TYPED_TEST(Krylov, TakesOneIterationPerDistinctEigenvalue) {
  using T = TypeParam;
  for_each_method([](KrylovMethod method) {
    for (const int eigenvalues : {1, 2, 3}) {
      const auto a =
          diagonal<T>(on_gpu ? 2'200'000 : 3000, [&](int i) { return 1 + i % eigenvalues; });
      const auto outcome =
          solve<T>(method, a, random_values<T>(a.rows()), {.tolerance = tolerance<T>});
      EXPECT_EQ(outcome.status, SolveStatus::Converged);
      EXPECT_EQ(outcome.iterations, eigenvalues);
    }
  });
}

TYPED_TEST(Krylov, AnExactPreconditionerNeedsOneIteration) {
  using T = TypeParam;
  for_each_method([](KrylovMethod method) {
    const auto inverse = upload<T>(diagonal<T>(99, [](int i) { return 1.0 / (i + 1); }));
    const Applying<T> exact{[&](auto& b, auto& x) { spmv(Exec(), 1, inverse, b, 0, x); }};
    const auto outcome =
        solve<T>(method, diagonal<T>(99, [](int i) { return i + 1; }), random_values<T>(99),
                 {.tolerance = tolerance<T>}, exact, Values<T>(99, 1));
    EXPECT_EQ(outcome.status, SolveStatus::Converged);
    EXPECT_EQ(outcome.iterations, 1);
  });
}

TYPED_TEST(Krylov, APreconditionerMaySolveOnTheSameInstance) {
  using T = TypeParam;
  for_each_method([](KrylovMethod method) {
    const HostCsr<T> a = suitable<T>(method, 200);
    const auto device_a = upload<T>(a);
    const Applying<T> inner{[&](auto& b, auto& x) {
      Identity().apply(Exec(), b, x);
      const SolveOptions options{.tolerance = tolerance<T> / 10, .restart = 150};
      EXPECT_EQ(solve_by(method, device_a, b, x, Identity{}, options).status,
                SolveStatus::Converged);
    }};
    const auto outcome =
        solve<T>(method, a, random_values<T>(200), {.tolerance = tolerance<T>}, inner);
    EXPECT_EQ(outcome.status, SolveStatus::Converged);
    EXPECT_EQ(outcome.iterations, 1);
  });
}

TYPED_TEST(Krylov, HandlesTrivialSystemsWithoutIterating) {
  using T = TypeParam;
  for_each_method([](KrylovMethod method) {
    const auto a = nonzeros_of<T>({{2, 1}, {0, 4}});
    for (const auto& [outcome, x] :
         {std::pair{solve<T>(method, a, {0, 0}, {}, Identity{}, {3, 4}), Values<T>{0, 0}},
          std::pair{solve<T>(method, a, {3, 4}, {.tolerance = 0}, Identity{}, {1, 1}),
                    Values<T>{1, 1}},
          std::pair{solve<T>(method, {}, {}, {}), Values<T>{}}}) {
      EXPECT_EQ(outcome.status, SolveStatus::Converged);
      EXPECT_EQ(outcome.iterations, 0);
      EXPECT_EQ(outcome.x, x);
    }
  });
}

TYPED_TEST(Krylov, StopsAtTheIterationLimitAndReportsProgress) {
  using T = TypeParam;
  for_each_method([](KrylovMethod method) {
    const HostCsr<T> a = download(laplace2d<T>(Exec(), 30));
    for (const int limit : {0, 3, 5, 12, 37}) {
      std::vector<double> estimates{1};
      const auto record = [&](int iterations, double residual) {
        EXPECT_EQ(iterations, std::ssize(estimates));
        EXPECT_TRUE(method != KrylovMethod::Gmres || residual < estimates.back());
        estimates.push_back(residual);
      };
      const auto outcome = solve<T>(method, a, random_values<T>(900),
                                    {.max_iterations = limit, .restart = 5, .progress = record});
      EXPECT_EQ(outcome.status, SolveStatus::IterationLimit);
      EXPECT_EQ(outcome.iterations, limit);
      EXPECT_EQ(std::ssize(estimates), limit + 1);
      EXPECT_NEAR(outcome.residual, estimates.back(), tolerance<T>);
    }
  });
}

TYPED_TEST(Krylov, AnExceptionFromTheCallbackEndsTheSolve) {
  using T = TypeParam;
  for_each_method([](KrylovMethod method) {
    const HostCsr<T> a = suitable<T>(method, 100);
    const auto stop = [](int iterations, double /*residual*/) {
      if (iterations == 2) throw std::runtime_error("enough");
    };
    EXPECT_TRUE(throws<std::runtime_error>(
        [&] { (void)solve<T>(method, a, random_values<T>(100), {.progress = stop}); }, {"enough"}));
    EXPECT_EQ(solve<T>(method, a, random_values<T>(100), {.tolerance = tolerance<T>}).status,
              SolveStatus::Converged);
  });
}

TYPED_TEST(Krylov, AToleranceBelowRoundingEndsSoonAndSaysSo) {
  using T = TypeParam;
  for_each_method([](KrylovMethod method) {
    const auto outcome = solve<T>(method, suitable<T>(method, 200), random_values<T>(200),
                                  {.tolerance = eps<T> / 1000});
    EXPECT_EQ(outcome.status, SolveStatus::Stagnated) << SolveReport(outcome);
    EXPECT_TRUE(mentions(text(SolveReport(outcome)), {"level of rounding", "looser tolerance"}));
    EXPECT_LT(outcome.iterations, 150);
    EXPECT_LT(outcome.residual, 10 * eps<T>);
  });
}

TYPED_TEST(Krylov, NanIsABreakdownThatKeepsTheGuess) {
  using T = TypeParam;
  for_each_method([](KrylovMethod method) {
    const auto nan = not_a_number<Host<T>>();
    const Host<T> infinity = std::numeric_limits<Real<T>>::infinity();
    const auto a = nonzeros_of<T>({{2, 1}, {0, 4}});
    const Applying<T> poison{[&](auto& /*b*/, auto& x) { Kokkos::deep_copy(x, T(nan)); }};
    for (const auto& outcome :
         {solve<T>(method, a, {1, nan}, {}, Identity{}, {5, 6}),
          solve<T>(method, a, {1, infinity}, {}, Identity{}, {5, 6}),
          solve<T>(method, {{0, 1, 2}, {0, 1}, {1, nan}}, {1, 1}, {}, Identity{}, {5, 6}),
          solve<T>(method, a, {1, 1}, {}, poison, {5, 6})}) {
      EXPECT_EQ(outcome.cause, BreakdownCause::NonFinite);
      EXPECT_LE(outcome.iterations, 1);
      EXPECT_EQ(outcome.x, (Values<T>{5, 6}));
    }
  });
}

TYPED_TEST(Krylov, IsIndifferentToScalesWhoseSquaresAreOutOfRange) {
  using T = TypeParam;
  for_each_method([](KrylovMethod method) {
    const HostCsr<T> a = suitable<T>(method, 100);
    const int plain =
        solve<T>(method, a, random_values<T>(100), {.tolerance = tolerance<T>}).iterations;
    const int exponent = std::numeric_limits<Real<T>>::max_exponent * 2 / 3;
    for (const int sign : {-1, 1}) {
      HostCsr<T> scaled = a;
      Values<T> b = random_values<T>(100);
      for (auto& value : scaled.values) value *= std::ldexp(Real<T>(1), sign * exponent);
      for (auto& value : b) value *= std::ldexp(Real<T>(1), sign * exponent);
      const auto outcome = solve<T>(method, scaled, b, {.tolerance = tolerance<T>});
      EXPECT_EQ(outcome.status, SolveStatus::Converged);
      EXPECT_EQ(outcome.iterations, plain);
    }
  });
}

TYPED_TEST(Krylov, SolvesWhereTheNormOfBOverflowsUnlessXWould) {
  using T = TypeParam;
  const Real<T> huge = std::ldexp(Real<T>(1), std::numeric_limits<Real<T>>::max_exponent - 2);
  for_each_method([&](KrylovMethod method) {
    HostCsr<T> a = suitable<T>(method, 1000);
    Values<T> b = random_values<T>(1000);
    const auto plain = solve<T>(method, a, b, {.tolerance = tolerance<T>});
    for (auto& value : b) value *= huge;
    auto outcome = solve<T>(method, a, b, {.tolerance = tolerance<T>});
    EXPECT_EQ(outcome.status, SolveStatus::Converged);
    for (auto& value : outcome.x) value /= huge;
    EXPECT_LT(oracle::distance(outcome.x, plain.x), 10 * tolerance<T>);

    for (auto& value : a.values) value /= Real<T>(4096);
    EXPECT_EQ(solve<T>(method, a, b, {.tolerance = tolerance<T>}).cause, BreakdownCause::NonFinite);
  });
}

TYPED_TEST(Krylov, RejectsBadArgumentsBeforeWriting) {
  using T = TypeParam;
  for_each_method([](KrylovMethod method) {
    const auto good = upload<T>(nonzeros_of<T>({{2, 1}, {0, 4}}));
    const auto b = to_device<T>({1, 2});
    const auto x = to_device<T>({5, 6});
    const auto three = to_device<T>({1, 2, 3});
    const auto check = [&](const auto& a, const auto& rhs, const auto& solution,
                           const SolveOptions& options, const char* cause) {
      EXPECT_TRUE(throws([&] { (void)solve_by(method, a, rhs, solution, Identity{}, options); },
                         {name_of(method), cause}));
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
  });
}

TYPED_TEST(Krylov, NamesItselfAndReusesItsWorkspace) {
  using T = TypeParam;
  for_each_method([](KrylovMethod method) {
    const auto a = laplace2d<T>(Exec(), 10);
    const auto b = to_device<T>(random_values<T>(100));
    const auto x = to_device<T>(Values<T>(100));
    const auto call = [&] {
      (void)solve_by(method, a, b, x, Identity{}, SolveOptions{.max_iterations = 3});
    };
    EXPECT_EQ(regions_of(call).at(0), "gabbro::" + name_of(method) + "[portable]");
    EXPECT_EQ(allocations_of(call).labels, std::vector<std::string>{});
  });
}

TEST(SolveReports, PrintAsSentences) {
  EXPECT_EQ(text(SolveReport{SolveStatus::Converged, 1, 0.5}),
            "The solve converged after 1 iteration, with a relative residual of 0.5.");
  EXPECT_TRUE(mentions(text(SolveReport{SolveStatus::IterationLimit, 7, 0.5}), {"limit", "7"}));
  EXPECT_TRUE(mentions(text(SolveReport{SolveStatus::Breakdown, 2, 0.5}), {"singular"}));
  EXPECT_TRUE(mentions(text(SolveReport{SolveStatus::Stagnated, 9, 1e-9, {}, 0.5}),
                       {"stagnated", "0.5 with the rows equilibrated", "exact factors"}));
  EXPECT_TRUE(mentions(text(SolveReport{SolveStatus::Breakdown, 0, std::nan("")}), {"NaN"}));
  for (const auto& [cause, phrase] :
       {std::pair{BreakdownCause::NonFinite, "overflow"},
        {BreakdownCause::IndefiniteMatrix, "A is not positive definite"},
        {BreakdownCause::IndefinitePreconditioner, "shift"},
        {BreakdownCause::ZeroOmega, "omega"}}) {
    EXPECT_TRUE(mentions(text(SolveReport{SolveStatus::Breakdown, 2, 0.5, cause}), {phrase}));
  }
}

}  // namespace
}  // namespace gabbro::test::solvers
