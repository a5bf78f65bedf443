// Batched LU on members of one shape. Each batch mixes the inputs of lu_cases.hpp.
#include <gabbro/impl/core/policy.hpp>
#include <gabbro/workspace.hpp>
#include <support/batched_lu_checks.hpp>
#include <support/recorders.hpp>

namespace gabbro::test {
namespace {

GABBRO_SCALAR_SUITE(BatchedLu);

constexpr Index every_lu_input = oracle::lu_input_count;

/// The best path takes the `tuned` layouts. Every path takes one more, and one op, by `turn`. A CPU
/// has no other kernels but those for teams, which are slow there, and so take few turns.
template <class T>
void expect_right_lu_in_turn(const LuSystems<T>& systems, Index turn,
                             const std::vector<Layout>& tuned) {
  const std::vector<Op> op{every_lu_op[turn % 3]};
  constexpr std::array others{Layout::Row, Layout::Padded, Layout::Misaligned, Layout::Strided};
  on_every_path([&] {
    if (current_path() == Path::Best) {
      for (const Layout layout : tuned) expect_right_lu<T>(systems, {layout}, op);
      expect_right_lu<T>(systems, {others[turn % 4]}, op);
    } else if (on_gpu || (turn % 5 == 0 && systems[0].a.rows < 130)) {
      expect_right_lu<T>(systems, {batch_layouts[turn / 3 % 6]}, op);
    }
  });
}

TYPED_TEST(BatchedLu, EverySizeTo74) {
  for (Index n = 0; n <= 74; ++n) {
    expect_right_lu_in_turn(mixed_systems<TypeParam>({every_lu_input + 1, n}, n), n,
                            {Layout::Column, Layout::BatchFastest});
  }
}

/// Few members, but where it can be had enough that they are not taken one by one. On a GPU, the
/// two sizes from one multiple of 16 to the next have all the inputs between them.
Index few_lu_members(Index n) {
  const Index together = n * n / tuning::lu_large_entries_cpu + 1;
  return on_gpu ? every_lu_input / 2 : together <= tuning::lu_large_members_cpu ? together : 2;
}

TYPED_TEST(BatchedLu, BothSidesOfEachMultipleOf16) {
  Index first = 0;
  Index turn = 0;
  std::vector<Index> multiples;
  for (Index multiple = 80; multiple <= 272; multiple += 16) multiples.push_back(multiple);
  if (on_gpu) multiples.push_back(impl::tuning::batched_lu_rows);
  for (const Index multiple : multiples) {
    for (const Index n : {multiple, multiple + 1}) {
      std::vector<Layout> tuned{n == multiple ? Layout::Column : Layout::BatchFastest};
      if (on_gpu && n != multiple) tuned.push_back(Layout::Column);
      expect_right_lu_in_turn(mixed_systems<TypeParam>({few_lu_members(n), n}, first), turn++,
                              tuned);
      first += few_lu_members(n);
    }
  }
}

TYPED_TEST(BatchedLu, LargeMembersOneByOne) {
  const Index least =
      on_gpu ? impl::tuning::lu_large_entries_gpu : impl::tuning::lu_large_entries_cpu;
  const auto n = static_cast<Index>(std::sqrt((on_gpu ? 1.0 : 3.0) * least - 1));
  for (const Index size : {n, n + 1}) {
    const auto systems =
        mixed_systems<TypeParam>({on_gpu ? 1 : 3, size, size, size == n ? 1 : 20}, 1);
    on_every_path([&] { expect_right_lu(systems, {Layout::BatchFastest}, {Op::ConjTrans}); });
  }
}

// Too tall for one launch, and too many to go one by one. The solves are blocked too.
TYPED_TEST(BatchedLu, MembersThatAreFactoredByBlocks) {
  if (!impl::has_device<Exec>) GTEST_SKIP() << "a CPU's thread takes a member of any size";
  constexpr Index most = impl::tuning::batched_lu_rows;
  Index turn = 0;
  for (const LuSizes sizes : {LuSizes{4, most + 11, most + 11, 1},
                              {4, most + 90, most + 90, 9},
                              {5, 3 * most, 70, 0},
                              {4, most + 40, most + 140, 0},
                              {every_lu_input, 100, 100, 19},
                              {every_lu_input, 99, 120, 0},
                              {every_lu_input, 9 * most, 21, 0}}) {
    const auto systems = mixed_systems<TypeParam>(sizes, 4 * turn);
    const Layouts layouts{batch_layouts[turn % 6], Layout::Column, batch_layouts[(turn + 1) % 6]};
    on_every_path([&] { expect_right_lu(systems, layouts, {every_lu_op[turn % 3]}); });
    ++turn;
  }
}

TYPED_TEST(Small, LuByBlocks) {
  on_every_path([] {
    expect_right_lu(mixed_systems<TypeParam>({3, 530, 35, 0}), {Layout::Row});
    expect_right_lu(mixed_systems<TypeParam>({2, 97, 97, 8}, 5), {Layout::BatchFastest},
                    {Op::ConjTrans});
  });
}

TYPED_TEST(BatchedLu, TallAndWide) {
  const std::vector<std::pair<Index, Index>> shapes{
      {3, 0},   {2, 1},   {8, 7},    {9, 3},   {17, 16},  {32, 5},   {33, 31},
      {64, 17}, {70, 54}, {129, 40}, {257, 9}, {256, 20}, {512, 17}, {513, 18}};
  Index turn = 0;
  for (const auto& [longer, shorter] : shapes) {
    for (const LuSizes sizes : {LuSizes{every_lu_input, longer, shorter, 0},
                                LuSizes{every_lu_input, shorter, longer, 0}}) {
      expect_right_lu_in_turn(mixed_systems<TypeParam>(sizes), ++turn,
                              {Layout::Column, Layout::BatchFastest});
    }
  }
}

TYPED_TEST(BatchedLu, EveryLayoutWithEveryOp) {
  for (const Index n : {2, 5, 18, 37, 67}) {
    const auto systems = mixed_systems<TypeParam>({5, n, n, n == 18 ? 3 : 1});
    on_every_path([&] {
      for (std::size_t i = 0; i < batch_layouts.size(); ++i) {
        const Layouts mixed{batch_layouts[i], batch_layouts[(i + 1) % 6],
                            batch_layouts[(i + 4) % 6]};
        expect_right_lu(systems, {batch_layouts[i]});
        expect_right_lu(systems, mixed);
      }
    });
  }
}

TYPED_TEST(Small, MoreLuMembersThanTeams) {
  if (!on_gpu) GTEST_SKIP() << "only a GPU's kernel for panels gives a team several";
  for (const Index cols : {9, 34}) {
    expect_right_lu(mixed_systems<TypeParam>({1000, 81, cols, 0}), {Layout::Column}, {});
  }
}

TYPED_TEST(BatchedLu, ManyRightHandSides) {
  Index turn = 0;
  for (const Index n : {1, 4, 16, 33, 70}) {
    for (const Index k : {0, 2, 4, 5, 16, 17, 70}) {
      ++turn;
      expect_right_lu_in_turn(mixed_systems<TypeParam>({4, n, n, k}, 4 * turn), turn,
                              {Layout::Column});
    }
  }
}

// These layouts have no padding, so a sanitizer sees any access by a group that is not full.
TYPED_TEST(BatchedLu, ShortBatchesInExactArrays) {
  for (const Index count : {1, 3, 33}) {
    for (const Index n : {1, 2, 3, 8, 10, 16, 22, 32, 33}) {
      const auto systems = mixed_systems<TypeParam>({count, n});
      on_every_path([&] {
        for (const Layout layout : {Layout::Column, Layout::Row, Layout::BatchFastest}) {
          expect_right_lu(systems, {layout}, {Op::NoTrans});
        }
      });
    }
  }
}

TYPED_TEST(BatchedLu, WrittenOutCases) {
  using T = TypeParam;
  using M = HostMatrix<T>;
  const Real<T> tiny = std::numeric_limits<Real<T>>::min() / 256;
  auto systems = mixed_systems<T>({2, 2});
  systems[0].a = M::from_rows({{2, 1}, {-2, 3}});
  systems[1].a = M::from_rows({{tiny, 0}, {tiny / 2, 1}});
  on_every_path([&] {
    const UniformSystems<T> device(systems, {});
    device.getrf();
    const auto outcomes = device.read();
    EXPECT_EQ(outcomes[0].pivots, (std::vector{0, 1}));
    EXPECT_EQ(outcomes[0].factors.values, M::from_rows({{2, 1}, {-1, 4}}).values);
    EXPECT_EQ(outcomes[1].factors.values, M::from_rows({{tiny, 0}, {0.5, 1}}).values);
    EXPECT_EQ(device.info.read(), (std::vector{0, 0}));
  });
}

TYPED_TEST(BatchedLu, OnesBetweenIdentities) {
  using T = TypeParam;
  for (const Index n : {3, 32, 33}) {
    auto systems = mixed_systems<T>({3, n});
    systems[0].a = HostMatrix<T>(n, n);
    for (Index i = 0; i < n; ++i) systems[0].a(i, i) = 1;
    systems[1].a = HostMatrix<T>(n, n, 1);
    systems[2].a = systems[0].a;
    for (LuSystem<T>& system : systems) system.input = LuInput::Tied;
    on_every_path([&] {
      const UniformSystems<T> device(systems, {});
      expect_right_lu_on(device, systems, {});
      EXPECT_EQ(device.info.read(), (std::vector{0, 2, 0}));
    });
  }
}

TYPED_TEST(BatchedLu, NoMemberChangesABitOfAnother) {
  using T = TypeParam;
  constexpr std::array bad{LuInput::AllNaN, LuInput::TiedSingular, LuInput::OneNaN,
                           LuInput::Extreme, LuInput::ZeroColumn};
  for (const Index n : {2, 3, 7, 10, 16, 22, 32, 33, 54, 89}) {
    LuSystems<T> healthy;
    LuSystems<T> spoiled;
    for (Index i = 0; i < (n < 54 ? 19 : 10); ++i) {
      healthy.emplace_back(LuInput::Random, n, n, 1, i);
      spoiled.emplace_back(i % 2 == 0 ? bad[i / 2 % 5] : LuInput::Random, n, n, 1, i);
    }
    on_every_path([&] {
      for (const Layout layout : {Layout::Column, Layout::BatchFastest}) {
        SCOPED_TRACE(layout);
        const UniformSystems<T> device(healthy, {layout});
        const auto outcomes = [&](const LuSystems<T>& systems, bool fused) {
          device.reset(systems);
          fused ? device.gesv() : device.getrf();
          if (!fused) device.getrs(Op::NoTrans);
          return device.read();
        };
        for (const bool fused : {false, true}) {
          const auto alone = outcomes(healthy, fused);
          const auto beside = outcomes(spoiled, fused);
          expect_no_lu_fault<T>(fused ? "gesv" : "getrf and getrs", spoiled, [&](std::size_t i) {
            return i % 2 == 0 || alone[i].is(beside[i]) ? "" : "it depends on its neighbours";
          });
        }
      }
    });
  }
}

// Member i is [0 4; 2 d] with x = (1, i % 1000), where d = i % 7. Every thousandth is singular.
TEST(BatchedLuLimits, ThreeMillionMembers) {
  using T = AnyScalar;
  constexpr Index count = 3'000'000;
  const auto value = [](Index x) { return scalar<Host<T>>(static_cast<double>(x)); };
  Values<T> a;
  Values<T> b;
  Values<T> factors;
  Values<T> x;
  std::vector<int> infos;
  for (Index i = 0; i < count; ++i) {
    const Index d = i % 7;
    const Index y = i % 1000;
    const Index corner = y == 999 ? 0 : 4;
    a.insert(a.end(), {0, 2, value(corner), value(d)});
    factors.insert(factors.end(), {2, 0, value(d), value(corner)});
    b.insert(b.end(), {value(4 * y), value(2 + d * y)});
    x.insert(x.end(), {corner == 0 ? b[2 * i] : 1, corner == 0 ? b[2 * i + 1] : value(y)});
    infos.push_back(corner == 0 ? 2 : 0);
  }
  on_every_path([&] {
    if (impl::host_team_size > 1) return;  // millions of barriers
    for (const bool solves : {false, true}) {
      const auto all_a = to_device<T>(a);
      const auto all_b = to_device<T>(b);
      const auto all_pivots = to_device<int>(std::vector<int>(2 * count, -1));
      const auto all_info = to_device<int>(std::vector<int>(count, -1));
      const StridedView<T***> A(all_a.data(), Kokkos::LayoutStride(count, 4, 2, 1, 2, 2));
      const StridedView<T**> B(all_b.data(), Kokkos::LayoutStride(count, 2, 2, 1));
      const StridedView<int**> pivots(all_pivots.data(), B.layout());
      const StridedView<int*> info(all_info.data(), Kokkos::LayoutStride(count, 1));
      solves ? batched::gesv(Exec(), A, pivots, B, info) : batched::getrf(Exec(), A, pivots, info);
      EXPECT_TRUE(to_host(all_a) == factors);
      EXPECT_TRUE(to_host(all_b) == (solves ? x : b));
      EXPECT_TRUE(to_host(all_pivots) == std::vector<int>(2 * count, 1));
      EXPECT_TRUE(to_host(all_info) == infos);
    }
  });
}

TEST(BatchedLuLimits, NoMembers) {
  using T = AnyScalar;
  const Kokkos::View<T***, Exec> A("A", 0, 5, 5);
  const Kokkos::View<T**, Exec> B("B", 0, 5);
  const Kokkos::View<int**, Exec> pivots("pivots", 0, 5);
  const Kokkos::View<int*, Exec> info("info", 0);
  on_every_path([&] {
    EXPECT_NO_THROW(batched::getrf(Exec(), A, pivots, info));
    EXPECT_NO_THROW(batched::getrs(Exec(), Op::Trans, A, pivots, B));
    EXPECT_NO_THROW(batched::gesv(Exec(), A, pivots, B, info));
  });
}

// Kokkos's default layout, as a user would declare the Views. A is zero, which takes no less room.
TEST(BatchedLuLimits, WorkspaceDoesNotGrowWithTheBatch) {
  using T = AnyScalar;
  const auto peak = [](Index count, Index n) {
    const Kokkos::View<T***, Exec> A("A", count, n, n);
    const Kokkos::View<T**, Exec> B("B", count, n);
    const Kokkos::View<int**, Exec> pivots("pivots", count, n);
    const Kokkos::View<int*, Exec> info("info", count);
    release_workspace();
    return allocations_of(
               [&] {
                 batched::getrf(Exec(), A, pivots, info);
                 batched::getrs(Exec(), Op::NoTrans, A, pivots, B);
                 batched::gesv(Exec(), A, pivots, B, info);
               },
               "gabbro")
        .peak_bytes;
  };
  on_every_path([&] {
    if (impl::host_team_size > 1) return;
    for (const Index n : {8, 54, 200}) {
      // Enough members to fill the machine, as each that is at work may need some.
      const Index count = on_gpu ? 2400 + (1 << 23) / (n * n) : (1 << 19) / (n * n);
      EXPECT_LE(peak(2 * count, n), peak(count, n)) << count << " of " << n;
    }
  });
}

TEST(BatchedLuLimits, RegionsNameThePath) {
  using T = AnyScalar;
  const UniformSystems<T> device(mixed_systems<T>({40, 10}), {});
  on_every_path([&] {
    const std::string path = own_label();
    EXPECT_EQ(regions_of([&] { device.getrf(); }).at(0), "gabbro::batched::getrf" + path);
    EXPECT_EQ(regions_of([&] { device.gesv(); }).at(0), "gabbro::batched::gesv" + path);
    EXPECT_TRUE(mentions(regions_of([&] { device.getrs(Op::Trans); }).at(0), {"batched::getrs["}));
  });
}

// A size in each bucket, with a random member first and a singular one last.
TYPED_TEST(Small, BatchedLu) {
  using T = TypeParam;
  for (const Index n : {1, 2, 3, 7, 10, 15, 22, 40, 70, 150}) {
    LuSystems<T> systems = mixed_systems<T>({n <= 32 ? 4 : n <= 128 ? 2 : 1, n});
    systems.emplace_back(LuInput::TiedSingular, n, n, 1, 0);
    on_every_path([&] {
      if (current_path() == Path::Portable && n != 7 && n != 40 && n != 70) return;
      expect_right_lu(systems, {Layout::Column}, {every_lu_op[n % 3]});
      expect_right_lu(systems, {Layout::BatchFastest}, {});
    });
  }
  on_every_path([] {
    expect_right_lu(mixed_systems<T>({4, 40, 9, 0}), {Layout::Row});
    expect_right_lu(mixed_systems<T>({4, 9, 40, 0}), {Layout::Row});
    expect_right_lu(mixed_systems<T>({4, 9, 9, 5}), {Layout::Row});
  });
  expect_right_lu(mixed_systems<T>({2, 260, 40, 0}), {Layout::Row});
}

}  // namespace
}  // namespace gabbro::test
