// batched::gemm, syrk, herk, syr2k and her2k on Views: every size class, flag and layout, and the
// rules for special values.
#include <support/product_checks.hpp>

namespace gabbro::test {
namespace {

GABBRO_SCALAR_SUITE(BatchedProducts);

template <class T>
void expect_variants_like_blas(std::size_t turn, Sizes sizes, Layouts layouts = {},
                               Factors factors = {}) {
  for (const BlasProblem& variant : variants_on_turn<T>(turn)) {
    expect_like_blas<T>(variant, sizes, layouts, factors);
  }
}

struct KernelCase {
  Sizes sizes;
  Layout layout = Layout::Column;
};

/// One batch for each kernel: those of each size class, with more than one tile of the widest, the
/// one with a member in each lane, and the one that splits the depth.
constexpr std::array<KernelCase, 14> kernel_cases{
    {{{3, 6, 6}},
     {{3, 13, 6}},
     {{3, 30, 6}},
     {{3, 40, 6}},
     {{3, 50, 6}},
     {{2, 70, 6}},
     {{2, 100, 35}},
     {{2, 52, 20}, Layout::Row},
     {{tuning::interleaved_members + 1, 7, 6}, Layout::BatchFastest},
     {{tuning::side_by_side_members + 5, 20, 6}, Layout::BatchFastest},
     {{tuning::side_by_side_members + 1, 40, 6}, Layout::BatchFastest},
     {{tuning::side_by_side_members, 50, 41}, Layout::BatchFastest},
     {{tuning::side_by_side_members + 1, 100, 21}, Layout::BatchFastest},
     {{2, 5, tuning::batch_split_depth}}}};

TYPED_TEST(BatchedProducts, OrdersAroundEveryTile) {
  std::size_t turn = 0;
  for (const int tile : {2, 8, tuning::warp_product_side, 32, 48, 64, 96, 128}) {
    for (const int n : {tile - 1, tile, tile + 1, tile + 2}) {
      expect_variants_like_blas<TypeParam>(turn++, {tile > 32 ? 2 : 5, n, 12 + n % 4});
    }
  }
}

TYPED_TEST(BatchedProducts, InnerDimensions) {
  std::size_t turn = 0;
  for (const int n : {8, 15, 32, 68}) {
    for (const int k : {0, 1, 7, 35, 100}) expect_variants_like_blas<TypeParam>(turn++, {2, n, k});
  }
}

TYPED_TEST(BatchedProducts, RectangularGemm) {
  const std::vector<BlasProblem> variants = product_variants<TypeParam>({Blas::Gemm});
  constexpr int most_own = tuning::gemm_vendor / (impl::is_complex<TypeParam> ? 2 : 1);
  const std::array sides{1, 8, 9, 17, 33, 49, most_own, most_own + 1};
  std::size_t turn = 0;
  for (const int m : sides) {
    for (const int n : sides) {
      // cuBLAS takes no Strided batch, which leaves the larger ones to Gabbro's kernels.
      for (const Layout layout : {Layout::Column, Layout::Row, Layout::Strided}) {
        expect_like_blas<TypeParam>(variants[turn++ % variants.size()], {2, m, 11, n}, {layout});
      }
      ++turn;
    }
  }
}

TYPED_TEST(BatchedProducts, BatchesInExactlySizedArrays) {
  for (const int count : {1, 3, 33}) {
    for (const int n : {6, 13, 30, 50, 70}) {
      expect_like_blas<TypeParam>(n % 20 == 10 ? plain_gemm : plain_syrk, {count, n, 5});
      expect_like_blas<TypeParam>(count == 3 ? plain_syr2k : transposed_her2k, {count, n, 5});
    }
  }
}

TYPED_TEST(BatchedProducts, EveryLayout) {
  std::size_t turn = 0;
  for (const Layout layout : batch_layouts) {
    for (const int n : {7, 16, 28, 67}) {
      expect_variants_like_blas<TypeParam>(turn++, {n < 20 ? 35 : 3, n, 19 + n % 3}, {layout});
    }
    ++turn;
  }
}

// Every pair of layouts for A and B, while C's layout and the variant go round.
TYPED_TEST(BatchedProducts, MixedLayouts) {
  const auto variants = product_variants<TypeParam>();
  oracle::Random random(1);
  for (const Layout a : batch_layouts) {
    for (const Layout b : batch_layouts) {
      for (const int n : {5, 12, 24, 36, 66}) {
        const Layouts layouts{a, b, batch_layouts.at(random.below(batch_layouts.size()))};
        const int count = n < 20   ? tuning::interleaved_members
                          : n < 60 ? tuning::side_by_side_members
                                   : 2;
        expect_like_blas<TypeParam>(variants[random.below(std::ssize(variants))], {count, n, 20},
                                    layouts);
      }
    }
  }
}

TYPED_TEST(BatchedProducts, BothSidesOfAMemberInEachLane) {
  constexpr int enough = tuning::interleaved_members;
  std::size_t turn = 0;
  for (const int side : {tuning::interleaved_side, 2 * tuning::interleaved_side}) {
    for (const Sizes sizes : {Sizes{enough - 1, side, 5},
                              {enough, side, 5},
                              {enough, side + 1, 5},
                              {2 * enough + 3, side - 1, 1, 3}}) {
      expect_variants_like_blas<TypeParam>(turn++, sizes, {Layout::BatchFastest});
    }
  }
}

TYPED_TEST(BatchedProducts, BothSidesOfSplittingTheDepth) {
  constexpr int deep = tuning::batch_split_depth;
  std::size_t turn = 0;
  for (const Sizes sizes : {Sizes{2, 9, deep - 1}, {2, 9, deep}, {1, 3, 5 * deep + 1, 20}}) {
    expect_variants_like_blas<TypeParam>(turn, sizes, {batch_layouts.at(turn)});
    ++turn;
  }
  expect_like_blas<TypeParam>(transposed_her2k, {2, 70, deep + 3},
                              {Layout::Misaligned, Layout::Row});
  expect_like_blas<TypeParam>(plain_gemm, {2, 66, deep + 3, 35}, {Layout::Strided});
}

TEST(BatchedProductSchedule, BothSidesOfTheMostTilesThatAreSplit) {
  for (const int count : {tuning::batch_split_tiles, tuning::batch_split_tiles + 1}) {
    expect_like_blas<AnyScalar>(plain_syr2k, {count, 1, tuning::batch_split_depth});
  }
}

// For real scalars that includes ConjTrans, and the Hermitian names.
TYPED_TEST(BatchedProducts, EveryOpThatARoutineTakes) {
  for (const BlasProblem& variant : variants_of<TypeParam>({Blas::Gemm, Blas::Syrk, Blas::Syr2k})) {
    expect_like_blas<TypeParam>(variant, {2, 9, 4});
  }
}

// What a zero factor leaves unread is NaN, as is always the imaginary part of a Hermitian diagonal.
TYPED_TEST(BatchedProducts, FactorsOfZeroAndOne) {
  const std::complex<double> other(-0.5, 0.25);
  std::size_t turn = 0;
  for (const auto& [sizes, layout] : kernel_cases) {
    for (const Factors factors :
         {Factors{other, 0}, {0, other}, {0, 0}, {0, 1}, {1, 1}, {other, other}}) {
      expect_variants_like_blas<TypeParam>(turn++, sizes, {layout}, factors);
    }
    ++turn;
  }
}

TYPED_TEST(BatchedProducts, EmptyInnerDimensionStillScales) {
  using T = TypeParam;
  for (const BlasProblem& variant : product_variants<T>()) {
    ProductBatch<T> batch(variant, Sizes{2, 1, 0}, {std::numeric_limits<double>::infinity(), 2});
    for (BlasCase<T>& member : batch.members) member.c(0, 0) = 5;
    const auto device = on_device(batch);
    on_every_path([&] {
      for (const HostMatrix<T>& c : device.result()) EXPECT_EQ(c(0, 0), Host<T>(10)) << variant;
    });
  }
}

TYPED_TEST(BatchedProducts, EmptySizesAreValid) {
  for (const BlasProblem& variant : product_variants<TypeParam>()) {
    for (const Sizes sizes : {Sizes{0, 4, 3}, {3, 0, 3, 2}, {3, 2, 3, 0}, {0, 0, 0}}) {
      expect_like_blas<TypeParam>(variant, sizes, {Layout::Padded});
    }
  }
}

// Tiles that are filled up with a neighbour's values, or with zeros to multiply by, would spread
// it.
template <class T>
void expect_nan_to_stay_in_line(const BlasProblem& variant, Sizes sizes, Layout layout) {
  ProductBatch<T> batch(variant, sizes);
  const int line = sizes.n - 1;
  const bool plain = variant.op == Op::NoTrans;
  batch.members[1].a(plain ? line : 5, plain ? 5 : line) = not_a_number<Host<T>>();
  const auto device = on_device(batch, {layout});
  const bool whole = variant.is(Blas::Gemm);
  on_every_path([&] {
    const HostMatrices<T> results = device.result();
    int wrong = 0;
    for (int place = 0; place < sizes.count * sizes.n * sizes.n; ++place) {
      const int i = place % sizes.n;
      const int j = place / sizes.n % sizes.n;
      const int member = place / sizes.n / sizes.n;
      const bool reached =
          member == 1 &&
          (whole ? i == line : (i == line || j == line) && oracle::in_triangle(variant.uplo, i, j));
      if (is_nan(results[member](i, j)) != reached) ++wrong;
    }
    EXPECT_EQ(wrong, 0) << device.name();
  });
}

TYPED_TEST(BatchedProducts, NaNReachesOnlyItsOwnRowAndColumn) {
  std::size_t turn = 0;
  for (const auto& [sizes, layout] : kernel_cases) {
    for (const BlasProblem& variant : variants_on_turn<TypeParam>(turn++)) {
      expect_nan_to_stay_in_line<TypeParam>(variant, sizes, layout);
    }
  }
}

TYPED_TEST(BatchedProducts, TakesKokkosLayoutsAndConstSubviews) {
  using T = TypeParam;
  const ProductBatch<T> batch({.routine = Blas::Syr2k, .uplo = Uplo::Upper}, Sizes{4, 6, 3});
  const auto device = on_device(batch.poisoned(), {Layout::BatchFastest, Layout::Row, Layout::Row});
  const Kokkos::View<const T***, Kokkos::LayoutLeft, Exec> A(device.a.batch().data(), 4, 6, 3);
  const Kokkos::View<T* [6][3], Kokkos::LayoutRight, Exec> B(device.b.batch().data(), 4);
  const Kokkos::View<T***, Kokkos::LayoutRight, Exec> C(device.c.batch().data(), 4, 6, 6);
  for (const std::pair<int, int>& members : {std::pair(0, 1), std::pair(1, 4)}) {
    batch.call(Exec(), Kokkos::subview(A, members, Kokkos::ALL, Kokkos::ALL),
               Kokkos::subview(B, members, Kokkos::ALL, Kokkos::ALL),
               Kokkos::subview(C, members, Kokkos::ALL, Kokkos::ALL));
  }
  EXPECT_EQ(fault_of(batch, device.c.read()), "");

  device.reset();
  batch.call(Exec(), A, B, C);
  EXPECT_EQ(fault_of(batch, device.c.read()), "");
}

TYPED_TEST(BatchedProducts, AMayBeB) {
  using T = TypeParam;
  constexpr BlasProblem gram{.routine = Blas::Gemm, .op_b = Op::ConjTrans};
  for (const auto& [sizes, layout] : kernel_cases) {
    for (const BlasProblem& variant : {gram, plain_syr2k, transposed_her2k}) {
      ProductBatch<T> batch(variant, sizes);
      for (BlasCase<T>& member : batch.members) member.b = member.a;
      auto device = on_device(batch.poisoned(), {layout});
      device.b = device.a;
      expect_like_blas(batch, device);
    }
  }
}

// A stride of zero gives every member the same matrix.
TYPED_TEST(BatchedProducts, MembersMayShareAnInput) {
  using T = TypeParam;
  for (const auto& [sizes, layout] : kernel_cases) {
    ProductBatch<T> batch(plain_gemm, sizes);
    for (BlasCase<T>& member : batch.members) member.b = batch.members[0].b;
    const auto device = on_device(batch, {layout, Layout::Column, layout});
    const StridedView<T***> shared(
        device.b.batch().data(),
        Kokkos::LayoutStride(sizes.count, 0, sizes.k, 1, sizes.n, sizes.k));
    on_every_path([&] {
      device.reset();
      batch.call(Exec(), device.a.batch(), shared, device.c.batch());
      EXPECT_EQ(fault_of(batch, device.c.read()), "") << device.name();
    });
  }
}

}  // namespace

// Sizes that are multiples of four allow 16-byte copies, and odd ones do not.
TYPED_TEST(Small, BatchedProducts) {
  using T = TypeParam;
  for (const int n : {7, 8, 15, 16, 31, 32, 63, 67, 68, 100}) {
    const Sizes sizes{3, n, n % 2 == 0 ? 36 : 35};
    expect_like_blas<T>(plain_syr2k, sizes);
    expect_like_blas<T>(transposed_her2k, sizes);
    if (n % 8 == 7) expect_like_blas<T>(plain_syrk, sizes);
    if (n % 8 == 0) expect_like_blas<T>(plain_gemm, sizes);
  }
  for (const BlasProblem& variant : {plain_syr2k, plain_gemm}) {
    for (const int n : {5, 20, 40, 50}) {
      expect_like_blas<T>(variant, {n < 40 ? 33 : 5, n, n < 40 ? 4 : 41}, {Layout::BatchFastest});
      expect_like_blas<T>(variant, {2, n, 4, 35},
                          {Layout::Strided, Layout::Row, Layout::Misaligned});
    }
  }
  expect_like_blas<T>(plain_syr2k, {2, 5, tuning::batch_split_depth});
}

}  // namespace gabbro::test
