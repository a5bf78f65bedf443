// ParIlu's defaults, or else its advice, must solve real problems.
#include <gabbro/krylov.hpp>
#include <gabbro/laplacian.hpp>
#include <gabbro/sparse.hpp>
#include <support/ilu_checks.hpp>

namespace gabbro::test {
namespace {

GABBRO_SCALAR_SUITE(ParIluProblems);

struct Attempt {
  IluReport factored;
  SolveReport solved;
};

/// Solves for A times ones: by cg with Hermitian factors, and else by GMRES(50).
template <class T>
Attempt solve_for_ones(const HostCsr<T>& a, int max_iterations, bool hermitian = false,
                       const FactorOptions& options = {}) {
  const auto A = upload<T>(a);
  const auto b = to_device<T>(std::vector<Host<T>>(A.rows));
  const auto x = to_device<T>(std::vector<Host<T>>(A.rows));
  spmv(Exec(), 1, A, to_device<T>(std::vector<Host<T>>(A.rows, 1)), 0, b);
  ParIlu<T> ilu(Exec(), A, {.hermitian = hermitian});
  const IluReport factored = ilu.factor(Exec(), A, options);
  if (factored.status != IluStatus::Ok) return {factored, {.status = SolveStatus::Breakdown}};
  const SolveOptions limits{.max_iterations = max_iterations};
  return {factored,
          hermitian ? cg(Exec(), A, b, x, ilu, limits) : gmres(Exec(), A, b, x, ilu, limits)};
}

template <class T>
Attempt solve_public(const std::string& name, int max_iterations, bool hermitian = false,
                     const FactorOptions& options = {}) {
  return solve_for_ones<T>(read_test_matrix<T>(name), max_iterations, hermitian, options);
}

void expect_solved(const Attempt& attempt) {
  EXPECT_EQ(attempt.solved.status, SolveStatus::Converged)
      << attempt.factored << ' ' << attempt.solved;
}

#define GABBRO_SKIP_IN_FLOAT()                \
  if (std::is_same_v<Real<TypeParam>, float>) \
  GTEST_SKIP() << "these iteration counts are those of double precision"

// It is positive definite, but its exact incomplete factors are not.
TYPED_TEST(ParIluProblems, AdviceSolvesANearlyIncompressibleSolid) {
  using T = TypeParam;
  GABBRO_SKIP_IN_FLOAT();
  const HostCsr<T> a = download(elasticity3d<T>(Exec(), 4, 0.499));
  on_every_path([&] {
    for (const bool hermitian : {false, true}) {
      EXPECT_TRUE(mentions(text(solve_for_ones<T>(a, 1, hermitian).factored),
                           {"diverged", "row", "unstable too", "shift"}));
    }
    expect_solved(solve_for_ones<T>(a, 300, true, {.shift = 0.25}));
  });
}

// The counts are those of GMRES(50) with the exact factors.
TYPED_TEST(ParIluProblems, SolvesPublicMatricesAlmostAsExactFactorsDo) {
  GABBRO_SKIP_WITHOUT_DATA();
  GABBRO_SKIP_IN_FLOAT();
  const auto expect_near = [](const std::string& name, int count) {
    SCOPED_TRACE(name);
    const Attempt attempt = solve_public<TypeParam>(name, count + count / 2 + 5);
    expect_solved(attempt);
    EXPECT_LE(attempt.factored.residual, FactorOptions{}.tolerance);
  };
  if (is_complex<TypeParam>) return on_every_path([&] { expect_near("mhd1280b", 4); });
  expect_near("Trefethen_2000", 5);
  expect_near("sherman5", 30);
  expect_near("nos5", 41);
  expect_near("orsirr_1", 53);
  expect_near("ani4", 71);
  expect_near("add20", 148);
  expect_near("memplus", 404);
  const auto orsirr = read_test_matrix<TypeParam>("orsirr_1");
  on_every_path([&] {
    EXPECT_TRUE(mentions(text(run_ilu<TypeParam>(orsirr, {}).report), {"exact triangular solves"}));
  });
}

TYPED_TEST(ParIluProblems, AdviceSolvesHardMatrices) {
  using T = TypeParam;
  GABBRO_SKIP_WITHOUT_DATA();
  GABBRO_SKIP_IN_FLOAT();
  if (is_complex<T>) GTEST_SKIP() << "these matrices are real, and slow to solve";
  expect_solved(solve_public<T>("1138_bus", 300, true));
  EXPECT_TRUE(mentions(text(solve_public<T>("bcsstk13", 1).factored),
                       {"diverged", "row", "unstable too", "shift"}));
  EXPECT_TRUE(mentions(text(solve_public<T>("bcsstk13", 1, true).factored), {"shift"}));
  expect_solved(solve_public<T>("bcsstk13", 1000, true, {.shift = 0.25}));
  expect_solved(solve_public<T>("e05r0500", 2000));
}

#undef GABBRO_SKIP_IN_FLOAT

}  // namespace
}  // namespace gabbro::test
