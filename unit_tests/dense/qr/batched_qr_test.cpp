// The batched QR, QL and least squares: shapes, layouts, methods, hard values, and refusals.
#include <gabbro/path.hpp>
#include <support/batched_qr_checks.hpp>
#include <support/recorders.hpp>

namespace gabbro::test {
namespace {

GABBRO_SCALAR_SUITE(BatchedQrShapes);
GABBRO_SCALAR_SUITE(BatchedQrValues);

using MemberShape = std::pair<Index, Index>;

// QR and QL, their Q on a vector and on a matrix, and gels with one and with several sides.
template <class T>
void expect_batched_routines(Index count, Index m, Index n, LayoutPair layouts = {}) {
  const Index k = std::min(m, n);
  for (const Factorization kind : factorizations) {
    expect_to_factor_members<T>(kind, random_members<T>(count, m, n), layouts.of_a);
  }
  expect_to_multiply_members<T>(Factorization::QR, {count, m, n, k, 1}, layouts);
  expect_to_multiply_members<T>(Factorization::QL, {count, m, n, (k + 1) / 2, n}, layouts);
  for (const Index width : {1, 3}) expect_to_solve_members<T>(count, m, n, width, layouts);
}

// A CPU has one path, and its teams of two are slow: it meets those in the shorter tests.
template <class T>
void expect_every_batched_routine(Index count, Index m, Index n, LayoutPair layouts = {}) {
  const auto check = [&] { expect_batched_routines<T>(count, m, n, layouts); };
  on_gpu ? on_every_path(check) : check();
}

// Each tile of the CUDA kernels, in one warp and in several, and teams with and without scratch.
TYPED_TEST(Small, BatchedQr) {
  on_every_path([] {
    for (const auto& [m, n] : {MemberShape{4, 3}, {8, 8}, {5, 12}, {19, 10}, {24, 6}, {4100, 1}}) {
      expect_batched_routines<TypeParam>(2, m, n);
    }
    if (!on_gpu) return;
    expect_batched_routines<TypeParam>(5, 45, 20, {Layout::BatchFastest, Layout::Row});
    HostMatrices<TypeParam> members = random_members<TypeParam>(2, 45, 20);
    members.emplace_back(45, 20);  // a column of zeros is eliminated in shared memory
    expect_to_factor_members<TypeParam>(Factorization::QR, members, Layout::Column);
  });
}

TYPED_TEST(BatchedQrShapes, EveryLayout) {
  for (std::size_t i = 0; i < batch_layouts.size(); ++i) {
    const LayoutPair layouts{batch_layouts[i], batch_layouts[(i + 1) % batch_layouts.size()]};
    for (const auto& [m, n] : {MemberShape{1, 1}, {7, 1}, {1, 7}, {9, 9}, {19, 10}, {6, 13}}) {
      expect_every_batched_routine<TypeParam>(m > n ? 33 : m < n ? 3 : 1, m, n, layouts);
    }
    expect_every_batched_routine<TypeParam>(5, 73, 35, layouts);
  }
}

// A GPU's kernels change their grid of threads at the multiples of a tile's sides.
TYPED_TEST(BatchedQrShapes, EverySizeOfMember) {
  std::vector<MemberShape> shapes;
  for (Index m = 1; m <= (on_gpu ? 42 : 6); ++m) {
    for (Index n = 1; n <= (on_gpu ? 22 : 6); ++n) shapes.emplace_back(m, n);
  }
  for (const Index m : {48, 64, 80, 96, 128, 160, 192, 256, 320, 384, 512, 1024}) {
    for (const Index n : {3, 12, 13, 60, 128}) {
      if (on_gpu || m * n < 2000) shapes.insert(shapes.end(), {{m, n}, {m + 1, n}, {n, m + 1}});
    }
  }
  for (const auto& [m, n] : shapes) {
    const auto kind = factorizations[(m + n) % 2];
    expect_to_factor_members<TypeParam>(kind, random_members<TypeParam>(3, m, n), Layout::Column);
    if (m * n > 5000 || (m + n) % 3 != 0) continue;
    expect_to_multiply_members<TypeParam>(kind, {3, m, n, std::min(m, n), n}, {});
    expect_to_solve_members<TypeParam>(3, m, n, 2);
  }
}

TYPED_TEST(BatchedQrShapes, AroundTheLimitOfScratch) {
  constexpr Index rows = impl::tuning::qr_staged_bytes / sizeof(TypeParam) / 6;
  // Factors, products and solutions keep 6, 7 or 12, and 7 or 9 such columns.
  for (const Index m : {rows * 6 / 13, rows * 6 / 7 - 4, rows - 4, rows + 1}) {
    expect_every_batched_routine<TypeParam>(2, m, 6, {Layout::Row, Layout::Column});
  }
}

template <class T>
bool goes_to_a_batched_kernel(Index count, Index m, Index n) {
  const auto members = random_members<T>(count, m, n);
  const ScopedPath portable(Path::Portable);
  const auto kernels =
      kernels_of([&] { (void)factor_members<T>(Factorization::QR, members, Layout::Column); });
  return std::count(kernels.begin(), kernels.end(),
                    on_gpu ? "gabbro::batched_qr_strips" : "gabbro::batched_qr") == 1;
}

TYPED_TEST(BatchedQrShapes, FewLargeMembersGoToTheBlockedEngine) {
  using namespace impl::tuning;
  const Index teams = on_gpu ? 2 : std::min(2, Exec().concurrency());
  const Index m = teams * (on_gpu ? qr_blocked_entries_gpu : qr_blocked_entries_cpu) / 16;
  EXPECT_TRUE(goes_to_a_batched_kernel<TypeParam>(teams, m - 1, 16));
  EXPECT_FALSE(goes_to_a_batched_kernel<TypeParam>(teams, m, 16));
  expect_every_batched_routine<TypeParam>(teams, m - 1, 16);
  expect_every_batched_routine<TypeParam>(teams, m, 16, {Layout::BatchFastest, Layout::Row});
  expect_to_solve_members<TypeParam>(teams, 16, m, 2);
}

// One strip and several, with each kind of last block, and then panels.
TYPED_TEST(Small, BatchedQrInStrips) {
  on_every_path([] {
    expect_batched_routines<TypeParam>(2, 400, 7);
    expect_batched_routines<TypeParam>(2, 401, 18, {Layout::Row, Layout::BatchFastest});
    expect_to_factor_members<TypeParam>(Factorization::QR, random_members<TypeParam>(2, 21, 1040),
                                        Layout::Column);
  });
}

TYPED_TEST(BatchedQrShapes, LargeMembersInEveryLayout) {
  constexpr Index panel = impl::tuning::qr_strip_panel;
  const Index count = on_gpu ? 5 : 2;
  std::size_t turn = 0;
  for (const auto& [m, n] : {MemberShape{2 * panel + 9, 2 * panel + 1},
                             {panel + 3, 3 * panel},
                             {3 * panel, 3 * panel},
                             {2000, 17},
                             {4000, 33}}) {
    expect_every_batched_routine<TypeParam>(count + m / 1000, m, n,
                                            {batch_layouts[turn], batch_layouts[(turn + 2) % 6]});
    ++turn;
  }
  expect_to_solve_members<TypeParam>(count, 150, 140, 37,
                                     {Layout::BatchFastest, Layout::BatchFastest});
}

TYPED_TEST(BatchedQrShapes, EmptyMembersAndBatches) {
  using T = TypeParam;
  for (const auto& [m, n] : {MemberShape{0, 0}, {0, 3}, {3, 0}}) {
    for (const Factorization kind : factorizations) {
      EXPECT_EQ(factor_members<T>(kind, random_members<T>(2, m, n), Layout::Column).size(), 2U);
    }
    const auto b = random_members<T>(2, std::max(m, n), 2);
    const auto [x, info] = solve_members<T>(random_members<T>(2, m, n), b);
    EXPECT_EQ(info, std::vector({0, 0}));
    EXPECT_EQ(x[1].values, m == 0 ? HostMatrix<T>(n, 2).values : b[1].values);
  }
  expect_to_multiply_members<T>(Factorization::QL, {2, 5, 3, 0, 2}, {});
  EXPECT_EQ(solve_members<T>({HostMatrix<T>(3, 2)}, {HostMatrix<T>(3, 0)}).info[0], 1);

  const DeviceBatch<T> none(HostBatch<T>::filled(0, 3, 3, {}));
  const DeviceVector<int> info({});
  EXPECT_TRUE(kernels_of([&] {
                BatchedQr<T>::factor(Factorization::QL, none.view(), none.view());
                batched::gels(Exec(), none.view(), none.view(), info.view());
              }).empty());
}

TEST(BatchedQr, MillionsOfMembersTakeNoWorkspace) {
  using T = AnyScalar;
  constexpr Index count = 3000000;
  auto start = HostBatch<T>::filled(count, 2, 1, 4);
  for (Index i = 0; i < count; ++i) start(i, 0, 0) = 3;
  const DeviceBatch<T> a(start);
  const DeviceBatch<T> b(start);
  const DeviceVector<int> info(std::vector(count, -1));
  const auto solve = [&] { batched::gels(Exec(), a.view(), b.view(), info.view()); };
  EXPECT_EQ(allocations_of(solve, "gabbro").peak_bytes, 0);
  const auto x = b.read();
  Index solved = 0;
  for (Index i = 0; i < count; ++i)
    solved += std::abs(x(i, 0, 0) - Real<T>(1)) < 8 * eps<T> ? 1 : 0;
  EXPECT_EQ(solved, count);
  EXPECT_EQ(info.read(), std::vector(count, 0));
}

TEST(BatchedQr, NamesItsPath) {
  using T = AnyScalar;
  const auto regions = [] { return regions_of([] { expect_to_solve_members<T>(3, 9, 4, 1); }); };
  EXPECT_EQ(regions(), std::vector{"gabbro::batched::gels" + own_label()});
  const ScopedPath portable(Path::Portable);
  EXPECT_EQ(regions(), std::vector<std::string>{"gabbro::batched::gels[portable]"});
}

// In one batch, so that easy and hard members share a warp.
TYPED_TEST(BatchedQrValues, BadlyScaledAndDegenerateMembers) {
  using H = Host<TypeParam>;
  for (const auto& [m, n] : {MemberShape{4, 4}, {19, 10}, {9, 14}, {73, 35}, {400, 3}, {390, 19}}) {
    for (const Factorization kind : factorizations) {
      HostMatrices<TypeParam> members;
      for (const auto& named : oracle::badly_scaled_matrices<H>(m, n)) {
        members.insert(members.end(), {named.matrix, random_input<TypeParam>(m, n)});
      }
      for (const auto& named : oracle::degenerate_matrices<H>(kind, m, n)) {
        members.push_back(named.matrix);
      }
      for (auto mostly_zero : random_members<TypeParam>(8, m, n)) {
        for (H& entry : mostly_zero.values) entry = std::real(entry) > 0.6 ? entry : H(0);
        members.push_back(mostly_zero);
      }
      const auto check = [&] {
        expect_to_factor_members<TypeParam>(kind, members, Layout::Column);
      };
      on_gpu ? on_every_path(check) : check();
    }
  }
}

TYPED_TEST(BatchedQrValues, AColumnGivesLapacksReflector) {
  using H = Host<TypeParam>;
  const auto cases = oracle::column_cases<H>();
  for (const Index m : {2, 50, 700}) {
    HostMatrices<TypeParam> members(cases.size(), HostMatrix<TypeParam>(m, 1));
    for (std::size_t i = 0; i < cases.size(); ++i) {
      members[i](0, 0) = cases[i].x;
      members[i](m - 1, 0) = cases[i].alpha;
    }
    on_every_path([&] {
      const auto results = factor_members<TypeParam>(Factorization::QL, members, Layout::Column);
      for (std::size_t i = 0; i < cases.size(); ++i) {
        SCOPED_TRACE(text(cases[i].alpha, " and ", cases[i].x, " in ", m, " rows"));
        expect_entry_near(results[i].factors(m - 1, 0), cases[i].beta);
        expect_entry_near(results[i].factors(0, 0), cases[i].v);
        expect_entry_near(results[i].tau[0], cases[i].tau);
      }
    });
  }
}

TYPED_TEST(BatchedQrValues, NanAndInfStayInTheirMemberAndFromFinishedRows) {
  using T = TypeParam;
  auto members = random_members<T>(4, 12, 6);
  members[1](7, 3) = not_a_number<Host<T>>();
  members[2](7, 3) = std::numeric_limits<Real<T>>::infinity();
  on_every_path([&] {
    const auto results = factor_members<T>(Factorization::QR, members, Layout::Column);
    for (const int i : {0, 3}) expect_factors_of<T>(members[i], results[i]);
    for (const int i : {1, 2}) {
      EXPECT_FALSE(is_finite(results[i].factors(3, 3)));
      EXPECT_TRUE(is_finite(results[i].factors(2, 5)));
    }
  });
}

TYPED_TEST(BatchedQrValues, ASingularMemberKeepsItsBAndSpoilsNoOther) {
  using T = TypeParam;
  for (const auto& [m, n] :
       {MemberShape{5, 3}, {3, 5}, {33, 33}, {70, 90}, {on_gpu ? 30000 : 4100, 4}}) {
    auto a = random_members<T>(3, m, n);
    for (Index i = 0; i < std::max(m, n); ++i) {
      for (const Index j : {1, 2}) (m < n ? a[1](j, i) : a[1](i, j)) = 0;
    }
    const auto b = random_members<T>(3, std::max(m, n), 2);
    on_every_path([&] {
      const auto [x, info] = solve_members<T>(a, b);
      EXPECT_EQ(info, std::vector({0, 2, 0}));
      EXPECT_TRUE(same_bits(x[1].values, b[1].values));
      for (const int i : {0, 2}) {
        EXPECT_LT(oracle::least_squares_error(a[i], b[i], x[i]), oracle::factor_limit<T>);
      }
    });
  }
}

TYPED_TEST(BatchedQrValues, OrmqlUpdatesTheColumnsBeforeItsReflectors) {
  on_every_path([] { expect_to_update_unread_columns<TypeParam>(); });
}

TYPED_TEST(BatchedQrValues, WrongArgumentsThrowAndChangeNothing) {
  using T = TypeParam;
  std::vector<std::pair<DeviceBatch<T>, HostBatch<T>>> all;
  const auto batch = [&](Index count, Index m, Index n) {
    const auto start = HostBatch<T>::random(count, m, n, 1);
    return all.emplace_back(DeviceBatch<T>(start), start).first.view();
  };
  const auto a = batch(2, 5, 3);
  const auto tau = batch(2, 3, 1);
  const auto c = batch(2, 5, 4);
  const DeviceVector<int> info({7, 7});
  const auto factor = [&](Factorization kind, const auto& t) {
    return [=] { BatchedQr<T>::factor(kind, a, t); };
  };
  const auto multiply = [&](Side side, Op op, const auto& t, const auto& product) {
    return [=] { BatchedQr<T>::multiply(Factorization::QL, side, op, a, t, product); };
  };
  const auto solve = [&](const auto& b, const DeviceVector<int>& infos) {
    return [=] { batched::gels(Exec(), a, b, infos.view()); };
  };
  const Side left = Side::Left;
  const Op plain = Op::NoTrans;
  EXPECT_TRUE(throws(factor(Factorization::QR, batch(2, 4, 1)),
                     {"batched::geqrf", "tau is 2 x 4", "A is 2 x 5 x 3"}));
  EXPECT_TRUE(throws(factor(Factorization::QL, batch(3, 3, 1)), {"batched::geqlf", "3 x 3"}));
  EXPECT_TRUE(throws(multiply(left, plain, batch(2, 4, 1), c), {"batched::ormql", "tau is 2 x 4"}));
  EXPECT_TRUE(throws(multiply(Side::Right, plain, tau, c), {"C is 2 x 5 x 4", "A is 2 x 5 x 3"}));
  EXPECT_TRUE(throws(multiply(left, plain, tau, batch(1, 5, 4)), {"C is 1 x 5 x 4"}));
  EXPECT_TRUE(throws(multiply(left, plain, tau, a), {"C is the same View as the input A"}));
  EXPECT_TRUE(throws(multiply(static_cast<Side>(2), plain, tau, c), {"side must be"}));
  EXPECT_TRUE(
      throws(multiply(left, is_complex<T> ? Op::Trans : static_cast<Op>(3), tau, c), {"op"}));
  EXPECT_TRUE(throws(solve(tau, info), {"batched::gels", "B is 2 x 3 x 1", "A is 2 x 5 x 3"}));
  EXPECT_TRUE(throws(solve(c, DeviceVector<int>({7})), {"info is of length 1"}));
  EXPECT_TRUE(throws(solve(a, info), {"B is the same View as the output A"}));
  for (const auto& [device, start] : all)
    EXPECT_TRUE(same_bits(device.read().values, start.values));
  EXPECT_EQ(info.read(), std::vector({7, 7}));
}

}  // namespace
}  // namespace gabbro::test
