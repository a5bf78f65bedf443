// ParIlu's options that permute and scale A: matching, ordering, tiny pivots and threshold fill.
#include <gabbro/laplacian.hpp>
#include <support/ilu_checks.hpp>

#include <map>
#include <numeric>

namespace gabbro::test {
namespace {

constexpr bool has_amd = GABBRO_HAS_AMD != 0;

/// B, as the object's transform describes it.
template <class T>
HostCsr<T> transformed(const HostCsr<T>& a, const ParIlu<T>& ilu) {
  const auto transform = ilu.transform(Exec());
  const std::vector<int> rows = to_host(transform.rows);
  const std::vector<int> columns = to_host(transform.columns);
  const auto row_scales = to_host(transform.row_scales);
  const auto column_scales = to_host(transform.column_scales);
  EXPECT_TRUE(std::ranges::is_permutation(rows, columns));
  std::vector<int> place_of(a.rows(), -1);
  for (int j = 0; j < a.rows(); ++j) place_of.at(columns[j]) = j;
  HostCsr<T> b;
  for (int i = 0; i < a.rows(); ++i) {
    for (int p = a.row_map[rows[i]]; p < a.row_map[rows[i] + 1]; ++p) {
      const int j = place_of[a.entries[p]];
      b.add(j, a.values[p] * row_scales[i] * column_scales.at(j));
    }
    b.end_row();
  }
  return oracle::canonical(b);
}

/// The rows of a matrix in another order, with scales from 2^-20 to 2^20.
template <class T>
HostCsr<T> scrambled(const HostCsr<T>& a) {
  HostCsr<T> result;
  for (int i = 0; i < a.rows(); ++i) {
    const int row = (a.rows() - 1 - i + 7) % a.rows();
    for (int p = a.row_map[row]; p < a.row_map[row + 1]; ++p) {
      result.add(a.entries[p], a.values[p] * std::ldexp(Real<T>(1), row * 13 % 41 - 20));
    }
    result.end_row();
  }
  return result;
}

/// The error of `apply` as a direct solver.
template <class T>
double error_of_apply(const HostCsr<T>& a, const ParIlu<T>& ilu, Layout layout = Layout::Column) {
  const auto x = oracle::random_vector<Host<T>>(a.rows(), 3);
  std::vector<Host<T>> b;
  for (int i = 0; i < a.rows(); ++i) {
    const oracle::Exact sum = oracle::row_product(a, i, x).value;
    b.push_back(scalar<Host<T>>(static_cast<double>(sum.real()), static_cast<double>(sum.imag())));
  }
  return oracle::distance(run_apply(ilu, b, layout), x);
}

GABBRO_SCALAR_SUITE(ParIluTransform);

TYPED_TEST(ParIluTransform, FactorsAreThoseOfTheMatrixThatItDescribes) {
  using T = TypeParam;
  const auto a =
      scrambled<T>(disordered(dominant<Host<T>>(mixed_rows(230)), Disorder::DuplicatedAndShuffled));
  on_every_path([&] {
    for (const int fill : {0, 1}) {
      const auto A = upload<T, std::int64_t>(a);
      ParIlu<T> ilu(Exec(), A, {.fill = fill, .matching = true, .reorder = has_amd});
      const IluReport report = ilu.factor(Exec(), A, exactly);
      ASSERT_EQ(report.status, IluStatus::Ok) << report;
      const auto expected = oracle::ilu(transformed(a, ilu), fill);
      EXPECT_LT(oracle::distance(factors_of(ilu), expected), oracle::ilu_limit<T>);
      EXPECT_EQ(report.entries,
                std::ssize(expected.lower.values) + std::ssize(expected.upper.values) - a.rows());
      EXPECT_GT(report.moved_rows, 220);
    }
  });
}

TYPED_TEST(ParIluTransform, IsTheIdentityByDefault) {
  using T = TypeParam;
  const auto a = dominant<Host<T>>(short_rows(75));
  const HostCsr<T> b = transformed(a, ParIlu<T>(Exec(), upload<T>(a)));
  EXPECT_EQ(b.entries, a.entries);
  EXPECT_TRUE(same_bits(b.values, a.values));
}

TYPED_TEST(ParIluTransform, MatchingHasTheLargestProductOfAllPermutations) {
  using T = TypeParam;
  constexpr int n = 6;
  for (std::uint64_t seed = 1; seed <= 40; ++seed) {
    const auto a = oracle::canonical(random_rows<Host<T>>(n, n, 6, seed));
    std::map<std::pair<int, int>, double> sizes;
    for (int i = 0; i < n; ++i) {
      for (int p = a.row_map[i]; p < a.row_map[i + 1]; ++p)
        sizes[{i, a.entries[p]}] = std::abs(a.values[p]);
    }
    const auto product = [&](const std::vector<int>& rows) {
      double result = 1;
      for (int j = 0; j < n; ++j) result *= sizes[{rows[j], j}];
      return result;
    };
    std::vector<int> rows(n);
    std::iota(rows.begin(), rows.end(), 0);
    double best = product(rows);
    while (std::ranges::next_permutation(rows).found) best = std::max(best, product(rows));

    ParIlu<T> ilu(Exec(), upload<T>(a), {.matching = true});
    EXPECT_NEAR(product(to_host(ilu.transform(Exec()).rows)), best, 1e-5 * best) << seed;
    EXPECT_EQ(ilu.factor(Exec(), upload<T>(a)).unmatched_rows > 0, best == 0) << seed;
    const HostCsr<T> b = transformed(a, ilu);
    for (int i = 0; i < n && best > 0; ++i) {
      for (int p = b.row_map[i]; p < b.row_map[i + 1]; ++p) {
        EXPECT_LE(std::abs(b.values[p]), 2.001);
        EXPECT_GE(std::abs(b.values[p]), b.entries[p] == i ? 0.499 : 0);
      }
    }
  }
}

TYPED_TEST(ParIluTransform, CompleteFactorsSolveAndServeNewValues) {
  using T = TypeParam;
  const Pattern pattern = stencil(9, 7, 3);
  on_every_path([&] {
    auto a = scrambled<T>(dominant<Host<T>>(pattern));
    ParIlu<T> ilu(
        Exec(), upload<T>(a),
        {.exact_apply = true, .matching = true, .reorder = has_amd, .threshold_fill = 50});
    const std::vector<int> rows = to_host(ilu.transform(Exec()).rows);
    for (const Layout layout : {Layout::Column, Layout::Misaligned}) {
      const IluReport report = ilu.factor(Exec(), upload<T>(a));
      EXPECT_TRUE(report.exact);
      EXPECT_EQ(report.drop_tolerance, 0);
      EXPECT_LT(error_of_apply(a, ilu, layout), oracle::ilu_limit<T>);
      a = scrambled<T>(dominant<Host<T>>(pattern, 2));
    }
    EXPECT_EQ(to_host(ilu.transform(Exec()).rows), rows);
    EXPECT_TRUE(throws([&] { (void)ilu.factor(Exec(), upload<T>(dominant<Host<T>>(pattern))); },
                       {"pattern"}));
    EXPECT_LT(error_of_apply(a, ilu), oracle::ilu_limit<T>);
  });
}

TYPED_TEST(ParIluTransform, ThresholdFillKeepsToItsBudgetAndDropsOnlySmallEntries) {
  using T = TypeParam;
  const auto a = download(central2d<T>(Exec(), 24, 2));
  const auto entries = static_cast<double>(a.values.size());
  on_every_path([&] {
    double last = HUGE_VAL;
    for (const double fill : {1.5, 3.0, 6.0}) {
      ParIlu<T> ilu(Exec(), upload<T>(a), {.threshold_fill = fill});
      const IluReport report = ilu.factor(Exec(), upload<T>(a));
      EXPECT_LE(static_cast<double>(report.entries), fill * entries);
      EXPECT_GT(static_cast<double>(report.entries), 0.6 * fill * entries);
      EXPECT_LT(report.drop_tolerance, std::exchange(last, report.drop_tolerance));

      const HostCsr<T> b = transformed(a, ilu);
      const auto [l, u] = factors_of(ilu);
      double largest = 0;
      for (int i = 0; i < a.rows(); ++i) {
        std::map<int, Host<T>> row;
        for (int p = b.row_map[i]; p < b.row_map[i + 1]; ++p) row[b.entries[p]] = b.values[p];
        for (int p = l.row_map[i]; p < l.row_map[i + 1]; ++p) {
          const int k = l.entries[p];
          for (int q = u.row_map[k]; q < u.row_map[k + 1]; ++q)
            row[u.entries[q]] -= l.values[p] * u.values[q];
        }
        for (const auto& [j, rest] : row) largest = std::max<double>(largest, std::abs(rest));
      }
      EXPECT_LE(largest, 1.01 * report.drop_tolerance + oracle::ilu_limit<T>);
      EXPECT_GT(largest, report.drop_tolerance / 2);
      EXPECT_TRUE(
          same_factors(run_ilu<T>(a, {}, {.threshold_fill = fill}).factors, factors_of(ilu)));
    }
  });
}

// Its columns are so far apart that they take every level of the tree of bitmaps.
TEST(ParIluThreshold, FindsFillAcrossAWideMatrix) {
  using T = AnyScalar;
  constexpr int n = 270'000;
  const std::vector<int> joined{0, 63, 64, 4095, 4097, 262'143, 262'144, n - 1};
  HostCsr<T> a;
  for (int i = 0; i < n; ++i) {
    a.add(i, 9);
    if (i > 0 && std::ranges::count(joined, i) > 0) a.add(0, 1);
    for (const int j : i == 0 ? joined : std::vector<int>()) a.add(j, 1);
    a.end_row();
  }
  ParIlu<T> ilu(Exec(), upload<T>(a), {.exact_apply = true, .threshold_fill = 2});
  EXPECT_EQ(ilu.factor(Exec(), upload<T>(a)).entries, n + 8 * 7);
  EXPECT_LT(error_of_apply(a, ilu), oracle::ilu_limit<T>);
}

TYPED_TEST(ParIluTransform, OrderingPutsADenseRowLast) {
  using T = TypeParam;
  const auto a = dominant<Host<T>>(arrow(300, 0));
  if (!has_amd) {
    EXPECT_TRUE(throws([&] { run_ilu<T>(a, {}, {.reorder = true}); }, {"SuiteSparse"}));
    return;
  }
  const IluReport report = run_ilu<T>(a, {}, {.fill = 5, .reorder = true}).report;
  EXPECT_EQ(report.entries, std::ssize(a.values));
  EXPECT_GE(report.complete_entries, report.entries);
}

TYPED_TEST(ParIluTransform, ReplacesTinyPivotsAndNamesRowsOfA) {
  using T = TypeParam;
  const auto singular = nonzeros_of<T>({{0, 0, 1e-9}, {1, 1, 0}, {1, 1, 0}});
  on_every_path([&] {
    const IluReport failed = run_ilu<T>(singular, exactly, {.matching = true}).report;
    EXPECT_EQ(failed.status, IluStatus::ZeroPivot);
    EXPECT_GT(failed.row, 0);
    const IluReport mended =
        run_ilu<T>(singular, {}, {.matching = true, .replace_tiny_pivots = true}).report;
    EXPECT_EQ(mended.status, IluStatus::Ok);
    EXPECT_EQ(mended.replaced_pivots, 1);

    auto a = scrambled<T>(dominant<Host<T>>(band(70, 20, 20)));
    a.values[a.row_map[5]] = not_a_number<Host<T>>();
    EXPECT_EQ(run_ilu<T>(a, {}, {.matching = true, .threshold_fill = 2}).report.non_finite_row, 5);
  });
}

// Kershaw's matrix is definite, and yet the last pivot of its IC(0) is negative.
TYPED_TEST(ParIluTransform, ShiftsUntilHermitianFactorsAreDefinite) {
  using T = TypeParam;
  const auto a = nonzeros_of<T>({{3, -2, 0, 2}, {-2, 3, -2, 0}, {0, -2, 3, -2}, {2, 0, -2, 3}});
  on_every_path([&] {
    EXPECT_TRUE(run_ilu<T>(a, exactly, {.hermitian = true}).report.indefinite);
    const IluReport report = run_ilu<T>(a, {.make_definite = true}, {.hermitian = true}).report;
    EXPECT_EQ(report.status, IluStatus::Ok);
    EXPECT_FALSE(report.indefinite);
    EXPECT_EQ(report.shift, 0.25);
    const auto negative = nonzeros_of<T>({{-1, 0}, {0, 1}});
    EXPECT_EQ(run_ilu<T>(negative, {.make_definite = true}, {.hermitian = true}).report.shift, 0);
  });
}

TYPED_TEST(ParIluTransform, HermitianFactorsStayHermitian) {
  using T = TypeParam;
  const IluOptions options{
      .hermitian = true, .matching = true, .reorder = has_amd, .threshold_fill = 2};
  auto a = positive_definite<Host<T>>(stencil(6, 6, 6));
  const auto x = oracle::random_vector<Host<T>>(a.rows(), 1);
  const auto y = oracle::random_vector<Host<T>>(a.rows(), 2);
  on_every_path([&] {
    ParIlu<T> ilu(Exec(), upload<T>(a), options);
    EXPECT_GT(ilu.factor(Exec(), upload<T>(a)).drop_tolerance, 0);
    const auto of_x = run_apply(ilu, x);
    const auto of_y = run_apply(ilu, y);
    std::complex<double> gap = 0;
    for (int i = 0; i < a.rows(); ++i) {
      gap += std::complex<double>(std::conj(y[i]) * of_x[i] - std::conj(of_y[i]) * x[i]);
    }
    EXPECT_LT(std::abs(gap), oracle::ilu_limit<T>);
  });
  a.values[1] *= Real<T>(2);
  EXPECT_TRUE(throws([&] { run_ilu<T>(a, {}, options); }, {"A(0, 1)", "A(1, 0)"}));
}

TYPED_TEST(ParIluTransform, RefusesBadInputAndKeepsItsFactors) {
  using T = TypeParam;
  auto a = dominant<Host<T>>(band(40, 2, 2));
  EXPECT_TRUE(throws([&] { run_ilu<T>(a, {}, {.threshold_fill = 0.5}); }, {"threshold_fill"}));
  EXPECT_TRUE(
      throws([&] { run_ilu<T>(a, {}, {.fill = 1, .threshold_fill = 2}); }, {"fill must be 0"}));
  EXPECT_EQ(
      run_ilu<T>({}, {}, {.matching = true, .reorder = has_amd, .threshold_fill = 2}).report.status,
      IluStatus::Ok);

  ParIlu<T> ilu(Exec(), upload<T>(a),
                {.exact_apply = true, .max_bytes = 30'000, .matching = true, .threshold_fill = 2});
  ASSERT_EQ(ilu.factor(Exec(), upload<T>(a)).status, IluStatus::Ok);
  const auto large = dominant<Host<T>>(band(400, 2, 2));
  EXPECT_TRUE(throws([&] { ilu.analyse(Exec(), upload<T>(large)); }, {"max_bytes"}));
  auto wild = a;
  wild.entries[7] = 40;
  EXPECT_TRUE(throws([&] { ilu.analyse(Exec(), upload<T>(wild)); }, {"out of range"}));
  EXPECT_LT(error_of_apply(a, ilu), oracle::ilu_limit<T>);
}

}  // namespace
}  // namespace gabbro::test
