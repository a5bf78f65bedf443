// Every BLAS routine against the oracle: all flags, layouts and factors, and both sides of each
// size at which the method changes. And against the BLAS libraries that are at hand.
#include <gabbro/path.hpp>
#include <support/blas_checks.hpp>

#if GABBRO_HAS_CUBLAS
#include <oracles/cublas_call.hpp>
#endif

namespace gabbro::test {
namespace {

using enum Blas;

constexpr int triangle_leaf = tuning::triangular_leaf;

/// Draws layouts and flags. Each scalar and size gets others, and every run the same.
template <class T>
oracle::Random random_for(Dimensions d) {
  return oracle::Random(((d.m * Index{131} + d.n) * 131 + d.k) * 131 + sizeof(T) + is_complex<T>);
}

template <class T>
void check_all_flags(const Routines& list, Dimensions dimensions) {
  oracle::Random random = random_for<T>(dimensions);
  for (const BlasProblem& variant : variants_of<T>(list)) {
    expect_correct<T>({variant, dimensions}, random_layouts(random));
  }
}

/// For sizes at which all flags would take too long: `count` draws for each routine.
template <class T>
void check_some_flags(const Routines& list, Dimensions dimensions, int count = 2) {
  oracle::Random random = random_for<T>(dimensions);
  for (const Blas routine : list) {
    const std::vector<BlasProblem> variants = variants_of<T>({routine});
    for (int draw = 0; draw < count; ++draw) {
      const BlasProblem& variant = variants[random.below(std::ssize(variants))];
      expect_correct<T>({variant, dimensions}, random_layouts(random));
    }
  }
}

template <class T>
void check_all_orders(const Routines& list, Dimensions dimensions) {
  for (const BlasProblem& variant : variants_of<T>(list)) {
    const BlasCase<T> p(variant, dimensions);
    for (const Layouts layouts : mixed_orders(variant)) expect_correct<T>(p, layouts);
  }
}

GABBRO_SCALAR_SUITE(BlasFlags);

TYPED_TEST(BlasFlags, InEveryMixtureOfRowAndColumnMajor) {
  check_all_orders<TypeParam>(routines(), {37, 19, 11});
}

TYPED_TEST(BlasFlags, InPaddedAndStridedLayouts) {
  for (const BlasProblem& variant : variants_of<TypeParam>(routines())) {
    for (const Layout layout : {Layout::Padded, Layout::Misaligned, Layout::Strided}) {
      expect_correct<TypeParam>({variant, {13, 34, 21}}, {layout});
    }
  }
}

// A matrix of one row or column has both orders at once, and takes the routines for vectors.
TYPED_TEST(BlasFlags, WithAnExtentOfOne) {
  for (const Dimensions dimensions : {Dimensions{1}, {1, 9, 5}, {35, 1, 6}, {6, 35, 1}}) {
    check_all_flags<TypeParam>(routines(), dimensions);
  }
}

TYPED_TEST(BlasFlags, WithEmptySizes) {
  for (const Dimensions dimensions : {Dimensions{0, 3, 2}, {3, 0, 2}, {3, 2, 0}}) {
    check_all_flags<TypeParam>(routines(), dimensions);
  }
}

// What a factor of zero multiplies is NaN here.
TYPED_TEST(BlasFlags, WithFactorsOfZeroAndOne) {
  using H = Host<TypeParam>;
  const H other = scalar<H>(-0.6, 1.1);
  const std::vector<std::pair<H, H>> factors{{0, 0}, {0, 1}, {0, other}, {other, 0}, {1, 1}};
  const Dimensions dimensions{34, 5, 7};
  oracle::Random random = random_for<TypeParam>(dimensions);
  for (const BlasProblem& variant : variants_of<TypeParam>(routines())) {
    for (const auto& [alpha, beta] : factors) {
      expect_correct<TypeParam>({variant, dimensions, alpha, beta}, random_layouts(random));
    }
  }
}

GABBRO_SCALAR_SUITE(BlasSizes);

TYPED_TEST(BlasSizes, ChunksOfVectors) {
  for (const int n : {7, 8, 9, 257, vector_chunk, vector_chunk + 1, 5 * vector_chunk - 1}) {
    check_some_flags<TypeParam>(routines(Swap, Dot), {n});
  }
}

TYPED_TEST(BlasSizes, MatricesTimesVectors) {
  for (const int m : {2, 31, 32, 33, 64, 65, 257}) {
    for (const int k : {3, 33, 130, 600}) check_some_flags<TypeParam>({Gemv, Ger}, {m, k}, 3);
    check_some_flags<TypeParam>({Symv, Trsv}, {m}, 6);
  }
  check_some_flags<TypeParam>(routines(Gemv, Trsv), {600});
}

TYPED_TEST(BlasSizes, EdgesOfTilesAndLeaves) {
  for (const int m : {31, 32, 33, 64, 65, triangle_leaf + 1}) {
    for (const int n : {2, 16, 17, 32, 33, 65}) {
      check_some_flags<TypeParam>(routines(Gemm, Trsm), {m, n});
    }
  }
  for (const int m : {7, triangle_leaf, 2 * triangle_leaf + 1}) {
    for (const int n :
         {tuning::trsv_columns, tuning::trsv_columns + 1, tuning::trsv_most_columns + 1, 129}) {
      check_some_flags<TypeParam>({Trmm, Trsm}, {m, n});
    }
  }
}

// A GPU takes wider tiles once they fill it.
TYPED_TEST(BlasSizes, WideTiles) {
  check_some_flags<TypeParam>({Gemm}, {127, 4224, 3}, 1);
  check_some_flags<TypeParam>({Gemm}, {128, 4096, 3}, 1);
  check_some_flags<TypeParam>({Gemm, Syrk, Syr2k}, {725, 726, 19}, 1);
  check_some_flags<TypeParam>({Symm}, {131, 4096}, 1);
}

TYPED_TEST(BlasSizes, ASymmetricOperandInSeveralParts) {
  if (!on_gpu) GTEST_SKIP() << "only a GPU writes it out";
  const auto order =
      static_cast<int>(std::sqrt(tuning::operand_copy_bytes / sizeof(TypeParam))) + 1;
  check_some_flags<TypeParam>({Symm}, {order, 2}, 1);
}

TYPED_TEST(BlasSizes, LongInnerDimensions) {
  constexpr int least = 4 * tuning::split_depth;
  const Routines list{Gemv, Gemm, Syrk, Syr2k};
  for (const int k : {least - 1, least}) check_some_flags<TypeParam>(list, {5, 3, k});
  check_all_flags<TypeParam>(list, {6, 35, least + 3});
  check_some_flags<TypeParam>(list, {34, 2, 9 * least + 5});
}

TEST(BlasSplitting, EndsWhereThereAreEnoughTeams) {
  const BlasProblem by_rows{.routine = Gemv, .op = Op::Trans};  // eight to a team
  for (const int teams : {tuning::split_teams, tuning::split_teams + 1}) {
    expect_correct<AnyScalar>({by_rows, {8 * teams, 1, 4 * tuning::split_depth}});
  }
}

TYPED_TEST(BlasSizes, CacheBlocksOfTheCpu) {
  using T = TypeParam;
  if (on_gpu) GTEST_SKIP() << "only the CPU's kernels have them";
  constexpr int depth = tuning::host_depth_block;
  constexpr int row_bytes = depth * sizeof(T);
  constexpr int piece = tuning::host_vector_bytes / sizeof(T);
  constexpr int packed_leaf = tuning::host_packed_leaf / (sizeof(T) > sizeof(double) ? 2 : 1);
  for (const int past : {0, 1}) {
    check_some_flags<T>({Gemm, Syrk, Syr2k}, {41, 19, depth + past}, 1);
    check_some_flags<T>({Gemm, Syr2k}, {40, 40, 40 * tuning::host_split_ratio - past}, 1);
    check_some_flags<T>({Gemv, Ger}, {piece + past, 9});
    check_some_flags<T>({Gemv}, {9, 1, piece + past});
    check_some_flags<T>({Trmm, Trsm},
                        {tuning::host_scalar_leaf + past, tuning::host_packed_sides - 1});
    check_some_flags<T>({Trmm, Trsm}, {packed_leaf + past, tuning::host_packed_sides});
  }
  // Each of two threads gets more than one block.
  expect_correct<T>({{Gemm}, {2 * tuning::host_x_bytes_avx512 / row_bytes + 70, 9, depth}});
  expect_correct<T>({{Gemm}, {9, 2 * tuning::host_y_bytes / row_bytes + 70, depth}});
}

// A vendor's symm and syr2k cannot take these mixtures whole.
TYPED_TEST(BlasSizes, HalvedSymmetricProducts) {
  constexpr int whole = tuning::halved_product;
  oracle::Random random(1);
  for (const BlasProblem& variant : variants_of<TypeParam>({Symm, Syr2k})) {
    const auto either = [&] { return random.below(2) == 0 ? Layout::Column : Layout::Row; };
    expect_correct<TypeParam>({variant, {whole + 1, 6}}, {either(), Layout::Column, Layout::Row});
    expect_correct<TypeParam>({variant, {whole + 1, 6}}, {Layout::Column, Layout::Row, either()});
  }
  for (const int order : {whole, 2 * whole + 3}) {
    for (const Blas routine : {Symm, Syr2k}) {
      expect_correct<TypeParam>({{routine, true}, {order, 6}},
                                {Layout::Column, Layout::Row, Layout::Column});
    }
  }
}

// Substitution leaves a small residual whatever the condition. A product with an inverse does not.
TYPED_TEST(BlasSizes, IllConditionedTriangles) {
  for (const BlasProblem& variant : variants_of<TypeParam>({Trsv, Trsm})) {
    if (variant.op != Op::NoTrans) continue;
    BlasCase<TypeParam> p(variant, {64, 20});
    for (Index j = 0; j < p.k; ++j) {
      for (Index i = 0; i < p.k; ++i) p.a(i, j) *= Real<TypeParam>(i == j ? 1 : 12);
    }
    // The right-hand side of a solution that is small beside the inverse.
    BlasCase<TypeParam> product = p;
    product.routine = Trmm;
    p.c = DeviceCase<TypeParam>(product).result();
    const DeviceCase<TypeParam> device(p);
    on_every_path([&] { EXPECT_EQ(oracle::fault_of(p, device.result()), "") << device.name(); });
  }
}

TYPED_TEST(Small, Blas) {
  using T = TypeParam;
  constexpr int split = 4 * tuning::split_depth + 1;
  for (const Layout layout : {Layout::Column, Layout::Row}) {
    const auto check = [&](const BlasProblem& variant, Dimensions dimensions) {
      expect_correct<T>({variant, dimensions}, {layout});
    };
    for (const Blas routine : routines()) {
      const std::vector<BlasProblem> variants = variants_of<T>({routine});
      const int m = routine <= Dot && layout == Layout::Row ? vector_chunk + 9 : 67;
      check(layout == Layout::Row ? variants.back() : variants.front(), {m, 18, 35});
    }
    check({Trsv}, {triangle_leaf + 35});
    check({Trsm}, {triangle_leaf + 3, 6});
    check({Gemv}, {5, 1, split});
    check({Syr2k, true}, {5, 1, split});
    check({Gemm}, {35, 34, 0});
  }
  expect_correct<T>({{.routine = Trsm, .op = Op::ConjTrans}, {9, 5}},
                    {Layout::Row, Layout::Column});
  if (on_gpu) expect_correct<T>({{Syr2k, true}, {725, 1, 2}});
}

// ---- Other libraries ----

template <class T>
using BlasPeer = std::function<HostMatrix<T>(const BlasCase<T>&)>;

template <class T>
HostMatrix<T> result_or(HostMatrix<T> output, const BlasProblem& p, oracle::Reduced reduced) {
  if (p.reduces()) output(0, 0) = scalar<Host<T>>(reduced.real(), reduced.imag());
  return output;
}

// Nothing is NaN here, so that the whole of the outputs can be compared. The peer must also pass
// the oracle, which tests that.
template <class T>
void expect_agreement(const BlasPeer<T>& peer) {
  for (const BlasProblem& variant : variants_of<T>(routines())) {
    const DeviceCase<T> device({variant, {70, 45, 52}});
    const HostMatrix<T> theirs = peer(device.host);
    EXPECT_EQ(oracle::fault_of(device.host, theirs), "") << device.name();
    on_every_path([&] {
      EXPECT_LT(oracle::distance(device.result().values, theirs.values),
                2 * oracle::blas_limit<T>(device.host.k))
          << device.name();
    });
  }
}

GABBRO_SCALAR_SUITE(BlasPeers);

TYPED_TEST(BlasPeers, HostBlas) {
  using T = TypeParam;
  expect_agreement<T>([](BlasCase<T> p) {
    const oracle::Reduced reduced = oracle::host_blas<Host<T>>(
        {p, p.alpha, p.beta, p.a.values.data(), p.b.values.data(), p.c.values.data()});
    return result_or<T>(p.c, p, reduced);
  });
}

TYPED_TEST(BlasPeers, Cublas) {
#if GABBRO_HAS_CUBLAS
  using T = TypeParam;
  cublasHandle_t handle = nullptr;
  ASSERT_EQ(cublasCreate(&handle), CUBLAS_STATUS_SUCCESS);
  const std::shared_ptr<cublasContext> owner(handle, cublasDestroy);
  ASSERT_EQ(cublasSetStream(handle, Exec().cuda_stream()), CUBLAS_STATUS_SUCCESS);
  expect_agreement<T>([handle](const BlasCase<T>& p) {
    const DeviceCase<T> device(p);
    const auto data = [](const DeviceMatrix<T>& x) {
      return reinterpret_cast<Host<T>*>(x.view().data());
    };
    const oracle::Reduced reduced = oracle::cublas<Host<T>>(
        handle, {p, p.alpha, p.beta, data(device.a), data(device.b), data(device.c)});
    return result_or<T>(device.c.read(), p, reduced);
  });
#else
  GTEST_SKIP() << "this build has no cuBLAS";
#endif
}

}  // namespace
}  // namespace gabbro::test
