// Batched LU on ragged batches, and what it refuses of either kind of batch.
#include <support/ragged_systems.hpp>

namespace gabbro::test {
namespace {

GABBRO_SCALAR_SUITE(RaggedLu);

template <class T>
void expect_right_ragged_lu(const std::vector<std::array<Index, 3>>& shapes) {
  for (std::size_t i = 0; i < placings.size(); ++i) {
    SCOPED_TRACE(text("placing ", i));
    const auto systems = ragged_systems<T>(shapes, 4 * static_cast<Index>(i));
    on_every_path([&] {
      const RaggedSystems<T> device(systems, placings[i], placings[(i + 1) % 3]);
      expect_right_lu_on(device, systems, every_lu_op);
    });
  }
}

TYPED_TEST(RaggedLu, SquareMembersOfManySizes) {
  std::vector<std::array<Index, 3>> shapes(41);
  for (Index i = 0; i < 41; ++i) shapes[i] = {17 * i % 41, 17 * i % 41, (i + 1) % 4};
  shapes.insert(shapes.end(), {{0, 0, 2}, {89, 89, 1}, {1, 1, 40}, {130, 130, 2}, {0, 0, 0}});
  expect_right_ragged_lu<TypeParam>(shapes);
}

TYPED_TEST(RaggedLu, TallWideAndEmptyMembers) {
  expect_right_ragged_lu<TypeParam>({{5, 0},
                                     {9, 3},
                                     {3, 9},
                                     {0, 4},
                                     {70, 33},
                                     {1, 50},
                                     {50, 1},
                                     {33, 70},
                                     {300, 17},
                                     {0, 0},
                                     {17, 300},
                                     {600, 12},
                                     {80, 900},
                                     {8, 8}});
}

TYPED_TEST(RaggedLu, OnlyEmptyMembers) {
  expect_right_ragged_lu<TypeParam>({{0, 0, 1}, {0, 0, 0}});
}

TEST(RaggedLuLimits, OneLargeMemberAmongSmallOnes) {
  expect_right_ragged_lu<AnyScalar>(
      {{3, 3, 1}, {10, 10, 1}, {300, 300, 3}, {0, 0, 1}, {22, 22, 1}});
}

TYPED_TEST(Small, RaggedLu) {
  expect_right_ragged_lu<TypeParam>({{3, 3, 1}, {0, 0, 1}, {10, 10, 2}, {35, 35, 1}, {1, 1, 0}});
}

/// Whether `call` throws so, and leaves `device` as it found it.
template <class Device>
testing::AssertionResult refuses_lu(const Device& device, const std::function<void()>& call,
                                    Phrases phrases) {
  const auto before = device.read();
  const testing::AssertionResult thrown = throws(call, phrases);
  const auto after = device.read();
  for (std::size_t i = 0; i < before.size(); ++i) {
    if (!after[i].is(before[i])) return testing::AssertionFailure() << "member " << i << " changed";
  }
  return thrown;
}

/// The same memory, one shorter along a dimension.
template <class View>
View shortened(const View& view, int dimension) {
  Kokkos::LayoutStride layout = view.layout();
  --layout.dimension[dimension];
  return View(view.data(), layout);
}

TEST(BatchedLuErrors, WrongShapesOfViews) {
  const UniformSystems<AnyScalar> device(mixed_systems<AnyScalar>({7, 5, 5, 3}), {});
  const Exec exec;
  const auto A = device.a.view();
  const auto B = device.b.view();
  const auto x = device.b.vectors();
  const auto pivots = device.pivots.vectors();
  const auto info = device.info.view();
  const auto check = [&](const std::function<void()>& call, Phrases phrases) {
    on_every_path([&] { EXPECT_TRUE(refuses_lu(device, call, phrases)); });
  };
  const Op op = Op::NoTrans;

  check([&] { batched::getrf(exec, A, shortened(pivots, 0), info); },
        {"batched::getrf", "pivots is 6 x 5", "A is 7 x 5 x 5"});
  check([&] { batched::getrf(exec, A, shortened(pivots, 1), info); },
        {"pivots is 7 x 4", "7 x 5 x 5"});
  check([&] { batched::getrf(exec, shortened(A, 2), pivots, info); },
        {"pivots is 7 x 5", "7 x 5 x 4"});
  check([&] { batched::getrf(exec, A, pivots, shortened(info, 0)); },
        {"info is of length 6", "7 x 5 x 5"});

  check([&] { batched::getrs(exec, op, shortened(A, 2), shortened(pivots, 1), B); },
        {"batched::getrs", "LU is 7 x 5 x 4", "square"});
  check([&] { batched::getrs(exec, op, A, shortened(pivots, 1), B); },
        {"pivots is 7 x 4", "7 x 5 x 5"});
  check([&] { batched::getrs(exec, op, A, pivots, shortened(B, 0)); },
        {"B is 6 x 5 x 3", "7 x 5 x 5"});
  check([&] { batched::getrs(exec, op, A, pivots, shortened(B, 1)); },
        {"B is 7 x 4 x 3", "7 x 5 x 5"});
  check([&] { batched::getrs(exec, op, A, pivots, shortened(x, 1)); }, {"B is 7 x 4", "7 x 5 x 5"});
  // NOLINTNEXTLINE(clang-analyzer-optin.core.EnumCastOutOfRange): the error under test
  check([&] { batched::getrs(exec, static_cast<Op>(7), A, pivots, B); },
        {"batched::getrs", "op must be"});
  check([&] { batched::getrs(exec, op, A, pivots, A); }, {"B is the same View as the input LU"});

  check([&] { batched::gesv(exec, shortened(A, 2), shortened(pivots, 1), B, info); },
        {"batched::gesv", "A is 7 x 5 x 4", "square"});
  check([&] { batched::gesv(exec, A, shortened(pivots, 0), B, info); },
        {"pivots is 6 x 5", "7 x 5 x 5"});
  check([&] { batched::gesv(exec, A, pivots, shortened(B, 1), info); },
        {"B is 7 x 4 x 3", "7 x 5 x 5"});
  check([&] { batched::gesv(exec, A, pivots, shortened(x, 0), info); },
        {"B is 6 x 5", "7 x 5 x 5"});
  check([&] { batched::gesv(exec, A, pivots, B, shortened(info, 0)); }, {"info is of length 6"});
  check([&] { batched::gesv(exec, A, pivots, A, info); }, {"batched::gesv", "the same View"});
}

TEST(BatchedLuErrors, WrongShapesOfRaggedBatches) {
  using T = AnyScalar;
  const auto on_device = [](const std::vector<std::array<Index, 3>>& shapes) {
    return RaggedSystems<T>(ragged_systems<T>(shapes), Placing::Packed, Placing::Offsets);
  };
  const auto square = on_device({{2, 2, 1}, {6, 6, 1}, {3, 3, 1}});
  const auto tall = on_device({{2, 2, 1}, {6, 6, 1}, {4, 3, 1}});
  const auto fewer = on_device({{2, 2, 1}, {6, 6, 1}});
  const Exec exec;
  const auto& A = square.a.batch();
  const auto pivots = square.pivots.vectors();
  const auto info = square.info.view();
  const auto narrow = shortened(shortened(pivots, 1), 1);
  const auto check = [&](const std::function<void()>& call, Phrases phrases) {
    EXPECT_TRUE(refuses_lu(square, call, phrases));
    EXPECT_TRUE(refuses_lu(tall, call, phrases));
  };

  check([&] { batched::getrf(exec, A, narrow, info); }, {"batched::getrf", "pivots is 3 x 5"});
  check([&] { batched::getrf(exec, A, shortened(pivots, 0), info); }, {"pivots is 2 x 7"});
  check([&] { batched::getrf(exec, A, pivots, shortened(info, 0)); }, {"info is of length 2"});
  check([&] { tall.gesv(); }, {"batched::gesv", "member 2", "4 x 3", "square"});
  check([&] { tall.getrs(Op::Trans); }, {"batched::getrs", "member 2", "4 x 3", "square"});
  check([&] { batched::gesv(exec, A, pivots, tall.b.batch(), info); },
        {"member 2", "4 x 1", "3 x 3"});
  check([&] { batched::gesv(exec, A, pivots, fewer.b.batch(), info); },
        {"batched::gesv", "B has 2 members"});
  check([&] { batched::gesv(exec, A, pivots, A, info); }, {"batched::gesv", "the same"});
}

TEST(BatchedLuErrors, BadRaggedBatchesCannotBeMade) {
  using T = AnyScalar;
  using List = std::vector<Index>;
  const Exec exec;
  const RaggedShape shape(exec, List{2, 0, 3}, List{2, 5, 4});
  EXPECT_EQ(shape.size(), 16);
  EXPECT_EQ(shape.offset(2), 4);
  const Kokkos::View<T*, Exec> values("values", 16);
  const std::vector<T*> pointers{values.data(), nullptr, values.data() + 4};

  EXPECT_TRUE(throws([&] { RaggedShape(exec, List{2, 1}, List{2}); }, {"RaggedShape"}));
  EXPECT_TRUE(throws([&] { RaggedShape(exec, List{2, -1}, List{2, 2}); }, {"member 1"}));
  EXPECT_TRUE(throws([&] { RaggedShape(exec, List{1}, List{Index{1} << 32}); }, {"member 0"}));
  EXPECT_TRUE(throws([&] { Ragged(to_device<T>(Values<T>(15)), shape); }, {"length 15", "16"}));
  EXPECT_TRUE(throws([&] { Ragged(exec, values, List{0, 4}, shape); }, {"offsets"}));
  EXPECT_TRUE(throws([&] { Ragged(exec, values, List{-1, 4, 4}, shape); }, {"member 0"}));
  EXPECT_TRUE(throws([&] { Ragged(exec, values, List{0, 4, 5}, shape); }, {"member 2"}));
  EXPECT_TRUE(throws([&] { Ragged(exec, pointers, List{2, 1, 2}, shape); }, {"member 2"}));
  EXPECT_TRUE(
      throws([&] { Ragged(exec, std::vector<T*>(3), List{2, 1, 3}, shape); }, {"member 0"}));
  EXPECT_EQ(Ragged(exec, pointers, List{2, 1, 3}, shape).count(), 3);
}

// MAGMA's form, with both lists in device memory.
TEST(RaggedLuLimits, AViewOfPointers) {
  using T = AnyScalar;
  const Exec exec;
  const auto values = to_device<T>({2, -2, 9, 1, 3, 9, 0});
  const std::array<Pointer<T>, 2> on_host{{{values.data() + 6}, {values.data()}}};
  const Kokkos::View<Pointer<T>*, Exec> pointers("pointers", 2);
  copy_to_device(pointers.data(), on_host.data(), sizeof(on_host));
  const auto sizes = to_device<int>({1, 2});
  const Ragged A(exec, pointers, to_device<int>({1, 3}), RaggedShape(exec, sizes, sizes));
  const Kokkos::View<int**, Kokkos::LayoutRight, Exec> pivots("pivots", 2, 2);
  const Kokkos::View<int*, Exec> info("info", 2);

  batched::getrf(exec, A, pivots, info);
  EXPECT_EQ(to_host(values), (Values<T>{2, -1, 9, 1, 4, 9, 0}));
  EXPECT_EQ(to_host(pivots), (std::vector{0, 0, 0, 1}));
  EXPECT_EQ(to_host(info), (std::vector{1, 0}));
}

}  // namespace
}  // namespace gabbro::test
