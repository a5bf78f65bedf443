// getf2 on ordinary values: every shape, layout and method, and what it refuses.
#include <gabbro/path.hpp>
#include <gabbro/workspace.hpp>
#include <support/far_columns.hpp>
#include <support/lu_checks.hpp>
#include <support/recorders.hpp>

namespace gabbro::test {
namespace {

GABBRO_SCALAR_SUITE(Getf2);

TYPED_TEST(Getf2, TinyShapes) {
  for (const Index m : {1, 2, 3, 7}) {
    for (const Index n : {1, 2, 3, 7}) expect_like_lapack<TypeParam>(m, n);
  }
}

TYPED_TEST(Getf2, EmptyPanelsHaveInfoZero) {
  on_every_path([] {
    for (const Layout layout : {Layout::Column, Layout::Padded}) {
      EXPECT_EQ(run_getf2<TypeParam>({0, 0}, layout).info, 0);
      EXPECT_EQ(run_getf2<TypeParam>({0, 5}, layout).info, 0);
      EXPECT_EQ(run_getf2<TypeParam>({5, 0}, layout).info, 0);
    }
  });
}

TYPED_TEST(Getf2, WidthsAroundLeavesAndBlocks) {
  constexpr int cuda_leaf = 32;
  for (const int width :
       {tuning::lu_stepwise_leaf, cuda_leaf, 2 * cuda_leaf, tuning::lu_panel_block}) {
    for (const int n : {width - 1, width, width + 1}) {
      expect_like_lapack<TypeParam>(n, n);
      expect_like_lapack<TypeParam>(n + 150, n);
    }
  }
}

TYPED_TEST(Getf2, HeightsAroundThePortableSlab) {
  const int slab = on_gpu ? tuning::lu_stepwise_slab_gpu : tuning::lu_stepwise_slab_cpu;
  for (const int m :
       {slab - 1, slab, slab + 1, slab + tuning::lu_stepwise_leaf + 1, 3 * slab + 5}) {
    expect_like_lapack<TypeParam>(m, 40);
  }
}

// Blocks of each size in one cluster, in a cooperative grid, and then too many for that.
TYPED_TEST(Getf2, HeightsAroundLaunchShapes) {
  if (!on_gpu) GTEST_SKIP() << "these are the limits of a GPU";
  std::vector<int> limits{tuning::leaf_least_cluster_rows};
  for (int rows = tuning::leaf_least_cluster_rows; rows <= tuning::leaf_most_rows; rows *= 2) {
    limits.push_back(rows * impl::most_cluster_teams);
    if (rows >= tuning::leaf_least_grid_rows) limits.push_back(rows * impl::most_grid_teams);
  }
  for (const int m : limits) {
    expect_like_lapack<TypeParam>(m, 35);
    expect_like_lapack<TypeParam>(m + 5, 35);  // its second leaf is below the threshold again
  }
}

// The last one or two rows are the first pivots, which leaves a short last block without a
// candidate for the columns after: random ones, and then zeros.
template <class T>
void expect_last_rows_can_run_out(Index m) {
  constexpr Index n = 17;
  for (const Index taken : {1, 2}) {
    auto a = random_input<T>(m, n);
    for (Index j = 0; j < taken; ++j) a(m - 1 - j, j) = 64;
    EXPECT_EQ(run_lapack<T>(a).pivots[taken - 1], m - taken);
    expect_like_lapack<T>(a);

    SCOPED_TRACE(text("zeros from column ", taken));
    std::fill(a.values.begin() + taken * m, a.values.end(), Host<T>(0));
    EXPECT_EQ(run_lapack<T>(a).info, taken + 1);
    expect_like_lapack<T>(a);
  }
}

TYPED_TEST(Getf2, AShortLastBlockRunsOutOfRows) {
  for (const Index m : {129, 130, 2049, 4097, 8193, 8194, 32769}) {
    expect_last_rows_can_run_out<TypeParam>(m);
  }
}

TYPED_TEST(Getf2, VeryTall) {
  expect_like_lapack<TypeParam>(70000, on_gpu ? 40 : 18);
  const int most_in_least_slabs = impl::device_of(Exec()).compute_units *
                                  tuning::lu_stepwise_unit_teams * tuning::lu_stepwise_slab_gpu;
  for (const int m : {most_in_least_slabs, most_in_least_slabs + 1, 131073}) {
    expect_like_lapack<TypeParam>(m, 3);
  }
}

TYPED_TEST(Getf2, AroundTheSingleBlockLimits) {
  if (!on_gpu) GTEST_SKIP() << "these are the limits of a GPU";
  for (const int over : {0, 1}) {
    expect_like_lapack<TypeParam>(tuning::lu_single_block_rows + over, tuning::lu_panel_block + 3);
    expect_like_lapack<TypeParam>(tuning::lu_single_block_cols + 9,
                                  tuning::lu_single_block_cols + over);
  }
}

TYPED_TEST(Getf2, SeveralBlocks) {
  expect_like_lapack<TypeParam>(on_gpu ? 8300 : 1100, 300);
  expect_like_lapack<TypeParam>(600, 600);
}

TYPED_TEST(Getf2, ACpusThreadsLookAhead) {
  using T = TypeParam;
  if (!impl::uses_simd<Exec>() || Exec().concurrency() < 2)
    GTEST_SKIP() << "it takes two threads of a CPU";
  constexpr int side = tuning::lu_tasks_side;
  constexpr int tallest = tuning::lu_tasks_aspect * side;
  for (const auto& [m, n, wanted] : {std::tuple{side, side, true},
                                     {side - 1, 400, false},
                                     {side + 3, 400, true},
                                     {tallest, side, true},
                                     {tallest + 1, side, false}}) {
    const ScopedPath path(Path::Portable);
    const auto a = random_input<T>(m, n);
    const auto kernels = kernels_of([&] { run_getf2<T>(a, Layout::Column); });
    EXPECT_EQ(std::ranges::count(kernels, "gabbro::lu_tasks") > 0, wanted) << m << " x " << n;
  }
  auto a = random_input<T>(side + 9, side + 70);
  for (Index i = 0; i < a.rows; ++i) a(i, 40) = a(i, 77) = 0;
  expect_like_lapack<T>(a, Layout::Strided);
  for (auto& entry : a.values) entry *= std::sqrt(std::numeric_limits<Real<T>>::min());
  expect_like_lapack<T>(a, Layout::Row);
}

TYPED_TEST(Getf2, WiderThanTall) {
  for (const Index m : {1, 5, 16, 32, 33, 64, 130}) {
    expect_like_lapack<TypeParam>(m, m + 1);
    expect_like_lapack<TypeParam>(m, 600);
  }
  expect_like_lapack<TypeParam>(3, 70000);
}

TYPED_TEST(Getf2, EveryLayout) {
  for (const Layout layout : matrix_layouts) {
    expect_like_lapack<TypeParam>(1, 9, layout);
    expect_like_lapack<TypeParam>(9, 1, layout);
    expect_like_lapack<TypeParam>(37, 37, layout);
    expect_like_lapack<TypeParam>(1100, 41, layout);
    expect_like_lapack<TypeParam>(141, tuning::lu_single_block_cols + 9, layout);
    if (on_gpu) expect_like_lapack<TypeParam>(8300, tuning::lu_panel_block + 3, layout);
  }
}

TYPED_TEST(Getf2, TakesKokkosLayoutsAndSubviews) {
  using T = TypeParam;
  const auto a = random_input<T>(9, 6);
  const auto expect_factors_of_a = [&](const auto& panel, const auto& read) {
    const auto pivots = to_device<int>(std::vector<int>(6, -1));
    EXPECT_EQ(getf2(Exec(), panel, pivots), 0);
    EXPECT_LT(oracle::lu_error(a, read(), to_host(pivots)), oracle::lu_limit<T>);
  };

  const DeviceMatrix<T> by_columns(a, Layout::Column);
  expect_factors_of_a(Kokkos::View<T**, Kokkos::LayoutLeft, Exec>(by_columns.view().data(), 9, 6),
                      [&] { return by_columns.read(); });

  const DeviceMatrix<T> by_rows(a, Layout::Row);
  expect_factors_of_a(Kokkos::View<T* [6], Kokkos::LayoutRight, Exec>(by_rows.view().data(), 9),
                      [&] { return by_rows.read(); });

  const DeviceMatrix<T> padded(a, Layout::Padded);
  const Kokkos::View<T**, Kokkos::LayoutLeft, Exec> whole(padded.view().data() - 2,
                                                          padded.view().stride(1), 6);
  expect_factors_of_a(Kokkos::subview(whole, std::pair(2, 11), Kokkos::ALL),
                      [&] { return padded.read(); });
}

TYPED_TEST(Getf2, ColumnStrideOverTwoToTheThirty) {
  using T = TypeParam;
  const auto a = random_input<T>(300, 3);
  const FarColumns<T> memory(a.rows);
  if (!memory.allocated()) GTEST_SKIP() << "there is no room for 2^31 elements";
  on_every_path([&] {
    memory.write(0, a);
    const auto pivots = pivots_for(a.rows, a.cols);
    EXPECT_EQ(getf2(Exec(), memory.matrix(0, a.rows), pivots.view()), 0);
    EXPECT_LT(oracle::lu_error(a, memory.read(0, a.rows), pivots.read()), oracle::lu_limit<T>);
  });
}

TYPED_TEST(Getf2, RefusesBadArgumentsBeforeWriting) {
  using T = TypeParam;
  const auto a = random_input<T>(5, 4);
  const DeviceMatrix<T> panel(a);
  const DeviceInfo info;
  for (const int length : {0, 3, 5}) {
    const auto pivots = pivots_for(length, length);
    const Phrases phrases = {"gabbro::getf2", text("pivots is of length ", length), "A is 5 x 4"};
    EXPECT_TRUE(throws([&] { (void)getf2(Exec(), panel.view(), pivots.view()); }, phrases));
    EXPECT_TRUE(throws([&] { getf2(Exec(), panel.view(), pivots.view(), info.view()); }, phrases));
    EXPECT_EQ(pivots.read(), std::vector<int>(length, -1));
  }
  const auto pivots = pivots_for(5, 4);
  const Kokkos::View<int, Exec> unallocated;
  EXPECT_TRUE(throws([&] { getf2(Exec(), panel.view(), pivots.view(), unallocated); },
                     {"gabbro::getf2", "info"}));
  EXPECT_TRUE(same_bits(panel.read().values, a.values));
  EXPECT_EQ(info.read(), -1);
}

template <class T>
std::vector<std::string> regions_of_getf2(Path path, Index m, Index n) {
  const ScopedPath guard(path);
  return regions_of([&] { run_getf2<T>(random_input<T>(m, n)); });
}

TYPED_TEST(Getf2, NamesItsPath) {
  const std::string portable = "gabbro::getf2[portable]";
  const std::string best = "gabbro::getf2" + own_label();
  EXPECT_EQ(regions_of_getf2<TypeParam>(Path::Best, 300, 40).at(0), best);

  const auto regions = regions_of_getf2<TypeParam>(Path::Portable, on_gpu ? 8300 : 300, 300);
  EXPECT_EQ(regions.at(0), portable);
  for (const std::string& region : regions) EXPECT_FALSE(mentions(region, {"[cu"})) << region;
}

TYPED_TEST(Getf2, LargePanelsReachCublas) {
  if (!has_gpu_blas) GTEST_SKIP() << "this build has no BLAS for a GPU";
  const auto regions = regions_of_getf2<TypeParam>(Path::Best, 8300, 300);
  EXPECT_GT(
      std::count(regions.begin(), regions.end(), regions.at(0) + "/gabbro::gemm" + vendor_label()),
      0);
}

// Products bring in workspace of a bounded size, for cuBLAS or for packing, so only growth counts.
TYPED_TEST(Getf2, MakesNoCopyOfAColumnMajorPanel) {
  using T = TypeParam;
  const auto workspace_bytes = [](Index m, Index n) {
    const DeviceMatrix<T> panel(random_input<T>(m, n));
    const auto pivots = pivots_for(m, n);
    release_workspace();
    return allocations_of([&] { (void)getf2(Exec(), panel.view(), pivots.view()); }).peak_bytes;
  };
  const Index m = on_gpu ? 8300 : 1100;
  const Index n = tuning::lu_panel_block + 3;
  const Index quarter_column = m * Index{sizeof(T)} / 4;
  on_every_path([&] {
    EXPECT_LT(workspace_bytes(16 * m, 20) - workspace_bytes(8 * m, 20), 8 * 20 * quarter_column);
    EXPECT_LT(workspace_bytes(2 * m, n) - workspace_bytes(m, n), n * quarter_column);
  });
}

}  // namespace

TYPED_TEST(Small, Getf2) {
  expect_like_lapack<TypeParam>(5, 3);
  expect_like_lapack<TypeParam>(40, 75, Layout::Strided);
  expect_like_lapack<TypeParam>(300, 40);
  expect_like_lapack<TypeParam>(301, 40, Layout::Row);
  expect_like_lapack<TypeParam>(2100, 3);
  expect_like_lapack<TypeParam>(4200, 3);
  expect_like_lapack<TypeParam>(8300, 33);
  for (const Index m : {129, 8193}) expect_last_rows_can_run_out<TypeParam>(m);
}

}  // namespace gabbro::test
