// Batched products at the limits: huge batches, strides and members, and bad arguments.
#include <gabbro/path.hpp>
#include <gabbro/workspace.hpp>
#include <support/far_columns.hpp>
#include <support/product_checks.hpp>
#include <support/recorders.hpp>

namespace gabbro::test {
namespace {

constexpr int least_for_cublas = tuning::rank_k_vendor;

GABBRO_SCALAR_SUITE(BatchedProductLimits);

// Small integers make each member's result exact, and its own.
TYPED_TEST(BatchedProductLimits, ThreeMillionMembers) {
  using T = TypeParam;
  using R = Real<T>;
  constexpr Index count = 3'000'000;
  auto a = HostBatch<T>::filled(count, 2, 1, 1);
  for (Index member = 0; member < count; ++member) a(member, 0, 0) = static_cast<R>(member % 1021);
  const auto A = to_device<T>(a.values);
  const auto C = to_device<T>(std::vector<Host<T>>(4 * count, 1));
  const StridedView<T***> columns(A.data(), Kokkos::LayoutStride(count, 2, 2, 1, 1, 2));
  const StridedView<T***> squares(C.data(), Kokkos::LayoutStride(count, 4, 2, 1, 2, 2));

  R calls = 0;
  for (const Path path : {Path::Best, Path::Portable}) {
    if (path == Path::Portable && !on_gpu) break;  // Best was that
    const ScopedPath guard(path);
    batched::syr2k(Exec(), Uplo::Lower, Op::NoTrans, T(0.5), columns, columns, T(1), squares);
    calls += 1;
  }
  const auto c = to_host(C);
  Index wrong = 0;
  for (Index member = 0; member < count; ++member) {
    const R x = std::real(a(member, 0, 0));
    const std::array<Host<T>, 4> expected{1 + calls * x * x, 1 + calls * x, R(1), 1 + calls};
    if (!std::equal(expected.begin(), expected.end(), &c[4 * member])) ++wrong;
  }
  EXPECT_EQ(wrong, 0);
}

TYPED_TEST(BatchedProductLimits, ColumnStrideOverTwoToTheThirty) {
  using T = TypeParam;
  constexpr Index slot = 72;  // A, B and C lie above one another
  const FarColumns<T> memory(3 * slot);
  if (!memory.allocated()) GTEST_SKIP() << "there is no room for 2^31 elements";

  const auto check = [&](const ProductBatch<T>& clean, const auto& run) {
    const BlasCase<T> member = clean.members[0].poisoned();
    memory.write(0, member.a);
    memory.write(slot, member.b);
    on_every_path([&] { EXPECT_EQ(fault_of(clean, {run(member.c)}), "") << clean.name(); });
  };
  for (const BlasProblem& variant :
       {plain_syr2k, BlasProblem{.routine = Blas::Gemm, .op_b = Op::Trans}}) {
    for (const int n : {3, 24, 70}) {
      const ProductBatch<T> batch(variant, Sizes{1, n, 3});
      check(batch, [&](const HostMatrix<T>& before) {
        const DeviceMatrix<T> c(before);
        batch.call(Exec(), memory.batch(0, n), memory.batch(slot, n), c.batch());
        return c.read();
      });
    }
  }

  const ProductBatch<T> batch(transposed_her2k, Sizes{1, 3, 9});
  check(batch, [&](const HostMatrix<T>& before) {
    memory.write(2 * slot, before);
    batch.call(Exec(), memory.batch(0, 9), memory.batch(slot, 9), memory.batch(2 * slot, 3));
    return memory.read(2 * slot, 3);
  });
}

// Checks the result of one call on the current path, and its workspace. Returns its region.
template <class T>
std::string check_and_name(const BlasProblem& variant, Sizes sizes, Layouts layouts = {},
                           Factors factors = {}) {
  const ProductBatch<T> clean(variant, sizes, factors);
  const auto device = on_device(clean.poisoned(), layouts);
  const auto call = [&] { device.call(); };
  release_workspace();
  EXPECT_LE(allocations_of(call).peak_bytes, workspace_limit) << device.name();
  EXPECT_EQ(fault_of(clean, device.c.read()), "") << device.name();
  return regions_of(call).at(0);
}

TYPED_TEST(BatchedProductLimits, NamesItsPath) {
  using T = TypeParam;
  for (const BlasProblem& variant :
       {plain_gemm, plain_syrk, BlasProblem{Blas::Syrk, true}, plain_syr2k, transposed_her2k}) {
    const std::string routine = "gabbro::batched::" + signature_of(variant).name;
    for (const int n : {8, variant.is(Blas::Gemm) ? tuning::warp_product_side : 70}) {
      const ScopedPath best(Path::Best);
      EXPECT_EQ(check_and_name<T>(variant, {3, n, 5}), routine + own_label());
      const ScopedPath portable(Path::Portable);
      EXPECT_EQ(check_and_name<T>(variant, {3, n, 5}), routine + "[portable]");
    }
  }
}

TYPED_TEST(BatchedProductLimits, LargeMembersReachCublas) {
  using T = TypeParam;
  if (!has_gpu_blas) GTEST_SKIP() << "this build has no BLAS for a GPU";
  const ScopedPath best(Path::Best);
  const Sizes large{1, least_for_cublas, least_for_cublas};
  const int least =
      impl::device_of(Exec()).has_fast_mma() ? least_for_cublas : tuning::rank_2k_vendor_plain;
  EXPECT_EQ(check_and_name<T>(plain_syr2k, {2, least, least}),
            "gabbro::batched::syr2k" + vendor_label());
  EXPECT_EQ(check_and_name<T>({.routine = Blas::Syr2k, .uplo = Uplo::Upper, .op = Op::Trans}, large,
                              {Layout::Misaligned}),
            "gabbro::batched::syr2k" + vendor_label());
  EXPECT_EQ(check_and_name<T>(plain_syr2k, {1, least - 1, least}),
            "gabbro::batched::syr2k" + own_label());
  EXPECT_EQ(check_and_name<T>(plain_syr2k, {1, least, least - 1}),
            "gabbro::batched::syr2k" + own_label());
  EXPECT_EQ(check_and_name<T>(transposed_her2k, large), "gabbro::batched::her2k" + vendor_label());
  check_and_name<T>(transposed_her2k, large, {}, {.beta = 0});
  EXPECT_EQ(check_and_name<T>({Blas::Syrk, true}, large), "gabbro::batched::herk" + vendor_label());
  for (const Layout layout : {Layout::Column, Layout::Row, Layout::Misaligned}) {
    EXPECT_EQ(check_and_name<T>(plain_gemm, {3, 256, 100, 130}, {layout}),
              "gabbro::batched::gemm" + vendor_label());
  }
}

// cuBLAS can take some of these as their transposes, and others not at all.
TYPED_TEST(BatchedProductLimits, LargeMembersInOtherLayouts) {
  using T = TypeParam;
  const int size = has_gpu_blas ? least_for_cublas : 200;
  const Sizes large{1, size, size};
  check_and_name<T>({Blas::Syr2k, true}, large, {Layout::Row});
  check_and_name<T>(transposed_her2k, large, {Layout::Column, Layout::Column, Layout::Row});
  check_and_name<T>(plain_syr2k, large, {Layout::Column, Layout::Row, Layout::Column});
  check_and_name<T>({Blas::Syrk, true}, large, {Layout::Row, Layout::Column});
  check_and_name<T>({.routine = Blas::Gemm, .op = Op::ConjTrans}, {3, 200, 150, 90},
                    {Layout::Row, Layout::Column});
}

// A batch that would pass the limit if it were packed whole.
TYPED_TEST(BatchedProductLimits, WorkspaceStaysUnderItsLimit) {
  using T = TypeParam;
  if (!on_gpu) GTEST_SKIP() << "a batch of this size takes a CPU too long";
  constexpr Index n = 40;
  constexpr Index k = 500;
  constexpr Index count = workspace_limit / (n * k * sizeof(T)) + 1;
  const Kokkos::View<T*, Exec> inputs("A", count * n * k);
  const Kokkos::View<T*, Exec> outputs("C", count * n * n);
  const Kokkos::View<T***, Kokkos::LayoutLeft, Exec> A(inputs.data(), count, n, k);
  const Kokkos::View<T***, Kokkos::LayoutLeft, Exec> C(outputs.data(), count, n, n);
  const auto call = [&] { batched::syr2k(Exec(), Uplo::Lower, Op::NoTrans, T(1), A, A, T(0), C); };
  on_every_path([&] {
    release_workspace();
    EXPECT_LE(allocations_of(call).peak_bytes, workspace_limit);
  });
}

struct BatchShape {
  int count;
  int rows;
  int cols;
};

/// The call must throw on operands of these shapes, and write nothing.
template <class T>
void expect_refusal(const BlasProblem& variant, std::array<BatchShape, 3> shapes, Phrases phrases,
                    Factors factors = {}) {
  const ProductBatch<T> batch(variant, Sizes{0, 0, 0}, factors);
  const auto operand = [&](int i) {
    return HostBatch<T>::random(shapes.at(i).count, shapes.at(i).rows, shapes.at(i).cols, i);
  };
  const DeviceBatch<T> a(operand(0));
  const DeviceBatch<T> b(operand(1));
  const DeviceBatch<T> c(operand(2));
  const auto call = [&] { batch.call(Exec(), a.view(), b.view(), c.view()); };
  EXPECT_TRUE(throws(call, phrases)) << batch.routine();
  EXPECT_TRUE(throws(call, {batch.routine()}));
  EXPECT_TRUE(same_bits(c.read().values, operand(2).values));
}

TEST(BatchedProductArguments, RefusesWrongShapes) {
  using T = AnyScalar;
  constexpr BatchShape a{2, 4, 3};
  constexpr BatchShape c{2, 4, 4};
  for (const Blas routine : {Blas::Syrk, Blas::Syr2k}) {
    for (const bool hermitian : {false, true}) {
      BlasProblem p{routine, hermitian};
      if (routine == Blas::Syr2k) {
        expect_refusal<T>(p, {a, {2, 4, 2}, c}, {"B is 2 x 4 x 2", "A is 2 x 4 x 3"});
        expect_refusal<T>(p, {a, {2, 5, 3}, c}, {"B is 2 x 5 x 3"});
        expect_refusal<T>(p, {a, {1, 4, 3}, c}, {"B is 1 x 4 x 3"});
      }
      expect_refusal<T>(p, {a, a, {2, 4, 5}}, {"C is 2 x 4 x 5"});
      expect_refusal<T>(p, {a, a, {2, 3, 3}}, {"C is 2 x 3 x 3", "A is 2 x 4 x 3"});
      expect_refusal<T>(p, {a, a, {3, 4, 4}}, {"C is 3 x 4 x 4", "A is 2 x 4 x 3"});
      expect_refusal<T>(p, {a, a, {0, 4, 4}}, {"C is 0 x 4 x 4", "A is 2 x 4 x 3"});
      p.op = hermitian ? Op::ConjTrans : Op::Trans;
      // Shapes count even where there is nothing to do.
      expect_refusal<T>(p, {a, a, c}, {"C is 2 x 4 x 4", "A is 2 x 4 x 3"}, {0, 1});
    }
  }
  constexpr BatchShape b{2, 3, 4};
  expect_refusal<T>(plain_gemm, {a, a, c}, {"B is 2 x 4 x 3", "A is 2 x 4 x 3"});
  expect_refusal<T>(plain_gemm, {a, {3, 3, 4}, c}, {"B is 3 x 3 x 4"});
  expect_refusal<T>(plain_gemm, {a, b, {2, 5, 4}}, {"C is 2 x 5 x 4", "A is 2 x 4 x 3"});
  expect_refusal<T>(plain_gemm, {a, b, {2, 4, 5}}, {"C is 2 x 4 x 5", "B is 2 x 3 x 4"});
  expect_refusal<T>(plain_gemm, {a, b, {1, 4, 4}}, {"C is 1 x 4 x 4"});
}

TYPED_TEST(BatchedProductLimits, RefusesWrongFlags) {
  using T = TypeParam;
  const auto refuses = [](const BlasProblem& variant, const std::string& phrase) {
    constexpr BatchShape cube{2, 3, 3};
    expect_refusal<T>(variant, {cube, cube, cube}, {phrase});
  };
  // NOLINTBEGIN(clang-analyzer-optin.core.EnumCastOutOfRange): the error under test
  const auto no_uplo = static_cast<Uplo>(7);
  const auto no_op = static_cast<Op>(7);
  // NOLINTEND(clang-analyzer-optin.core.EnumCastOutOfRange)
  refuses({.routine = Blas::Gemm, .op = no_op}, "op must");
  refuses({.routine = Blas::Gemm, .op_b = no_op}, "op must");
  for (const Blas routine : {Blas::Syrk, Blas::Syr2k}) {
    refuses({.routine = routine, .uplo = no_uplo}, "uplo");
    refuses({.routine = routine, .hermitian = true, .op = no_op}, "op must");
    if (!is_complex<T>) continue;
    refuses({.routine = routine, .op = Op::ConjTrans}, "not ConjTrans");
    refuses({.routine = routine, .hermitian = true, .op = Op::Trans}, "not Trans");
  }
}

TEST(BatchedProductArguments, RefusesAnOutputThatIsAnInput) {
  using T = AnyScalar;
  for (const BlasProblem& variant : {plain_gemm, plain_syrk, plain_syr2k}) {
    const ProductBatch<T> batch(variant, Sizes{2, 3, 3});
    const auto device = on_device(batch);
    const auto A = device.a.batch();
    const auto C = device.c.batch();
    EXPECT_TRUE(
        throws([&] { batch.call(Exec(), C, A, C); }, {batch.routine(), "output C", "input A"}));
    if (!variant.is(Blas::Syrk)) {
      EXPECT_TRUE(
          throws([&] { batch.call(Exec(), A, C, C); }, {batch.routine(), "output C", "input B"}));
    }
    EXPECT_TRUE(same_members(device.c.read(), parts(batch.members, &BlasCase<T>::c)));
  }
}

}  // namespace
}  // namespace gabbro::test
