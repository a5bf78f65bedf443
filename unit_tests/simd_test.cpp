// The CPU's kernels with each instruction set, on both sides of their block sizes, and the host
// BLAS.
#include <gabbro/impl/core/tuning.hpp>
#include <gabbro/impl/host/kernels.hpp>
#include <gabbro/path.hpp>
#include <support/blas_checks.hpp>
#include <support/recorders.hpp>

namespace gabbro::test {
namespace {

using enum Blas;
using impl::host::InstructionSet;

template <class T>
class Simd : public testing::Test {
  void SetUp() override {
    if (on_gpu) GTEST_SKIP() << "the default execution space is a GPU";
  }
};
TYPED_TEST_SUITE(Simd, Scalars, ScalarName);

constexpr Layouts all_padded{Layout::Padded};
constexpr Layouts all_by_rows{Layout::Row};

/// With each instruction set that this processor has. The widest, which is the default, comes last.
template <class T>
void expect_correct_with_each_set(const BlasCase<T>& p, Layouts layouts) {
  const ScopedPath portable(Path::Portable);
  const DeviceCase<T> device(p.poisoned(), layouts);
  for (int set = 0; set <= static_cast<int>(impl::host::widest_instruction_set()); ++set) {
    impl::host::instruction_set = static_cast<InstructionSet>(set);
    EXPECT_EQ(oracle::fault_of(device.host, device.result()), "")
        << device.name() << ", instruction set " << set;
  }
}

/// Takes the variants and the two orders in turn, so that large sizes stay few.
template <class T>
void expect_correct_in_turn(Blas routine, const std::vector<Dimensions>& sizes) {
  const auto variants = variants_of<T>({routine});
  std::size_t turn = 0;
  for (const Dimensions dimensions : sizes) {
    for (const Layouts layouts : {all_padded, all_by_rows}) {
      turn = (turn + 5) % variants.size();
      expect_correct_with_each_set<T>({variants[turn], dimensions}, layouts);
    }
  }
}

TYPED_TEST(Simd, FillsTilesWhollyAndInPart) {
  oracle::Random random(1);
  for (const BlasProblem& variant : variants_of<TypeParam>(routines(Gemv))) {
    expect_correct_with_each_set<TypeParam>({variant, {48, 16, 8}}, {});
    expect_correct_with_each_set<TypeParam>({variant, {63, 11, 19}}, random_layouts(random));
  }
  for (int m = 1; m <= 49; ++m) expect_correct_in_turn<TypeParam>(Gemm, {{m, 2 + m % 9, 5}});
}

TYPED_TEST(Simd, CrossesThePackedBlocks) {
  constexpr int depth = impl::tuning::host_depth_block;
  constexpr int row_bytes = depth * sizeof(TypeParam);
  constexpr int tall = impl::tuning::host_x_bytes_avx512 / row_bytes + 1;
  constexpr int wide = impl::tuning::host_y_bytes / row_bytes + 1;
  // Two threads each get half.
  expect_correct_in_turn<TypeParam>(
      Gemm, {{2 * tall, 9, depth}, {9, 2 * wide, depth}, {30, 30, depth + 1}});
  for (const Blas routine : {Symm, Syrk, Syr2k}) {
    expect_correct_in_turn<TypeParam>(routine, {{depth + 1, 9, 40}, {tall, 9, depth}});
  }
}

TYPED_TEST(Simd, SharesALongDepth) {
  constexpr int side = 64;
  constexpr int depth = impl::tuning::host_split_ratio * side;
  for (const Blas routine : {Gemm, Syr2k}) {
    expect_correct_in_turn<TypeParam>(routine, {{side, side, depth - 1}, {side, side, depth + 1}});
  }
  expect_correct_in_turn<TypeParam>(Gemv, {{20, 9001, 9001}, {9001, 20, 20}});
}

TYPED_TEST(Simd, CrossesTheTriangularLeaves) {
  constexpr int sides = impl::tuning::host_packed_sides;
  constexpr int small = impl::tuning::host_scalar_leaf;
  constexpr int large = impl::tuning::host_packed_leaf;
  for (const Blas routine : {Trmm, Trsm}) {
    expect_correct_in_turn<TypeParam>(
        routine, {{small, sides - 1}, {small + 1, sides - 1}, {large, sides}, {large + 1, 50}});
  }
}

// The reciprocals of these diagonals overflow, though the solution is all ones.
TYPED_TEST(Simd, SolvesWithASubnormalDiagonal) {
  using T = TypeParam;
  const Host<T> tiny = std::numeric_limits<Real<T>>::min() / 16;
  const DeviceMatrix<T> a(HostMatrix<T>(1, 1, tiny));
  const DeviceMatrix<T> b(HostMatrix<T>(1, impl::tuning::host_packed_sides, tiny));
  trsm(Exec(), Side::Left, Uplo::Lower, Op::NoTrans, Diag::NonUnit, 1, a.view(), b.view());
  EXPECT_EQ(b.read().values, std::vector<Host<T>>(impl::tuning::host_packed_sides, 1));
}

TYPED_TEST(Simd, LeavesLargeCallsToTheHostBlas) {
  if (GABBRO_HAS_HOST_BLAS == 0) GTEST_SKIP() << "this build has no host BLAS";
  const ScopedPath best(Path::Best);
  const auto takes_blas = [](const DeviceCase<TypeParam>& device) {
    return regions_of([&] { device.call(); }).at(0).ends_with("[blas]");
  };
  constexpr int side = impl::tuning::host_blas_side;
  int turn = 0;
  for (const BlasProblem& variant : variants_of<TypeParam>(routines(Gemm))) {
    // Of the 48 triangular variants, every fifth.
    if (variant.is(Trmm, Trsm) && ++turn % 5 != 0) continue;
    const DeviceCase<TypeParam> device(
        BlasCase<TypeParam>(variant, {side, side + 1, side + 2}).poisoned(), all_padded);
    EXPECT_TRUE(takes_blas(device)) << variant;
    EXPECT_EQ(oracle::fault_of(device.host, device.result()), "") << device.name();
  }
  const BlasProblem gemm = variants_of<TypeParam>({Gemm}).front();
  EXPECT_FALSE(takes_blas(DeviceCase<TypeParam>({gemm, {side, side, side - 1}})));
}

}  // namespace
}  // namespace gabbro::test
