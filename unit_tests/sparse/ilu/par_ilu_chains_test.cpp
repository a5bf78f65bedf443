// Exact work on triangles that are nearly as deep as they have rows.
#include <support/ilu_checks.hpp>
#include <support/recorders.hpp>

namespace gabbro::test {
namespace {

constexpr int least = tuning::chain_least_depth;

/// How many of the two triangles an exact `apply` takes as chains.
template <class T>
int chains_in(const Pattern& pattern) {
  const auto a = dominant<Host<T>>(pattern);
  const auto A = upload<T>(a);
  ParIlu<T> ilu(Exec(), A);
  EXPECT_EQ(ilu.factor(Exec(), A, exactly).status, IluStatus::Ok);
  const HostFactors<T> reference = oracle::ilu0(a);
  EXPECT_LT(oracle::distance(factors_of(ilu), reference), oracle::ilu_limit<T>);

  const auto b = oracle::random_vector<Host<T>>(a.rows(), 5);
  Values<T> x;
  const auto kernels = kernels_of([&] { x = run_apply(ilu, b); });
  EXPECT_LT(oracle::distance(x, oracle::solve(reference, b)), oracle::ilu_limit<T>);
  return static_cast<int>(std::ranges::count(kernels, "gabbro::ilu::substitute_chain"));
}

int on_a_device(int chains) { return impl::uses_device<Exec>() ? chains : 0; }

GABBRO_SCALAR_SUITE(ParIluChains);

TYPED_TEST(ParIluChains, AreFoundInEitherTriangle) {
  on_every_path([] {
    EXPECT_EQ(chains_in<TypeParam>(band(least - 1, 1, 1)), 0);
    EXPECT_EQ(chains_in<TypeParam>(band(least, 1, 1)), on_a_device(2));
    EXPECT_EQ(chains_in<TypeParam>(band(least + 1, 2, 0)), on_a_device(1));
    EXPECT_EQ(chains_in<TypeParam>(band(least + 33, 0, 3)), on_a_device(1));
    EXPECT_EQ(chains_in<TypeParam>(stencil(3, least, 1)), on_a_device(2));
  });
}

TEST(ParIluChainsCost, ACombIsAChain) {
  Pattern comb = band(3 * least + 3, 0, 0);
  for (int i = 5; i < std::ssize(comb.rows); i += 3) comb.rows[i].insert({i - 3, i - 2, i - 1});
  on_every_path([&] { EXPECT_EQ(chains_in<AnyScalar>(comb), on_a_device(1)); });
}

TEST(ParIluChainsCost, AMeshIsNoChainHoweverLongItsLines) {
  on_every_path([] {
    EXPECT_EQ(chains_in<AnyScalar>(stencil(least + 9, 2 * tuning::chain_rows_per_level, 1)), 0);
  });
}

TYPED_TEST(ParIluChains, TakeRowsOfAnyLengthAndReach) {
  Pattern far = scattered("far", 1100, 900, [](int i) { return i % 5; });
  for (int i = 1; i < 1100; ++i) {
    far.rows[i].insert(i - 1);
    far.rows[i - 1].insert(i);
  }
  for (const Pattern& pattern :
       {far, band(least + 7, 13, 9), band(least + 7, 35, 37), arrow(1100, 1099), arrow(600, 3)}) {
    SCOPED_TRACE(pattern.name);
    on_every_path([&] { EXPECT_EQ(chains_in<TypeParam>(pattern), on_a_device(2)); });
  }
  expect_exact_factors<TypeParam>(positive_definite<Host<TypeParam>>(arrow(least + 7, least)),
                                  until_converged, {.hermitian = true});
}

TYPED_TEST(ParIluChains, KeepEachVectorAndEachNanApart) {
  using T = TypeParam;
  constexpr int n = least + 40;
  const auto a = dominant<Host<T>>(band(n, 1, 0));
  auto b = random_input<T>(n, 3);
  std::memset(static_cast<void*>(&b(300, 1)), 0xff, sizeof(Host<T>));
  on_every_path([&] {
    ParIlu<T> ilu(Exec(), upload<T>(a));
    ASSERT_EQ(ilu.factor(Exec(), upload<T>(a), exactly).status, IluStatus::Ok);
    const DeviceMatrix<T> X(b, Layout::Row);
    ilu.apply(Exec(), X.view(), X.view());
    const HostMatrix<T> x = X.read();
    for (int i = 0; i < n; ++i) ASSERT_EQ(is_nan(x(i, 1)), i >= 300) << i;
    const auto last = [&](const HostMatrix<T>& of) {
      return Values<T>(of.values.end() - n, of.values.end());
    };
    EXPECT_LT(oracle::distance(last(x), oracle::solve(oracle::ilu0(a), last(b))),
              oracle::ilu_limit<T>);
  });
}

TYPED_TEST(ParIluChains, DivideByAPivotWithoutAReciprocal) {
  using T = TypeParam;
  const Host<T> tiny = 64 * std::numeric_limits<Real<T>>::denorm_min();
  HostCsr<T> a;
  for (int i = 0; i < least; ++i) {
    a.add(i, tiny);
    if (i + 1 < least) a.add(i + 1, -tiny);
    a.end_row();
  }
  on_every_path([&] {
    ParIlu<T> ilu(Exec(), upload<T>(a));
    ASSERT_EQ(ilu.factor(Exec(), upload<T>(a), exactly).status, IluStatus::Ok);
    EXPECT_EQ(run_apply(ilu, Values<T>(least, tiny)).front(), Host<T>(least));
  });
}

}  // namespace

TYPED_TEST(Small, ParIluChain) {
  EXPECT_EQ(chains_in<TypeParam>(band(least + 5, 3, 2)), on_a_device(2));
}

}  // namespace gabbro::test
