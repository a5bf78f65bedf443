// ParIlu's Hermitian option, its shift and damping, and what it does with dense rows.
#include <support/ilu_checks.hpp>
#include <support/recorders.hpp>

namespace gabbro::test {
namespace {

constexpr IluOptions as_hermitian{.hermitian = true};

GABBRO_SCALAR_SUITE(ParIluHermitian);

TYPED_TEST(ParIluHermitian, FactorsAreThoseOfTheGeneralMethod) {
  using T = TypeParam;
  for (const Pattern& pattern : patterns_of_every_kind()) {
    SCOPED_TRACE(pattern.name);
    expect_exact_factors<T>(positive_definite<Host<T>>(pattern), until_converged, as_hermitian);
  }
  const auto a = positive_definite<Host<T>>(short_rows(75));
  expect_exact_factors<T>(disordered(a, Disorder::DuplicatedAndShuffled), until_converged,
                          as_hermitian);
  expect_exact_factors<T>(a, until_converged, {.fill = 1, .hermitian = true});
}

TYPED_TEST(ParIluHermitian, ResidualIsThatOfTheFactorsReturned) {
  using T = TypeParam;
  for (const Pattern& pattern : patterns_of_every_kind()) {
    SCOPED_TRACE(pattern.name);
    const auto before = upload<T>(positive_definite<Host<T>>(pattern, 1));
    const auto a = positive_definite<Host<T>>(pattern, 2);
    ParIlu<T> ilu(Exec(), before, as_hermitian);
    for (const FactorOptions& options : {fixed_sweeps(0),
                                         fixed_sweeps(1),
                                         fixed_sweeps(2),
                                         warm_sweeps(0),
                                         warm_sweeps(1),
                                         {.max_sweeps = 2, .damping = 0.5}}) {
      EXPECT_EQ(ilu.factor(Exec(), before).status, IluStatus::Ok);
      const IluReport report = ilu.factor(Exec(), upload<T>(a), options);
      EXPECT_NEAR(report.residual, oracle::residuals(a, factors_of(ilu)).on_pattern, 16 * eps<T>);
    }
  }
}

// Unconverged factors of the general method would be off by about their residual.
TYPED_TEST(ParIluHermitian, ApplyIsHermitianAfterAnyNumberOfSweeps) {
  using T = TypeParam;
  using H = Host<T>;
  const auto dot = [](const std::vector<H>& x, const std::vector<H>& y) {
    std::complex<double> sum = 0;
    for (std::size_t i = 0; i < x.size(); ++i) {
      sum += std::conj(std::complex<double>(x[i])) * std::complex<double>(y[i]);
    }
    return sum;
  };
  for (const Pattern& pattern : {stencil(5, 4, 6), short_rows(75), mixed_rows(230)}) {
    const auto A = upload<T>(positive_definite<H>(pattern));
    const auto u = oracle::random_vector<H>(A.rows, 1);
    const auto v = oracle::random_vector<H>(A.rows, 2);
    for (const int sweeps : {0, 1, 2}) {
      SCOPED_TRACE(text(pattern.name, ", ", sweeps, " sweeps"));
      ParIlu<T> ilu(Exec(), A,
                    {.hermitian = true, .apply_sweeps = sweeps, .exact_apply = sweeps == 0});
      EXPECT_FALSE(ilu.factor(Exec(), A, fixed_sweeps(sweeps)).indefinite);
      const double size = dot(u, run_apply(ilu, u)).real();
      EXPECT_LT(std::abs(dot(u, run_apply(ilu, v)) - dot(run_apply(ilu, u), v)), 4 * eps<T> * size);
    }
  }
}

TYPED_TEST(ParIluHermitian, RefusesAnotherMatrixAndKeepsItsFactors) {
  using T = TypeParam;
  using H = Host<T>;
  for (const Pattern& pattern : {band(70, 2, 2), band(70, 20, 20)}) {
    const auto a = positive_definite<H>(pattern);
    ParIlu<T> ilu(Exec(), upload<T>(a), as_hermitian);
    const auto factor_with = [&](int position, H multiplier) {
      auto changed = a;
      changed.values[position] *= multiplier;
      return ilu.factor(Exec(), upload<T>(changed));
    };
    const int last = a.row_map[38] - 1;
    EXPECT_EQ(factor_with(last, H(1 + 4 * eps<T>)).status, IluStatus::Ok);
    const auto b = oracle::random_vector<H>(70, 1);
    const auto x = run_apply(ilu, b);
    const std::string entry = text("A(37, ", a.entries[last], ")");
    EXPECT_TRUE(
        throws([&] { (void)factor_with(last, H(1.5)); }, {"ParIlu::factor", "Hermitian", entry}));
    EXPECT_TRUE(throws([&] { (void)factor_with(a.row_map[37], not_a_number<H>()); }, {"A(37, "}));
    if constexpr (is_complex<T>) {
      EXPECT_TRUE(throws([&] { (void)factor_with(0, H(1, 0.1)); }, {"A(0, 0)"}));
      for (const Real<T> bad :
           {not_a_number<Real<T>>(), std::numeric_limits<Real<T>>::infinity()}) {
        auto changed = a;
        changed.values[0].imag(bad);
        EXPECT_TRUE(throws([&] { (void)ilu.factor(Exec(), upload<T>(changed)); }, {"A(0, 0)"}));
      }
    }
    EXPECT_TRUE(same_bits(run_apply(ilu, b), x));
  }
  const auto one_triangle = nonzeros_of<H>({{2, 0}, {1, 2}});
  EXPECT_TRUE(
      throws([&] { run_ilu<T>(one_triangle, {}, as_hermitian); }, {"both triangles", "A(0, 1)"}));
}

TYPED_TEST(ParIluHermitian, ReportsFaultsAndNegativePivots) {
  using T = TypeParam;
  using H = Host<T>;
  for (const FactorOptions& options : {FactorOptions{}, exactly}) {
    const auto report_on = [&](H last) {
      return run_ilu<T>(nonzeros_of<H>({{1, 1}, {1, last}}), options, as_hermitian).report;
    };
    EXPECT_FALSE(report_on(2).indefinite);
    EXPECT_TRUE(mentions(text(report_on(0.5)), {"succeeded", "negative", "shift"}));
    EXPECT_TRUE(mentions(text(report_on(1)), {"zero pivot", "row 1"}));
    EXPECT_TRUE(mentions(text(report_on(not_a_number<H>())), {"non-finite", "row 1"}));
  }
}

GABBRO_SCALAR_SUITE(ParIluRemedies);

TYPED_TEST(ParIluRemedies, ShiftScalesTheDiagonalAndReplacesItsZeros) {
  using T = TypeParam;
  using H = Host<T>;
  const auto a = nonzeros_of<H>({{0, 1, 0}, {1, -4, 2}, {0, 2, 8}});
  const auto expected = oracle::ilu0(nonzeros_of<H>({{0.5, 1, 0}, {1, -6, 2}, {0, 2, 12}}));
  EXPECT_EQ(run_ilu<T>(a, {}).report.status, IluStatus::ZeroPivot);
  for (const bool hermitian : {false, true}) {
    for (const bool exact : {false, true}) {
      const auto [report, factors] =
          run_ilu<T>(a, {.exact = exact, .shift = 0.5}, {.hermitian = hermitian});
      EXPECT_LT(report.residual, 4 * eps<T>) << report;
      EXPECT_LT(oracle::distance(factors, expected), 4 * eps<T>);
    }
  }
}

TYPED_TEST(ParIluRemedies, DampingKeepsAShareOfThePreviousFactors) {
  using T = TypeParam;
  using H = Host<T>;
  const auto small = nonzeros_of<H>({{2, -1}, {-1, 2}});
  const auto a = positive_definite<H>(mixed_rows(230));
  for (const bool hermitian : {false, true}) {
    const IluOptions analysis{.hermitian = hermitian};
    EXPECT_EQ(run_ilu<T>(small, {.max_sweeps = 1, .damping = 0.25}, analysis).factors.upper.values,
              (std::vector<H>{2, -1, 1.625}));
    expect_exact_factors<T>(a, {.max_sweeps = 36, .tolerance = 0, .damping = 0.25}, analysis);
  }
}

GABBRO_SCALAR_SUITE(ParIluDenseRows);

/// A tridiagonal matrix with some dense rows and columns.
Pattern bordered(int n, std::initializer_list<int> hubs) {
  Pattern pattern = band(n, 1, 1);
  for (const int hub : hubs) {
    pattern.name += text(", dense at ", hub);
    for (int i = 0; i < n; ++i) {
      pattern.rows[i].insert(hub);
      pattern.rows[hub].insert(i);
    }
  }
  return pattern;
}

/// Checks the factors and both kinds of `apply`, and says whether the sweeps shared any row.
template <class T>
bool shares_rows(const HostCsr<T>& a, bool hermitian = false) {
  const auto kernels =
      kernels_of([&] { expect_exact_factors<T>(a, until_converged, {.hermitian = hermitian}); });
  const auto A = upload<T>(a);
  const auto b = oracle::random_vector<Host<T>>(A.rows, 1);
  ParIlu<T> ilu(Exec(), A, {.hermitian = hermitian, .apply_sweeps = 40});
  const IluReport report = ilu.factor(Exec(), A, fixed_sweeps(1));
  const HostFactors<T> factors = factors_of(ilu);
  EXPECT_NEAR(report.residual, oracle::residuals(a, factors).on_pattern, oracle::ilu_limit<T>);
  EXPECT_LT(oracle::distance(run_apply(ilu, b), oracle::solve(factors, b)), oracle::ilu_limit<T>);
  return std::count(kernels.begin(), kernels.end(), "gabbro::ilu::gather_dense_rows") > 0;
}

TYPED_TEST(ParIluDenseRows, AreSharedFromOnePieceOn) {
  using T = TypeParam;
  constexpr int piece = tuning::ilu_piece;
  for (const int n : {piece - 1, piece, piece + 1}) {
    EXPECT_EQ(shares_rows<T>(dominant<Host<T>>(bordered(n, {n - 1}))), n >= piece) << n;
  }
  const Pattern several = bordered(piece + 76, {0, 500, piece + 75});
  EXPECT_TRUE(shares_rows<T>(dominant<Host<T>>(several)));
  EXPECT_TRUE(shares_rows<T>(positive_definite<Host<T>>(several), true));
}

TYPED_TEST(ParIluDenseRows, AreWalkedWhereUHasEntriesWithoutAMirrorImage) {
  Pattern pattern = bordered(tuning::ilu_piece + 76, {700});
  pattern.rows[3].insert(9);
  EXPECT_FALSE(shares_rows<TypeParam>(dominant<Host<TypeParam>>(pattern)));
}

}  // namespace

TYPED_TEST(Small, ParIluModes) {
  using T = TypeParam;
  for (const Pattern& pattern :
       {stencil(5, 4, 2), short_rows(40), band(40, 39, 39), bordered(tuning::ilu_piece, {600})}) {
    const auto a = positive_definite<Host<T>>(pattern);
    const auto A = upload<T>(a);
    const auto b = oracle::random_vector<Host<T>>(a.rows(), 1);
    const auto x = oracle::solve(oracle::ilu0(a), b);
    for (const bool hermitian : {false, true}) {
      ParIlu<T> ilu(Exec(), A, {.hermitian = hermitian});
      for (const FactorOptions& options :
           {{.max_sweeps = 2, .shift = 1e-3, .damping = 0.1}, exactly}) {
        if (options.exact && a.rows() > 40) continue;  // a step for each row is slow in a sanitizer
        const IluReport report = ilu.factor(Exec(), A, options);
        EXPECT_LT(oracle::distance(run_apply(ilu, b), x),
                  options.exact ? oracle::ilu_limit<T> : 0.1)
            << pattern.name << ": " << report;
      }
    }
  }
}

}  // namespace gabbro::test
