// Gabbro beside Kokkos Kernels: on its matrices, against its factors, and in its gmres.
#include <gabbro/gabbro.hpp>
#include <gabbro/kokkos_kernels.hpp>
#include <support/ilu_checks.hpp>
#include <support/recorders.hpp>
#include <support/scratch_directory.hpp>
#include <support/sparse_systems.hpp>
#include <support/spiluk.hpp>

#include <KokkosSparse_gmres.hpp>

namespace gabbro::test {
namespace {

namespace kk = kokkos_kernels;

GABBRO_SCALAR_SUITE(KokkosKernelsFactors);
GABBRO_SCALAR_SUITE(KokkosKernelsAdapter);

/// Kokkos Kernels is slow to compile, and often comes compiled for these offsets.
using CrsOffset = std::size_t;

template <class T, class Offset = CrsOffset>
kk::Crs<T, Offset> upload_crs(const HostCsr<T>& a) {
  return kk::as_crs(upload<T, Offset>(a));
}

template <class T>
HostCsr<T> download_factor(const CsrMatrix<T, kk::Device, CrsOffset>& a) {
  const auto row_map = to_host(a.row_map);
  return {{row_map.begin(), row_map.end()}, to_host(a.entries), to_host(a.values)};
}

template <class T>
HostFactors<T> spiluk_factors(const kk::Crs<T, CrsOffset>& a, int fill) {
  const auto n = static_cast<std::size_t>(a.numRows());
  kk::Spiluk<T, CrsOffset> spiluk(a.numRows(), fill, n * (n + 1) / 2);
  spiluk.symbolic(a);
  spiluk.numeric(a);
  return {download_factor(spiluk.lower()), download_factor(spiluk.upper())};
}

TYPED_TEST(KokkosKernelsFactors, AreThoseOfSpiluk) {
  using T = TypeParam;
  for (const Pattern& pattern : {stencil(7, 6, 5), short_rows(75), mixed_rows(150), arrow(70, 9)}) {
    const auto A = upload_crs<T>(dominant<Host<T>>(pattern));
    for (const int fill : {0, 1, 2}) {
      SCOPED_TRACE(text(pattern.name, ", fill ", fill));
      const HostFactors<T> reference = spiluk_factors(A, fill);
      ParIlu<T> ilu(Exec(), A, {.fill = fill});
      for (const FactorOptions& options : {until_converged}) {
        EXPECT_EQ(ilu.factor(Exec(), A, options).status, IluStatus::Ok);
        EXPECT_LT(oracle::distance(factors_of(ilu), reference), oracle::ilu_limit<T>);
      }
    }
  }
}

/// A product, a preconditioned solve by each solver, and a file, one after the other.
template <class Sparse>
std::pair<std::vector<Host<AnyScalar>>, std::string> everything_from(const Sparse& A, int n) {
  using T = AnyScalar;
  const Exec exec;
  const auto b = to_device<T>(oracle::random_vector<Host<T>>(n, 1));
  const Kokkos::View<T*, Exec> x("x", n);
  ParIlu<T> ilu(exec, A, {.fill = 1});
  EXPECT_EQ(ilu.factor(exec, A).status, IluStatus::Ok);
  spmv(exec, 1, A, b, 0, x);
  EXPECT_EQ(gmres(exec, A, b, x, ilu, {.tolerance = 1e-4}).status, SolveStatus::Converged);
  const ScratchDirectory directory;
  write_matrix_market(exec, directory.path("a.mtx"), A);
  return {to_host(x), directory.read("a.mtx")};
}

TEST(KokkosKernelsMatrix, GoesWhereACsrMatrixGoes) {
  using T = AnyScalar;
  const auto a = disordered(dominant<Host<T>>(short_rows(75)), Disorder::DuplicatedAndShuffled);
  const auto expected = everything_from(upload<T>(a), a.rows());
  const auto narrow = upload_crs<T, int>(a);
  const auto wide = upload_crs<T, std::size_t>(a);
  using ReadOnly = KokkosSparse::CrsMatrix<const T, const int, kk::Device,
                                           Kokkos::MemoryTraits<Kokkos::Unmanaged>, const int>;
  EXPECT_EQ(everything_from(narrow, a.rows()), expected);
  EXPECT_EQ(everything_from(wide, a.rows()), expected);
  EXPECT_EQ(everything_from(ReadOnly(narrow), a.rows()), expected);
}

TEST(KokkosKernelsMatrix, IsNotCopied) {
  using T = AnyScalar;
  const auto A = upload_crs<T>(dominant<Host<T>>(stencil(5, 4, 3)));
  const Kokkos::View<T*, Exec> x("x", A.numRows());
  const Kokkos::View<T*, Exec> y("y", A.numRows());
  ParIlu<T> ilu(Exec(), A, {.fill = 1});
  const auto use = [&] {
    ilu.analyse(Exec(), A);
    EXPECT_EQ(ilu.factor(Exec(), A).status, IluStatus::Ok);
    spmv(Exec(), 1, A, x, 0, y);
  };
  use();
  EXPECT_EQ(allocations_of(use).labels, std::vector<std::string>());
}

TEST(KokkosKernelsMatrix, MayBeEmpty) {
  const kk::Crs<AnyScalar, CrsOffset> A;
  ParIlu<AnyScalar> ilu(Exec(), A, {.fill = 1});
  EXPECT_EQ(ilu.factor(Exec(), A).status, IluStatus::Ok);
  EXPECT_EQ(ilu.lower(Exec()).rows, 0);
}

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
      std::vector<H> expected;
      for (std::size_t i = 0; i < b.size(); ++i) {
        expected.push_back(alpha * solution[i] + beta * b[i]);
      }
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
  const auto A = upload_crs<T>(nonzeros_of<Host<T>>({{2, 0}, {0, 4}}));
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
    EXPECT_LE(systems::relative_residual(a, rhs, to_host(x)), 1.1 * tolerance);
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
