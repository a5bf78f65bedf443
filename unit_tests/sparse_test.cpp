// spmv and the Laplacian generators.
#include <gabbro/laplacian.hpp>
#include <gabbro/sparse.hpp>
#include <support/recorders.hpp>
#include <support/sparse_systems.hpp>

namespace gabbro::test::systems {
namespace {

GABBRO_SCALAR_SUITE(Spmv);
GABBRO_SCALAR_SUITE(Laplacian);

template <class T, class Offset = int>
void check_product(const Rows<T>& a, int cols, Layout layout = Layout::Column) {
  using H = Host<T>;
  const H alpha = scalar<H>(0.29, -0.86);
  const H beta = scalar<H>(-0.48, 0.38);
  const auto x = oracle::random_vector<H>(cols, 1);
  const auto y = oracle::random_vector<H>(a.rows(), 2);
  const auto matrix = upload<T, Offset>(a, cols);
  const DeviceVector<T> device_x(x, layout);
  const auto multiply = [&] {
    const DeviceVector<T> device_y(y, layout);
    spmv(Exec(), alpha, matrix, device_x.view(), beta, device_y.view());
    return device_y.read();
  };
  on_every_path([&] {
    const Values<T> result = multiply();
    for (int i = 0; i < a.rows(); ++i) {
      const RowProduct product = row_product(a, i, x);
      const Exact expected = widen(alpha) * product.value + widen(beta) * widen(y[i]);
      const long double scale = std::abs(alpha) * product.magnitude + std::abs(beta * y[i]);
      const double roundings = std::max(16.0, 2 * std::sqrt(a.row_map[i + 1] - a.row_map[i]));
      ASSERT_LT(std::abs(widen(result[i]) - expected), roundings * eps<T> * scale) << "row " << i;
    }
    EXPECT_TRUE(same_bits(multiply(), result));
  });
}

TYPED_TEST(Spmv, MatchesLongDoubleAtEveryNumberOfLanes) {
  for (const int longest : {1, 7, 9, 15, 17, 31, 33, 63, 65, 127, 129, 600}) {
    SCOPED_TRACE(text("rows of up to ", longest));
    check_product<TypeParam>(random_rows<TypeParam>(515, 300, longest, longest), 300);
  }
}

TYPED_TEST(Spmv, TakesAnyNumberOfRows) {
  for (const int rows : {1, 2, 255, 256, 257, 20'000}) {
    SCOPED_TRACE(text(rows, " rows"));
    check_product<TypeParam>(random_rows<TypeParam>(rows, 41, 5, rows), 41);
  }
}

TYPED_TEST(Spmv, TakesADenseRowAmongShortOnes) {
  using T = TypeParam;
  Rows<T> a = random_rows<T>(3000, 3000, 3, 5);
  oracle::Random random(6);
  for (int j = 0; j < 3000; ++j) a.add(j, random.next<Host<T>>());
  a.end_row();
  check_product<T>(a, 3000);
}

TYPED_TEST(Small, SpmvWithStridesAndWideOffsets) {
  for (const int longest : {3, 40, 300}) {
    const auto a = random_rows<TypeParam>(37, 19, longest, 3);
    check_product<TypeParam, std::size_t>(a, 19, Layout::Strided);
  }
}

TYPED_TEST(Spmv, BetaOfZeroNeverReadsY) {
  using T = TypeParam;
  const DeviceVector<T> y(Values<T>(3, not_a_number<Host<T>>()));
  spmv(Exec(), 2, upload<T>(sparse<T>({{1, 2}, {0, 0}, {0, -3}}), 2), to_device<T>({5, 7}), 0,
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
  spmv(Exec(), 1, upload<T>(sparse<T>({{0, 2}, {1, 0}})), to_device<T>({infinity, 3}), 0, y.view());
  EXPECT_EQ(y.read()[0], Host<T>(6));
  EXPECT_FALSE(is_finite(y.read()[1]));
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
  const auto wide = upload<T>(sparse<T>({{1, 2, 3}, {4, 5, 6}}), 3);
  const auto square = upload<T>(sparse<T>({{1, 2}, {3, 4}}));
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
  Rows<T> expected;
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
  const Rows<T> found = download(a);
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

TYPED_TEST(Laplacian, RefusesSizesPastIntOffsets) {
  using T = TypeParam;
  EXPECT_TRUE(throws([] { laplace2d<T>(Exec(), -1); }, {"laplace2d", "negative"}));
  EXPECT_TRUE(throws([] { laplace2d<T>(Exec(), 20'725); }, {"laplace2d", "20725", "offsets"}));
  EXPECT_TRUE(throws([] { laplace3d<T>(Exec(), 675); }, {"laplace3d", "offsets"}));
  EXPECT_TRUE(throws([] { laplace3d27<T>(Exec(), 431); }, {"laplace3d27", "offsets"}));
  EXPECT_TRUE(throws([] { laplace3d<T>(Exec(), Index{1} << 62); }, {"offsets"}));
}

}  // namespace
}  // namespace gabbro::test::systems
