// What every way of running gels must agree on: which columns are dependent, and the ends of the
// range.
#include <support/batched_qr_checks.hpp>

namespace gabbro::test {
namespace {

GABBRO_SCALAR_SUITE(Gels);

/// A least-squares problem or, transposed, one of least norm.
template <class T>
struct GelsCase {
  HostMatrix<T> a;
  HostMatrix<T> b;
  int info = 0;
  std::vector<Host<T>> x{};  // the first entries of the solution
  double tolerance = 30 * eps<T>;
};

template <class T>
HostMatrix<T> transposed_if(bool wanted, const HostMatrix<T>& a) {
  HostMatrix<T> other(a.cols, a.rows);
  for (Index j = 0; j < a.cols; ++j) {
    for (Index i = 0; i < a.rows; ++i) other(j, i) = a(i, j);
  }
  return wanted ? other : a;
}

template <class T>
void expect_gels_result(const GelsCase<T>& p, int info, const HostMatrix<T>& x) {
  EXPECT_EQ(info, p.info);
  if (p.info != 0) {
    EXPECT_TRUE(same_bits(x.values, p.b.values));
  }
  for (std::size_t i = 0; i < p.x.size(); ++i) {
    const double bound =
        p.tolerance * std::abs(p.x[i]) + std::numeric_limits<Real<T>>::denorm_min();
    EXPECT_LE(std::abs(x.values[i] - p.x[i]), bound) << x.values[i] << ", not " << p.x[i];
  }
}

/// As one batch, and the first `alone` of them also singly.
template <class T>
void expect_gels_cases(const std::vector<GelsCase<T>>& cases, std::size_t alone = 40) {
  HostMatrices<T> a;
  HostMatrices<T> b;
  for (const auto& p : cases) {
    a.push_back(p.a);
    b.push_back(p.b);
  }
  on_every_path([&] {
    const auto [x, info] = solve_members<T>(a, b);
    for (std::size_t i = 0; i < cases.size(); ++i) {
      SCOPED_TRACE(text("case ", i, " of ", a[i].rows, " x ", a[i].cols));
      expect_gels_result(cases[i], info[i], x[static_cast<Index>(i)]);
      if (i >= alone) continue;
      SCOPED_TRACE("alone");
      const auto single = run_gels<T>(a[i], b[i], {i % 2 == 0 ? Layout::Column : Layout::Row});
      expect_gels_result(cases[i], single.info, single.b);
    }
  });
}

/// Each as it is and, if that makes it wide, transposed.
template <class T>
void expect_gels_info(const HostMatrices<T>& matrices, int info, std::size_t alone = 4) {
  for (const bool wide : {false, true}) {
    if (wide && matrices[0].rows == matrices[0].cols) return;
    std::vector<GelsCase<T>> cases;
    for (const auto& a : matrices) {
      cases.push_back({transposed_if<T>(wide, a), random_input<T>(a.rows, 1), info});
    }
    expect_gels_cases(cases, alone);
  }
}

template <class T>
HostMatrix<T> with_column_exponents(HostMatrix<T> a, const std::vector<int>& exponents) {
  for (Index j = 0; j < a.cols; ++j) {
    const int exponent = exponents[j % exponents.size()];
    for (Index i = 0; i < a.rows; ++i) a(i, j) = oracle::times_power_of_two(a(i, j), exponent);
  }
  return a;
}

/// The columns as they are, and scaled in several ways.
template <class T>
HostMatrices<T> scaled_variants(const HostMatrix<T>& a) {
  constexpr int far = std::numeric_limits<Real<T>>::max_exponent - 20;
  return {a, with_column_exponents<T>(a, {30, -30}), with_column_exponents<T>(a, {-far, far, 0}),
          with_column_exponents<T>(a, {far, -far})};
}

/// Enough rows of two columns for a batch of two to go to the blocked engine.
Index rows_for_blocks() {
  return on_gpu ? tuning::qr_blocked_entries_gpu : tuning::qr_blocked_entries_cpu;
}

// Their rounding errors all have one sign.
TYPED_TEST(Gels, ReportsConstantColumns) {
  using T = TypeParam;
  for (const Index m : {Index{3}, Index{30}, Index{500}, 2 * rows_for_blocks()}) {
    HostMatrix<T> a(m, 2, 1);
    std::fill(a.values.begin() + m, a.values.end(), scalar<Host<T>>(0.1, 0.3));
    expect_gels_info<T>(scaled_variants<T>(a), 2);
  }
}

// Away from the origin z is small beside its terms, and so its own length says little.
TYPED_TEST(Gels, ReportsQuadraticFitsOnAPlane) {
  using T = TypeParam;
  using R = Real<T>;
  oracle::Random random(1);
  HostMatrices<T> fits;
  for (int fit = 0; fit < 1000; ++fit) {
    const R centre = fit % 2 == 0 ? R(1000) : R(0);
    const R along_x = random.next<R>() * (fit % 5 == 4 ? R(1e-3) : R(1));
    const R along_y = fit % 3 == 0 ? -along_x : random.next<R>() * along_x;
    const R height = fit % 3 == 0 ? 0 : random.next<R>();
    HostMatrix<T>& a = fits.emplace_back(19, 10);
    for (Index i = 0; i < a.rows; ++i) {
      const R x = centre + random.next<R>();
      const R y = centre + random.next<R>();
      const R z = along_x * x + along_y * y + height;
      Index j = 0;
      for (const R term : {R(1), x, y, z, x * x, y * y, z * z, x * y, x * z, y * z}) {
        a(i, j++) = term;
      }
    }
  }
  expect_gels_info<T>(fits, 4, 30);
}

TYPED_TEST(Gels, ReportsTheFirstOfSeveralCombinations) {
  using T = TypeParam;
  for (const auto& [m, n] : {std::pair<Index, Index>{9, 9}, {70, 35}, {rows_for_blocks() / 4, 8}}) {
    auto a = random_input<T>(m, n);
    expect_gels_info<T>({a, scaled_variants<T>(a).back()}, 0);
    for (Index i = 0; i < m; ++i) {
      a(i, 1) = a(i, 0) + a(i, 1) / Real<T>(3000);
      a(i, n - 3) = (a(i, 1) - a(i, 0)) * Real<T>(3000) + a(i, 2) / Real<T>(3);
      a(i, n - 1) = a(i, 3);
    }
    expect_gels_info<T>({a, scaled_variants<T>(a).back()}, static_cast<int>(n) - 2);
  }
}

// Columns of ones, and of ones but for an alternating 1 / condition. B is the second, and exact.
TYPED_TEST(Gels, SolvesAnIllConditionedProblem) {
  using T = TypeParam;
  const double condition = std::is_same_v<Real<T>, float> ? 1e4 : 1e10;
  for (const Index m : {Index{4}, Index{100}, rows_for_blocks()}) {
    GelsCase<T> p{HostMatrix<T>(m, 2, 1), HostMatrix<T>(m, 1)};
    for (Index i = 0; i < m; ++i) {
      p.a(i, 1) = scalar<Host<T>>(1 + (i % 2 == 0 ? 2 : -2) / condition);
      p.b(i, 0) = p.a(i, 1);
    }
    expect_gels_info<T>(scaled_variants<T>(p.a), 0);
    const auto [x, info] = solve_members<T>({p.a}, {p.b});
    EXPECT_LT(std::abs(x(0, 1, 0) - Real<T>(1)), 30 * eps<T> * condition);
  }
}

TYPED_TEST(Gels, SolvesPolynomialFits) {
  using T = TypeParam;
  HostMatrix<T> a(60, std::is_same_v<Real<T>, float> ? 8 : 17);
  for (Index j = 0; j < a.cols; ++j) {
    for (Index i = 0; i < a.rows; ++i) {
      a(i, j) = scalar<Host<T>>(std::pow(static_cast<double>(i + 1) / 60, j));
    }
  }
  expect_gels_info<T>({a}, 0);
}

// With one column or row of a, and b in each entry, X is b / a, or that shared among the entries.
TYPED_TEST(Gels, ReachesTheEndsOfTheRange) {
  using T = TypeParam;
  using R = Real<T>;
  const R huge = R(0.85) * std::numeric_limits<R>::max();
  const R least = 7 * std::numeric_limits<R>::denorm_min();
  const std::pair<R, R> sizes[] = {{huge, huge},
                                   {huge, huge / R(1e8)},
                                   {1, 3},
                                   {1, huge},
                                   {huge, 64},
                                   {least, least},
                                   {least, R(0x1p-60) * huge * least},
                                   {1, 4096 * least},
                                   {R(0x1p-30), least},
                                   {huge, 0},
                                   {R(0x1p-30), huge * R(0x1p-30)}};
  for (const Index length : {Index{2}, Index{40}, 2 * rows_for_blocks()}) {
    for (const bool wide : {false, true}) {
      std::vector<GelsCase<T>> cases;
      for (const auto& [a, b] : sizes) {
        cases.push_back({HostMatrix<T>(wide ? 1 : length, wide ? length : 1, a),
                         HostMatrix<T>(length, 1, b),
                         0,
                         {b / a / static_cast<R>(wide ? length : 1)},
                         (30 + 2 * std::sqrt(static_cast<double>(length))) * eps<T>});
      }
      if (length <= 40) {
        expect_gels_cases(cases);
      } else {
        for (const int i : {1, 3, 5}) expect_gels_cases<T>({cases[i]});
      }
    }
  }
}

// No one factor brings these columns, or these right-hand sides, into the range.
TYPED_TEST(Gels, ScalesEachColumnOnItsOwn) {
  using T = TypeParam;
  using H = Host<T>;
  using Limits = std::numeric_limits<Real<T>>;
  constexpr int top = Limits::max_exponent - 3;
  constexpr int bottom = Limits::min_exponent - Limits::digits;
  const auto power = [](double x, int exponent) {
    return oracle::times_power_of_two(scalar<H>(x), exponent);
  };
  for (const Index m : {Index{3}, rows_for_blocks()}) {
    HostMatrix<T> a(m, 2);
    HostMatrix<T> b(m, 1);
    a(0, 0) = power(3, top);
    a(m - 1, 0) = power(4, top);
    a(0, 1) = power(4, bottom);
    a(m - 1, 1) = power(3, bottom);
    b(0, 0) = power(7, top);  // the transpose times (1, 0, ..., 0, 1)
    b(1, 0) = power(7, bottom);
    expect_gels_cases<T>({{transposed_if<T>(true, a), b, 0, {scalar<H>(1)}, 100 * eps<T>}});

    HostMatrix<T> sides(m, 2);
    for (Index j = 0; j < 2; ++j) {
      for (const Index i : {Index{0}, m - 1}) sides(i, j) = a(i, j);
    }
    on_every_path([&] {
      const auto [x, info] = solve_members<T>({a}, {sides});
      const auto single = run_gels<T>(a, sides);
      EXPECT_EQ(info[0] + single.info, 0);
      for (const Index j : {0, 1}) {
        EXPECT_LT(std::abs(x(0, j, j) - H(1)), 100 * eps<T>);
        EXPECT_LT(std::abs(single.b(j, j) - H(1)), 100 * eps<T>);
      }
    });
  }
}

// Q^H takes (3, 4) to (-5, 0), and (-1, 7) to (-5, 5).
TYPED_TEST(Gels, ABatchUndoesItsScaling) {
  using T = TypeParam;
  using R = Real<T>;
  for (const Index m : {Index{2}, 2 * rows_for_blocks()}) {
    for (const R s : {std::numeric_limits<R>::max() / 8, std::numeric_limits<R>::denorm_min()}) {
      HostMatrix<T> a(m, 1);
      HostMatrix<T> b(m, 1);
      a(0, 0) = 3 * s;
      a(1, 0) = 4 * s;
      b(0, 0) = -s;
      b(1, 0) = 7 * s;
      on_every_path([&] {
        const auto factors = device_batch<T>({a}, Layout::Column);
        const auto x = device_batch<T>({b}, Layout::Column);
        const DeviceVector<int> info({-1});
        batched::gels(Exec(), factors.view(), x.view(), info.view());
        expect_entry_near(factors.read()(0, 0, 0), Host<T>(-5 * s));
        expect_entry_near(factors.read()(0, 1, 0), Host<T>(R(0.5)));
        expect_entry_near(x.read()(0, 0, 0), Host<T>(1));
        expect_entry_near(x.read()(0, 1, 0), Host<T>(5 * s));
      });
    }
  }
}

}  // namespace
}  // namespace gabbro::test
