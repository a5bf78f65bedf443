// Every size gets a launch that fits, on GPUs that need not be there.
#include <gabbro/impl/dense/blas/batched/plan.hpp>
#include <gabbro/impl/dense/blas/members/plan.hpp>
#include <gabbro/impl/dense/blas/relayout/relayout.hpp>
#include <gabbro/impl/dense/blas/slabs.hpp>
#include <gabbro/impl/dense/blas/tiles/packed.hpp>
#include <gabbro/impl/dense/blas/tiles/plan.hpp>
#include <gabbro/impl/dense/lu/batched/plan.hpp>
#include <gabbro/impl/dense/lu/panel/plan.hpp>
#include <gabbro/impl/dense/qr/batched/strip_plan.hpp>
#include <gabbro/impl/dense/qr/batched/tile_plan.hpp>
#include <gabbro/impl/dense/qr/panel/plan.hpp>
#include <gabbro/impl/dense/spectral/jobs.hpp>
#include <support/harness.hpp>

#include <map>
#include <vector>

namespace gabbro::test {
namespace {

using impl::Device;
using impl::Launch;
using impl::Teams;
using impl::Tier;

Device gpu_with(Tier tier, int subgroup, int units, int team_kib, int unit_kib, int fp64_ratio) {
  return {.tier = tier,
          .subgroup_size = subgroup,
          .compute_units = units,
          .team_scratch = team_kib << 10,
          .unit_scratch = unit_kib << 10,
          .scratch_overhead = (unit_kib - team_kib) << 10,
          .fp64_ratio = fp64_ratio,
          .roles = true,
          .grid_barrier = true,
          .clusters = tier == Tier::Hopper,
          .vendor_blas = true};
}

/// From their vendors' data sheets.
const std::map<std::string, Device>& real_gpus() {
  static const auto table = [] {
    std::map<std::string, Device> gpus{
        {"V100", gpu_with(Tier::Plain, 32, 80, 96, 96, 2)},
        {"A100", gpu_with(Tier::Ampere, 32, 108, 163, 164, 2)},
        {"H100", gpu_with(Tier::Hopper, 32, 132, 227, 228, 2)},
        {"RTX 4090", gpu_with(Tier::Plain, 32, 128, 99, 100, 64)},
        {"RTX 4090, built for an A100", gpu_with(Tier::Ampere, 32, 128, 99, 100, 64)},
        {"MI250X, one die", gpu_with(Tier::Plain, 64, 110, 64, 64, 1)},
        {"MI300A", gpu_with(Tier::Plain, 64, 228, 64, 64, 2)},
        {"8 SMs of an H100", gpu_with(Tier::Hopper, 32, 8, 227, 228, 2).without(Teams::Cluster)},
        {"Max 1550, one stack", gpu_with(Tier::Plain, 32, 64, 128, 128, 1).portable()}};
    gpus["Max 1550, one stack"].roles = false;
    return gpus;
  }();
  return table;
}

void on_every_gpu(const std::function<void(const Device&)>& body) {
  for (const auto& [name, gpu] : real_gpus()) {
    SCOPED_TRACE(name);
    body(gpu);
    SCOPED_TRACE("portable path");
    body(gpu.portable());
  }
}

/// Does not use Device::holds, which the plans do.
testing::AssertionResult fits(const Device& gpu, const Launch& how) {
  const bool together = how.grouping == Teams::Cluster
                            ? gpu.clusters && how.teams <= 16
                            : gpu.grid_barrier && how.teams <= std::min(gpu.compute_units, 128);
  if (how.teams > 0 && how.teams <= INT_MAX && how.threads > 0 && how.threads % 32 == 0 &&
      how.threads <= gpu.team_threads && how.scratch >= 0 && how.scratch <= gpu.team_scratch &&
      (how.grouping == Teams::Independent || together)) {
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure()
         << how.teams << " teams of " << how.threads << " threads and " << how.scratch << " bytes";
}

/// All small numbers, and then each side of the powers of two and of the numbers halfway between.
std::vector<int> heights() {
  std::vector<int> all;
  for (int rows = 1; rows < 600; ++rows) all.push_back(rows);
  for (int base = 256; base < 1 << 28; base *= 2) {
    for (const int rows : {3 * base, 4 * base}) all.insert(all.end(), {rows - 1, rows, rows + 1});
  }
  return all;
}

template <class T>
impl::Batch<T> batch_of(Index count, Index rows, Index cols, bool batch_fastest) {
  if (batch_fastest) return {{nullptr, rows, cols, count, count * rows}, count, 1};
  return {{nullptr, rows, cols, 1, rows}, count, rows * cols};
}

GABBRO_SCALAR_SUITE(Plans);

template <class T>
void expect_leaves_to_fit(const Device& gpu, int rows, int cols, bool by_columns) {
  using enum impl::LuLeafKernel;
  const impl::LuLeafPlan plan = impl::plan_lu_leaf<T>(gpu, rows, cols, by_columns);
  if (plan.kernel == None) {
    const int part = impl::plan_lu_parts<T>(gpu, rows, cols, by_columns);
    ASSERT_TRUE(part > 0 && part < cols) << rows << " x " << cols << " into " << part;
    return expect_leaves_to_fit<T>(gpu, rows, part, by_columns);
  }
  if (plan.kernel == Stepwise) {
    ASSERT_LE(cols, tuning::lu_stepwise_leaf);
    return;
  }
  ASSERT_TRUE(fits(gpu, plan.launch)) << rows << " x " << cols;
  ASSERT_GE(plan.launch.teams * plan.slab_rows, rows);
  ASSERT_TRUE(plan.launch.teams == 1 || plan.launch.grouping != Teams::Independent);
  ASSERT_TRUE(plan.kernel != Registers || (gpu.roles && plan.slab_rows % gpu.subgroup_size == 0));
}

TYPED_TEST(Plans, EveryPanelSplitsIntoLeavesThatFit) {
  on_every_gpu([](const Device& gpu) {
    for (const int rows : heights()) {
      for (const int cols : {1, 5, 16, 17, 32, 33, 256}) {
        expect_leaves_to_fit<TypeParam>(gpu, rows, std::min(rows, cols), rows % 2 == 0);
      }
    }
  });
}

TYPED_TEST(Plans, QrLeavesAndUpdatesFit) {
  on_every_gpu([](const Device& gpu) {
    for (const int rows : heights()) {
      if (const auto how = impl::plan_qr_leaf<TypeParam>(gpu, rows)) {
        ASSERT_TRUE(fits(gpu, *how)) << rows;
        const int row_warps = (how->threads - gpu.subgroup_size) / 32;
        ASSERT_GE(32 + how->teams * row_warps * tuning::qr_warp_rows, rows);
        ASSERT_TRUE(how->teams == 1 || how->grouping != Teams::Independent);
      }
      for (const int columns : {1, 33, 20000}) {
        const auto plan = impl::plan_qr_update<TypeParam>(gpu, rows, columns);
        ASSERT_TRUE(fits(gpu, plan.project) && fits(gpu, plan.weigh)) << rows << " x " << columns;
        ASSERT_GE(plan.chunks * plan.chunk_rows, rows);
        ASSERT_GE(plan.shares,
                  Index{plan.chunks} * columns * impl::device::reflector_leaf<TypeParam>);
      }
    }
  });
}

TYPED_TEST(Plans, BatchedLuFitsAndTakesSmallMembersInOneLaunch) {
  on_every_gpu([](const Device& gpu) {
    for (int n = 1; n <= tuning::batched_lu_rows + 1; ++n) {
      for (const bool batch_fastest : {false, true}) {
        const auto a = batch_of<TypeParam>(1000, n, n, batch_fastest);
        const auto plan = impl::plan_batched_lu(gpu, impl::LuBatch<TypeParam>{a, {}, {}, {}});
        if (plan.kernel == impl::BatchedLuKernel::None) {
          ASSERT_GT(n, gpu.tier == Tier::Hopper ? 512 : (sizeof(TypeParam) > 8 ? 128 : 256));
        } else {
          ASSERT_TRUE(fits(gpu, plan.launch)) << n;
          ASSERT_GE(plan.rows, n);
          ASSERT_LE(plan.multipliers * sizeof(TypeParam), tuning::batched_lu_workspace);
        }
      }
    }
  });
}

TYPED_TEST(Plans, BatchedQrFitsAndTakesSmallMembers) {
  using T = TypeParam;
  on_every_gpu([](const Device& gpu) {
    for (int m = 1; m < 400; m += 1 + m / 16) {
      for (int n = 1; n < 150; n += 1 + n / 8) {
        const auto a = batch_of<T>(1000, m, n, (m + n) % 2 == 0);
        const auto tau = batch_of<T>(1000, std::min(m, n), 1, false);
        const auto b = batch_of<T>(1000, m, 2, false);
        using enum impl::QrTask;
        for (const impl::QrTask task : {Factor, Multiply, LeastSquares}) {
          const auto plan =
              impl::plan_batched_qr(gpu, impl::UniformQrJob<T>{task, {}, false, a, tau, b, {}});
          if (plan.launch.teams == 0 && (m > 73 || n > 35)) continue;
          ASSERT_TRUE(fits(gpu, plan.launch)) << m << " x " << n;
          ASSERT_GE(plan.launch.teams * plan.members, 1000);
        }
      }
    }
  });
}

TYPED_TEST(Plans, LargeMembersGetLeavesAndStripsThatFit) {
  using T = TypeParam;
  on_every_gpu([](const Device& gpu) {
    ASSERT_GE(impl::largest_lu_in_one_launch<T>(gpu), 128);
    for (const int rows : heights()) {
      for (const Index count : {3, 4000}) {
        const auto leaf =
            impl::plan_team_leaf<T>(gpu, count, rows, tuning::team_leaf_narrowest, rows % 2 == 0);
        ASSERT_TRUE(fits(gpu, leaf.launch)) << rows;
        if (rows > tuning::qr_strip_rows) continue;
        const auto plan = impl::plan_strips<T>(gpu, count, rows, 100);
        ASSERT_TRUE(fits(gpu, plan.launch)) << rows;
        ASSERT_GE(plan.pitch, impl::round_up(rows, 8));
        ASSERT_LE(plan.launch.teams * plan.workspace * sizeof(T), tuning::qr_batch_workspace);
      }
    }
  });
}

TEST(PlanChoices, ChunksAreEvenAndFitTheirRoom) {
  for (Index count = 1; count < 700; count += 7) {
    for (Index most = 1; most < 300; most += 5) {
      const Index chunk = impl::chunk_size(count, most);
      ASSERT_TRUE(chunk > 0 && chunk <= std::min(count, most)) << count << " in " << most;
      ASSERT_GE(2 * chunk, std::min(count, most - most % 32));
    }
  }
}

template <class T>
impl::Product<T> product_of(Index count, Index n, int layouts, impl::Symmetry symmetry = {}) {
  const auto x = batch_of<const T>(count, n, n, layouts == 4);
  return {{T(1), {layouts % 2 == 1 ? x.transposed() : x}, {layouts / 2 == 1 ? x.transposed() : x}},
          T(0),
          batch_of<T>(count, n, n, layouts == 4),
          symmetry};
}

TYPED_TEST(Plans, ProductsFit) {
  on_every_gpu([](const Device& gpu) {
    for (int n = 1; n <= 200; ++n) {
      for (int layouts = 0; layouts <= 4; ++layouts) {
        for (const Index count : {1, 5000}) {
          const auto plan = impl::plan_product(gpu, product_of<TypeParam>(count, n, layouts));
          ASSERT_TRUE(fits(gpu, plan.launch(count))) << n << ", layouts " << layouts;
          ASSERT_GE(plan.tiles * plan.size * plan.size, n * n);
          ASSERT_EQ(n % plan.run, 0);
        }
      }
    }
  });
}

TYPED_TEST(Plans, JobsInScratchFit) {
  using T = TypeParam;
  on_every_gpu([](const Device& gpu) {
    for (int n = 1; n <= 260; ++n) {
      const impl::JobArguments<T, 1> arguments{{{batch_of<T>(5000, n, n, n % 2 == 0)}},
                                               {impl::Access::ReadWrite}};
      const impl::Selection all{n, n, 5000};
      const auto bounds = arguments.bounds(all);
      for (const bool by_teams : {false, true}) {
        const auto needs =
            by_teams ? impl::EigenvaluesJob<T>::needs(bounds) : impl::JobNeeds{n % 3 + 1};
        const auto plan = impl::plan_staging(gpu, arguments, all, bounds, needs, by_teams);
        if (plan.launch.teams == 0 && n > 48) continue;
        ASSERT_TRUE(fits(gpu, plan.launch)) << n;
        ASSERT_GE(plan.launch.teams * plan.members, all.count);
        ASSERT_LE(plan.members * plan.lanes, plan.launch.threads);
        ASSERT_GE(plan.launch.scratch, plan.members * (n * n + needs.room) * sizeof(T));
      }
    }
  });
}

TEST(PlanChoices, StepwiseQrFillsTheGpuAndKeepsItsChainsShort) {
  on_every_gpu([](const Device& gpu) {
    for (const Index rows : {1, 257, 70000, 1 << 20, (1 << 20) + 1, 30000000, INT_MAX}) {
      const int most = impl::plan_qr_slabs(gpu, rows);
      const impl::Slabs slabs(rows, tuning::qr_slab_gpu, most);
      EXPECT_EQ(most % gpu.compute_units, 0) << rows;
      EXPECT_LE(slabs.count, most) << rows;
      EXPECT_GE(slabs.count * slabs.rows, rows);
      EXPECT_LE(slabs.rows, tuning::qr_summed_rows * tuning::qr_slab_threads) << rows;
    }
    EXPECT_EQ(impl::plan_qr_slabs(gpu, 1 << 20),
              tuning::qr_stepwise_unit_teams * gpu.compute_units);
  });
}

TEST(PlanChoices, FollowTheHardware) {
  using enum impl::LuLeafKernel;
  const auto leaf = [](const char* name, int rows) {
    return impl::plan_lu_leaf<double>(real_gpus().at(name), rows, 16, true);
  };
  EXPECT_EQ(leaf("H100", 8192).launch.grouping, Teams::Cluster);
  EXPECT_EQ(leaf("H100", 8193).launch.grouping, Teams::Cooperative);
  EXPECT_EQ(leaf("H100", 65536).kernel, Registers);
  EXPECT_EQ(leaf("A100", 65536).kernel, Tall);
  EXPECT_EQ(leaf("MI300A", 4096).kernel, Registers);
  EXPECT_EQ(leaf("8 SMs of an H100", 8000).kernel, Tall);
  EXPECT_EQ(leaf("Max 1550, one stack", 100).kernel, Team);
  EXPECT_EQ(leaf("Max 1550, one stack", 65536).kernel, Stepwise);
  const Device intel = real_gpus().at("Max 1550, one stack");
  EXPECT_EQ(impl::plan_lu_leaf<double>(intel, 4000, 8, true).kernel, Team);
  EXPECT_EQ(impl::plan_lu_leaf<double>(intel, 4000, 8, false).kernel, Stepwise);
  EXPECT_EQ(impl::plan_lu_parts<double>(intel, 4000, 128, true), 8);

  using Method = impl::BatchedProductMethod;
  const auto syr2k = product_of<double>(600, 300, 0, impl::Symmetry::Symmetric);
  EXPECT_EQ(impl::plan_batched_product(real_gpus().at("A100"), syr2k), Method::Tiles);
  EXPECT_EQ(impl::plan_batched_product(real_gpus().at("RTX 4090"), syr2k), Method::Vendor);
  EXPECT_EQ(impl::plan_batched_product(real_gpus().at("MI300A").portable(), syr2k), Method::Tiles);

  const auto packed_steps = [](const char* name, Index n, int layouts) {
    return impl::plan_packed_steps(real_gpus().at(name), product_of<double>(1, n, layouts));
  };
  EXPECT_EQ(packed_steps("MI300A", 4096, 2), 256);
  EXPECT_EQ(packed_steps("MI300A", 16384, 2), 256);
  EXPECT_EQ(packed_steps("MI300A", 16384, 3), 128);
  EXPECT_EQ(packed_steps("MI300A", 4096, 0), 0);
  EXPECT_EQ(packed_steps("MI300A", 500, 2), 0);
  EXPECT_EQ(packed_steps("MI300A", 100000, 2), 0);
  EXPECT_EQ(packed_steps("A100", 4096, 2), 0);
}

}  // namespace
}  // namespace gabbro::test
