// Each of the GPU's kernels takes what its plan says, and gets it right.
#include <gabbro/impl/dense/blas/tiles/packed.hpp>
#include <gabbro/impl/dense/lu/batched/plan.hpp>
#include <gabbro/impl/dense/lu/panel/plan.hpp>
#include <gabbro/impl/dense/qr/panel/plan.hpp>
#include <gabbro/inverse.hpp>
#include <gabbro/spectral.hpp>
#include <support/batched_lu_checks.hpp>
#include <support/batched_qr_checks.hpp>
#include <support/blas_checks.hpp>
#include <support/product_checks.hpp>
#include <support/ragged_systems.hpp>
#include <support/recorders.hpp>
#include <support/spectral_checks.hpp>

#include <set>

namespace gabbro::test {
namespace {

template <class T>
class Kernels : public testing::Test {
  void SetUp() override {
    if (!impl::has_device<Exec>) GTEST_SKIP() << "this build has no GPU, and no model of one";
  }
};
TYPED_TEST_SUITE(Kernels, Scalars, ScalarName);

void on_every_device_path(const std::function<void(const impl::Device&)>& body) {
  on_every_path([&] {
    if (impl::uses_device<Exec>()) body(impl::partition_of(Exec()));
  });
}

using Names = std::set<std::string>;

/// The kernels of `call` whose names start with this, without it.
Names kernels_named(const std::string& start, const std::function<void()>& call) {
  const std::string prefix = "gabbro::" + start;
  Names names;
  for (const std::string& label : kernels_of(call)) {
    if (label.starts_with(prefix)) names.insert(label.substr(prefix.size()));
  }
  return names;
}

TYPED_TEST(Kernels, LuLeaves) {
  using T = TypeParam;
  on_every_device_path([](const impl::Device& gpu) {
    const auto leaves_for = [](Index m, Index n) {
      return kernels_named("lu_", [&] {
        const auto a = oracle::lu_input<Host<T>>(LuInput::Tied, m, n, m);
        const Lu<T> lu = run_getf2<T>(a);
        EXPECT_EQ(oracle::lu_fault(LuInput::Tied, a, lu.factors, lu.pivots, lu.info), "");
      });
    };
    const int teams = gpu.most_teams(impl::Teams::Cooperative);
    EXPECT_EQ(leaves_for(70, 35), Names{gpu.roles ? "leaf" : "team_leaf"});
    EXPECT_EQ(leaves_for(600, 5), Names{gpu.grid_barrier ? "leaf" : "team_leaf"});
    // Too tall for scratch, with an odd number of rows for some threads.
    if (gpu.grid_barrier) {
      const Index slab = gpu.team_scratch / (7 * Index{sizeof(T)}) + 1100;
      EXPECT_EQ(leaves_for(teams * slab, 7), Names{"tall_leaf"});
    } else {
      EXPECT_EQ(leaves_for(tuning::team_leaf_rows<T> - 700, 11), Names{"team_leaf"});
    }
    EXPECT_EQ(leaves_for(Index{gpu.grid_barrier ? teams * tuning::leaf_most_rows
                                                : tuning::team_leaf_rows<T>} +
                             99,
                         5),
              Names{gpu.grid_barrier ? "tall_leaf" : "stepwise_leaf"});
  });
}

TYPED_TEST(Kernels, QrLeaves) {
  using T = TypeParam;
  on_every_device_path([](const impl::Device& gpu) {
    const auto steps_for = [](Index m, Index n) {
      return kernels_named("qr_", [&] {
        const auto a = random_input<T>(m, n);
        expect_factors_of<T>(a, run_factor<T>(Factorization::QL, a));
      });
    };
    EXPECT_EQ(steps_for(70, 35), (Names{gpu.roles ? "leaf" : "stepwise_leaf", "project", "weigh"}));
    EXPECT_EQ(steps_for(600, 3), Names{gpu.grid_barrier ? "leaf" : "stepwise_leaf"});
    constexpr Index most_rows = tuning::qr_most_row_warps * tuning::qr_warp_rows;
    EXPECT_EQ(steps_for(gpu.most_teams(impl::Teams::Cooperative) * most_rows + 33, 3),
              Names{"stepwise_leaf"});
  });
}

TYPED_TEST(Kernels, BatchedLu) {
  on_every_device_path([](const impl::Device& /*gpu*/) {
    for (const auto& [n, name] :
         {std::pair{2, "packed"},
          {3, "lanes"},
          {tuning::batched_lu_lanes<TypeParam>, "lanes"},
          {tuning::batched_lu_lanes<TypeParam> + 1, "resident"},
          {41, "resident"},
          // 64 KiB of scratch cannot hold the largest in complex<double>.
          {sizeof(TypeParam) > 8 ? 48 : tuning::batched_lu_resident, "resident"},
          {tuning::batched_lu_resident + 1, "panels"}}) {
      const auto systems = mixed_systems<TypeParam>({n < 64 ? 5 : 2, n, n, 0});
      const auto check = [&] { expect_right_lu(systems, {Layout::Column}, {}); };
      EXPECT_EQ(kernels_named("batched_lu", check), Names{text("_", name)}) << n;
    }
  });
}

TYPED_TEST(Kernels, BatchedQr) {
  on_every_device_path([](const impl::Device& /*gpu*/) {
    const auto check = [] {
      expect_to_factor_members<TypeParam>(Factorization::QR, random_members<TypeParam>(3, 41, 9),
                                          Layout::BatchFastest);
    };
    EXPECT_EQ(kernels_named("batched_qr", check), Names{"_tiles"});
  });
}

TYPED_TEST(Kernels, LargeLuMembers) {
  using T = TypeParam;
  on_every_device_path([](const impl::Device& gpu) {
    const int rows = impl::largest_lu_in_one_launch<T>(gpu) + 3;
    const auto systems = mixed_systems<T>({3, rows, 11, 0}, 2);
    const Names names =
        kernels_named("", [&] { expect_right_lu(systems, {Layout::BatchFastest}, {}); });
    EXPECT_TRUE(names.contains("copy_batch"));
    EXPECT_FALSE(names.contains("batched_lu"));
  });
}

TYPED_TEST(Kernels, RaggedLu) {
  const auto systems =
      ragged_systems<TypeParam>({{5, 5}, {24, 18}, {3, 7}, {90, 9}, {0, 2}, {21, 22}, {5, 5}});
  on_every_device_path([&](const impl::Device& /*gpu*/) {
    const RaggedSystems<TypeParam> device(systems, Placing::Pointers, Placing::Packed);
    const Names names =
        kernels_named("batched_lu_", [&] { expect_right_lu_on(device, systems, {}); });
    EXPECT_EQ(names, (Names{"lanes", "resident", "panels"}));
  });
}

TYPED_TEST(Kernels, QrStrips) {
  using T = TypeParam;
  on_every_device_path([](const impl::Device& /*gpu*/) {
    const auto check = [] {
      expect_to_factor_members<T>(Factorization::QL,
                                  random_members<T>(2, 260, tuning::qr_tile_cols + 3),
                                  Layout::BatchFastest);
    };
    EXPECT_EQ(kernels_named("batched_qr", check), Names{"_strips"});
  });
}

TYPED_TEST(Kernels, Products) {
  using T = TypeParam;
  const auto kernels_for = [](const BlasProblem& variant, Sizes sizes, Layout layout) {
    const ProductBatch<T> clean(variant, sizes);
    const auto products = on_device(clean.poisoned(), {layout});
    return kernels_named("", [&] { EXPECT_EQ(fault_of(clean, products.result()), ""); });
  };
  on_every_device_path([&](const impl::Device& /*gpu*/) {
    EXPECT_EQ(kernels_for(plain_syr2k, {5, 16, 9}, Layout::Column), Names{"warp_product"});
    for (const Layout layout : {Layout::Column, Layout::Row, Layout::BatchFastest}) {
      EXPECT_EQ(kernels_for(transposed_her2k, {5, 37, 19}, layout), Names{"tile_product"});
    }
    EXPECT_EQ(kernels_for(plain_syrk, {1, 17, tuning::batch_split_depth}, Layout::Column),
              (Names{"number_tasks", "tile_product", "add_up_parts"}));
  });
}

// The plan packs only products that are too large for the model.
TYPED_TEST(Kernels, PackedProducts) {
  using T = TypeParam;
  if constexpr (impl::has_device<Exec>) {
    const BlasCase<T> clean({.routine = Blas::Gemm}, {37, 19, 41});
    on_every_device_path([&](const impl::Device& /*gpu*/) {
      for (const Layouts layouts : mixed_orders(clean)) {
        const DeviceCase<T> on(clean.poisoned(), layouts);
        const impl::Product<T> product{
            {T(clean.alpha), impl::operand(Op::NoTrans, impl::describe_input(on.a.view())),
             impl::operand(Op::Trans, impl::describe_input(on.b.view()))},
            T(clean.beta),
            impl::batch_of_one(impl::describe(on.c.view()))};
        const Names names = kernels_named("", [&] { impl::multiply_packed(Exec(), product, 16); });
        EXPECT_EQ(oracle::fault_of(on.host, on.c.read()), "") << on.name();
        EXPECT_EQ(names.contains("pack_operand"), impl::rows_to_pack(product) > 0) << on.name();
      }
    });
  }
}

TYPED_TEST(Kernels, LargeProducts) {
  using T = TypeParam;
  if (!on_gpu) GTEST_SKIP() << "they are too large for the model";
  constexpr int side = tuning::packed_side;
  constexpr int depth = tuning::operand_copy_bytes / sizeof(T) / side + 3;
  const ScopedPath guard(Path::Portable);
  const bool packs = !is_complex<T> && impl::device_of(Exec()).tier == impl::Tier::Plain;
  for (const BlasProblem variant :
       {BlasProblem{.routine = Blas::Gemm}, BlasProblem{.routine = Blas::Syr2k, .op = Op::Trans}}) {
    const DeviceCase<T> on(BlasCase<T>(variant, {side + 1, side + 6, depth}).poisoned(), {});
    const Names names =
        kernels_named("", [&] { EXPECT_EQ(oracle::fault_of(on.host, on.result()), ""); });
    EXPECT_EQ(names.contains("pack_operand"), packs) << on.name();
  }
}

TYPED_TEST(Kernels, Inverses) {
  using T = TypeParam;
  on_every_device_path([](const impl::Device& /*gpu*/) {
    for (const int n : {7, 34}) {
      HostMatrices<T> a(3, random_input<T>(n, n));
      auto x = a;
      const auto info = ints_for(3);
      const Names names = kernels_named("batched_", [&] {
        call_on<T>(
            Layout::Row,
            [&](const auto& A, const auto& X) { batched::invert(Exec(), A, X, info.view()); }, a,
            x);
      });
      EXPECT_EQ(names, (n == 7 ? Names{"lu_lanes"} : Names{"lu_resident", "getri"}));
      EXPECT_LT(oracle::solve_error(a[2], x[2], oracle::identity<Host<T>>(n)),
                oracle::solve_limit<T>);
    }
  });
}

// sygv takes the kernels of Cholesky and of triangular solves too.
TYPED_TEST(Kernels, Spectra) {
  using T = TypeParam;
  on_every_device_path([](const impl::Device& /*gpu*/) {
    for (const auto& [n, count] : {std::pair{7, 5}, {35, 1}}) {
      const BatchCase batch{std::vector(count, std::pair(n, n)), Layout::Column};
      const Names names = kernels_named("", [&] {
        expect_sygv<T>(batch, Job::Vectors, Uplo::Upper, [&](auto& a, auto& b, const auto& found) {
          call_on<T>(
              batch.storage,
              [&](const auto& A, const auto& B) {
                batched::sygv(Exec(), Job::Vectors, Uplo::Upper, A, B, found.values.view(),
                              found.info.view());
              },
              a, b);
        });
      });
      EXPECT_TRUE(names.contains(count > 1 ? "batched_cholesky_lanes" : "cholesky_panel"));
      EXPECT_TRUE(names.contains("batched_syev"));
    }
  });
}

}  // namespace
}  // namespace gabbro::test
