// Random patterns, options and values for spmv, ParIlu, the solvers and Matrix Market files.
#include <gabbro/matrix_market.hpp>
#include <support/ilu_checks.hpp>
#include <support/random_cases.hpp>
#include <support/scratch_directory.hpp>
#include <support/solve_checks.hpp>
#include <support/spmv_checks.hpp>

namespace gabbro::test {
namespace {

Pattern draw_pattern(Draw& draw) {
  const int n = draw.size(150);
  const std::array sides{1 + draw.size(6), 1 + draw.size(6), 1 + draw.size(3)};
  const std::array widths{draw.size(24), draw.size(24)};
  const int period = 1 + draw.size(64);
  switch (draw.below(5)) {
    case 0:
      return band(n, widths[0], widths[1]);
    case 1:
      return odd_band(n, widths[0], widths[1]);
    case 2:
      return stencil(sides[0], sides[1], sides[2]);
    case 3:
      return arrow(n + 1, draw.between(0, n));
    default:
      return scattered("scattered", n, draw.size(80),
                       [&](int i) { return i % period == 0 ? widths[0] : sides[0] - 1; });
  }
}

// Dominant by rows, at any scale, and stored in any order.
template <class H>
oracle::Csr<H> draw_matrix(Draw& draw, const Pattern& pattern, bool hermitian, int exponent) {
  const std::uint64_t seed = draw.seed();
  auto a = hermitian ? positive_definite<H>(pattern, seed) : dominant<H>(pattern, seed);
  for (H& value : a.values) value *= std::ldexp(Real<H>(1), exponent);
  return draw.one_in(2) ? a : disordered(a, static_cast<Disorder>(draw.below(4)));
}

template <class H>
bool all_finite(const std::vector<H>& x) {
  return std::all_of(x.begin(), x.end(), is_finite<H>);
}

TYPED_TEST(Properties, Spmv) {
  using T = TypeParam;
  for_each_case(20, [](Draw& draw) {
    const int rows = draw.size(1500);
    const int cols = 1 + draw.size(1500);
    const int longest = draw.size(20'000 / (rows + 1));
    const auto a = random_rows<Host<T>>(rows, cols, longest, draw.seed());
    const Layout layout = draw.layout();
    SCOPED_TRACE(text(rows, " x ", cols, ", rows of up to ", longest, ", ", layout));
    draw.one_in(2) ? expect_right_spmv<T>(a, cols, layout)
                   : expect_right_spmv<T, std::size_t>(a, cols, layout);
  });
}

TYPED_TEST(Properties, SpecialValuesReachOnlyTheirRowsOfSpmv) {
  using T = TypeParam;
  using H = Host<T>;
  for_each_case(20, [](Draw& draw) {
    const int rows = draw.size(1500);
    const int cols = 1 + draw.size(1500);
    const int longest = draw.size(20'000 / (rows + 1));
    const auto a = random_rows<H>(rows, cols, longest, draw.seed());
    const H alpha = draw.factor<H>();
    const H beta = draw.factor<H>();
    const auto y =
        beta == H(0) ? std::vector(rows, not_a_number<H>()) : oracle::random_vector<H>(rows, 2);
    const auto multiply = [&](const std::vector<H>& x) {
      const DeviceVector<T> result(y);
      spmv(Exec(), alpha, upload<T, int>(a, cols), DeviceVector<T>(x).view(), beta, result.view());
      return result.read();
    };
    auto x = oracle::random_vector<H>(cols, 1);
    const auto before = multiply(x);
    EXPECT_TRUE(all_finite(before));
    const Index j = draw.below(cols);
    const H value = x[j] = draw.special<H>();
    const auto after = multiply(x);
    x[j] = not_a_number<H>();
    for (int i = 0; i < rows; ++i) {
      const bool reached = alpha != H(0) && std::isnan(oracle::row_product(a, i, x).magnitude);
      ASSERT_TRUE(reached ? is_finite(value) || !is_finite(after[i])
                          : same_bits(after[i], before[i]))
          << "with " << value << " at " << j << ", row " << i << " is " << after[i];
    }
  });
}

TYPED_TEST(Properties, ParIlu) {
  for_each_case(10, [](Draw& draw) {
    const Pattern pattern = draw_pattern(draw);
    const IluOptions options{.fill = draw.between(0, 4) / 2, .hermitian = draw.one_in(3)};
    const int exponent = draw.exponent<Host<TypeParam>>();
    SCOPED_TRACE(text(pattern.name, ", fill ", options.fill, options.hermitian ? ", Hermitian" : "",
                      ", scale 2^", exponent));
    expect_exact_factors<TypeParam>(
        draw_matrix<Host<TypeParam>>(draw, pattern, options.hermitian, exponent), until_converged,
        options);
  });
}

TYPED_TEST(Properties, ParIluNeverSucceedsWithBadFactors) {
  using T = TypeParam;
  for_each_case(20, [](Draw& draw) {
    const Pattern pattern = draw_pattern(draw);
    auto a = draw_matrix<Host<T>>(draw, pattern, false, 0);
    draw.sprinkle(a.values);
    const IluOptions analysis{.fill = draw.between(0, 1)};
    const FactorOptions options{.max_sweeps = draw.size(30),
                                .tolerance = draw.between(0, 1) * 1e-4,
                                .exact = draw.one_in(3),
                                .shift = draw.between(0, 1) * 0.25,
                                .damping = draw.between(0, 1) * 0.5};
    on_every_path([&] {
      const auto [report, factors] = run_ilu<T>(a, options, analysis);
      SCOPED_TRACE(text(pattern.name, ": ", report));
      if (report.status != IluStatus::Ok) {
        EXPECT_TRUE(0 <= report.row && report.row < a.rows());
        return;
      }
      const auto& [lower, upper] = factors;
      EXPECT_TRUE(all_finite(a.values) && all_finite(lower.values) && all_finite(upper.values));
      for (int i = 0; i < a.rows(); ++i) ASSERT_NE(upper.values[upper.row_map[i]], Host<T>(0));
    });
  });
}

// `solve` holds each report to the true residual. With special values that is all one can ask.
TYPED_TEST(Properties, Solvers) {
  using T = TypeParam;
  using H = Host<T>;
  for_each_case(12, [](Draw& draw) {
    const KrylovMethod method = draw.one_of(
        std::array<KrylovMethod, 3>{KrylovMethod::Gmres, KrylovMethod::Cg, KrylovMethod::Bicgstab});
    const Pattern pattern = draw_pattern(draw);
    const int exponent = draw.exponent<H>() / 4;
    const auto a = draw_matrix<H>(draw, pattern, true, exponent);
    auto b = oracle::random_vector<H>(a.rows(), draw.seed());
    const bool special = draw.one_in(4);
    if (special) draw.sprinkle(b);
    const SolveOptions options{solvers::tolerance<T>, 400, 3 + draw.size(30)};
    const Layout layout = draw.layout();
    const auto preconditioner = draw.below(3);
    SCOPED_TRACE(text(solvers::name_of(method), ", preconditioner ", preconditioner, ", ",
                      pattern.name, ", scale 2^", exponent, ", ", layout));
    const auto solve_with = [&](const auto& inverse) {
      const auto outcome = solvers::solve<T>(method, a, b, options, inverse, {}, layout);
      EXPECT_TRUE(all_finite(outcome.x));
      const bool converged = outcome.status == SolveStatus::Converged;
      EXPECT_TRUE(converged ? all_finite(b) : special) << outcome;
    };
    const auto A = upload<T>(a);
    on_every_path([&] {
      if (preconditioner == 0) return solve_with(Identity{});
      if (preconditioner == 1) return solve_with(DiagonalPreconditioner<T>(Exec(), A));
      ParIlu<T> ilu(Exec(), A, {.hermitian = method == KrylovMethod::Cg});
      ASSERT_EQ(ilu.factor(Exec(), A).status, IluStatus::Ok);
      solve_with(ilu);
    });
  });
}

TYPED_TEST(Properties, MatrixMarketRoundTrip) {
  using T = TypeParam;
  const ScratchDirectory directory;
  const std::string path = directory.path("a.mtx");
  for_each_case(8, [&](Draw& draw) {
    const int exponent = draw.exponent<Host<T>>();
    auto a = oracle::canonical(draw_matrix<Host<T>>(draw, draw_pattern(draw), false, exponent));
    draw.sprinkle(a.values);
    write_matrix_market(Exec(), path, upload<T>(a));
    const auto found = download(read_matrix_market<T>(Exec(), path));
    EXPECT_EQ(found.row_map, a.row_map);
    EXPECT_EQ(found.entries, a.entries);
    EXPECT_TRUE(same_bits(found.values, a.values));

    write_matrix_market(Exec(), path, DeviceVector<T>(a.values, draw.layout()).view());
    EXPECT_TRUE(same_bits(to_host(read_matrix_market_vector<T>(Exec(), path)), a.values));
  });
}

}  // namespace
}  // namespace gabbro::test
