// getrf, getrs, gesv and laswp on one matrix. The tests of getf2 cover what getrf does in a panel.
#include <gabbro/path.hpp>
#include <support/far_columns.hpp>
#include <support/lu_checks.hpp>
#include <support/recorders.hpp>

namespace gabbro::test {
namespace {

GABBRO_SCALAR_SUITE(OneLu);

/// An order at which the second block is factored while the first updates the rest.
constexpr Index look_ahead_order = 3 * tuning::lu_block;
static_assert(2 * tuning::lu_block * tuning::lu_block >= tuning::lu_look_ahead_entries);

template <class T>
void expect_getrf_takes(LuInput input, Index m, Index n, Layout layout = Layout::Column) {
  SCOPED_TRACE(text(input, ", ", m, " x ", n, ", ", layout));
  const auto a = oracle::lu_input<Host<T>>(input, m, n, m + n);
  on_every_path([&] {
    const Lu<T> lu = run_getrf<T>(a, layout);
    EXPECT_EQ(oracle::lu_fault(input, a, lu.factors, lu.pivots, lu.info), "");
  });
}

template <class T>
void expect_getrf_takes_every_input(Index m, Index n) {
  for (int input = 0; input < oracle::lu_input_count; ++input) {
    expect_getrf_takes<T>(LuInput(input), m, n, input % 2 == 0 ? Layout::Column : Layout::Row);
  }
}

TYPED_TEST(OneLu, GetrfTakesHardInputs) {
  for (const Index n : {0, 1, tuning::lu_simd_leaf, tuning::lu_simd_leaf + 1, 70}) {
    expect_getrf_takes_every_input<TypeParam>(n, n);
  }
  if (on_gpu) expect_getrf_takes_every_input<TypeParam>(look_ahead_order, look_ahead_order);
}

TYPED_TEST(OneLu, GetrfAroundBlocksAndLookAhead) {
  using T = TypeParam;
  constexpr Index block = tuning::lu_block;
  constexpr Index single = tuning::lu_single_block_cols;
  expect_getrf_takes<T>(LuInput::Tied, single, single + 9);
  expect_getrf_takes<T>(LuInput::ZeroColumn, single + 1, single + 9, Layout::Row);
  if (!on_gpu) return;  // where there is no second stream
  constexpr Index enough = tuning::lu_look_ahead_entries / (2 * block);
  for (const Index n : {enough - 1, enough, block + 1}) {
    expect_getrf_takes<T>(LuInput::Random, 3 * block, 2 * block + n);
  }
  for (const Layout layout : matrix_layouts)
    expect_getrf_takes<T>(LuInput::Random, 1300, 1400, layout);
  expect_getrf_takes<T>(LuInput::Random, tuning::lu_single_block_rows + 300, look_ahead_order);
}

TYPED_TEST(OneLu, GetrfAroundTheFusedSolve) {
  if (!on_gpu) GTEST_SKIP() << "these are the limits of a GPU";
  constexpr Index m = tuning::lu_panel_block;
  for (const Index over : {0, 1}) {
    expect_getrf_takes<TypeParam>(LuInput::Random, m,
                                  m + tuning::lu_fused_solve_work / m / m + over);
    expect_getrf_takes<TypeParam>(
        LuInput::Random, m, m + tuning::lu_fused_solve_work_by_rows / m / m + over, Layout::Row);
  }
}

// Slabs that fit shared memory, that partly do, that make the leaf narrower, and that never fit.
TYPED_TEST(OneLu, GetrfOfLeavesTooTallForRegisters) {
  using T = TypeParam;
  if (!on_gpu) GTEST_SKIP() << "these are the limits of a GPU";
  expect_getrf_takes_every_input<T>(impl::most_grid_teams * tuning::leaf_most_rows + 10, 21);
  expect_getrf_takes<T>(LuInput::Random, 70000, 70, Layout::Strided);
  for (const Index m : {270000, 600000}) expect_getrf_takes<T>(LuInput::Random, m, 17);
  for (const Index m : {270000, 330000}) expect_getrf_takes<T>(LuInput::Random, m, 17, Layout::Row);
  expect_getrf_takes<T>(LuInput::Tied, 2400000, tuning::tall_leaf_narrowest + 1);
}

/// Any rows below `bound`, so that swaps also go upwards and meet the same row often.
std::vector<int> arbitrary_pivots(Index count, Index bound) {
  oracle::Random random(count);
  std::vector<int> pivots(count);
  for (int& pivot : pivots) pivot = static_cast<int>(random.below(bound));
  return pivots;
}

TYPED_TEST(OneLu, LaswpMakesAnySwapsInOrder) {
  constexpr int round = tuning::swap_round;
  for (const Layout layout : {Layout::Padded, Layout::Row, Layout::Strided}) {
    for (const int count : {0, 1, round, round + 1, 2 * round + 7}) {
      for (const int bound : {3, 600}) {
        expect_laswp_swaps<TypeParam>(600, 11, arbitrary_pivots(count, bound), layout);
      }
    }
    for (const int n : {0, 1, 8, 700}) {
      expect_laswp_swaps<TypeParam>(40, n, arbitrary_pivots(40, 40), layout);
    }
  }
}

TYPED_TEST(OneLu, GetrsSolvesWithEveryOp) {
  using T = TypeParam;
  for (const Layout of_lu : {Layout::Column, Layout::Row, Layout::Strided}) {
    for (const Layout of_b : {Layout::Misaligned, Layout::Row}) {
      for (const Index sides : {0, 1, 9})
        expect_getrs_solves<T>(LuInput::Random, 37, sides, {of_lu, of_b});
    }
  }
  for (const LuInput input :
       {LuInput::SteepL, LuInput::SteepU, LuInput::IllConditioned, LuInput::Tied}) {
    expect_getrs_solves<T>(input, 70, 5, {});
  }
  expect_getrs_solves<T>(LuInput::Random, 0, 3, {});
  expect_getrs_solves<T>(LuInput::Random, tuning::swap_round + 30, 3, {});
  expect_getrs_solves<T>(LuInput::Random, 20, 1500, {Layout::Column, Layout::Row});
}

TYPED_TEST(OneLu, GetrsOfManyShortColumns) {
  using T = TypeParam;
  constexpr Index many = tuning::swap_many_columns;
  expect_getrs_solves<T>(LuInput::Random, 5, many - 1, {});
  expect_getrs_solves<T>(LuInput::Random, 5, many, {Layout::Column, Layout::Row});
  if (!on_gpu) return;
  for (const Index n : {tuning::swap_short_rows, tuning::swap_short_rows + 1})
    expect_getrs_solves<T>(LuInput::Random, n, many, {});
}

TYPED_TEST(OneLu, GesvSolvesOrLeavesBUnchanged) {
  using T = TypeParam;
  for (const LuInput input :
       {LuInput::Random, LuInput::IllConditioned, LuInput::ZeroColumn, LuInput::TiedSingular}) {
    for (const Layout layout : {Layout::Padded, Layout::Row, Layout::Strided}) {
      for (const Index sides : {0, 1, 9})
        expect_gesv_solves<T>(input, 41, sides, {Layout::Column, layout});
    }
  }
  for (const Index n : {0, 1}) expect_gesv_solves<T>(LuInput::Random, n, 2, {});
}

// A is twice the identity, so that every column is checked exactly, and cheaply.
TEST(GesvInParts, SolvesForEveryColumn) {
  using T = AnyScalar;
  constexpr Index n = 8;
  HostMatrix<T> twice(n, n);
  for (Index i = 0; i < n; ++i) twice(i, i) = 2;
  auto b = random_input<T>(n, tuning::gesv_copied_entries / n + 1);
  const DeviceMatrix<T> a(twice);
  const DeviceMatrix<T> x(b);
  gesv(Exec(), a.view(), pivots_for(n, n).view(), x.view(), DeviceInfo().view());
  for (auto& value : b.values) value /= 2;
  EXPECT_TRUE(x.read().values == b.values);
}

TYPED_TEST(OneLu, TakesVectorsConstViewsAndFarColumns) {
  using T = TypeParam;
  using M = HostMatrix<T>;
  const DeviceMatrix<T> a(M::from_rows({{1, 3}, {2, 4}}));
  const auto pivots = pivots_for(2, 2);
  const DeviceVector<T> x({7, 10}, Layout::Strided);
  EXPECT_EQ(gesv(Exec(), a.view(), pivots.view(), x.view()), 0);
  EXPECT_EQ(x.read(), (Values<T>{1, 2}));
  const StridedView<const int*> fixed_pivots = pivots.view();
  getrs(Exec(), Op::Trans, StridedView<const T**>(a.view()), fixed_pivots, x.view());
  EXPECT_EQ(x.read(), (Values<T>{0, 0.5}));
  laswp(Exec(), x.view(), fixed_pivots);
  EXPECT_EQ(x.read(), (Values<T>{0.5, 0}));

  const FarColumns<T> far(2);
  if (!far.allocated()) GTEST_SKIP() << "there is no room for 2^31 elements";
  on_every_path([&] {
    far.write(0, M::from_rows({{1, 2, 3}, {4, 5, 6}}));
    laswp(Exec(), far.matrix(0, 2), fixed_pivots);
    EXPECT_EQ(far.read(0, 2).values, M::from_rows({{4, 5, 6}, {1, 2, 3}}).values);
  });
}

TYPED_TEST(OneLu, RefusesBadArgumentsBeforeWriting) {
  using T = TypeParam;
  const auto values = random_input<T>(4, 4);
  const DeviceMatrix<T> a(values);
  const DeviceMatrix<T> b(values);
  const auto pivots = pivots_for(4, 4);
  const DeviceInfo info;
  const auto part = [](const DeviceMatrix<T>& whole, int rows, int cols) {
    return Kokkos::subview(whole.view(), std::pair(0, rows), std::pair(0, cols));
  };
  const auto expect_refused = [&](auto A, int count, auto B, const std::string& cause) {
    const auto p = Kokkos::subview(pivots.view(), std::pair(0, count));
    EXPECT_TRUE(throws([&] { getrs(Exec(), Op::NoTrans, A, p, B); }, {"gabbro::getrs", cause}));
    EXPECT_TRUE(throws([&] { (void)gesv(Exec(), A, p, B); }, {"gabbro::gesv", cause}));
    EXPECT_TRUE(throws([&] { gesv(Exec(), A, p, B, info.view()); }, {"gabbro::gesv", cause}));
  };
  expect_refused(part(a, 4, 3), 3, part(b, 4, 2), "is 4 x 3, but must be square");
  expect_refused(part(a, 4, 4), 3, part(b, 4, 2), "pivots is of length 3, but");
  expect_refused(part(a, 4, 4), 4, part(b, 3, 2), "B is 3 x 2, but");
  expect_refused(part(a, 4, 4), 4, part(a, 4, 4), "the output B is the same View");

  const auto p = pivots.view();
  EXPECT_TRUE(
      throws([&] { getrs(Exec(), Op(7), a.view(), p, b.view()); }, {"gabbro::getrs", "op"}));
  const Phrases too_many{"pivots is of length 4", "A is 3 x 4"};
  EXPECT_TRUE(throws([&] { (void)getrf(Exec(), part(a, 3, 4), p); }, too_many));
  EXPECT_TRUE(throws([&] { getrf(Exec(), part(a, 3, 4), p, info.view()); }, {"gabbro::getrf"}));
  EXPECT_TRUE(throws([&] { laswp(Exec(), part(a, 3, 4), p); }, too_many));
  const Kokkos::View<int, Exec> unallocated;
  EXPECT_TRUE(
      throws([&] { gesv(Exec(), a.view(), p, b.view(), unallocated); }, {"gabbro::gesv", "info"}));

  EXPECT_TRUE(same_bits(a.read().values, values.values));
  EXPECT_TRUE(same_bits(b.read().values, values.values));
  EXPECT_EQ(pivots.read(), std::vector<int>(4, -1));
  EXPECT_EQ(info.read(), -1);
}

TYPED_TEST(OneLu, NamesItsPathAndReachesCublas) {
  using T = TypeParam;
  const Index n = on_gpu ? look_ahead_order : 20;
  for (const Path path : {Path::Best, Path::Portable}) {
    const ScopedPath guard(path);
    const DeviceMatrix<T> a(random_input<T>(n, n));
    const DeviceMatrix<T> b(random_input<T>(n, 20));
    const auto pivots = pivots_for(n, n);
    const auto regions = regions_of([&] {
      EXPECT_EQ(getrf(Exec(), a.view(), pivots.view()), 0);
      getrs(Exec(), Op::Trans, a.view(), pivots.view(), b.view());
      laswp(Exec(), b.view(), pivots.view());
      EXPECT_EQ(gesv(Exec(), a.view(), pivots.view(), b.view()), 0);
    });
    const auto has = [&](const std::string& name) { return std::ranges::count(regions, name) > 0; };
    const std::string own = own_label();
    const bool vendor = path == Path::Best && has_gpu_blas;
    EXPECT_TRUE(has("gabbro::getrf" + own) && has("gabbro::getrs" + own) &&
                has("gabbro::gesv" + own));
    EXPECT_TRUE(has("gabbro::laswp[portable]"));
    EXPECT_EQ(has("gabbro::getrf" + own + "/gabbro::gemm" + vendor_label()), vendor);
    EXPECT_EQ(has("gabbro::getrs" + own + "/gabbro::trsm" + vendor_label()), vendor);
  }
}

}  // namespace

TYPED_TEST(Small, OneLu) {
  using T = TypeParam;
  for (const Layout layout : {Layout::Column, Layout::Row}) {
    expect_laswp_swaps<T>(300, 9, arbitrary_pivots(260, 300), layout);
    expect_gesv_solves<T>(LuInput::Random, 9, 2, {layout});
  }
  expect_getrs_solves<T>(LuInput::Random, 9, 2, {});
  if (!on_gpu) return;
  // Look-ahead, and a tall leaf with all and then only some rows in shared memory.
  for (const auto& [m, n] : {std::pair<Index, Index>{look_ahead_order, look_ahead_order},
                             {impl::most_grid_teams * tuning::leaf_most_rows + 1, 3},
                             {Index{7600000 / sizeof(T)}, 4}}) {
    const auto a = random_input<T>(m, n);
    const Lu<T> lu = run_getrf<T>(a);
    EXPECT_EQ(oracle::lu_fault(LuInput::Random, a, lu.factors, lu.pivots, lu.info), "");
  }
}

}  // namespace gabbro::test
