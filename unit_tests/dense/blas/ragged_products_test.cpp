// batched::gemm, syrk, herk, syr2k and her2k on Ragged batches.
#include <gabbro/path.hpp>
#include <gabbro/workspace.hpp>
#include <support/product_checks.hpp>
#include <support/recorders.hpp>

namespace gabbro::test {
namespace {

using ShapeList = std::vector<Dimensions>;

/// Members on both sides of each tile, empty ones first, last and together, and two whose depth is
/// split.
ShapeList assorted_shapes() {
  constexpr int part = tuning::schedule_least_depth;
  return {{0, 3, 4},        {1, 1, 1},
          {7, 9, 0},        {8, 8, 8},
          {17, 5, 33},      {0, 0, 0},
          {3, 0, 2},        {32, 33, 16},
          {33, 2, 7},       {64, 64, 3},
          {65, 70, 18},     {5, 4, part},
          {6, 3, part + 1}, {35, 9, 2 * part + 5},
          {0, 0, 9}};
}

/// Many small members, and two that hold most of the work.
ShapeList skewed_shapes() {
  ShapeList shapes(60, {4, 4, 4});
  for (int i = 0; i < std::ssize(shapes); ++i) shapes[i] = {1 + i % 13, 1 + i % 5, i % 7};
  shapes[7] = {66, 20, 2501};
  shapes[59] = {3, 4, 30'011};
  return shapes;
}

template <class T>
auto placed(const ProductBatch<T>& batch, std::size_t turn = 0) {
  const auto placing = [&](std::size_t step) {
    return placings.at((turn + step * (turn / 3)) % 3);
  };
  return on_device(batch, placing(0), placing(1), placing(2));
}

/// `turn` goes through the forms of Ragged: first all alike, then mixed.
template <class T>
void expect_ragged_like_blas(const BlasProblem& variant, const ShapeList& shapes,
                             std::size_t turn = 0, Factors factors = {}) {
  const ProductBatch<T> clean(variant, shapes, factors);
  expect_like_blas(clean, placed(clean.poisoned(), turn));
}

GABBRO_SCALAR_SUITE(RaggedProducts);

TYPED_TEST(RaggedProducts, EveryVariantInEveryForm) {
  std::size_t turn = 0;
  for (const BlasProblem& variant : product_variants<TypeParam>()) {
    expect_ragged_like_blas<TypeParam>(variant, assorted_shapes(), turn++);
  }
}

// The largest member chooses the kernel's tile.
TYPED_TEST(RaggedProducts, EveryLargestOrder) {
  std::size_t turn = 0;
  for (const int n : {8, tuning::warp_product_side + 1, tuning::product_tiles[0].size,
                      tuning::product_tiles[0].size + 1, 130}) {
    for (const BlasProblem& variant : variants_on_turn<TypeParam>(turn)) {
      expect_ragged_like_blas<TypeParam>(variant, {{n / 2, 3, 20}, {n, n, 5}, {2, n, 300}}, turn++);
    }
  }
}

TYPED_TEST(RaggedProducts, FactorsOfZeroAndOne) {
  const std::complex<double> other(-0.5, 0.25);
  std::size_t turn = 0;
  for (const Factors factors : {Factors{other, 0}, {0, other}, {0, 0}, {0, 1}, {1, 1}}) {
    for (const BlasProblem& variant : variants_on_turn<TypeParam>(turn)) {
      expect_ragged_like_blas<TypeParam>(variant, assorted_shapes(), turn, factors);
    }
    ++turn;
  }
}

TYPED_TEST(RaggedProducts, NoMembersOrOnlyEmptyOnes) {
  for (const BlasProblem& variant : {plain_gemm, plain_syrk, transposed_her2k}) {
    for (std::size_t turn = 0; turn < placings.size(); ++turn) {
      expect_ragged_like_blas<TypeParam>(variant, {}, turn);
      expect_ragged_like_blas<TypeParam>(variant, {{0, 2, 3}, {0, 0, 0}}, turn);
      expect_ragged_like_blas<TypeParam>(variant, {{3, 2, 0}, {40, 5, 0}}, turn);
      // The largest rows and columns belong to different members, and neither has any entry.
      expect_ragged_like_blas<TypeParam>(variant, {{0, 4, 5}, {4, 0, 0}}, turn);
    }
  }
}

TYPED_TEST(RaggedProducts, ASkewedBatchRepeatsBitForBit) {
  using T = TypeParam;
  for (const BlasProblem& variant : {plain_gemm, transposed_her2k}) {
    const ProductBatch<T> clean(variant, skewed_shapes());
    const auto device = placed(clean.poisoned());
    on_every_path([&] {
      release_workspace();
      const HostMatrices<T> first = device.result();
      EXPECT_EQ(fault_of(clean, first), "") << device.name();
      for (int run = 0; run < (on_gpu ? 5 : 1); ++run) {
        EXPECT_TRUE(same_members(device.result(), first)) << device.name();
      }
    });
  }
}

TYPED_TEST(RaggedProducts, NamesItsPath) {
  const ProductBatch<TypeParam> batch(plain_syrk, assorted_shapes());
  const auto device = placed(batch);
  const auto region_on = [&](Path path) {
    const ScopedPath guard(path);
    return regions_of([&] { device.call(); }).at(0);
  };
  EXPECT_EQ(region_on(Path::Best), "gabbro::batched::syrk" + own_label());
  EXPECT_EQ(region_on(Path::Portable), "gabbro::batched::syrk[portable]");
}

TEST(RaggedProductLimits, MoreMembersThanOneSchedule) {
  using T = AnyScalar;
  constexpr int most = tuning::schedule_members;
  ShapeList shapes(most + 3, {0, 0, 0});
  for (int i = 0; i < most; i += 1001) shapes[i] = {1, 1, 1};
  shapes[most - 1] = shapes[most] = {2, 2, 2};
  shapes[3] = shapes.back() = {3, 3, 2 * tuning::schedule_least_depth};
  expect_ragged_like_blas<T>(plain_syr2k, shapes);
}

// Padded to the largest, these members of A alone would take gigabytes.
TEST(RaggedProductLimits, MembersAreNotPadded) {
  using T = AnyScalar;
  ShapeList shapes(400, {2, 2, 1});
  shapes[1] = {300, 300, 2};
  shapes[2] = {2, 2, 4000};
  const ProductBatch<T> clean(plain_syr2k, shapes);
  const auto device = placed(clean.poisoned());
  on_every_path([&] {
    release_workspace();
    device.reset();
    EXPECT_LT(allocations_of([&] { device.call(); }).peak_bytes, workspace_limit);
    EXPECT_EQ(fault_of(clean, device.c.read()), "");
  });
}

// Every member reads the same A, of ones, so the batch is far larger than its inputs. With the
// wider scalars, the sums of a single member's parts would pass the limit if nothing held them
// back.
TYPED_TEST(RaggedProducts, WorkspaceStaysUnderItsLimit) {
  using T = TypeParam;
  if (!on_gpu) GTEST_SKIP() << "a batch of this size takes a CPU too long";
  constexpr int n = 1024;
  constexpr int k = 8192;
  const Exec exec;
  const Kokkos::View<T*, Exec> ones("A", Index{n} * k);
  Kokkos::deep_copy(ones, T(1));
  for (const int count : {1, 6}) {
    const auto all = [&](int value) { return std::vector(count, value); };
    const Ragged A(exec, ones, all(0), RaggedShape(exec, all(n), all(k)));
    const RaggedShape squares(exec, all(n), all(n));
    const Kokkos::View<T*, Exec> c("C", squares.size());
    const Ragged C(c, squares);
    on_every_path([&] {
      release_workspace();
      Kokkos::deep_copy(c, T(0));
      const auto call = [&] { batched::syrk(exec, Uplo::Lower, Op::NoTrans, 1, A, 0, C); };
      EXPECT_LE(allocations_of(call).peak_bytes, workspace_limit);
      const Values<T> result = to_host(c);
      EXPECT_EQ(std::count(result.begin(), result.end(), Host<T>(k)), count * n * (n + 1) / 2);
    });
  }
}

template <class T>
void expect_ragged_refusal(const ProductBatch<T>& batch, Phrases phrases) {
  const auto device = placed(batch, 4);
  EXPECT_TRUE(throws([&] { device.call(); }, phrases)) << device.name();
  EXPECT_TRUE(throws([&] { device.call(); }, {batch.routine()}));
  EXPECT_TRUE(same_members(device.c.read(), parts(batch.members, &BlasCase<T>::c)));
}

TEST(RaggedProductLimits, ShapesThatDisagreeNameTheMember) {
  using T = AnyScalar;
  using Case = BlasCase<T>;
  for (const BlasProblem& variant :
       {plain_gemm, plain_syrk, plain_syr2k, BlasProblem{Blas::Syr2k, true}}) {
    const auto with = [&](HostMatrix<T> Case::* operand, int rows, int cols) {
      ProductBatch<T> batch(variant,
                            ShapeList{{6, 6, 6}, {0, 0, 2}, {2, 2, 1}, {4, 4, 3}, {1, 1, 1}});
      batch.members[3].*operand = HostMatrix<T>(rows, cols);
      return batch;
    };
    expect_ragged_refusal(with(&Case::c, 5, 4), {"member 3 of C is 5 x 4", "A is 4 x 3"});
    expect_ragged_refusal(with(&Case::c, 4, 5), {"member 3 of C is 4 x 5"});
    expect_ragged_refusal(with(&Case::c, 0, 0), {"member 3 of C is 0 x 0"});
    if (variant.is(Blas::Syrk)) continue;
    expect_ragged_refusal(with(&Case::b, 4, 4), {"member 3 of B is 4 x 4", "A is 4 x 3"});
  }
}

TEST(RaggedProductLimits, RefusesOtherCountsAndAnOutputThatIsAnInput) {
  using T = AnyScalar;
  const Exec exec;
  for (const BlasProblem& variant : {plain_gemm, plain_syrk, plain_syr2k}) {
    const ProductBatch<T> batch(variant, ShapeList{{0}, {3}, {2}});
    const auto device = placed(batch);
    const auto fewer = placed(ProductBatch<T>(variant, ShapeList{{0}, {3}}));
    const Ragged<T> A = device.a.batch();
    const Ragged<T> C = device.c.batch();
    EXPECT_TRUE(throws([&] { batch.call(exec, fewer.a.batch(), fewer.b.batch(), C); },
                       {batch.routine(), "C has 3 members", "A has 2"}));
    EXPECT_TRUE(
        throws([&] { batch.call(exec, C, A, C); }, {batch.routine(), "member 1 of C", "input A"}));
    if (!variant.is(Blas::Syrk)) {
      EXPECT_TRUE(throws([&] { batch.call(exec, A, C, C); }, {"member 1 of C", "input B"}));
    }
    EXPECT_TRUE(same_members(device.c.read(), parts(batch.members, &BlasCase<T>::c)));
  }
}

}  // namespace

TYPED_TEST(Small, RaggedProducts) {
  std::size_t turn = 0;
  for (const int n : {20, 67}) {
    const ShapeList shapes{
        {0, 2, 3}, {n, 9, 19}, {4, 4, 0}, {6, 3, tuning::schedule_least_depth + 1}};
    for (const BlasProblem& variant : {plain_syr2k, transposed_her2k, plain_gemm}) {
      expect_ragged_like_blas<TypeParam>(variant, shapes, turn++);
    }
  }
}

}  // namespace gabbro::test
