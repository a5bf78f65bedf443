// batched::syr2k and her2k at the limits: huge batches, strides and members, and bad arguments.
#include <gabbro/impl/core/tuning.hpp>
#include <gabbro/path.hpp>
#include <gabbro/workspace.hpp>
#include <support/far_columns.hpp>
#include <support/rank_2k_checks.hpp>
#include <support/recorders.hpp>

namespace gabbro::test {
namespace {

constexpr Index least_for_cublas = impl::tuning::rank_2k_cublas;
constexpr Index workspace_limit = 256'000'000;

GABBRO_SCALAR_SUITE(Rank2kLimits);

// Small integers make each member's result exact, and its own.
TYPED_TEST(Rank2kLimits, ThreeMillionMembers) {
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
    if (path == Path::Portable && !has_cuda_kernels) break;  // Best was that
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

TYPED_TEST(Rank2kLimits, ColumnStrideOverTwoToTheThirty) {
  using T = TypeParam;
  constexpr Index slot = 72;  // A, B and C lie above one another
  const FarColumns<T> memory(3 * slot);
  if (!memory.allocated()) GTEST_SKIP() << "there is no room for 2^31 elements";

  for (const Index n : {3, 24, 70}) {
    const Update<T> update({}, {1, n, 3});
    memory.write(0, update.a[0]);
    memory.write(slot, update.b[0]);
    on_every_path([&] {
      const DeviceBatch<T> c(update.c);
      update.call(Exec(), memory.batch(0, n), memory.batch(slot, n), c.view());
      Expected<T>(update).check(c.read());
    });
  }

  const Update<T> update({true, Uplo::Upper, Op::ConjTrans}, {1, 3, 9});
  memory.write(0, update.a[0]);
  memory.write(slot, update.b[0]);
  on_every_path([&] {
    memory.write(2 * slot, update.c[0]);
    update.call(Exec(), memory.batch(0, 9), memory.batch(slot, 9), memory.batch(2 * slot, 3));
    Expected<T>(update).check({1, 3, 3, memory.read(2 * slot, 3).values});
  });
}

// Checks the result of one call on the current path, and its workspace. Returns its region.
template <class T>
std::string check_and_name(const Update<T>& update, const Update<T>& equivalent,
                           Layouts layouts = {}) {
  SCOPED_TRACE(text(update.form, ", A is ", update.a.rows, " x ", update.a.cols, ", ", layouts.a));
  const DeviceBatch<T> a(update.a, layouts.a);
  const DeviceBatch<T> b(update.b, layouts.b);
  const DeviceBatch<T> c(update.c, layouts.c);
  const auto call = [&] { update.call(Exec(), a.view(), b.view(), c.view()); };
  release_workspace();
  EXPECT_LE(allocations_of(call).peak_bytes, workspace_limit);
  Expected<T>(equivalent).check(c.read());
  return regions_of(call).at(0);
}

template <class T>
std::string check_and_name(Form form, Sizes sizes, Layouts layouts = {}) {
  const Update<T> update(form, sizes);
  return check_and_name(update, update, layouts);
}

std::string own_kernel() { return has_cuda_kernels ? "[cuda]" : "[portable]"; }

TYPED_TEST(Rank2kLimits, NamesItsPath) {
  for (const Index n : {8, 70}) {
    const ScopedPath best(Path::Best);
    EXPECT_EQ(check_and_name<TypeParam>({}, {3, n, 5}), "gabbro::batched::syr2k" + own_kernel());
    EXPECT_EQ(check_and_name<TypeParam>({true}, {3, n, 5}),
              "gabbro::batched::her2k" + own_kernel());
    const ScopedPath portable(Path::Portable);
    EXPECT_EQ(check_and_name<TypeParam>({}, {3, n, 5}), "gabbro::batched::syr2k[portable]");
  }
}

TYPED_TEST(Rank2kLimits, LargeMembersReachCublas) {
  using T = TypeParam;
  if (!has_cublas) GTEST_SKIP() << "this build has no cuBLAS";
  const ScopedPath best(Path::Best);
  const Sizes large{1, least_for_cublas, least_for_cublas};
  EXPECT_EQ(check_and_name<T>({}, {2, least_for_cublas, least_for_cublas}),
            "gabbro::batched::syr2k[cublas]");
  EXPECT_EQ(check_and_name<T>({false, Uplo::Upper, Op::Trans}, large, {Layout::Misaligned}),
            "gabbro::batched::syr2k[cublas]");
  EXPECT_EQ(check_and_name<T>({}, {1, least_for_cublas - 1, least_for_cublas}),
            "gabbro::batched::syr2k" + own_kernel());
  EXPECT_EQ(check_and_name<T>({}, {1, least_for_cublas, least_for_cublas - 1}),
            "gabbro::batched::syr2k" + own_kernel());

  Update<T> clean({true, Uplo::Upper, Op::ConjTrans}, large);
  Update<T> update = clean;
  for (Index i = 0; i < large.n; ++i) {
    clean.c(0, i, i) = 1;
    update.c(0, i, i) = scalar<Host<T>>(1, std::nan(""));
  }
  EXPECT_EQ(check_and_name(update, clean), "gabbro::batched::her2k[cublas]");

  update.beta = clean.beta = 0;
  update.c.values.assign(update.c.values.size(), not_a_number<Host<T>>());
  check_and_name(update, clean);
}

// cuBLAS can take some of these as their transposes, and others not at all.
TYPED_TEST(Rank2kLimits, LargeMembersInOtherLayouts) {
  const Index size = has_cublas ? least_for_cublas : 200;
  const Sizes large{1, size, size};
  check_and_name<TypeParam>({true, Uplo::Lower, Op::NoTrans}, large, {Layout::Row});
  check_and_name<TypeParam>({true, Uplo::Upper, Op::ConjTrans}, large,
                            {Layout::Column, Layout::Column, Layout::Row});
  check_and_name<TypeParam>({}, large, {Layout::Column, Layout::Row, Layout::Column});
}

// A batch that would pass the limit if it were packed whole.
TYPED_TEST(Rank2kLimits, WorkspaceStaysUnderItsLimit) {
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

template <class T>
void expect_refusal(Update<T> update, Phrases phrases) {
  const DeviceBatch<T> a(update.a);
  const DeviceBatch<T> b(update.b);
  const DeviceBatch<T> c(update.c);
  const auto call = [&] { update.call(Exec(), a.view(), b.view(), c.view()); };
  EXPECT_TRUE(throws(call, phrases));
  EXPECT_TRUE(throws(call, {update.form.hermitian ? "batched::her2k" : "batched::syr2k"}));
  EXPECT_TRUE(same_bits(c.read().values, update.c.values));
}

TYPED_TEST(Rank2kLimits, RefusesWrongShapes) {
  using T = TypeParam;
  for (const bool hermitian : {false, true}) {
    const Update<T> valid({hermitian}, {2, 4, 3});
    const auto with = [&](HostBatch<T> Update<T>::* argument, Index count, Index rows, Index cols) {
      Update<T> update = valid;
      update.*argument = HostBatch<T>::filled(count, rows, cols, 1);
      return update;
    };
    expect_refusal(with(&Update<T>::b, 2, 4, 2), {"B is 2 x 4 x 2", "A is 2 x 4 x 3"});
    expect_refusal(with(&Update<T>::b, 2, 5, 3), {"B is 2 x 5 x 3"});
    expect_refusal(with(&Update<T>::b, 1, 4, 3), {"B is 1 x 4 x 3"});
    expect_refusal(with(&Update<T>::c, 2, 4, 5), {"C is 2 x 4 x 5"});
    expect_refusal(with(&Update<T>::c, 2, 3, 3), {"C is 2 x 3 x 3", "A is 2 x 4 x 3"});
    expect_refusal(with(&Update<T>::c, 3, 4, 4), {"C is 3 x 4 x 4", "A is 2 x 4 x 3"});
    expect_refusal(with(&Update<T>::c, 0, 4, 4), {"C is 0 x 4 x 4", "A is 2 x 4 x 3"});

    Update<T> transposed = valid;
    transposed.form.op = hermitian ? Op::ConjTrans : Op::Trans;
    transposed.alpha = 0;  // shapes count even where there is nothing to do
    transposed.beta = 1;
    expect_refusal(transposed, {"C is 2 x 4 x 4", "A is 2 x 4 x 3"});
  }
}

TYPED_TEST(Rank2kLimits, RefusesWrongFlags) {
  using T = TypeParam;
  // NOLINTBEGIN(clang-analyzer-optin.core.EnumCastOutOfRange): the error under test
  expect_refusal(Update<T>({false, static_cast<Uplo>(7)}, {2, 3, 3}), {"uplo"});
  expect_refusal(Update<T>({true, Uplo::Lower, static_cast<Op>(7)}, {2, 3, 3}), {"op"});
  // NOLINTEND(clang-analyzer-optin.core.EnumCastOutOfRange)
  if (is_complex<T>) {
    expect_refusal(Update<T>({false, Uplo::Lower, Op::ConjTrans}, {2, 3, 3}), {"Trans"});
    expect_refusal(Update<T>({true, Uplo::Lower, Op::Trans}, {2, 3, 3}), {"Trans"});
  }
}

TYPED_TEST(Rank2kLimits, RefusesAnOutputThatIsAnInput) {
  using T = TypeParam;
  const Update<T> update({}, {2, 3, 3});
  const DeviceBatch<T> a(update.a);
  const DeviceBatch<T> c(update.c);
  EXPECT_TRUE(throws([&] { update.call(Exec(), c.view(), a.view(), c.view()); },
                     {"batched::syr2k", "output C", "input A"}));
  EXPECT_TRUE(throws([&] { update.call(Exec(), a.view(), c.view(), c.view()); },
                     {"batched::syr2k", "output C", "input B"}));
  EXPECT_TRUE(same_bits(c.read().values, update.c.values));
}

}  // namespace
}  // namespace gabbro::test
