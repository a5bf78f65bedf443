// ParIlu's `apply`, by Jacobi sweeps and exactly.
#include <gabbro/laplacian.hpp>
#include <support/ilu_checks.hpp>
#include <support/recorders.hpp>

namespace gabbro::test {
namespace {

GABBRO_SCALAR_SUITE(ParIluApply);

/// Without sweeps, `apply` is exact.
template <class T>
ParIlu<T> factored(const HostCsr<T>& a, int apply_sweeps) {
  ParIlu<T> ilu(Exec(), upload<T>(a),
                {.apply_sweeps = apply_sweeps, .exact_apply = apply_sweeps == 0});
  EXPECT_EQ(ilu.factor(Exec(), upload<T>(a)).status, IluStatus::Ok);  // both copies of A are gone
  return ilu;
}

template <class T>
double apply_error(const HostCsr<T>& a, int apply_sweeps) {
  const ParIlu<T> ilu = factored<T>(a, apply_sweeps);
  const auto b = oracle::random_vector<Host<T>>(a.rows(), 5);
  return oracle::distance(run_apply(ilu, b), oracle::solve(factors_of(ilu), b));
}

TYPED_TEST(ParIluApply, ManySweepsSolveExactly) {
  for (const Pattern& pattern : patterns_of_every_kind()) {
    SCOPED_TRACE(pattern.name);
    const auto a = dominant<Host<TypeParam>>(pattern);
    on_every_path([&] {
      EXPECT_LT(apply_error<TypeParam>(a, 40), oracle::ilu_limit<TypeParam>);
      EXPECT_LT(apply_error<TypeParam>(a, 41), oracle::ilu_limit<TypeParam>);
    });
  }
}

TYPED_TEST(ParIluApply, EachSweepComesCloser) {
  const auto a = dominant<Host<TypeParam>>(mixed_rows(230));
  double previous = 1;
  for (int sweeps = 1; sweeps <= 4; ++sweeps) {
    const double error = apply_error<TypeParam>(a, sweeps);
    EXPECT_LT(error, previous) << sweeps << " sweeps";
    previous = error;
  }
  EXPECT_LT(apply_error<TypeParam>(dominant<Host<TypeParam>>(band(40, 0, 0)), 1),
            8 * eps<TypeParam>);
}

TYPED_TEST(ParIluApply, IsOneLinearOperator) {
  using H = Host<TypeParam>;
  const auto a = dominant<H>(mixed_rows(230));
  const auto combine = [](std::vector<H> x, const std::vector<H>& y) {
    for (std::size_t i = 0; i < x.size(); ++i) x[i] += scalar<H>(-2, 0.5) * y[i];
    return x;
  };
  const auto u = oracle::random_vector<H>(a.rows(), 1);
  const auto v = oracle::random_vector<H>(a.rows(), 2);
  on_every_path([&] {
    for (const int sweeps : {0, 1, 2, 3}) {
      const auto ilu = factored<TypeParam>(a, sweeps);
      const auto first = run_apply(ilu, u);
      EXPECT_LT(oracle::distance(run_apply(ilu, combine(u, v)), combine(first, run_apply(ilu, v))),
                16 * eps<H>);
      run_apply(ilu, std::vector<H>(a.rows(), not_a_number<H>()));
      EXPECT_TRUE(same_bits(run_apply(ilu, u), first)) << "an earlier call left a trace";
    }
  });
}

TYPED_TEST(ParIluApply, InPlaceAndStrided) {
  using T = TypeParam;
  const auto a = dominant<Host<T>>(mixed_rows(230));
  const auto b = oracle::random_vector<Host<T>>(a.rows(), 1);
  on_every_path([&] {
    for (const int sweeps : {0, 1, 2, 3, 4}) {
      const auto ilu = factored<T>(a, sweeps);
      const auto expected = run_apply(ilu, b);
      for (const Layout layout : {Layout::Column, Layout::Misaligned, Layout::Strided}) {
        SCOPED_TRACE(text(sweeps, " sweeps, ", layout));
        EXPECT_LT(oracle::distance(run_apply(ilu, b, layout), expected), 4 * eps<T>);
        const DeviceVector<T> x(b, layout);
        ilu.apply(Exec(), StridedView<const T*>(x.view()), x.view());
        EXPECT_LT(oracle::distance(x.read(), expected), 4 * eps<T>);
      }
    }
  });
}

template <class T>
void expect_each_column_applied(const ParIlu<T>& ilu, int rows, int count, Layout layout) {
  const auto b = random_input<T>(rows, count);
  const DeviceMatrix<T> B(b, layout);
  const DeviceMatrix<T> X(HostMatrix<T>(rows, count));
  ilu.apply(Exec(), B.view(), X.view());
  ilu.apply(Exec(), B.view(), B.view());
  const HostMatrix<T> x = X.read();
  EXPECT_TRUE(same_bits(B.read().values, x.values));
  const auto column = [&](const HostMatrix<T>& of, Index j) {
    return Values<T>(of.values.begin() + j * rows, of.values.begin() + (j + 1) * rows);
  };
  for (int j = 0; j < count; ++j) {
    EXPECT_LT(oracle::distance(column(x, j), run_apply(ilu, column(b, j))), 4 * eps<T>) << j;
  }
}

TYPED_TEST(ParIluApply, TakesSeveralVectors) {
  using T = TypeParam;
  on_every_path([&] {
    for (const Pattern& pattern : {mixed_rows(230), arrow(2 * tuning::ilu_piece, 7)}) {
      const auto a = dominant<Host<T>>(pattern);
      for (const int sweeps : {0, 2}) {
        SCOPED_TRACE(text(pattern.name, ", ", sweeps, " sweeps"));
        const auto ilu = factored<T>(a, sweeps);
        expect_each_column_applied(ilu, a.rows(), 0, Layout::Column);
        expect_each_column_applied(ilu, a.rows(), tuning::ilu_vectors + 3, Layout::Row);
      }
    }
    const auto a = upload<T>(dominant<Host<T>>(short_rows(90)));
    ParIlu<T> ilu(Exec(), a, {.matching = true});
    ASSERT_EQ(ilu.factor(Exec(), a).status, IluStatus::Ok);
    expect_each_column_applied(ilu, 90, 3, Layout::Padded);
    const auto all = DeviceMatrix<T>(HostMatrix<T>(90, 3));
    const auto columns = [&](int first, int end) {
      return Kokkos::subview(all.view(), Kokkos::ALL, std::pair(first, end));
    };
    EXPECT_TRUE(throws([&] { ilu.apply(Exec(), columns(0, 2), columns(1, 3)); }, {"overlaps"}));
    EXPECT_TRUE(throws([&] { ilu.apply(Exec(), columns(0, 2), columns(2, 3)); },
                       {"X is 90 x 1", "B is 90 x 2"}));
  });
}

TYPED_TEST(ParIluApply, TakesSeveralVectorsOfALargeMesh) {
  using T = TypeParam;
  const auto a =
      laplace2d<T>(Exec(), 2 + static_cast<int>(std::sqrt(tuning::ilu_paired_sweep_rows)));
  on_every_path([&] {
    ParIlu<T> ilu(Exec(), a, {.hermitian = true});
    ASSERT_EQ(ilu.factor(Exec(), a).apply_sweeps, 2);
    expect_each_column_applied(ilu, a.rows, 2, Layout::Column);
  });
}

TYPED_TEST(ParIluApply, ACpusThreadsShareAMesh) {
  using T = TypeParam;
  if (!impl::uses_simd<Exec>() || Exec().concurrency() < 2)
    GTEST_SKIP() << "it takes two threads of a CPU";
  for (const Pattern& pattern : {stencil(61, 67, 13), stencil(4500, 14, 1), stencil(500, 300, 1)}) {
    const auto a = dominant<Host<T>>(pattern);
    const auto b = oracle::random_vector<Host<T>>(a.rows(), 5);
    ParIlu<T> ilu(Exec(), upload<T>(a));
    Values<T> x;
    const auto kernels = kernels_of([&] {
      EXPECT_EQ(ilu.factor(Exec(), upload<T>(a), {.exact = true}).status, IluStatus::Ok);
      x = run_apply(ilu, b);
    });
    EXPECT_LT(oracle::distance(factors_of(ilu), oracle::ilu0(a)), oracle::ilu_limit<T>);
    EXPECT_LT(oracle::distance(x, oracle::solve(factors_of(ilu), b)), oracle::ilu_limit<T>);
    EXPECT_EQ(std::ranges::count(kernels, "gabbro::ilu::eliminate_exactly"), 1);
    EXPECT_EQ(std::ranges::count(kernels, "gabbro::ilu::substitute"), 2);
  }
}

// Unknowns that have yet to arrive are a NaN with all bits set.
TYPED_TEST(ParIluApply, NoNanStallsAnExactSolve) {
  using H = Host<TypeParam>;
  const auto a = dominant<H>(mixed_rows(230));
  std::vector<H> b(a.rows());
  std::memset(static_cast<void*>(b.data()), 0xff, b.size() * sizeof(H));
  on_every_path([&] {
    for (const H& x : run_apply(factored<TypeParam>(a, 0), b)) ASSERT_TRUE(is_nan(x));
  });
}

}  // namespace

TYPED_TEST(Small, ParIlu) {
  using T = TypeParam;
  for (const Pattern& pattern : patterns_of_every_kind()) {
    SCOPED_TRACE(pattern.name);
    const auto sorted = dominant<Host<T>>(pattern);
    for (const auto& a : {sorted, disordered(sorted, Disorder::DuplicatedAndShuffled)}) {
      const auto [report, factors] = run_ilu<T>(a, fixed_sweeps(2));
      EXPECT_NEAR(report.residual, oracle::residuals(a, factors).on_pattern, 16 * eps<T>);
      EXPECT_LT(oracle::distance(factors, oracle::ilu0(a)), 1e-2);
    }
    const auto guess = run_ilu<T>(sorted, {.max_sweeps = 0});
    EXPECT_NEAR(guess.report.residual, oracle::residuals(sorted, guess.factors).on_pattern,
                16 * eps<T>);
    EXPECT_LT(apply_error<T>(sorted, 3), 0.1);
  }
}

}  // namespace gabbro::test
