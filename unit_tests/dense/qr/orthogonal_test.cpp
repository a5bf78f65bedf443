// QL, QR and least squares on ordinary values: every shape, layout and method.
#include <gabbro/impl/dense/qr/panel/plan.hpp>
#include <gabbro/path.hpp>
#include <gabbro/workspace.hpp>
#include <support/far_columns.hpp>
#include <support/qr_checks.hpp>
#include <support/recorders.hpp>

namespace gabbro::test {
namespace {

GABBRO_SCALAR_SUITE(Orthogonal);

TYPED_TEST(Orthogonal, TinyAndEmptyShapes) {
  using T = TypeParam;
  for (const Index m : {0, 1, 2, 5}) {
    for (const Index n : {0, 1, 2, 5}) {
      expect_to_factor<T>(m, n);
      for (const Index count : {0, 1, 2}) expect_to_solve<T>(m, n, count);
      for (const Factorization kind : factorizations) {
        for (Index k = 0; k <= std::min(m, n); ++k) {
          const auto q = random_reflectors<T>(kind, m, n, k);
          expect_to_apply_every_way<T>(q, (m + n + k) % 3);
          if (m >= n) expect_to_form<T>(q);
        }
      }
    }
  }
}

// Without a near tie in the sign of a diagonal entry, there is only one right answer.
TYPED_TEST(Orthogonal, FactorsAreLapacksEntryForEntry) {
  using T = TypeParam;
  const auto a = random_input<T>(200, 70);
  for (const Factorization kind : factorizations) {
    const auto reference = oracle::factor(kind, a);
    on_every_path([&] {
      const auto result = run_factor<T>(kind, a);
      EXPECT_LT(oracle::distance(result.factors.values, reference.factors.values), 60 * eps<T>);
      EXPECT_LT(oracle::distance(result.tau, reference.tau), 60 * eps<T>);
    });
  }
}

TYPED_TEST(Orthogonal, WidthsAroundLeavesAndBlocks) {
  std::vector<int> widths{tuning::qr_stepwise_leaf, tuning::qr_part_cpu / 2, tuning::qr_part_cpu,
                          tuning::qr_block_cpu};
  if (on_gpu) widths.push_back(tuning::qr_block_gpu);
  for (const int width : widths) {
    for (const int n : {width - 1, width, width + 1}) {
      expect_to_factor<TypeParam>(n, n);
      expect_to_factor<TypeParam>(n + 50, n);
    }
  }
}

TYPED_TEST(Orthogonal, HeightsAroundTheStepwiseSlab) {
  const int slab = on_gpu ? tuning::qr_slab_gpu : tuning::qr_slab_cpu;
  for (const int m : {slab, slab + 1, slab + tuning::qr_stepwise_leaf + 1, 3 * slab + 5}) {
    expect_to_factor<TypeParam>(m, 19);
  }
  // A GPU's slabs grow once it is full.
  const int teams = impl::device_of(Exec()).compute_units * tuning::qr_stepwise_unit_teams;
  for (const int limit : {teams * tuning::qr_slab_gpu, 65536}) {
    for (const int over : {0, 1}) {
      expect_to_factor<TypeParam>(factorizations[over], random_input<TypeParam>(limit + over, 2));
    }
  }
}

// The longest chains of equal terms that a thread sums, and then teams that take turns.
TEST(OrthogonalLarge, ConstantColumnsAroundTheLongestSlabs) {
  using T = AnyScalar;
  if (!on_gpu) GTEST_SKIP() << "these are the limits of a GPU";
  const Index teams = impl::plan_qr_slabs(impl::device_of(Exec()), 1);
  const auto entry = static_cast<Real<T>>(0.1);
  for (const int over : {0, 1}) {
    const Index m = teams * tuning::qr_summed_rows * tuning::qr_slab_threads + over;
    const auto r = run_factor<T>(Factorization::QR, HostMatrix<T>(m, 1, Host<T>(entry))).factors;
    const auto norm = static_cast<Real<T>>(std::sqrt(m) * entry);
    EXPECT_LT(std::abs(r(0, 0) / norm + Real<T>(1)), 60 * eps<T>) << m;
  }
}

// Blocks of each size in one cluster, in a cooperative grid, and then too many for that. A warp
// takes the first 32 rows, and the second leaf is below each threshold again.
TYPED_TEST(Orthogonal, HeightsAroundLaunchShapes) {
  if (!on_gpu) GTEST_SKIP() << "these are the limits of a GPU";
  std::vector<int> limits{tuning::qr_least_row_warps * tuning::qr_warp_rows};
  for (int warps = tuning::qr_least_row_warps; warps <= tuning::qr_most_row_warps; warps += 4) {
    for (const int blocks : {impl::most_cluster_teams, impl::most_grid_teams}) {
      limits.push_back(blocks * warps * tuning::qr_warp_rows);
    }
  }
  for (const int limit : limits) {
    for (const int over : {0, 1}) {
      const auto a = random_input<TypeParam>(limit + 32 + over, is_complex<TypeParam> ? 19 : 35);
      expect_factors_of<TypeParam>(a, run_factor<TypeParam>(factorizations[over], a));
    }
  }
}

TYPED_TEST(Orthogonal, AroundTheSingleBlockLimits) {
  using T = TypeParam;
  if (!on_gpu) GTEST_SKIP() << "these are the limits of a GPU";
  constexpr int k = tuning::qr_block_gpu + 3;
  for (const int over : {0, 1}) {
    for (const auto& a : {random_input<T>(tuning::qr_single_block_entries / k + over, k),
                          random_input<T>(k, tuning::qr_single_block_cols + over)}) {
      expect_factors_of<T>(a, run_factor<T>(factorizations[over], a));
    }
  }
}

// On a GPU the first blocks are made ahead and the last are not, and portable ones are copied
// whole.
TYPED_TEST(Orthogonal, SeveralBlocks) {
  using T = TypeParam;
  const auto a = on_gpu ? random_input<T>(1600, 1350) : random_input<T>(330, 300);
  static_assert(1600 * (1350 - 2 * tuning::qr_block_gpu) > tuning::qr_look_ahead_entries);
  expect_to_factor<T>(Factorization::QL, a, is_complex<T> ? Layout::Column : Layout::Row);
  if (!on_gpu) expect_to_factor<T>(Factorization::QR, a);
}

// Blocks are as wide as C, within limits, so the narrowest are many enough to be copied whole.
TYPED_TEST(Orthogonal, AppliesAndFormsAnyNumberOfReflectors) {
  using T = TypeParam;
  constexpr Index least = tuning::qr_least_block;
  constexpr Index most = on_gpu ? tuning::qr_block_gpu : tuning::qr_block_cpu;
  constexpr Index n = tuning::qr_copied_blocks * least;
  for (const Factorization kind : factorizations) {
    const auto all = oracle::factor(kind, random_input<T>(n + 9, n + 3));
    for (const Index k : {Index{1}, least, least + 1, n + 3}) {
      const auto q = oracle::only_reflectors(all, k);
      expect_to_apply_every_way<T>(q, kind == Factorization::QR ? least : least + 1);
    }
    for (const Index k : {most, most + 1}) {
      const auto q = random_reflectors<T>(kind, most + 9, most + 3, k);
      expect_to_apply<T>(q, k == most ? Side::Right : Side::Left, Op::ConjTrans, most + 1);
      expect_to_form<T>(q);
    }
    expect_to_form<T>(random_reflectors<T>(kind, most + 3, most + 3, most + 3));
    expect_to_form<T>(random_reflectors<T>(kind, 2100, 19, 11));
    expect_to_apply_every_way<T>(random_reflectors<T>(kind, 2100, 19, 19), 3);
    expect_to_apply_every_way<T>(random_reflectors<T>(kind, 3, 2, 2),
                                 tuning::qr_projected_columns + 1);
  }
}

// The largest methods do not depend on the scalar.
TEST(OrthogonalLarge, CopiedBlocksAndLookAhead) {
  using T = AnyScalar;
  if (!on_gpu) GTEST_SKIP() << "a CPU has no further method for large matrices";
  constexpr Index n = tuning::qr_copied_blocks * tuning::qr_block_gpu + 5;
  const auto a = random_input<T>(n + 70, n);
  for (const Factorization kind : factorizations) {
    const auto result = run_factor<T>(kind, a);
    expect_factors_of<T>(a, result);
    const auto q = oracle::only_reflectors(result, n);
    const Side side = kind == Factorization::QL ? Side::Left : Side::Right;
    for (const Op op : {Op::NoTrans, Op::ConjTrans}) {
      expect_to_apply<T>(q, side, op, tuning::qr_look_ahead_entries / n + 1);
    }
    expect_to_form<T>(q);
  }
}

// Half of the matrix takes the same buffers of fixed size.
TEST(OrthogonalLarge, ThinMatricesGetNoWorkspaceOfTheirSize) {
  using T = AnyScalar;
  if (on_gpu) GTEST_SKIP() << "these buffers are bounded only on a CPU";
  const auto expect_little_growth = [](const HostMatrix<T>& a, Layout layout) {
    const DeviceMatrix<T> factors(a, layout);
    const auto tau = tau_of_length<T>(std::min(a.rows, a.cols));
    const auto peak_bytes = [&](Index parts) {
      const bool tall = a.rows > a.cols;
      const auto part =
          Kokkos::subview(factors.view(), std::pair(Index{0}, tall ? a.rows / parts : a.rows),
                          std::pair(Index{0}, tall ? a.cols : a.cols / parts));
      release_workspace();
      return allocations_of([&] { geqlf(Exec(), part, tau.view()); }).peak_bytes;
    };
    EXPECT_LT(peak_bytes(1) - peak_bytes(2), a.rows * a.cols * Index{sizeof(T)} / 4)
        << a.rows << " x " << a.cols;
  };
  constexpr Index rows = 3 * (tuning::host_copied_leaf_bytes / sizeof(T)) / 8;
  expect_little_growth(random_input<T>(rows, 8), Layout::Row);
  expect_little_growth(random_input<T>(32, 16000), Layout::Column);
}

TYPED_TEST(Orthogonal, WiderThanTall) {
  for (const Index m : {1, 16, 33, 130}) {
    expect_to_factor<TypeParam>(m, m + 1);
    expect_to_factor<TypeParam>(m, 400);
  }
  expect_to_factor<TypeParam>(3, 70000);
  for (const Factorization kind : factorizations) {
    expect_to_apply_every_way<TypeParam>(random_reflectors<TypeParam>(kind, 40, 70, 40), 9);
  }
}

TYPED_TEST(Orthogonal, LeastSquares) {
  for (const auto& [m, n] : {std::pair(70, 70), {71, 70}, {170, 135}, {2100, 11}, {9000, 2}}) {
    for (const Index count : {1, m < 100 ? 35 : 3}) {
      expect_to_solve<TypeParam>(m, n, count);
      if (m > n) expect_to_solve<TypeParam>(n, m, count);
    }
  }
}

TYPED_TEST(Orthogonal, EveryMixOfLayouts) {
  using T = TypeParam;
  for (const Layout of_a : matrix_layouts) {
    for (const auto& [m, n] : {std::pair(1, 9), {9, 1}, {1100, 19}, {130, 141}}) {
      expect_to_factor<T>(m, n, of_a);
    }
    for (const Factorization kind : factorizations) {
      const auto q = random_reflectors<T>(kind, 75, 41, 37);
      expect_to_form<T>(q, of_a);
      for (const Layout of_c : matrix_layouts) expect_to_apply_every_way<T>(q, 7, {of_a, of_c});
    }
    for (const Layout of_b : matrix_layouts) {
      expect_to_solve<T>(50, 35, 3, {of_a, of_b});
      expect_to_solve<T>(35, 50, 3, {of_a, of_b});
    }
  }
}

TYPED_TEST(Orthogonal, AppliesToAVectorOnEitherSide) {
  using T = TypeParam;
  constexpr Index m = 150;
  for (const Factorization kind : factorizations) {
    const auto q = random_reflectors<T>(kind, m, 140, 135);
    const DeviceMatrix<T> a(q.factors);
    const DeviceVector<T> tau(q.tau);
    for (const Side side : {Side::Left, Side::Right}) {
      const auto c = side == Side::Left ? random_input<T>(m, 1) : random_input<T>(1, m);
      for (const Op op : {Op::NoTrans, is_complex<T> ? Op::ConjTrans : Op::Trans}) {
        on_every_path([&] {
          const DeviceVector<T> x(c.values, Layout::Strided);
          call_apply(Exec(), kind, side, op, a.view(), tau.view(), x.view());
          EXPECT_LT(oracle::distance(x.read(), oracle::apply_q(q, side, op, c).values),
                    oracle::apply_limit<T>);
        });
      }
    }
  }
}

// The step of a blocked QL.
TYPED_TEST(Orthogonal, OrmqlUpdatesTheColumnsBeforeItsReflectors) {
  using T = TypeParam;
  const auto start = random_input<T>(9, 5);
  for (const Layout layout : {Layout::Column, Layout::Row}) {
    const DeviceMatrix<T> a(start, layout);
    const auto tau = tau_of_length<T>(2);
    const auto columns = [&](int begin, int end) {
      return Kokkos::subview(a.view(), Kokkos::ALL, std::pair(begin, end));
    };
    const auto update = [&](int begin, int end) {
      ormql(Exec(), Side::Left, Op::ConjTrans, a.view(), tau.view(), columns(begin, end));
    };
    geqlf(Exec(), columns(3, 5), tau.view());
    EXPECT_TRUE(throws([&] { update(0, 4); }, {"ormql", "C overlaps the input A"}));
    EXPECT_TRUE(throws([&] { update(3, 4); }, {"ormql", "C overlaps the input A"}));
    update(0, 3);
    const auto q = oracle::factor(Factorization::QL, oracle::block_of(start, 0, 3, 9, 2));
    const auto c =
        oracle::apply_q(q, Side::Left, Op::ConjTrans, oracle::block_of(start, 0, 0, 9, 3));
    EXPECT_LT(oracle::distance(oracle::block_of(a.read(), 0, 0, 9, 3).values, c.values),
              oracle::apply_limit<T>);
  }
}

TYPED_TEST(Orthogonal, TakesKokkosLayoutsConstViewsAndTheUnitaryNames) {
  using T = TypeParam;
  using Left = Kokkos::View<T**, Kokkos::LayoutLeft, Exec>;
  using Right = Kokkos::View<T* [6], Kokkos::LayoutRight, Exec>;
  const auto a = random_input<T>(9, 6);
  for (const Factorization kind : factorizations) {
    const DeviceMatrix<T> by_rows(a, Layout::Row);
    const DeviceMatrix<T> by_columns(a, Layout::Column);
    const Right A(by_rows.view().data(), 9);
    const Left C(by_columns.view().data(), 9, 6);
    const auto tau = to_device<T>(std::vector<Host<T>>(6));
    call_factor(Exec(), kind, A, tau);
    const Reflectors<T> q{kind, by_rows.read(), to_host(tau)};
    expect_factors_of<T>(a, q);

    const typename Right::const_type const_a = A;
    const Kokkos::View<const T*, Exec> const_tau = tau;
    kind == Factorization::QR ? unmqr(Exec(), Side::Left, Op::NoTrans, const_a, const_tau, C)
                              : unmql(Exec(), Side::Left, Op::NoTrans, const_a, const_tau, C);
    const auto product = oracle::apply_q(q, Side::Left, Op::NoTrans, a);
    EXPECT_LT(oracle::distance(by_columns.read().values, product.values), oracle::apply_limit<T>);
    kind == Factorization::QR ? ungqr(Exec(), A, const_tau) : ungql(Exec(), A, const_tau);
    EXPECT_LT(oracle::distance(by_rows.read().values, oracle::form_q(q).values),
              oracle::apply_limit<T>);
  }
}

TYPED_TEST(Orthogonal, ColumnStrideOverTwoToTheThirty) {
  using T = TypeParam;
  constexpr Index m = 300;
  const auto a = random_input<T>(m, 3);
  const FarColumns<T> memory(2 * m);
  if (!memory.allocated()) GTEST_SKIP() << "there is no room for 2^31 elements";
  const auto expect_at = [&](Index first, const HostMatrix<T>& reference) {
    EXPECT_LT(oracle::distance(memory.read(first, m).values, reference.values),
              oracle::apply_limit<T>);
  };
  const auto A = memory.matrix(0, m);
  for (const Factorization kind : factorizations) {
    on_every_path([&] {
      for (const Index first : {Index{0}, m}) memory.write(first, a);
      const auto tau = tau_of_length<T>(3);
      call_factor(Exec(), kind, A, tau.view());
      const Reflectors<T> q{kind, memory.read(0, m), tau.read()};
      expect_factors_of<T>(a, q);
      call_apply(Exec(), kind, Side::Left, Op::NoTrans, A, tau.view(), memory.matrix(m, m));
      expect_at(m, oracle::apply_q(q, Side::Left, Op::NoTrans, a));
      call_form(Exec(), kind, A, tau.view());
      expect_at(0, oracle::form_q(q));
    });
  }
}

TYPED_TEST(Orthogonal, NamesItsPathAndReachesCublas) {
  const int m = on_gpu ? 8600 : 50;
  const int n = on_gpu ? 300 : 40;
  const DeviceMatrix<TypeParam> a(random_input<TypeParam>(m, n));
  const DeviceMatrix<TypeParam> c(a.read());
  for (const Path path : {Path::Best, Path::Portable}) {
    const ScopedPath guard(path);
    const auto steps = orthogonal_steps(a, c, m, n);
    auto step = steps.begin();
    for (const char* name : {"geqlf", "ormql", "orgql", "geqrf", "ormqr", "orgqr", "gels"}) {
      const auto regions = regions_of(*step++);
      EXPECT_EQ(regions.at(0), text("gabbro::", name, own_label()));
      const std::string nested = regions[0] + "/gabbro::gemm" + vendor_label();
      EXPECT_EQ(std::count(regions.begin(), regions.end(), nested) > 0,
                has_gpu_blas && path == Path::Best)
          << name;
    }
  }
}

}  // namespace

TYPED_TEST(Small, Orthogonal) {
  using T = TypeParam;
  expect_to_factor<T>(5, 3);
  expect_to_factor<T>(Factorization::QR, random_input<T>(40, 75), Layout::Strided);
  expect_to_factor<T>(Factorization::QL, random_input<T>(301, 40), Layout::Row);
  expect_to_factor<T>(Factorization::QL, random_input<T>(600, 35));
  for (const Index m : {2400, 5500, 8600}) {
    expect_to_factor<T>(Factorization::QR, random_input<T>(m, 3));
  }
  const auto q = random_reflectors<T>(Factorization::QL, 45, 40, 35);
  expect_to_apply<T>(q, Side::Left, Op::NoTrans, 3);
  expect_to_apply<T>(q, Side::Right, Op::ConjTrans, 3, {Layout::Row, Layout::Strided});
  expect_to_form<T>(q);
  expect_to_solve<T>(12, 5, 1);
  expect_to_solve<T>(5, 12, 2);
}

// Wide, as that is the least work that takes more than a block, and looks ahead.
TEST(SmallBlocks, Orthogonal) {
  expect_to_factor<AnyScalar>(Factorization::QR,
                              random_input<AnyScalar>(on_gpu ? 600 : 140, on_gpu ? 2400 : 150));
}

}  // namespace gabbro::test
