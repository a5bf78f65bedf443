// Gabbro on the matrices of Kokkos Kernels, and against its factors.
#include <gabbro/gabbro.hpp>
#include <support/crs_matrices.hpp>
#include <support/recorders.hpp>
#include <support/scratch_directory.hpp>

namespace gabbro::test {
namespace {

/// spiluk is slow to compile, so one scalar stands for all.
using SpilukScalar = std::conditional_t<impl::compiled_for<Exec, Kokkos::complex<double>>,
                                        Kokkos::complex<double>, AnyScalar>;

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

TEST(KokkosKernelsFactors, AreThoseOfSpiluk) {
  using T = SpilukScalar;
  for (const Pattern& pattern : {stencil(7, 6, 5), short_rows(75), mixed_rows(150), arrow(70, 9)}) {
    const auto A = upload_crs<T>(dominant<Host<T>>(pattern));
    for (const int fill : {0, 1, 2}) {
      SCOPED_TRACE(text(pattern.name, ", fill ", fill));
      const HostFactors<T> reference = spiluk_factors(A, fill);
      ParIlu<T> ilu(Exec(), A, {.fill = fill});
      for (const FactorOptions& options : {until_converged, exactly}) {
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

}  // namespace
}  // namespace gabbro::test
