// spmv and the model problems.
#include <gabbro/laplacian.hpp>
#include <oracles/sparse_cases.hpp>
#include <support/recorders.hpp>
#include <support/spmv_checks.hpp>

#include <map>

namespace gabbro::test {
namespace {

GABBRO_SCALAR_SUITE(Spmv);
GABBRO_SCALAR_SUITE(Laplacian);

TYPED_TEST(Spmv, MatchesLongDoubleAtEveryNumberOfLanes) {
  for (const int longest : {1, 7, 15, 17, 60, 70, 140, 280, 600, 1200, 2400}) {
    SCOPED_TRACE(text("rows of up to ", longest));
    expect_right_spmv<TypeParam>(
        random_rows<Host<TypeParam>>(longest < 200 ? 515 : 70, 300, longest, longest), 300);
  }
}

TYPED_TEST(Spmv, TakesAnyNumberOfRows) {
  for (const int rows : {1, 2, 255, 256, 257, 20'000}) {
    SCOPED_TRACE(text(rows, " rows"));
    expect_right_spmv<TypeParam>(random_rows<Host<TypeParam>>(rows, 41, 5, rows), 41);
  }
}

/// Rows of these lengths, each followed by `gap` rows of one entry.
template <class T>
HostCsr<T> rows_of_lengths(std::initializer_list<int> lengths, int gap, int cols) {
  oracle::Random random(6);
  HostCsr<T> a;
  for (const int length : lengths) {
    for (int row = 0; row <= gap; ++row) {
      for (int k = row == 0 ? length : 1; k > 0; --k) {
        const auto column = static_cast<int>(random.below(cols));
        a.add(column, random.next<Host<T>>());
      }
      a.end_row();
    }
  }
  return a;
}

TYPED_TEST(Spmv, TakesLongRowsAmongShortOnesAndEachOther) {
  constexpr int tile = 1024;
  constexpr int segment = tuning::row_segment;
  for (const int gap : {0, 1, 3000}) {
    SCOPED_TRACE(text("a gap of ", gap));
    const auto a = rows_of_lengths<TypeParam>(
        {segment, 0, 2 * segment, segment - 1, segment + 1, tile, tile + 1, 3 * segment + 5}, gap,
        500);
    expect_right_spmv<TypeParam>(a, 500);
  }
}

TEST(SpmvAtScale, TakesMoreRowsAndEntriesThanItHasTeamsAndSegments) {
  if (!on_gpu) GTEST_SKIP() << "a CPU has no limit on either, and is slow at a GPU's many barriers";
  constexpr int rows = 128 * tuning::row_teams + 1;
  constexpr int entries = tuning::row_segments * tuning::row_segment;
  expect_right_spmv<AnyScalar>(rows_of_lengths<AnyScalar>({entries}, rows, 500), 500);
}

TYPED_TEST(Small, SpmvWithALongRow) {
  expect_right_spmv<TypeParam>(rows_of_lengths<TypeParam>({2, 2 * tuning::row_segment + 9}, 3, 50),
                               50);
}

TYPED_TEST(Small, SpmvWithStridesAndWideOffsets) {
  for (const int longest : {3, 40, 300}) {
    const auto a = random_rows<Host<TypeParam>>(37, 19, longest, 3);
    expect_right_spmv<TypeParam, std::size_t>(a, 19, Layout::Strided);
  }
}

TYPED_TEST(Spmv, BetaOfZeroNeverReadsY) {
  using T = TypeParam;
  const DeviceVector<T> y(Values<T>(3, not_a_number<Host<T>>()));
  spmv(Exec(), 2, upload<T>(nonzeros_of<T>({{1, 2}, {0, 0}, {0, -3}}), 2), to_device<T>({5, 7}), 0,
       y.view());
  EXPECT_EQ(y.read(), (Values<T>{38, 0, -42}));
}

TYPED_TEST(Spmv, AlphaOfZeroNeverReadsAOrX) {
  using T = TypeParam;
  const auto nan = not_a_number<Host<T>>();
  const auto a = upload<T>({{0, 1, 2}, {0, 1 << 30}, {nan, nan}});
  for (const float beta : {0.0F, 1.0F, 2.0F}) {
    const DeviceVector<T> y({3, 4});
    spmv(Exec(), 0, a, to_device<T>({nan, nan}), beta, y.view());
    EXPECT_EQ(y.read(), (Values<T>{3 * beta, 4 * beta}));
  }
}

TYPED_TEST(Spmv, InfinityStaysInTheRowsThatUseIt) {
  using T = TypeParam;
  const DeviceVector<T> y({0, 0});
  const Host<T> infinity = std::numeric_limits<Real<T>>::infinity();
  spmv(Exec(), 1, upload<T>(nonzeros_of<T>({{0, 2}, {1, 0}})), to_device<T>({infinity, 3}), 0,
       y.view());
  EXPECT_EQ(y.read()[0], Host<T>(6));
  EXPECT_FALSE(is_finite(y.read()[1]));
}

TYPED_TEST(Spmv, SeveralVectorsFollowTheRulesOfOne) {
  using T = TypeParam;
  const auto filled = [](Index rows, Index cols, Host<T> value) {
    return DeviceMatrix<T>(HostMatrix<T>(rows, cols, value));
  };
  const auto a = upload<T>({{0, 1, 2}, {1, 1 << 30}, {3, 1}});
  const auto X = filled(2, 3, 5);
  const auto Y = filled(2, 3, not_a_number<Host<T>>());
  spmv(Exec(), 2, a, X.view(), 0, Y.view());
  spmv(Exec(), 0, a, X.view(), 2, Y.view());
  for (int j = 0; j < 3; ++j) {
    EXPECT_EQ(Y.read()(0, j), Host<T>(60));
    EXPECT_TRUE(is_nan(Y.read()(1, j)));
  }
  spmv(Exec(), 1, a, filled(2, 0, 0).view(), 0, filled(2, 0, 0).view());
  EXPECT_TRUE(throws([&] { spmv(Exec(), 1, a, X.view(), 0, filled(2, 2, 0).view()); },
                     {"spmv", "Y is 2 x 2", "X is 2 x 3"}));
  EXPECT_TRUE(throws([&] { spmv(Exec(), 1, a, filled(3, 3, 0).view(), 0, Y.view()); },
                     {"spmv", "X is 3 x 3"}));
  EXPECT_TRUE(
      throws([&] { spmv(Exec(), 1, a, X.view(), 0, X.view()); }, {"spmv", "the same View"}));
}

template <class T>
Values<T> times_ones(const HostCsr<T>& a) {
  const DeviceVector<T> y(Values<T>(a.rows()));
  spmv(Exec(), 1, upload<T>(a), DeviceVector<T>(Values<T>(a.rows(), 1)).view(), 0, y.view());
  return y.read();
}

TYPED_TEST(Small, SpmvGivesNanForAMalformedPattern) {
  using T = TypeParam;
  on_every_path([] {
    const Values<T> from_one = times_ones<T>({{1, 2, 4, 5}, {1, 1, 2, 3}, {1, 2, 3, 4}});
    EXPECT_TRUE(std::all_of(from_one.begin(), from_one.end(), is_nan<Host<T>>));
    for (const int wild : {-1, 3, INT_MAX, INT_MIN}) {
      const Values<T> y = times_ones<T>({{0, 1, 3, 4}, {0, wild, 1, 2}, {1, 2, 3, 4}});
      EXPECT_TRUE(y[0] == Host<T>(1) && is_nan(y[1]) && y[2] == Host<T>(4)) << wild;
    }
    auto a = rows_of_lengths<T>({2, 3 * tuning::row_segment, 5}, 100, 50);
    for (const int wild : {-7, INT_MAX, 0}) {
      a.row_map[102] = wild;  // where the long row ends
      const Values<T> y = times_ones<T>(a);
      EXPECT_TRUE(is_nan(y[101]) && is_finite(y[0]) && is_finite(y.back())) << wild;
    }
  });
}

TYPED_TEST(Spmv, TakesSomeRowsOfALargerMatrix) {
  using T = TypeParam;
  on_every_path([] {
    EXPECT_EQ(times_ones<T>({{1, 3, 4}, {9, 0, 1, 1, 9}, {1, 2, 3, 4, 5}}), (Values<T>{5, 4}));
  });
}

TYPED_TEST(Spmv, EmptySizesAreValid) {
  using T = TypeParam;
  const Kokkos::View<T*, Exec> none;
  spmv(Exec(), 1, CsrMatrix<T, Exec>{}, none, 1, none);
  const DeviceVector<T> y(Values<T>{5});
  spmv(Exec(), 1, upload<T>({{0, 0}, {}, {}}, 0), none, 2, y.view());
  EXPECT_EQ(y.read(), Values<T>{10});
}

TYPED_TEST(Spmv, RejectsWrongShapesAndAliasing) {
  using T = TypeParam;
  const auto wide = upload<T>(nonzeros_of<T>({{1, 2, 3}, {4, 5, 6}}), 3);
  const auto square = upload<T>(nonzeros_of<T>({{1, 2}, {3, 4}}));
  const auto two = to_device<T>({1, 2});
  const auto three = to_device<T>({1, 2, 3});
  EXPECT_TRUE(
      throws([&] { spmv(Exec(), 1, wide, two, 0, three); }, {"spmv", "x is of length 2", "2 x 3"}));
  EXPECT_TRUE(throws([&] { spmv(Exec(), 1, square, two, 0, three); },
                     {"spmv", "y is of length 3", "2 x 2"}));
  EXPECT_TRUE(throws([&] { spmv(Exec(), 1, square, two, 0, two); }, {"spmv", "same View"}));
  EXPECT_EQ(to_host(two), (Values<T>{1, 2}));
  EXPECT_EQ(to_host(three), (Values<T>{1, 2, 3}));
}

TYPED_TEST(Spmv, NamesItselfAndNeitherAllocatesNorWaits) {
  using T = TypeParam;
  const Exec exec;
  const auto a = laplace2d<T>(exec, 10);
  const auto x = to_device<T>(Values<T>(100));
  const auto y = to_device<T>(Values<T>(100));
  const auto call = [&] { spmv(exec, 1, a, x, 0, y); };
  EXPECT_EQ(regions_of(call), std::vector<std::string>{"gabbro::spmv[portable]"});
  expect_no_allocation_or_wait(call);
}

/// Compares every pair of points, as the definition does.
template <class T>
void check_laplacian(const CsrMatrix<T, Exec::memory_space>& a, int n, int points, int reach,
                     int diagonal) {
  HostCsr<T> expected;
  for (int p = 0; p < points; ++p) {
    for (int q = 0; q < points; ++q) {
      const int dx = std::abs(p % n - q % n);
      const int dy = std::abs(p / n % n - q / n % n);
      const int dz = std::abs(p / n / n - q / n / n);
      if (std::max({dx, dy, dz}) <= 1 && dx + dy + dz <= reach) {
        expected.add(q, scalar<Host<T>>(p == q ? diagonal : -1));
      }
    }
    expected.end_row();
  }
  const HostCsr<T> found = download(a);
  EXPECT_EQ(a.rows, points);
  EXPECT_EQ(a.cols, points);
  EXPECT_EQ(found.row_map, expected.row_map);
  EXPECT_EQ(found.entries, expected.entries);
  EXPECT_EQ(found.values, expected.values);
}

template <class T>
void check_laplacians(int n) {
  SCOPED_TRACE(text("n = ", n));
  check_laplacian<T>(laplace2d<T>(Exec(), n), n, n * n, 1, 4);
  check_laplacian<T>(laplace3d<T>(Exec(), n), n, n * n * n, 1, 6);
  check_laplacian<T>(laplace3d27<T>(Exec(), n), n, n * n * n, 3, 26);
}

TYPED_TEST(Laplacian, MatchesItsDefinition) {
  for (const int n : {0, 1, 2, 3, 11}) check_laplacians<TypeParam>(n);
}

TYPED_TEST(Small, Laplacians) { check_laplacians<TypeParam>(4); }

// Upwind differences are exact on a linear function, and its Laplacian is zero.
TYPED_TEST(Small, ConvectionDiffusionGivesTheWindOnLinearFunctions) {
  using T = TypeParam;
  constexpr int n = 9;
  constexpr double h = 2.0 / (n + 1);
  constexpr double diffusion = 1 / (200 * h * h);
  const HostCsr<T> a = download(convdiff2d<T>(Exec(), n));
  EXPECT_EQ(a.entries, download(laplace2d<T>(Exec(), n)).entries);
  const auto place = [&](int index) { return -1 + h * (index + 1); };
  Values<T> u(n * n);
  for (int p = 0; p < n * n; ++p) u[p] = scalar<Host<T>>(1 + place(p % n) + 3 * place(p / n));
  for (int p = 0; p < n * n; ++p) {
    const double x = place(p % n);
    const double y = place(p / n);
    if (std::max(std::abs(x), std::abs(y)) > 1 - 1.5 * h) continue;  // next to the boundary
    const oracle::RowProduct product = oracle::row_product(a, p, u);
    const long double expected = 2 * y * (1 - x * x) - 3 * 2 * x * (1 - y * y);
    EXPECT_LT(std::abs(product.value - expected), 16 * eps<T> * product.magnitude);
    // In each direction, the neighbour downwind has diffusion alone.
    const auto entry = [&](int k) { return std::real(a.values[a.row_map[p] + k]); };
    EXPECT_NEAR(std::max(entry(0), entry(4)), -diffusion, 16 * eps<T>);
    EXPECT_NEAR(std::max(entry(1), entry(3)), -diffusion, 16 * eps<T>);
  }
}

TYPED_TEST(Laplacian, CentralDifferencesHaveTheirPecletNumber) {
  using T = TypeParam;
  constexpr int n = 99;
  const HostCsr<T> a = download(central2d<T>(Exec(), n, 10));
  const int row = (n - 2) * n + n / 2;  // at x = 0 and y = 0.96, where the wind is (1.92, 0)
  const Values<T> found(a.values.begin() + a.row_map[row], a.values.begin() + a.row_map[row + 1]);
  const Values<T> expected{-1, scalar<Host<T>>(-10.6), 4, scalar<Host<T>>(8.6), -1};
  EXPECT_LT(oracle::distance(found, expected), 16 * eps<T>);
  EXPECT_TRUE(throws([] { central2d<T>(Exec(), 4, 0); }, {"Peclet"}));
}

// A linear displacement has a constant strain e, and so the energy lambda tr(e)^2 + 2 mu |e|^2.
TYPED_TEST(Laplacian, ElasticityHasTheEnergyOfAUniformStrain) {
  using T = TypeParam;
  constexpr double mu = 1 / 2.5;  // and lambda, at a ratio of 1/4
  for (const int n : {0, 1, 3}) {
    const HostCsr<T> a = download(elasticity3d<T>(Exec(), n, 0.25));
    ASSERT_EQ(a.rows(), 3 * n * (n + 1) * (n + 1));
    ASSERT_EQ(a.row_map.back(), std::ssize(a.values));
    Values<T> u;
    for (int i = 0; i < a.rows(); ++i) u.push_back(scalar<Host<T>>((1 + i % 3) * (1 + i / 3 % n)));
    oracle::Exact energy = 0;
    for (int i = 0; i < a.rows(); ++i)
      energy += oracle::Exact(u[i]) * oracle::row_product(a, i, u).value;
    EXPECT_NEAR(energy.real(), n * n * n * (3 * mu + mu * (4 + 9)), 1e4 * eps<T>);
  }
  EXPECT_TRUE(throws([] { elasticity3d<T>(Exec(), 4, 0.5); }, {"Poisson"}));
}

TYPED_TEST(Laplacian, StokesIsSymmetricWithItsPressuresFirst) {
  using T = TypeParam;
  for (const int n : {0, 1, 2, 5}) {
    const HostCsr<T> a = download(stokes2d<T>(Exec(), n));
    ASSERT_EQ(a.rows(), n * (3 * n - 1));
    ASSERT_EQ(a.row_map.back(), std::ssize(a.values));
    std::map<std::pair<int, int>, Host<T>> entries;
    for (int i = 0; i < a.rows(); ++i) {
      for (int p = a.row_map[i]; p < a.row_map[i + 1]; ++p)
        entries[{i, a.entries[p]}] = a.values[p];
    }
    for (const auto& [place, value] : entries) {
      EXPECT_EQ(value, entries.at({place.second, place.first}));
      EXPECT_GE(std::max(place.first, place.second), n * n);
    }
    // A constant pressure pushes only through the open side.
    Values<T> pressure(a.rows());
    std::fill_n(pressure.begin(), n * n, 1);
    for (int i = 0; i < a.rows(); ++i) {
      const bool is_open = i / (n * n) == 1 && i % n == n - 1;
      EXPECT_EQ(oracle::row_product(a, i, pressure).value, oracle::Exact(is_open ? -1 : 0));
    }
  }
}

TYPED_TEST(Laplacian, RefusesSizesPastIntOffsets) {
  using T = TypeParam;
  EXPECT_TRUE(throws([] { laplace2d<T>(Exec(), -1); }, {"laplace2d", "negative"}));
  EXPECT_TRUE(throws([] { laplace2d<T>(Exec(), 20'725); }, {"laplace2d", "20725", "offsets"}));
  EXPECT_TRUE(throws([] { laplace3d<T>(Exec(), 675); }, {"laplace3d", "offsets"}));
  EXPECT_TRUE(throws([] { laplace3d27<T>(Exec(), 431); }, {"laplace3d27", "offsets"}));
  EXPECT_TRUE(throws([] { laplace3d<T>(Exec(), Index{1} << 62); }, {"offsets"}));
  EXPECT_TRUE(throws([] { convdiff2d<T>(Exec(), 20'725); }, {"convdiff2d", "offsets"}));
  EXPECT_TRUE(throws([] { elasticity3d<T>(Exec(), 207); }, {"elasticity3d", "offsets"}));
  EXPECT_TRUE(throws([] { stokes2d<T>(Exec(), 10'924); }, {"stokes2d", "offsets"}));
}

}  // namespace
}  // namespace gabbro::test
