// QL and QR on values that go wrong elsewhere: the ends of the range, low rank, NaN and Inf. And
// the arguments that they refuse.
#include <support/qr_checks.hpp>

namespace gabbro::test {
namespace {

GABBRO_SCALAR_SUITE(OrthogonalValues);

// One height for each way in which the threads of a panel add up their sums.
std::vector<Index> summing_heights() {
  if (on_gpu) return {40, 1000, 8600, 68000};
  return {40, 2100};
}

// The column is zero but for alpha at one end and x at the other.
template <class T>
void expect_reflector(Factorization kind, Index m, const oracle::ColumnCase<Host<T>>& column) {
  SCOPED_TRACE(text(kind, " of ", column.alpha, " and ", column.x, " in ", m, " rows"));
  HostMatrix<T> a(m, 1);
  a(m - 1, 0) = column.x;
  a(0, 0) = column.alpha;
  on_every_path([&] {
    const auto result = run_factor<T>(kind, oracle::oriented(kind, a));
    const auto factors = oracle::oriented(kind, result.factors);
    expect_entry_near(factors(0, 0), column.beta);
    EXPECT_EQ(std::imag(factors(0, 0)), 0);
    expect_entry_near(result.tau[0], column.tau);
    if (m == 1) return;
    expect_entry_near(factors(m - 1, 0), column.v);
    EXPECT_EQ(std::count(factors.values.begin() + 1, factors.values.end() - 1, Host<T>(0)), m - 2);
  });
}

TYPED_TEST(OrthogonalValues, AColumnGivesLapacksReflector) {
  for (const auto& column : oracle::column_cases<Host<TypeParam>>()) {
    for (const Factorization kind : factorizations) {
      if (column.x == Host<TypeParam>(0)) expect_reflector<TypeParam>(kind, 1, column);
      expect_reflector<TypeParam>(kind, 2, column);
    }
    for (const Index m : summing_heights())
      expect_reflector<TypeParam>(Factorization::QL, m, column);
  }
}

// The sum of squares is large, and then overflows.
TYPED_TEST(OrthogonalValues, ASmallEntryOfVSurvivesALargeOne) {
  using T = TypeParam;
  using R = Real<T>;
  constexpr bool single = std::is_same_v<R, float>;
  for (const double large : {single ? 2e15 : 2e140, single ? 3e19 : 3e154}) {
    const auto v = static_cast<R>(single ? 5e-36 : 5e-305);
    HostMatrix<T> a(3, 1, Host<T>(1));
    a(1, 0) = static_cast<R>(large);
    a(2, 0) = static_cast<R>(large * v);
    on_every_path(
        [&] { expect_entry_near(run_factor<T>(Factorization::QR, a).factors(2, 0), Host<T>(v)); });
  }
}

// Equal terms all round the same way, so a long chain of them drifts.
TYPED_TEST(OrthogonalValues, ALongConstantColumnKeepsItsNorm) {
  using T = TypeParam;
  constexpr int root = 600;
  const auto entry = static_cast<Real<T>>(0.1);
  const HostMatrix<T> a(Index{root} * root, 2, Host<T>(entry));
  for (const Layout layout : {Layout::Column, Layout::Row}) {
    on_every_path([&] {
      const auto r = run_factor<T>(Factorization::QR, a, layout).factors;
      for (const Index j : {0, 1}) {
        EXPECT_LT(std::abs(r(0, j) / (root * entry) + Real<T>(1)), 60 * eps<T>) << layout;
      }
    });
  }
}

// Square and wide, of several leaves, and then each height of a panel.
std::vector<std::pair<Index, Index>> householder_shapes() {
  std::vector<std::pair<Index, Index>> shapes{{70, 70}, {20, 45}};
  for (const Index m : summing_heights()) shapes.emplace_back(m, m > 2000 ? 3 : 35);
  return shapes;
}

TYPED_TEST(OrthogonalValues, BadlyScaledInput) {
  for (const auto& [m, n] : householder_shapes()) {
    for (const auto& [name, a] : oracle::badly_scaled_matrices<Host<TypeParam>>(m, n)) {
      SCOPED_TRACE(name);
      expect_to_factor<TypeParam>(Factorization::QL, a);
      if (m < 2000) expect_to_factor<TypeParam>(Factorization::QR, a, Layout::Row);
    }
  }
}

TYPED_TEST(OrthogonalValues, RankDeficientAndTriangularInput) {
  for (const auto& [m, n] : householder_shapes()) {
    for (const Factorization kind : factorizations) {
      if (m > 2000 && kind == Factorization::QL) continue;
      for (const auto& [name, a] : oracle::degenerate_matrices<Host<TypeParam>>(kind, m, n)) {
        SCOPED_TRACE(name);
        expect_to_factor<TypeParam>(kind, a);
      }
    }
  }
}

// Such reflectors have a tau of zero or two, and entries of every size.
TYPED_TEST(OrthogonalValues, AppliesAndFormsTheReflectorsOfDegenerateInput) {
  for (const Factorization kind : factorizations) {
    for (const auto& [name, a] : oracle::degenerate_matrices<Host<TypeParam>>(kind, 50, 40)) {
      SCOPED_TRACE(name);
      const auto q = oracle::only_reflectors(oracle::factor(kind, a), a.cols);
      expect_to_apply<TypeParam>(q, Side::Left, Op::ConjTrans, 5);
      expect_to_form<TypeParam>(q);
    }
  }
}

TYPED_TEST(OrthogonalValues, ATriangleWithARealDiagonalIsLeftAlone) {
  using T = TypeParam;
  auto triangle = random_input<T>(90, 70);
  for (Index j = 0; j < triangle.cols; ++j) {
    triangle(j, j) = std::real(triangle(j, j));
    for (Index i = j + 1; i < triangle.rows; ++i) triangle(i, j) = 0;
  }
  for (const Factorization kind : factorizations) {
    const auto a = oracle::oriented(kind, triangle);
    on_every_path([&] {
      const auto result = run_factor<T>(kind, a);
      EXPECT_TRUE(result.factors.values == a.values) << kind;
      EXPECT_EQ(result.tau, std::vector<Host<T>>(a.cols)) << kind;
    });
  }
}

// `row` and `col` count in the order of the factorization.
template <class T>
void expect_contained(Factorization kind, HostMatrix<T> a, Index row, Index col, Host<T> value) {
  SCOPED_TRACE(text(kind, " with ", value, " at (", row, ", ", col, ")"));
  const auto earlier = oracle::oriented(kind, oracle::block_of(a, 0, 0, a.rows, col));
  a(row, col) = value;
  on_every_path([&] {
    const auto result = run_factor<T>(kind, oracle::oriented(kind, a));
    const bool qr = kind == Factorization::QR;
    const auto tau = qr ? result.tau.begin() : result.tau.end() - col;
    expect_factors_of<T>(
        earlier, {kind, oracle::block_of(result.factors, 0, qr ? 0 : a.cols - col, a.rows, col),
                  std::vector<Host<T>>(tau, tau + col)});
    const auto spoilt = oracle::block_of(result.factors, 0, qr ? col : a.cols - 1 - col, a.rows, 1);
    EXPECT_FALSE(std::all_of(spoilt.values.begin(), spoilt.values.end(), is_finite<Host<T>>));
  });
}

TYPED_TEST(OrthogonalValues, NaNAndInfNeitherVanishNorReachEarlierColumns) {
  using T = TypeParam;
  for (const double bad : {std::nan(""), std::numeric_limits<double>::infinity()}) {
    const auto value = scalar<Host<T>>(bad);
    const auto a = random_input<T>(60, 40);
    for (const Factorization kind : factorizations) {
      for (const Index col : {0, 1, 20, 32, 39}) {
        for (const Index row : {Index{0}, col, a.rows - 1}) {
          expect_contained<T>(kind, a, row, col, value);
        }
      }
    }
    for (const Index m : summing_heights()) {
      expect_contained<T>(Factorization::QL, random_input<T>(m, 4), m - 1, 2, value);
    }
  }
}

TYPED_TEST(OrthogonalValues, AMatrixOfNaNStaysOne) {
  const HostMatrix<TypeParam> a(70, 40, not_a_number<Host<TypeParam>>());
  on_every_path([&] {
    const auto result = run_factor<TypeParam>(Factorization::QL, a).factors.values;
    EXPECT_TRUE(std::all_of(result.begin(), result.end(), is_nan<Host<TypeParam>>));
  });
}

// A zero column of a tall matrix, or row of a wide one, puts an exact zero on the diagonal.
TYPED_TEST(OrthogonalValues, GelsReportsTheFirstZeroAndLeavesBAlone) {
  using T = TypeParam;
  for (const auto& shape : {std::pair(60, 40), {40, 40}, {40, 60}}) {
    const auto [m, n] = shape;
    for (const Index zero : {0, 7, 39}) {
      SCOPED_TRACE(text(m, " x ", n, ", zero at ", zero));
      auto a = random_input<T>(m, n);
      for (const Index j : {zero, Index{39}}) {
        for (Index i = 0; i < std::max(m, n); ++i) (m >= n ? a(i, j) : a(j, i)) = 0;
      }
      const auto b = right_hand_sides<T>(m, n, 1 + zero % 2);
      on_every_path([&] {
        const auto result = run_gels<T>(a, b);
        EXPECT_EQ(result.info, zero + 1);
        EXPECT_TRUE(same_bits(result.b.values, b.values));
      });
    }
  }
}

// The normal equations would overflow or underflow here.
TYPED_TEST(OrthogonalValues, GelsIsIndifferentToScale) {
  using T = TypeParam;
  constexpr int far = std::numeric_limits<Real<T>>::max_exponent * 3 / 4;
  for (const auto& [m, n] : {std::pair(50, 20), {20, 50}}) {
    const auto a = random_input<T>(m, n);
    const auto b = right_hand_sides<T>(m, n, 2);
    for (const int exponent : {far, -far}) {
      const auto scaled = [exponent](HostMatrix<T> x) {
        for (auto& value : x.values) value = oracle::times_power_of_two(value, exponent);
        return x;
      };
      on_every_path([&] {
        const auto result = run_gels<T>(scaled(a), scaled(b));
        EXPECT_EQ(result.info, 0);
        EXPECT_LT(oracle::least_squares_error(a, b, result.b), oracle::factor_limit<T>);
      });
    }
  }
}

TYPED_TEST(OrthogonalValues, GelsReachesTheEndsOfTheRange) {
  using T = TypeParam;
  using R = Real<T>;
  const R huge = R(0.6) * std::numeric_limits<R>::max();
  const R least = 7 * std::numeric_limits<R>::denorm_min();
  for (const auto& sizes :
       {std::pair(huge, huge), {R(1), huge}, {huge, huge / 64}, {least, least}}) {
    SCOPED_TRACE(text("A of ", sizes.first, ", B of ", sizes.second));
    const HostMatrix<T> b(3, 1, Host<T>(sizes.second));
    for (const Index n : {1, 3}) {
      on_every_path([&] {
        const auto result = run_gels<T>(HostMatrix<T>(3 / n, n, Host<T>(sizes.first)), b);
        EXPECT_EQ(result.info, 0);
        expect_entry_near(result.b(n - 1, 0), Host<T>(sizes.second / sizes.first / R(n)));
      });
    }
  }
}

// Q^H takes (3, 4) to (-5, 0), and (-1, 7) to (-5, 5). A second column of zeros makes A singular.
TYPED_TEST(OrthogonalValues, GelsUndoesItsScaling) {
  using T = TypeParam;
  using R = Real<T>;
  for (const R s : {std::numeric_limits<R>::max() / 8, std::numeric_limits<R>::denorm_min()}) {
    for (const Index n : {1, 2}) {
      HostMatrix<T> a(2, n);
      HostMatrix<T> b(2, 1);
      a(0, 0) = 3 * s;
      a(1, 0) = 4 * s;
      b.values = {-s, 7 * s};
      const DeviceMatrix<T> factors(a);
      const DeviceMatrix<T> x(b);
      EXPECT_EQ(gels(Exec(), factors.view(), x.view()), n == 1 ? 0 : 2);
      expect_entry_near(factors.read()(0, 0), Host<T>(-5 * s));
      expect_entry_near(factors.read()(1, 0), Host<T>(R(0.5)));
      if (n == 1) {
        expect_entry_near(x.read()(0, 0), Host<T>(1));
        expect_entry_near(x.read()(1, 0), Host<T>(5 * s));
      } else {
        EXPECT_TRUE(same_bits(x.read().values, b.values));
      }
    }
  }
}

TYPED_TEST(OrthogonalValues, RefusesBadArgumentsBeforeWriting) {
  using T = TypeParam;
  const DeviceMatrix<T> a(random_input<T>(5, 4));
  const DeviceMatrix<T> c(random_input<T>(3, 6));
  const auto tau = tau_of_length<T>(6);
  const auto A = a.view();
  const auto C = c.view();
  const auto first = [&](int k) { return Kokkos::subview(tau.view(), std::pair(0, k)); };
  const StridedView<T**> fitting(C.data(), Kokkos::LayoutStride(5, 1, 2, 5));

  for (const Factorization kind : factorizations) {
    const std::string ge = text("gabbro::ge", kind, "f");
    const std::string orm = text("gabbro::orm", kind);
    const std::string org = text("gabbro::org", kind);
    const auto apply = [&](Side side, Op op, int k, const StridedView<T**>& target) {
      return [=] { call_apply(Exec(), kind, side, op, A, first(k), target); };
    };
    for (const int k : {0, 3, 5}) {
      EXPECT_TRUE(throws([&] { call_factor(Exec(), kind, A, first(k)); },
                         {ge, text("tau is of length ", k), "A is 5 x 4"}));
    }
    for (const Side side : {Side::Left, Side::Right}) {
      EXPECT_TRUE(throws(apply(side, Op::NoTrans, 4, C), {orm, "C is 3 x 6", "A is 5 x 4"}));
    }
    EXPECT_TRUE(throws(apply(Side::Left, Op::NoTrans, 5, fitting), {orm, "tau is of length 5"}));
    EXPECT_TRUE(throws(apply(Side::Left, Op::NoTrans, 4, A), {orm, "same View"}));
    EXPECT_TRUE(throws(apply(Side{7}, Op::NoTrans, 4, fitting), {orm, "side must"}));
    EXPECT_TRUE(
        throws(apply(Side::Left, is_complex<T> ? Op::Trans : Op{7}, 4, fitting), {orm, "op must"}));
    EXPECT_TRUE(throws([&] { call_form(Exec(), kind, A, first(5)); },
                       {org, "tau is of length 5", "A is 5 x 4"}));
    EXPECT_TRUE(throws([&] { call_form(Exec(), kind, C, first(2)); }, {org, "A is 3 x 6"}));
  }
  EXPECT_TRUE(throws([&] { (void)gels(Exec(), A, C); }, {"gels", "B is 3 x 6", "A is 5 x 4"}));
  EXPECT_TRUE(throws([&] { (void)gels(Exec(), C, first(3)); }, {"gels", "B is", "A is 3 x 6"}));
  EXPECT_TRUE(throws([&] { (void)gels(Exec(), A, A); }, {"gels", "same View"}));

  EXPECT_TRUE(same_bits(a.read().values, random_input<T>(5, 4).values));
  EXPECT_TRUE(same_bits(c.read().values, random_input<T>(3, 6).values));
  EXPECT_TRUE(same_bits(tau.read(), tau_of_length<T>(6).read()));
}

}  // namespace

TYPED_TEST(Small, OrthogonalRescaling) {
  for (const Index m : {40, 300, 8600}) {
    const auto cases = oracle::badly_scaled_matrices<Host<TypeParam>>(m, 3);
    expect_to_factor<TypeParam>(Factorization::QL, cases.front().matrix);
  }
}

}  // namespace gabbro::test
