// ParIlu as a Preconditioner of Kokkos Kernels.
#include <gabbro/kokkos_kernels.hpp>
#include <gabbro/laplacian.hpp>
#include <support/crs_matrices.hpp>

#include <KokkosSparse_gmres.hpp>

namespace gabbro::test {
namespace {

GABBRO_SCALAR_SUITE(KokkosKernelsAdapter);

TYPED_TEST(KokkosKernelsAdapter, HonoursAlphaAndBeta) {
  using T = TypeParam;
  using H = Host<T>;
  const auto A = upload_crs<T>(dominant<H>(stencil(5, 4, 3)));
  ParIluPreconditioner adapter(A, {.fill = 1});
  adapter.compute();
  const KokkosSparse::Experimental::Preconditioner<kk::Crs<T, CrsOffset>>& base = adapter;
  ParIlu<T> ilu(Exec(), A, {.fill = 1});
  ASSERT_EQ(ilu.factor(Exec(), A).status, IluStatus::Ok);

  const auto b = oracle::random_vector<H>(A.numRows(), 1);
  const auto solution = run_apply(ilu, b);
  for (const H alpha : {H(0), H(1), scalar<H>(0.29, -0.86)}) {
    for (const H beta : {H(0), H(1), scalar<H>(-0.48, 0.5)}) {
      SCOPED_TRACE(text("alpha ", alpha, ", beta ", beta));
      std::vector<H> expected(b.size());
      for (std::size_t i = 0; i < b.size(); ++i) expected[i] = alpha * solution[i] + beta * b[i];
      const auto x = to_device<T>(b);
      const auto y = to_device<T>(beta == H(0) ? std::vector(b.size(), not_a_number<H>()) : b);
      for (const auto& output : {y, x}) {
        base.apply(x, output, "N", T(alpha), T(beta));
        EXPECT_LE(oracle::distance(to_host(output), expected), 8 * eps<T>);
      }
    }
  }
}

TEST(KokkosKernelsAdapterStages, FollowTheValuesOfA) {
  using T = AnyScalar;
  const auto A = upload_crs<T>(nonzeros_of<T>({{2, 0}, {0, 4}}));
  const auto x = to_device<T>({8, 8});
  const auto y = to_device<T>({0, 0});
  ParIluPreconditioner adapter(A);
  const auto apply = [&] { adapter.apply(x, y); };
  EXPECT_FALSE(adapter.isInitialized());
  adapter.initialize();
  EXPECT_TRUE(adapter.isInitialized());
  EXPECT_TRUE(throws<std::logic_error>(apply, {"compute"}));

  adapter.compute();
  apply();
  EXPECT_TRUE(throws([&] { adapter.apply(x, y, "T"); }, {"mode"}));
  EXPECT_TRUE(throws([&] { adapter.apply(to_device<T>({1}), y, "N", 2, 3); }, {"length 1"}));
  EXPECT_EQ(to_host(y), (std::vector<Host<T>>{4, 2}));

  Kokkos::deep_copy(A.values, T(0));
  EXPECT_TRUE(throws<std::runtime_error>([&] { adapter.compute(); }, {"row 0"}));
  EXPECT_EQ(adapter.report()->status, IluStatus::ZeroPivot);
  EXPECT_TRUE(throws<std::logic_error>(apply, {"compute"}));

  Kokkos::deep_copy(A.values, T(8));
  adapter.compute();
  apply();
  EXPECT_EQ(to_host(y), (std::vector<Host<T>>{1, 1}));
}

TEST(KokkosKernelsAdapterStages, ForgetASuccessOnceComputeThrows) {
  using T = AnyScalar;
  const auto A = upload_crs<T>(nonzeros_of<T>({{2, 1}, {1, 4}}));
  ParIluPreconditioner adapter(A, {.hermitian = true});
  adapter.compute();
  EXPECT_TRUE(adapter.isComputed());
  Kokkos::deep_copy(Kokkos::subview(A.values, 1), T(-1));
  EXPECT_TRUE(throws([&] { adapter.compute(); }, {"hermitian"}));
  EXPECT_FALSE(adapter.isComputed());
}

// At each restart, gmres calls apply with beta = 1.
TEST(KokkosKernelsGmres, RestartsAndConvergesSoonerWithParIlu) {
  using T = AnyScalar;
  constexpr int restart = 5;
  const auto tolerance = static_cast<Real<T>>(std::sqrt(eps<T>));
  const auto a = download(laplace2d<T>(Exec(), 24));
  const auto rhs = oracle::random_vector<Host<T>>(a.rows(), 1);
  auto A = upload_crs<T>(a);
  const auto iterations = [&](ParIluPreconditioner<decltype(A)>* preconditioner) {
    Kokkos::View<T*, kk::Device> b = to_device<T>(rhs);
    Kokkos::View<T*, kk::Device> x("x", a.rows());
    kk::Handle<T, CrsOffset> handle;
    handle.create_gmres_handle(restart, tolerance, 1000);
    KokkosSparse::Experimental::gmres(&handle, A, b, x, preconditioner);
    EXPECT_LE(oracle::relative_residual(a, rhs, to_host(x)), 1.1 * tolerance);
    return handle.get_gmres_handle()->get_num_iters();
  };
  ParIluPreconditioner adapter(A, {.fill = 1});
  adapter.compute();
  const int preconditioned = iterations(&adapter);
  EXPECT_GT(preconditioned, restart);
  EXPECT_LT(4 * preconditioned, iterations(nullptr));
}

}  // namespace
}  // namespace gabbro::test
