// getf2 on values that go wrong elsewhere: ties, zeros, NaN, Inf and the ends of the range. LAPACK
// builds differ on the last three, so their expected results are written out.
#include <support/lu_checks.hpp>

#include <numeric>

namespace gabbro::test {
namespace {

GABBRO_SCALAR_SUITE(Getf2Values);

// One height for each way in which the threads of a pivot search talk to each other.
std::vector<Index> search_heights() {
  if (on_gpu) return {6, 300, 5000, 8300, 40000, 70000};
  return {6, 300, 5000};
}

std::vector<Index> panel_heights() { return {60, 300, on_gpu ? 8300 : 2100}; }

TYPED_TEST(Getf2Values, TieGoesToTheFirstRow) {
  using M = HostMatrix<TypeParam>;
  on_every_path([] {
    const auto lu = run_getf2<TypeParam>(M::from_rows({{2, 1}, {-2, 3}}));
    EXPECT_EQ(lu.pivots, (std::vector{0, 1}));
    EXPECT_EQ(lu.factors.values, M::from_rows({{2, 1}, {-1, 4}}).values);
    for (const Index m : {8000, 60000, 100000}) {
      EXPECT_EQ(run_getf2<TypeParam>(M(m, 1, -3)).pivots, std::vector{0});
    }
  });
}

// Each row has at most one entry, all of one magnitude, so elimination is exact. The top rows are
// swapped far down before their column comes up: there they tie by where they are, not were.
template <class T>
HostMatrix<T> matrix_of_ties(Index m, Index n) {
  oracle::Random random(m);
  std::vector<Index> column_of(m, -1);
  for (Index j = 0; j < n; ++j) column_of[j] = std::min(j + 1 + random.below(20), n - 1);
  for (Index j = 0; j < 2 * n; ++j) column_of[n + random.below(m - n)] = j / 2;

  const std::vector<Host<T>> values{1, -1, scalar<Host<T>>(is_complex<T> ? 0.5 : 1, -0.5)};
  HostMatrix<T> a(m, n);
  for (Index i = 0; i < m; ++i) {
    if (column_of[i] >= 0) a(i, column_of[i]) = values[random.below(3)];
  }
  return a;
}

TYPED_TEST(Getf2Values, TiesGoToTheLowestCurrentRow) {
  for (const Index m : search_heights()) {
    SCOPED_TRACE(text(m, " rows"));
    const auto a = matrix_of_ties<TypeParam>(m, std::min<Index>(m / 2, m < 10000 ? 40 : 12));
    const auto reference = run_lapack<TypeParam>(a);
    on_every_path([&] {
      const auto lu = run_getf2<TypeParam>(a);
      EXPECT_EQ(lu.pivots, reference.pivots);
      EXPECT_EQ(lu.info, reference.info);
      EXPECT_TRUE(lu.factors.values == reference.factors.values);
    });
  }
}

template <class H>
struct Contest {
  H upper;
  H lower;
  bool lower_wins;
};

template <class H>
std::vector<Contest<H>> contests() {
  using R = Real<H>;
  using Limits = std::numeric_limits<R>;
  const R inf = Limits::infinity();
  const R nan = Limits::quiet_NaN();
  const R max = Limits::max();
  const R least = Limits::denorm_min();
  const R other_nan = static_cast<R>(std::nan("0x7ffffffffffff"));
  std::vector<Contest<H>> all{{R(1), -std::nextafter(R(1), inf), true},
                              {R(-1), R(1), false},
                              {3 * least, 4 * least, true},
                              {R(0), least, true},
                              {max, -inf, true},
                              {-inf, inf, false},
                              {inf, nan, true},
                              {-nan, inf, false},
                              {nan, other_nan, false},
                              {nan, -nan, false}};
  if constexpr (is_complex<H>) {
    const R large = max / 4 * 3;
    all.insert(all.end(), {{H(3, 3), H(5), false},
                           {H(5), H(3, -3), true},
                           {H(2, 3), H(0, -5), false},
                           {H(least), H(least, least), true},
                           {H(max), H(large, large), true},
                           {H(large, large), H(large, -max), true},
                           {H(max, large), H(large, large), false},
                           {H(max, max), H(0, inf), true},
                           {H(inf, inf), H(0, nan), true},
                           {H(inf), H(inf, nan), true}});
  }
  return all;
}

TYPED_TEST(Getf2Values, PivotIsTheLargestOrTheFirstNaN) {
  using T = TypeParam;
  for (const Index m : search_heights()) {
    for (const auto& contest : contests<Host<T>>()) {
      SCOPED_TRACE(text(contest.upper, " above ", contest.lower, " among ", m, " rows"));
      HostMatrix<T> a(m, 2);  // the contest is in the second column
      a(0, 0) = 1;
      a(m / 3, 1) = contest.upper;
      a(m - 1, 1) = contest.lower;
      const auto winner = static_cast<int>(contest.lower_wins ? m - 1 : m / 3);
      on_every_path([&] {
        const auto lu = run_getf2<T>(a);
        EXPECT_EQ(lu.pivots, (std::vector{0, winner}));
        EXPECT_EQ(lu.info, 0);
      });
    }
  }
}

TYPED_TEST(Getf2Values, PanelOfNaN) {
  using T = TypeParam;
  for (const Index m : {8, 300, on_gpu ? 8300 : 1100}) {
    const HostMatrix<T> a(m, std::min<Index>(m, 35), not_a_number<Host<T>>());
    std::vector<int> in_order(a.cols);
    std::iota(in_order.begin(), in_order.end(), 0);
    on_every_path([&] {
      const auto lu = run_getf2<T>(a);
      EXPECT_EQ(lu.pivots, in_order);
      EXPECT_EQ(lu.info, 0);
      EXPECT_TRUE(std::all_of(lu.factors.values.begin(), lu.factors.values.end(), is_nan<Host<T>>));
    });
  }
}

// Whether all that elimination finishes before it comes to `column` is finite, but for that column.
template <class H>
testing::AssertionResult finite_before(const oracle::Matrix<H>& lu, Index column) {
  for (Index j = 0; j < lu.cols; ++j) {
    for (Index i = 0; j != column && i < (j < column ? lu.rows : column + 1); ++i) {
      if (!is_finite(lu(i, j))) {
        return testing::AssertionFailure() << "(" << i << ", " << j << ") is " << lu(i, j);
      }
    }
  }
  return testing::AssertionSuccess();
}

TYPED_TEST(Getf2Values, NonFinitePivotSpoilsNothingFinished) {
  using T = TypeParam;
  using R = Real<T>;
  for (const Index m : panel_heights()) {
    for (const Index column : {5, 20, 35}) {
      for (const R bad : {not_a_number<R>(), std::numeric_limits<R>::infinity()}) {
        SCOPED_TRACE(text(bad, " in column ", column, " of ", m, " rows"));
        auto a = random_input<T>(m, 40);
        const Index row = m - 7;
        for (Index j = 0; j < a.cols; ++j) a(row, j) /= R(1024);  // so no earlier step takes it
        a(row, column) = bad;
        on_every_path([&] {
          const auto lu = run_getf2<T>(a);
          EXPECT_EQ(lu.pivots[column], row);
          EXPECT_FALSE(is_finite(lu.factors(column, column)));
          EXPECT_TRUE(finite_before(lu.factors, column));
          for (Index i = 0; i < column; ++i) EXPECT_TRUE(is_finite(lu.factors(i, column))) << i;
          for (Index j = 0; j < a.cols; ++j) EXPECT_TRUE(j <= lu.pivots[j] && lu.pivots[j] < m);
        });
      }
    }
  }
}

TYPED_TEST(Getf2Values, InfInARowOfUSpoilsNoRowAboveIt) {
  using T = TypeParam;
  constexpr Index step = 3;
  for (const Index m : panel_heights()) {
    for (const Index column : {9, 37}) {
      SCOPED_TRACE(text("column ", column, " of ", m, " rows"));
      auto a = random_input<T>(m, 40);
      for (Index j = 0; j < step; ++j) a(m - 1, j) = 0;
      a(m - 1, step) = 100;
      a(m - 1, column) = std::numeric_limits<Real<T>>::infinity();
      on_every_path([&] {
        const auto lu = run_getf2<T>(a);
        EXPECT_EQ(lu.pivots[step], m - 1);
        EXPECT_FALSE(is_finite(lu.factors(step, column)));
        EXPECT_TRUE(finite_before(lu.factors, column));
        for (Index i = 0; i < step; ++i) EXPECT_TRUE(is_finite(lu.factors(i, column))) << i;
      });
    }
  }
}

TYPED_TEST(Getf2Values, SubnormalPivot) {
  using M = HostMatrix<TypeParam>;
  const Real<TypeParam> a = std::numeric_limits<Real<TypeParam>>::min() / 256;
  on_every_path([&] {
    const auto lu = run_getf2<TypeParam>(M::from_rows({{a, 0}, {a / 2, 1}}));
    EXPECT_EQ(lu.factors.values, M::from_rows({{a, 0}, {0.5, 1}}).values);
    EXPECT_EQ(lu.info, 0);
  });
}

TYPED_TEST(Getf2Values, MultipliersKeepTheirRange) {
  using T = TypeParam;
  using H = Host<T>;
  constexpr int top = std::numeric_limits<Real<T>>::max_exponent - 1;
  const auto power = [](int exponent) { return std::ldexp(Real<T>(1), exponent); };
  const std::vector<std::pair<int, int>> exponents{
      {top, top},          {top, top / 2},       {-top - 8, -top - 8},
      {-top, -top - 8},    {top / 2 + 9, 0},     {-top / 2 - 9, -top + 9},
      {top / 4, -top / 2}, {-top / 4, -top - 8}, {-top / 4, -top + 9}};
  for (const Index m : search_heights()) {
    for (const auto& [of_pivot, of_entry] : exponents) {
      SCOPED_TRACE(text("2^", of_entry, " over 2^", of_pivot, " among ", m, " rows"));
      HostMatrix<T> a(m, 1);
      a(m / 3, 0) = scalar<H>(1.5, 1.5) * power(of_pivot);
      a(m - 1, 0) = scalar<H>(0.75) * power(of_entry);
      const H quotient = scalar<H>(is_complex<T> ? 0.25 : 0.5, -0.25) * power(of_entry - of_pivot);
      on_every_path([&] {
        const auto lu = run_getf2<T>(a);
        EXPECT_EQ(lu.info, 0);
        EXPECT_EQ(lu.factors(0, 0), a(m / 3, 0));
        EXPECT_EQ(lu.factors(1, 0), H(0));
        EXPECT_LT(std::abs(lu.factors(m - 1, 0) - quotient) / std::abs(quotient), 8 * eps<T>);
      });
    }
  }
}

TYPED_TEST(Getf2Values, HugeAndTinyPanels) {
  using R = Real<TypeParam>;
  constexpr int far = std::numeric_limits<R>::max_exponent - 40;
  for (const int exponent : {far, -far}) {
    auto a = random_input<TypeParam>(300, 40);
    for (auto& value : a.values) value *= std::ldexp(R(1), exponent);
    expect_like_lapack<TypeParam>(a);
  }
}

// L's inverse grows like 1.9^k, so multiplying by an inverted block would show in the residual.
TYPED_TEST(Getf2Values, IllConditionedLowerFactor) {
  using R = Real<TypeParam>;
  const Index steep_columns = std::is_same_v<R, float> ? 16 : 32;
  auto a = random_input<TypeParam>(70, 70);
  for (Index k = 0; k < steep_columns; ++k) {
    for (Index i = k; i < a.rows; ++i) a(i, k) = i == k ? R(1) : R(0);
  }
  for (Index k = steep_columns - 1; k >= 0; --k) {
    for (Index j = k; j < a.cols; ++j) {
      for (Index i = k + 1; i < a.rows; ++i) a(i, j) -= R(0.9) * a(k, j);
    }
  }
  expect_like_lapack<TypeParam>(a);
}

TYPED_TEST(Getf2Values, SingularPanelsAreCompleted) {
  using T = TypeParam;
  on_every_path([] {
    for (const Index n : {3, 32, 33}) {
      const HostMatrix<T> ones(n, n, 1);
      const auto lu = run_getf2<T>(ones);
      EXPECT_EQ(lu.info, 2);
      EXPECT_EQ(oracle::lu_error(ones, lu.factors, lu.pivots), 0);

      const HostMatrix<T> zeros(n + 200, n);
      const auto untouched = run_getf2<T>(zeros, Layout::Padded);
      EXPECT_EQ(untouched.info, 1);
      EXPECT_EQ(untouched.factors.values, zeros.values);
    }
    EXPECT_EQ(run_getf2<T>(HostMatrix<T>::from_rows({{1, 0, 0}, {0, 1, 0}})).info, 0);
  });
}

TYPED_TEST(Getf2Values, InfoNamesTheFirstZeroPivot) {
  using T = TypeParam;
  const auto check = [](Index m, Index n, Index zero) {
    SCOPED_TRACE(text("zero column ", zero, " of ", m, " x ", n));
    auto a = random_input<T>(m, n);
    for (Index i = 0; i < m; ++i) a(i, zero) = a(i, n - 1) = 0;
    on_every_path([&] {
      const auto lu = run_getf2<T>(a, zero % 2 == 0 ? Layout::Column : Layout::Padded);
      EXPECT_EQ(lu.info, zero + 1);
      EXPECT_EQ(lu.pivots[zero], zero);
      EXPECT_LT(oracle::lu_error(a, lu.factors, lu.pivots), oracle::lu_limit<T>);
    });
  };
  for (const Index m : panel_heights()) {
    for (const Index zero : {0, 17, 32, 39}) check(m, 40, zero);
  }
  check(on_gpu ? 8300 : 200, 140, 131);
}

}  // namespace
}  // namespace gabbro::test
