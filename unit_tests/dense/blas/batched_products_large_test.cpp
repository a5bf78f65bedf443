// Batched rank-k updates at sizes that a host BLAS would take too long over. A and B are outer
// products of small integers, so that each entry of the result is exact and has a formula.
#include <gabbro/path.hpp>
#include <gabbro/workspace.hpp>
#include <support/product_checks.hpp>
#include <support/recorders.hpp>

namespace gabbro::test {
namespace {

template <class T>
KOKKOS_FUNCTION T whole(Index re, [[maybe_unused]] Index im) {
  if constexpr (is_complex<T>) {
    return T(static_cast<Real<T>>(re), static_cast<Real<T>>(im));
  } else {
    return static_cast<T>(re);
  }
}

/// Each A is u s^T and each B is v t^T, with real s and t. The lower triangle of C is updated.
/// Without B, the update is the same as with B = A and half of alpha.
template <class T>
struct OuterProducts {
  struct FillInputs {};
  struct FillOutput {};
  struct CountWrong {};

  bool hermitian;
  bool has_b;
  Index n;
  Index k;
  T* a;
  T* b;
  T* c;
  Real<T> nan = not_a_number<Real<T>>();
  T alpha = whole<T>(2, has_b ? -1 : 0);
  Real<T> beta = -3;
  Index s_dot_t = 0;

  static KOKKOS_FUNCTION Index s(Index l) { return 1 + l % 2; }
  [[nodiscard]] KOKKOS_FUNCTION Index t(Index l) const { return has_b ? l % 3 : s(l); }
  static KOKKOS_FUNCTION T u(Index member, Index i) {
    return whole<T>((i + 3 * member) % 13 - 6, (i + member) % 5 - 2);
  }
  [[nodiscard]] KOKKOS_FUNCTION T v(Index member, Index i) const {
    if (!has_b) return u(member, i);
    return whole<T>((2 * i + member) % 11 - 5, (i + 2 * member) % 7 - 3);
  }

  [[nodiscard]] KOKKOS_FUNCTION T old_c(Index member, Index i, Index j) const {
    return whole<T>((i + 2 * j + member) % 9, hermitian && i == j ? 0 : j % 3);
  }
  [[nodiscard]] KOKKOS_FUNCTION T w(Index member, Index i, Index j) const {
    return alpha * whole<T>(s_dot_t, 0) * u(member, i) *
           impl::conjugate_if(hermitian, v(member, j));
  }

  KOKKOS_FUNCTION void operator()(FillInputs /*tag*/, Index p) const {
    a[p] = u(p / n / k, p % n) * whole<T>(s(p / n % k), 0);
    b[p] = v(p / n / k, p % n) * whole<T>(t(p / n % k), 0);
  }

  KOKKOS_FUNCTION void operator()(FillOutput /*tag*/, Index p) const {
    c[p] = old_c(p / n / n, p % n, p / n % n);
    if constexpr (is_complex<T>) {
      if (hermitian && p % n == p / n % n) c[p].imag(nan);
    }
  }

  KOKKOS_FUNCTION void operator()(CountWrong /*tag*/, Index p, Index& wrong) const {
    const Index member = p / n / n;
    const Index i = p % n;
    const Index j = p / n % n;
    T expected = old_c(member, i, j);
    if (i >= j) {
      expected = w(member, i, j) + impl::conjugate_if(hermitian, w(member, j, i)) + beta * expected;
    }
    if (!(c[p] == expected)) ++wrong;
  }
};

template <class Tag>
using Range = Kokkos::RangePolicy<Exec, Tag, Kokkos::IndexType<Index>>;

/// Checks every entry of the result and the path that it took. Returns the workspace's bytes.
template <class T>
Index check_update(const BlasProblem& variant, Sizes sizes, const std::string& path) {
  using Data = OuterProducts<T>;
  const Index count = sizes.count;
  const Index n = sizes.n;
  const Index k = sizes.k;
  SCOPED_TRACE(text(variant, ", A is ", count, " x ", n, " x ", k));
  const Kokkos::View<T*, Exec> a("A", count * n * k);
  const Kokkos::View<T*, Exec> b("B", count * n * k);
  const Kokkos::View<T*, Exec> c("C", count * n * n);
  Data data{variant.hermitian, variant.is(Blas::Syr2k), n, k, a.data(), b.data(), c.data()};
  for (Index l = 0; l < k; ++l) data.s_dot_t += Data::s(l) * data.t(l);
  Kokkos::parallel_for(Range<typename Data::FillInputs>(0, count * n * k), data);
  Kokkos::parallel_for(Range<typename Data::FillOutput>(0, count * n * n), data);

  const Kokkos::LayoutStride inputs(count, n * k, n, 1, k, n);
  const StridedView<T***> A(a.data(), inputs);
  const StridedView<T***> B(b.data(), inputs);
  const StridedView<T***> C(c.data(), Kokkos::LayoutStride(count, n * n, n, 1, n, n));
  const ProductBatch<T> flags(variant, Sizes{0, 0, 0},
                              {data.has_b ? std::complex(2.0, -1.0) : 4.0, data.beta});
  const auto call = [&] { flags.call(Exec(), A, B, C); };
  const ScopedPath best(Path::Best);
  release_workspace();
  const Index bytes = allocations_of(call).peak_bytes;
  Index wrong = 0;
  Kokkos::parallel_reduce(Range<typename Data::CountWrong>(0, count * n * n), data, wrong);
  EXPECT_EQ(wrong, 0);
  EXPECT_TRUE(mentions(regions_of(call).at(0), {path}));
  release_workspace();
  return bytes;
}

constexpr std::array updates{plain_syr2k, BlasProblem{Blas::Syr2k, true}, plain_syrk,
                             BlasProblem{Blas::Syrk, true}};
constexpr int cublas_size = tuning::rank_k_vendor;
template <class T>
constexpr Index fold_entries = tuning::product_sums_bytes / Index{sizeof(T)};

/// Checks an update of large members, and that it takes cuBLAS unless Gabbro's tiles are faster.
template <class T>
Index check_large_update(const BlasProblem& variant, int count, int n) {
  const bool tiles_win = (std::is_same_v<T, float> || variant.is(Blas::Syrk)) &&
                         impl::device_of(Exec()).has_fast_mma() &&
                         Index{count} * n * n >= tuning::rank_k_tiled_entries;
  return check_update<T>(variant, {count, n, cublas_size},
                         tiles_win ? own_label() : vendor_label());
}

GABBRO_SCALAR_SUITE(LargeUpdates);

TYPED_TEST(LargeUpdates, TheFormulaHoldsAtASmallSize) {
  for (const BlasProblem& variant : updates) {
    check_update<TypeParam>(variant, {3, 37, 20}, own_label());
  }
}

TYPED_TEST(LargeUpdates, ABatchIsFoldedInTwoPasses) {
  using T = TypeParam;
  if (!has_gpu_blas) GTEST_SKIP() << "this build has no BLAS for a GPU";
  const auto in_one_pass = static_cast<int>(fold_entries<T> / cublas_size / cublas_size);
  for (const BlasProblem& variant : updates) {
    EXPECT_LE(check_large_update<T>(variant, in_one_pass * 3 / 2, cublas_size), workspace_limit);
  }
}

TYPED_TEST(LargeUpdates, AMemberTooLargeToFold) {
  using T = TypeParam;
  if (!has_gpu_blas) GTEST_SKIP() << "this build has no BLAS for a GPU";
  const int n = static_cast<int>(std::sqrt(static_cast<double>(fold_entries<T>))) + 1;
  for (const BlasProblem& variant : updates) {
    EXPECT_LT(check_large_update<T>(variant, 1, n), Index{tuning::product_sums_bytes});
  }
}

TYPED_TEST(LargeUpdates, SomeLeaveCublasOnceTheyFillTheGpu) {
  using T = TypeParam;
  if (!has_gpu_blas) GTEST_SKIP() << "this build has no BLAS for a GPU";
  const auto count = impl::divide_up<int>(tuning::rank_k_tiled_entries, cublas_size * cublas_size);
  for (const BlasProblem& variant : {plain_syr2k, BlasProblem{Blas::Syrk, true}}) {
    check_large_update<T>(variant, count - 1, cublas_size);
    check_large_update<T>(variant, count, cublas_size);
  }
}

TYPED_TEST(Small, BatchFastestProductsThroughWorkspace) {
  using T = TypeParam;
  if (!impl::has_device<Exec>) GTEST_SKIP() << "a CPU packs its operands anyway";
  const int n = on_gpu ? tuning::relayout_side + 1 : tuning::relayout_side_plain + 1;
  const BlasProblem gemm{.routine = Blas::Gemm, .op_b = Op::ConjTrans};
  for (const BlasProblem& variant : {gemm, plain_syrk, transposed_her2k}) {
    const ProductBatch<T> clean(variant, Sizes{2, n, n});
    on_every_path([&] {
      const auto products = on_device(clean.poisoned(), {Layout::BatchFastest});
      EXPECT_EQ(fault_of(clean, products.result()), "");
    });
  }
}

}  // namespace

// The smallest update that is folded, with an edge tile.
TYPED_TEST(Small, FoldedRank2k) {
  if (!has_gpu_blas) GTEST_SKIP() << "this build has no BLAS for a GPU";
  check_update<TypeParam>({Blas::Syr2k, true}, {1, cublas_size + 1, cublas_size}, vendor_label());
}

}  // namespace gabbro::test
