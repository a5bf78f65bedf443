// ParIlu when it is given new values on the pattern that it has factored.
#include <gabbro/workspace.hpp>
#include <support/ilu_checks.hpp>

namespace gabbro::test {
namespace {

GABBRO_SCALAR_SUITE(ParIluRefactor);

template <class T>
ParIlu<T> factored(const HostCsr<T>& a, const FactorOptions& options = {}) {
  const auto A = upload<T>(a);
  ParIlu<T> ilu(Exec(), A);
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
        const IluReport report =
            ilu.factor(Exec(), upload<T>(a), {.max_sweeps = sweeps, .warm_start = true});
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
        const IluReport report =
            ilu.factor(Exec(), upload<T>(a), {.max_sweeps = sweeps, .warm_start = true});
        EXPECT_EQ(report.status, IluStatus::NonFinite) << report;
        EXPECT_EQ(report.row, 37);
      }
    }
  }
}

#ifdef KOKKOS_ENABLE_CUDA
// Sweeps alternate between two buffers, and a graph knows the address of just one.
void expect_graph_follows_factors(const Exec& exec, const Pattern& pattern, int first_sweeps) {
  using T = AnyScalar;
  int seed = 1;
  ParIlu<T> ilu = factored<T>(dominant<Host<T>>(pattern, seed), {.max_sweeps = first_sweeps});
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
      {.max_sweeps = 1},
      {.max_sweeps = 2},
      {.max_sweeps = 0},
      {.max_sweeps = 3},
      {.max_sweeps = 20, .tolerance = 1e-4},
      {.max_sweeps = 21, .tolerance = 1e-4},
      {.max_sweeps = 1, .warm_start = true},
      {.max_sweeps = 2, .warm_start = true},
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
    for (const int first_sweeps : {2, 3}) expect_graph_follows_factors(exec, pattern, first_sweeps);
  }
  release_workspace(exec);
}
#endif

}  // namespace
}  // namespace gabbro::test
