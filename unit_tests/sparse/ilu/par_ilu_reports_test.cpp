// ParIlu's options, reports and memory.
#include <support/ilu_checks.hpp>
#include <support/recorders.hpp>

#include <optional>

namespace gabbro::test {
namespace {

GABBRO_SCALAR_SUITE(ParIluReports);

TYPED_TEST(ParIluReports, ZeroSweepsGiveTheFirstGuess) {
  using H = Host<TypeParam>;
  const auto [report, factors] =
      run_ilu<TypeParam>(nonzeros_of<H>({{2, 1, 0}, {1, -4, 3}, {1, 2, 8}}), {.max_sweeps = 0});
  EXPECT_EQ(report.status, IluStatus::Ok);
  EXPECT_EQ(report.sweeps, 0);
  EXPECT_EQ(factors.lower.values, (std::vector<H>{1, 0.5, 1, 0.5, -0.5, 1}));
  EXPECT_EQ(factors.upper.values, (std::vector<H>{2, 1, -4, 3, 8}));
}

TYPED_TEST(ParIluReports, ResidualIsThatOfTheFactorsReturned) {
  using T = TypeParam;
  for (const Pattern& pattern : patterns_of_every_kind()) {
    const auto sorted = dominant<Host<T>>(pattern);
    for (const auto& a : {sorted, disordered(sorted, Disorder::DuplicatedAndShuffled)}) {
      for (const int sweeps : {0, 1, 2, 3}) {
        SCOPED_TRACE(text(pattern.name, ", ", sweeps, " sweeps"));
        on_every_path([&] {
          const auto [report, factors] = run_ilu<T>(a, fixed_sweeps(sweeps));
          EXPECT_EQ(report.status, IluStatus::Ok);
          EXPECT_EQ(report.sweeps, sweeps);
          EXPECT_NEAR(report.residual, oracle::residuals(a, factors).on_pattern, 16 * eps<T>);
        });
      }
    }
  }
}

TYPED_TEST(ParIluReports, FactorsAreDeterministic) {
  const auto a = disordered(dominant<Host<TypeParam>>(mixed_rows(on_gpu ? 20000 : 1000)),
                            Disorder::Duplicated);
  on_every_path([&] {
    for (const FactorOptions& options : {fixed_sweeps(2), exactly}) {
      const auto first = run_ilu<TypeParam>(a, options);
      const auto second = run_ilu<TypeParam>(a, options);
      EXPECT_TRUE(same_factors(first.factors, second.factors));
      EXPECT_EQ(text(first.report), text(second.report));
      EXPECT_EQ(first.report.residual, second.report.residual);
    }
  });
}

TYPED_TEST(ParIluReports, StopsAtTheFirstSweepWithinTheTolerance) {
  using T = TypeParam;
  const auto a = dominant<Host<T>>(mixed_rows(230));
  for (const int sweeps : {0, 1, 2}) {
    const auto counted = run_ilu<T>(a, fixed_sweeps(sweeps));
    const double tolerance = 1.1 * counted.report.residual;
    const auto stopped = run_ilu<T>(a, {.max_sweeps = 50, .tolerance = tolerance});
    EXPECT_EQ(stopped.report.status, IluStatus::Ok);
    EXPECT_EQ(stopped.report.sweeps, sweeps);
    EXPECT_LE(stopped.report.residual, tolerance);
    EXPECT_LT(oracle::distance(stopped.factors, counted.factors), 4 * eps<T>);
  }
  EXPECT_EQ(run_ilu<T>(a, {.max_sweeps = 2, .tolerance = 1e-30}).report.sweeps, 2);
}

TYPED_TEST(ParIluReports, WarmStartCarriesOn) {
  using T = TypeParam;
  const auto a = dominant<Host<T>>(mixed_rows(230));
  const auto A = upload<T>(a);
  ParIlu<T> ilu(Exec(), A);
  const auto expect_after = [&](FactorOptions options, int sweeps_in_all) {
    EXPECT_EQ(ilu.factor(Exec(), A, options).status, IluStatus::Ok);
    const auto cold = run_ilu<T>(a, fixed_sweeps(sweeps_in_all));
    EXPECT_LT(oracle::distance(factors_of(ilu), cold.factors), 4 * eps<T>) << sweeps_in_all;
  };
  expect_after(warm_sweeps(1), 1);
  expect_after({.max_sweeps = 0, .warm_start = true}, 1);
  expect_after(warm_sweeps(1), 2);
  expect_after({.max_sweeps = 0}, 0);
  expect_after(warm_sweeps(30), 30);
  expect_after(warm_sweeps(3), 33);  // rounding errors are no divergence
  ilu.analyse(Exec(), A);
  expect_after(warm_sweeps(1), 1);
}

TYPED_TEST(ParIluReports, FactorsNewValuesAfterSuccessAndFailure) {
  using T = TypeParam;
  const Pattern pattern = mixed_rows(230);
  auto spoiled = dominant<Host<T>>(pattern);
  spoiled.values[9] = not_a_number<Host<T>>();
  ParIlu<T> ilu(Exec(), upload<T>(spoiled));
  for (const int seed : {1, 2, 3, 4}) {
    if (seed > 2) {
      EXPECT_EQ(ilu.factor(Exec(), upload<T>(spoiled)).status, IluStatus::NonFinite);
    }
    const auto a = dominant<Host<T>>(pattern, seed);
    const FactorOptions options{.max_sweeps = 30, .tolerance = 0, .warm_start = seed % 2 == 0};
    EXPECT_EQ(ilu.factor(Exec(), upload<T>(a), options).status, IluStatus::Ok);
    EXPECT_LT(oracle::distance(factors_of(ilu), oracle::ilu0(a)), oracle::ilu_limit<T>);
  }
}

template <class T>
void expect_failure(const HostCsr<T>& a, IluStatus status, int row, FactorOptions options = {}) {
  const auto A = upload<T>(a);
  ParIlu<T> ilu(Exec(), A);
  const IluReport report = ilu.factor(Exec(), A, options);
  EXPECT_EQ(report.status, status) << report;
  EXPECT_EQ(report.row, row);
  EXPECT_TRUE(mentions(text(report), {text("row ", row)}));
  EXPECT_EQ(factors_of(ilu).upper.entries, oracle::ilu0(a).upper.entries);
  EXPECT_TRUE(throws<std::logic_error>([&] { run_apply(ilu, std::vector<Host<T>>(a.rows())); },
                                       {"gabbro::ParIlu::apply", "factor"}));
}

TYPED_TEST(ParIluReports, ZeroPivot) {
  using T = TypeParam;
  using H = Host<T>;
  expect_failure<T>(nonzeros_of<H>({{1, 1}, {1, 1}}), IluStatus::ZeroPivot, 1);
  expect_failure<T>(nonzeros_of<H>({{0, 1}, {1, 1}}), IluStatus::ZeroPivot, 0);
  expect_failure<T>(nonzeros_of<H>({{0, 0}, {0, 0}}), IluStatus::ZeroPivot, 0);
  for (Pattern pattern : patterns_of_every_kind()) {
    SCOPED_TRACE(pattern.name);
    pattern.rows[37].clear();
    pattern.rows.back().clear();
    expect_failure<T>(dominant<H>(pattern), IluStatus::ZeroPivot, 37);
    expect_failure<T>(dominant<H>(pattern), IluStatus::ZeroPivot, 37, {.max_sweeps = 0});
    on_every_path(
        [&] { expect_failure<T>(dominant<H>(pattern), IluStatus::ZeroPivot, 37, exactly); });
  }
}

TYPED_TEST(ParIluReports, NonFiniteFactors) {
  using T = TypeParam;
  using R = Real<T>;
  for (const Pattern& pattern : patterns_of_every_kind()) {
    for (const R bad : {not_a_number<R>(), std::numeric_limits<R>::infinity()}) {
      SCOPED_TRACE(text(pattern.name, " with ", bad));
      const auto clean = dominant<Host<T>>(pattern);
      for (const int p : {clean.row_map[37], clean.row_map[38] - 1}) {
        auto a = clean;
        a.values[p] = bad;
        on_every_path([&] { expect_failure<T>(a, IluStatus::NonFinite, 37, exactly); });
        expect_failure<T>(a, IluStatus::NonFinite, 37, fixed_sweeps(5));
        EXPECT_TRUE(mentions(text(run_ilu<T>(a, {}).report), {"A itself is non-finite in row 37"}));
        expect_failure<T>(a, IluStatus::NonFinite, 37, {.max_sweeps = 0});
        expect_failure<T>(a, IluStatus::NonFinite, 37, {.max_sweeps = 9, .tolerance = 1e-3});
      }
    }
  }
  const R huge = std::numeric_limits<R>::max() / 4;
  expect_failure<T>(nonzeros_of<T>({{1, huge}, {huge, 1}}), IluStatus::NonFinite, 1);
  EXPECT_TRUE(mentions(text(run_ilu<T>(nonzeros_of<T>({{1, huge}, {huge, 1}}), {}).report),
                       {"overflowed", "row 1"}));
}

// The tiny second pivot makes the third huge in the second sweep, and row 3 has yet to hear of it.
TYPED_TEST(ParIluReports, Divergence) {
  const auto a =
      nonzeros_of<TypeParam>({{1, 1, 0, 0}, {1, 1 + 0x1p-10, 1, 0}, {0, 1, 3, 1}, {0, 0, 1, 3}});
  expect_failure<TypeParam>(a, IluStatus::Diverged, 3, fixed_sweeps(2));
  EXPECT_EQ(run_ilu<TypeParam>(a, fixed_sweeps(4)).report.status, IluStatus::Ok);
}

TYPED_TEST(ParIluReports, HardMatricesNeverEndInAFalseSuccess) {
  using T = TypeParam;
  GABBRO_SKIP_WITHOUT_DATA();
  expect_failure<T>(read_test_matrix<T>("west0479"), IluStatus::ZeroPivot, 0);
  expect_failure<T>(read_test_matrix<T>("west0479"), IluStatus::ZeroPivot, 0, exactly);

  const auto a = read_test_matrix<T>("bcsstk13");
  EXPECT_NE(run_ilu<T>(a, {}).report.status, IluStatus::Ok);
  for (const int sweeps : {1, 5, 12}) {
    const auto [report, factors] = run_ilu<T>(a, fixed_sweeps(sweeps));
    const bool usable = oracle::residuals(a, factors).on_pattern <= 1;
    EXPECT_EQ(report.status == IluStatus::Ok, usable) << report;
    EXPECT_EQ(report.row >= 0, !usable) << report;
  }
}

TYPED_TEST(ParIluReports, ConvergesOnRealMatrices) {
  using T = TypeParam;
  GABBRO_SKIP_WITHOUT_DATA();
  for (const char* name : {"orsirr_1", "add20", is_complex<T> ? "mhd1280b" : "Trefethen_2000"}) {
    const auto a = read_test_matrix<T>(name);
    const auto [report, factors] = run_ilu<T>(a, fixed_sweeps(60));
    EXPECT_EQ(report.status, IluStatus::Ok) << name << ": " << report;
    EXPECT_LT(oracle::residuals(a, factors).on_pattern, oracle::ilu_limit<T>) << name;
  }
}

// The columns of a permutation: the fewest bytes that a regular matrix can have, and no diagonal.
Pattern cycle(int n) {
  Pattern pattern{"cycle", std::vector<std::set<int>>(n)};
  for (int i = 0; i < n; ++i) pattern.rows[i].insert((i + 1) % n);
  return pattern;
}

GABBRO_SCALAR_SUITE(ParIluMemory);

TYPED_TEST(ParIluMemory, HoldsWhatItSaysAndAtMostFourTimesTheMatrix) {
  using T = TypeParam;
  constexpr int n = 3000;
  for (const Pattern& pattern :
       {band(n, 0, 0), band(n, 1, 1), band(n, 0, 6), band(n, 8, 0), band(n, 15, 16), short_rows(n),
        mixed_rows(n), lone_rows(n), one_sided_rows(n), arrow(n, 0), arrow(n, n - 1), cycle(n)}) {
    const auto sorted = dominant<Host<T>>(pattern);
    for (const auto& a : {sorted, disordered(sorted, Disorder::Reversed)}) {
      SCOPED_TRACE(pattern.name + (a.entries == sorted.entries ? "" : ", reversed"));
      const auto A = upload<T>(a);
      std::optional<ParIlu<T>> ilu(std::in_place, Exec(), A);
      (void)ilu->factor(Exec(), A, fixed_sweeps(1));
      const auto claimed = static_cast<double>(ilu->bytes());
      const auto held = static_cast<double>(-allocations_of([&] { ilu.reset(); }).held_bytes);
      // A missing diagonal entry joins the matrix as a zero.
      std::size_t entries = a.values.size();
      for (int i = 0; i < n; ++i) entries += pattern.rows[i].contains(i) ? 0 : 1;
      const auto of_matrix =
          static_cast<double>((n + 1) * sizeof(int) + entries * (sizeof(int) + sizeof(T)));
      EXPECT_NEAR(claimed, held, 2048);
      EXPECT_LE(held / of_matrix, 4);
    }
  }
}

TYPED_TEST(ParIluMemory, ReusesItsMemory) {
  using T = TypeParam;
  const auto large = dominant<Host<T>>(mixed_rows(900));
  const auto small = dominant<Host<T>>(mixed_rows(230));
  const auto large_csr = upload<T>(large);
  const auto small_csr = upload<T>(small);
  ParIlu<T> ilu(Exec(), small_csr);
  const auto expect_allocation_free = [&](const auto& A, const HostCsr<T>& a, bool free) {
    const Allocations made = allocations_of([&] {
      ilu.analyse(Exec(), A);
      EXPECT_EQ(ilu.factor(Exec(), A, until_converged).status, IluStatus::Ok);
    });
    EXPECT_EQ(made.labels.empty(), free) << testing::PrintToString(made.labels);
    EXPECT_LT(oracle::distance(factors_of(ilu), oracle::ilu0(a)), oracle::ilu_limit<T>);
  };
  expect_allocation_free(large_csr, large, false);
  expect_allocation_free(large_csr, large, true);
  expect_allocation_free(small_csr, small, true);
}

TEST(ParIluScaling, MemoryAndLaunchesGrowNoFasterThanTheMatrix) {
  using T = AnyScalar;
  for (const bool last : {false, true}) {
    const auto cost = [&](int n) {
      const auto A = upload<T>(dominant<Host<T>>(arrow(n, last ? n - 1 : 0)));
      ParIlu<T> ilu(Exec(), A, {.apply_sweeps = 2});
      const auto kernels = kernels_of([&] {
        ilu.analyse(Exec(), A);
        EXPECT_EQ(ilu.factor(Exec(), A, fixed_sweeps(3)).status, IluStatus::Ok);
        EXPECT_EQ(ilu.factor(Exec(), A, exactly).status, IluStatus::Ok);
      });
      return std::pair{ilu.bytes(), kernels.size()};
    };
    const auto [bytes, launches] = cost(2000);
    const auto [more_bytes, more_launches] = cost(20000);
    EXPECT_LE(more_bytes, 12 * bytes);
    EXPECT_EQ(more_launches, launches);
  }
}

}  // namespace
}  // namespace gabbro::test
