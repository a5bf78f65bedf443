// ParIlu with fill: its pattern, its factors, and what it costs.
#include <gabbro/workspace.hpp>
#include <support/ilu_checks.hpp>
#include <support/recorders.hpp>

#include <climits>

namespace gabbro::test {
namespace {

GABBRO_SCALAR_SUITE(ParIluFill);

using AnyHost = Host<AnyScalar>;

void expect_classical_pattern(const Pattern& pattern, std::initializer_list<int> fills) {
  const auto a = dominant<AnyHost>(pattern);
  for (const int fill : fills) {
    SCOPED_TRACE(text(pattern.name, ", fill ", fill));
    const auto expected = oracle::ilu(a, fill);
    on_every_path([&] {
      const auto [lower, upper] = run_ilu<AnyScalar>(a, {.max_sweeps = 0}, {fill}).factors;
      EXPECT_TRUE(lower.row_map == expected.lower.row_map);
      EXPECT_TRUE(lower.entries == expected.lower.entries);
      EXPECT_TRUE(upper.row_map == expected.upper.row_map);
      EXPECT_TRUE(upper.entries == expected.upper.entries);
    });
  }
}

/// A diagonal matrix, and edges in both directions between the neighbours on a path.
Pattern path_through(int n, const std::vector<int>& path) {
  Pattern pattern{text("path through ", path.size(), " rows"), band(n, 0, 0).rows};
  for (std::size_t step = 1; step < path.size(); ++step) {
    pattern.rows[path[step - 1]].insert(path[step]);
    pattern.rows[path[step]].insert(path[step - 1]);
  }
  return pattern;
}

TEST(ParIluFillPattern, OfASmallGridIsKnown) {
  // On a 3 x 3 grid, level 1 joins each point to the one below and to the left of it.
  const auto upper = oracle::ilu(dominant<AnyHost>(stencil(3, 3, 1)), 1).upper;
  EXPECT_EQ(upper.entries, (std::vector{0, 1, 3, 1, 2, 3, 4, 2, 4, 5, 3, 4, 6,
                                        4, 5, 6, 7, 5, 7, 8, 6, 7, 7, 8, 8}));
  expect_classical_pattern(stencil(3, 3, 1), {1});
}

TEST(ParIluFillPattern, IsTheClassicalOneAtEveryLevel) {
  for (const Pattern& pattern : patterns_of_every_kind()) {
    expect_classical_pattern(pattern, {1, 2, 3, 6, INT_MAX});
  }
  expect_classical_pattern(band(1, 0, 0), {1, INT_MAX});
}

TEST(ParIluFillPattern, GoesOnPastAnEmptyLevel) {
  const Pattern pattern = path_through(9, {7, 0, 4, 1, 6, 2, 5, 3, 8});
  const auto entries = [&](int fill) {
    return oracle::with_fill(dominant<AnyHost>(pattern), fill).entries.size();
  };
  ASSERT_EQ(entries(6), entries(3));
  ASSERT_GT(entries(7), entries(6));
  expect_classical_pattern(pattern, {2, 3, 6, 7, INT_MAX});
}

TEST(ParIluFillPattern, AroundTheLimitsOfALightRow) {
  for (const int beyond : {-1, 0, 1}) {
    const int sources = tuning::fill_light_sources + beyond;
    expect_classical_pattern(odd_band(200, 2 * (sources - 1), 9), {1, 2});

    // Row 1 has two entries of its own, and all of row 0 but the diagonal.
    Pattern pattern = path_through(3 * tuning::fill_light_work, {1, 0});
    for (int j = 1; j < tuning::fill_light_work - 2 + beyond; ++j) pattern.rows[0].insert(2 * j);
    expect_classical_pattern(pattern, {1, 2});
  }
}

// A heavy row's set has a summary for each 4,096 columns, and a GPU's team scans 128 at a time.
TEST(ParIluFillPattern, HeavyRowsThatSpanManySummaries) {
  const int n = on_gpu ? 600000 : 20000;
  const auto count = [](int i) { return i % 500 == 7 ? 150 : i % 2; };
  expect_classical_pattern(scattered("far columns", n, n, count), {1, 3});
}

TYPED_TEST(ParIluFill, SweepsAndTheExactModeGiveTheSerialFactors) {
  using H = Host<TypeParam>;
  for (const Pattern& pattern : {stencil(5, 4, 6), short_rows(75), mixed_rows(100), arrow(70, 9)}) {
    for (const int fill : {1, 2}) {
      SCOPED_TRACE(text(pattern.name, ", fill ", fill));
      expect_exact_factors<TypeParam>(dominant<H>(pattern), until_converged, {fill});
      expect_exact_factors<TypeParam>(positive_definite<H>(pattern), until_converged,
                                      {.fill = fill, .hermitian = true});
    }
  }
}

TYPED_TEST(ParIluFill, UnsortedRowsDuplicatesAndWideOffsets) {
  using T = TypeParam;
  const auto a = dominant<Host<T>>(lone_rows(100));
  const auto shuffled = disordered(a, Disorder::DuplicatedAndShuffled);
  expect_exact_factors<T>(shuffled, until_converged, {.fill = 2});
  for (const auto& A : {upload<T, std::int64_t>(a), upload<T, std::int64_t>(shuffled)}) {
    ParIlu<T> ilu(Exec(), A, {.fill = 2});
    EXPECT_EQ(ilu.factor(Exec(), A, until_converged).status, IluStatus::Ok);
    EXPECT_LT(oracle::distance(factors_of(ilu), oracle::ilu(a, 2)), oracle::ilu_limit<T>);
  }
}

TYPED_TEST(ParIluFill, MissingDiagonalsJoinAtLevelZero) {
  using H = Host<TypeParam>;
  const auto a = nonzeros_of<H>({{1, 1, 2}, {1, 0, 0}, {1, 0, 0.5}});
  const auto [report, factors] = run_ilu<TypeParam>(a, until_converged, {1});
  EXPECT_EQ(report.status, IluStatus::Ok) << report;
  EXPECT_EQ(factors.lower.values, (std::vector<H>{1, 1, 1, 1, 1, 1}));
  EXPECT_EQ(factors.upper.values, (std::vector<H>{1, 1, 2, -1, -2, 0.5}));
}

TYPED_TEST(Small, ParIluFill) {
  constexpr int heavy_row = tuning::fill_light_sources;
  for (const Pattern& pattern : {stencil(4, 3, 3), arrow(heavy_row + 1, heavy_row)}) {
    expect_exact_factors<TypeParam>(dominant<Host<TypeParam>>(pattern), fixed_sweeps(16), {2});
  }
}

TEST(ParIluFillCost, NewValuesAndANewAnalysisAllocateNothing) {
  const Pattern pattern = mixed_rows(150);
  const auto a = dominant<AnyHost>(pattern, 2);
  const auto A = upload<AnyScalar>(a);
  ParIlu<AnyScalar> ilu(Exec(), A, {.fill = 2});
  const auto factor = [&](const auto& matrix) {
    EXPECT_EQ(ilu.factor(Exec(), matrix, until_converged).status, IluStatus::Ok);
  };
  factor(upload<AnyScalar>(dominant<AnyHost>(pattern, 1)));
  EXPECT_EQ(allocations_of([&] { ilu.analyse(Exec(), A); }).labels, std::vector<std::string>());
  EXPECT_EQ(allocations_of([&] { factor(A); }).labels, std::vector<std::string>());
  release_workspace(Exec());
  factor(A);
  EXPECT_LT(oracle::distance(factors_of(ilu), oracle::ilu(a, 2)), oracle::ilu_limit<AnyScalar>);
}

std::int64_t peak_of_analysis(const std::function<void()>& analyse) {
  release_workspace(Exec());
  return allocations_of(analyse, "gabbro").peak_bytes;
}

TEST(ParIluFillCost, MemoryGrowsWithTheUnknowns) {
  const auto peak = [](const Pattern& pattern) {
    const auto A = upload<AnyScalar>(dominant<AnyHost>(pattern));
    return peak_of_analysis([&] { const ParIlu<AnyScalar> ilu(Exec(), A, {.fill = 2}); });
  };
  EXPECT_LE(peak(stencil(10, 10, 200)), 12 * peak(stencil(10, 10, 20)));
  EXPECT_LE(peak(arrow(50000, 49999)), 12 * peak(arrow(5000, 4999)));
}

TEST(ParIluFillCost, ADenseFirstRowAndColumnAreRefusedWithTheirSize) {
  constexpr int n = 200000;
  const auto A = upload<AnyScalar>(dominant<AnyHost>(arrow(n, 0)));
  for (const int fill : {1, 3}) {
    const auto analyse = [&] { const ParIlu<AnyScalar> ilu(Exec(), A, {fill}); };
    const std::int64_t peak = peak_of_analysis(
        [&] { EXPECT_TRUE(throws(analyse, {text("fill ", fill), "40000000000 entries", " GB"})); });
    EXPECT_LT(peak, 100 * n);
  }
}

TEST(ParIluFillCost, FillThatShowsOnlyAtALaterLevelIsRefusedEarly) {
  // Row 1 becomes dense through row 0, and then makes all others so.
  constexpr int n = 100000;
  Pattern pattern = path_through(n, {0, 1});
  for (int i = 2; i < n; ++i) {
    pattern.rows[0].insert(i);
    pattern.rows[i].insert(1);
  }
  const auto A = upload<AnyScalar>(dominant<AnyHost>(pattern));
  IluOptions options{.fill = 1, .max_bytes = 100'000'000};
  EXPECT_LT(ParIlu<AnyScalar>(Exec(), A, options).bytes(), options.max_bytes);
  options.fill = 2;
  EXPECT_TRUE(throws([&] { ParIlu<AnyScalar>(Exec(), A, options); }, {"limit is 0.1 GB"}));
}

TEST(ParIluFillCost, TheFillOfHubsIsFoundOrRefused) {
  const auto few = dominant<AnyHost>(power_law(400, 3));
  expect_exact_factors<AnyScalar>(few, until_converged, {.fill = 1});
  const auto analyse = [](const HostCsr<AnyScalar>& a, const IluOptions& options) {
    return [=] { const ParIlu<AnyScalar> ilu(Exec(), upload<AnyScalar>(a), options); };
  };
  EXPECT_TRUE(throws(analyse(few, {.fill = 1, .max_updates = 1e5}), {"limit is 1e+05"}));
  EXPECT_TRUE(throws(analyse(few, {.max_updates = -1}), {"max_updates"}));
  EXPECT_TRUE(throws(analyse(dominant<AnyHost>(power_law(30'000, 8)), {.fill = 1}),
                     {"fill 1", "multiply-adds", "limit is 2.1e+09", "max_updates"}));
  Pattern one_sided = band(8000, 0, 0);
  for (int i = 1; i < 8000; ++i) one_sided.rows[i < 4000 ? i : 0].insert(i < 4000 ? 0 : i);
  EXPECT_NO_THROW(analyse(dominant<AnyHost>(one_sided), {.fill = 1})());
  // A dense last row and column are long, but cheap.
  EXPECT_NO_THROW(analyse(dominant<AnyHost>(arrow(100'000, 99'999)), {.fill = 1})());
}

TEST(ParIluFillCost, ARefusalKeepsTheOldFactors) {
  const auto unsorted = [](const Pattern& pattern) {
    return upload<AnyScalar>(disordered(dominant<AnyHost>(pattern), Disorder::Shuffled));
  };
  const auto A = unsorted(stencil(9, 9, 9));
  ParIlu<AnyScalar> ilu(Exec(), A, {.fill = 1, .max_bytes = 1'000'000});
  EXPECT_EQ(ilu.factor(Exec(), A).status, IluStatus::Ok);
  const auto before = factors_of(ilu);
  EXPECT_TRUE(throws([&] { ilu.analyse(Exec(), unsorted(arrow(300, 0))); }, {"90000 entries"}));
  EXPECT_TRUE(same_factors(factors_of(ilu), before));
  EXPECT_EQ(ilu.factor(Exec(), A).status, IluStatus::Ok);
  EXPECT_TRUE(same_factors(factors_of(ilu), before));
}

}  // namespace
}  // namespace gabbro::test
