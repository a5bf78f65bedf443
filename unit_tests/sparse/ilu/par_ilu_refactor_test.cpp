// ParIlu when it is given new values on the pattern that it has factored.
#include <gabbro/workspace.hpp>
#include <support/ilu_checks.hpp>
#include <support/recorders.hpp>

namespace gabbro::test {
namespace {

GABBRO_SCALAR_SUITE(ParIluRefactor);

template <class T>
ParIlu<T> factored(const HostCsr<T>& a, const FactorOptions& options = {},
                   const IluOptions& analysis = {}) {
  const auto A = upload<T>(a);
  ParIlu<T> ilu(Exec(), A, analysis);
  EXPECT_EQ(ilu.factor(Exec(), A, options).status, IluStatus::Ok);
  return ilu;
}

TYPED_TEST(ParIluRefactor, WarmStartFollowsChangedValues) {
  using T = TypeParam;
  for (const Pattern& pattern : patterns_of_every_kind()) {
    const auto a = dominant<Host<T>>(pattern, 2);
    for (const int sweeps : {0, 1, 2, 3, 30}) {
      SCOPED_TRACE(text(pattern.name, ", ", sweeps, " sweeps"));
      on_every_path([&] {
        ParIlu<T> ilu = factored<T>(dominant<Host<T>>(pattern, 1));
        const IluReport report = ilu.factor(Exec(), upload<T>(a), warm_sweeps(sweeps));
        const HostFactors<T> factors = factors_of(ilu);
        EXPECT_EQ(report.status, IluStatus::Ok) << report;
        EXPECT_NEAR(report.residual, oracle::residuals(a, factors).on_pattern, 16 * eps<T>);
        if (sweeps < 30) return;
        EXPECT_LT(oracle::distance(factors, oracle::ilu0(a)), oracle::ilu_limit<T>);
      });
    }
  }
}

// Without a sweep the old factors stay finite, and only the residual meets the NaN.
TYPED_TEST(ParIluRefactor, WarmStartReportsANanInTheNewValues) {
  using T = TypeParam;
  for (const Pattern& pattern : patterns_of_every_kind()) {
    const auto clean = dominant<Host<T>>(pattern);
    for (const int p : {clean.row_map[37], clean.row_map[38] - 1}) {
      auto a = clean;
      a.values[p] = not_a_number<Host<T>>();
      for (const int sweeps : {0, 1, 2}) {
        SCOPED_TRACE(text(pattern.name, ", entry ", p, ", ", sweeps, " sweeps"));
        ParIlu<T> ilu = factored<T>(clean);
        const IluReport report = ilu.factor(Exec(), upload<T>(a), warm_sweeps(sweeps));
        EXPECT_EQ(report.status, IluStatus::NonFinite) << report;
        EXPECT_EQ(report.row, 37);
      }
    }
  }
}

TYPED_TEST(ParIluRefactor, WarmStartSavesSweeps) {
  using T = TypeParam;
  for (const bool hermitian : {false, true}) {
    auto a = positive_definite<Host<T>>(stencil(9, 7, 3));
    ParIlu<T> ilu = factored<T>(a, {.tolerance = 1e-6}, {.hermitian = hermitian});
    for (auto& value : a.values) value *= Real<T>(1 + 1e-4);
    const auto A = upload<T>(a);
    const IluReport warm = ilu.factor(Exec(), A, {.tolerance = 1e-6, .warm_start = true});
    EXPECT_LE(warm.residual, 1e-6);
    EXPECT_GT(warm.sweeps, 0);
    EXPECT_LT(warm.sweeps, ilu.factor(Exec(), A, {.tolerance = 1e-6}).sweeps);
  }
}

TYPED_TEST(ParIluRefactor, NewValuesNeedNoAllocationOrAnalysis) {
  using T = TypeParam;
  const Pattern pattern = mixed_rows(230);
  const auto A = upload<T>(positive_definite<Host<T>>(pattern, 2));
  const DeviceVector<T> x(oracle::random_vector<Host<T>>(A.rows, 1));
  on_every_path([&] {
    for (const bool hermitian : {false, true}) {
      release_workspace();
      ParIlu<T> ilu =
          factored<T>(positive_definite<Host<T>>(pattern, 1), {}, {.hermitian = hermitian});
      const auto in_every_mode = [&] {
        for (const FactorOptions& options :
             {warm_sweeps(1), exactly, {.shift = 1, .damping = 0.1}}) {
          EXPECT_EQ(ilu.factor(Exec(), A, options).status, IluStatus::Ok);
          ilu.apply(Exec(), x.view(), x.view());
        }
      };
      EXPECT_EQ(allocations_of(in_every_mode, "gabbro").labels, std::vector<std::string>{});
      for (const std::string& kernel : kernels_of(in_every_mode)) {
        EXPECT_NE(kernel, "gabbro::ilu::summarize");
        EXPECT_NE(kernel, "gabbro::ilu::release_rows");
      }
    }
  });
}

#ifdef KOKKOS_ENABLE_CUDA
// Sweeps alternate between two buffers, and a graph knows the address of just one.
void expect_graph_follows_factors(const Exec& exec, const Pattern& pattern, int first_sweeps,
                                  const IluOptions& analysis) {
  using T = AnyScalar;
  int seed = 1;
  ParIlu<T> ilu =
      factored<T>(dominant<Host<T>>(pattern, seed), fixed_sweeps(first_sweeps), analysis);
  const auto rhs = oracle::random_vector<Host<T>>(std::ssize(pattern.rows), 1);
  const DeviceVector<T> b(rhs);
  const DeviceVector<T> x(rhs);
  ilu.apply(exec, b.view(), x.view());  // allocates the workspace

  cudaGraph_t graph = nullptr;
  ASSERT_EQ(cudaStreamBeginCapture(exec.cuda_stream(), cudaStreamCaptureModeGlobal), cudaSuccess);
  EXPECT_NO_THROW(ilu.apply(exec, b.view(), x.view()));
  ASSERT_EQ(cudaStreamEndCapture(exec.cuda_stream(), &graph), cudaSuccess);
  cudaGraphExec_t replay = nullptr;
  ASSERT_EQ(cudaGraphInstantiateWithFlags(&replay, graph, 0), cudaSuccess);

  const std::vector<FactorOptions> series{
      fixed_sweeps(1),
      fixed_sweeps(2),
      {.max_sweeps = 0},
      fixed_sweeps(3),
      exactly,
      {.max_sweeps = 20, .tolerance = 1e-4},
      {.max_sweeps = 21, .tolerance = 1e-4},
      warm_sweeps(1),
      warm_sweeps(2),
      {.max_sweeps = 20, .tolerance = 1e-4, .warm_start = true}};
  for (const FactorOptions& options : series) {
    const auto A = upload<T>(dominant<Host<T>>(pattern, ++seed));
    SCOPED_TRACE(text(pattern.name, ", factorization ", seed));
    const auto before = x.read();
    EXPECT_EQ(ilu.factor(exec, A, options).status, IluStatus::Ok);
    EXPECT_EQ(cudaGraphLaunch(replay, exec.cuda_stream()), cudaSuccess);
    EXPECT_FALSE(same_bits(x.read(), before));
    EXPECT_TRUE(same_bits(x.read(), run_apply(ilu, rhs)));
  }
  cudaGraphExecDestroy(replay);
  cudaGraphDestroy(graph);
}

TEST(ParIluGraph, ReplaysWithTheNewFactors) {
  const Exec exec = Kokkos::Experimental::partition_space(Exec(), std::vector<int>(1, 1))[0];
  for (const Pattern& pattern : {stencil(9, 7, 3), mixed_rows(230)}) {
    for (const int first_sweeps : {2, 3}) {
      expect_graph_follows_factors(exec, pattern, first_sweeps, {.apply_sweeps = 3});
      expect_graph_follows_factors(exec, pattern, first_sweeps, {.exact_apply = true});
    }
  }
  release_workspace(exec);
}
#endif

}  // namespace
}  // namespace gabbro::test
