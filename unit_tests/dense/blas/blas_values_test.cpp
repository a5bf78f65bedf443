// BLAS on values whose answers are known: ties, NaN and the ends of the range. And on users' Views.
#include <gabbro/lu.hpp>
#include <gabbro/path.hpp>
#include <support/blas_checks.hpp>

#include <set>

namespace gabbro::test {
namespace {

template <class T>
constexpr Real<T> infinite = std::numeric_limits<Real<T>>::infinity();

template <class T>
void expect_iamax(const Values<T>& values, Index expected) {
  const DeviceVector<T> x(values, Layout::Strided);
  on_every_path([&] {
    const Kokkos::View<std::int64_t, Exec> result("index");
    iamax(Exec(), x.view(), result);
    EXPECT_EQ(to_host(result)[0], expected);
    EXPECT_EQ(iamax(Exec(), x.view()), expected);
  });
}

/// Both forms must give `expected`, or NaN if it is that.
template <class T>
void expect_nrm2(const Values<T>& values, Real<T> expected) {
  const DeviceVector<T> x(values);
  on_every_path([&] {
    const Kokkos::View<Real<T>, Exec> result("norm");
    nrm2(Exec(), x.view(), result);
    const Real<T> found = nrm2(Exec(), x.view());
    EXPECT_TRUE(same_bits(to_host(result)[0], found));
    if (std::isfinite(expected)) {
      EXPECT_LE(std::abs(found - expected), oracle::blas_limit<T>(1) * expected) << expected;
    } else {
      EXPECT_TRUE(std::isnan(expected) ? std::isnan(found) : found == expected) << found;
    }
  });
}

GABBRO_SCALAR_SUITE(BlasValues);

TYPED_TEST(BlasValues, TiesGoToTheFirst) {
  using T = TypeParam;
  expect_iamax<T>({}, -1);
  expect_iamax<T>({0, 0, 0}, 0);
  expect_iamax<T>({1, -2, 2}, 1);
  expect_iamax<T>(Values<T>(100'000, 1), 0);
  for (const Index first : {5, 300, vector_chunk - 1, vector_chunk, 2 * vector_chunk + 9}) {
    Values<T> x(3 * vector_chunk, 1);
    for (Index i = first; i < std::ssize(x); i += 3) x[i] = Real<T>(i % 2 == 0 ? 2 : -2);
    expect_iamax<T>(x, first);
  }
}

TYPED_TEST(BlasValues, MagnitudeIsTheSumOfBothParts) {
  using H = Host<TypeParam>;
  using Limits = std::numeric_limits<Real<TypeParam>>;
  expect_iamax<TypeParam>({scalar<H>(3, 3), 5}, is_complex<H> ? 0 : 1);
  expect_iamax<TypeParam>({0, Limits::denorm_min(), 2 * Limits::denorm_min(), 0}, 2);
  expect_iamax<TypeParam>({1, Limits::max(), -infinite<H>, infinite<H>}, 2);
}

TYPED_TEST(BlasValues, TheFirstNanWins) {
  using T = TypeParam;
  const auto nan = not_a_number<Host<T>>();
  expect_iamax<T>({1, infinite<T>, nan}, 2);
  expect_iamax<T>({-nan, nan, infinite<T>}, 0);
  if (is_complex<T>) expect_iamax<T>({infinite<T>, scalar<Host<T>>(0, std::nan("")), nan}, 1);
  for (const Index first : {9, vector_chunk + 300}) {
    Values<T> x(3 * vector_chunk, infinite<T>);
    x[first] = x[first + 1] = x[first + vector_chunk] = nan;
    expect_iamax<T>(x, first);
  }
}

TYPED_TEST(BlasValues, NormsSpanTheWholeRange) {
  using T = TypeParam;
  using R = Real<T>;
  using Limits = std::numeric_limits<R>;
  for (int e = Limits::min_exponent - Limits::digits; e <= Limits::max_exponent - 3; e += 3) {
    const R s = std::ldexp(R(1), e);
    expect_nrm2<T>({3 * s, -4 * s}, 5 * s);
    if (is_complex<T> && e % 4 == 0) expect_nrm2<T>({scalar<Host<T>>(3 * s, 4 * s)}, 5 * s);
  }
  expect_nrm2<T>({}, 0);
  expect_nrm2<T>({0, 0}, 0);
  expect_nrm2<T>({1, Limits::max(), Limits::min()}, Limits::max());
  expect_nrm2<T>({Limits::max(), Limits::max()}, infinite<T>);
  for (const R s : {Limits::denorm_min(), Limits::max() / 512}) {
    expect_nrm2<T>(Values<T>(256 * 256, s), 256 * s);
    Values<T> far_apart(3 * vector_chunk, 0);
    far_apart.front() = 3 * s;
    far_apart.back() = 4 * s;
    expect_nrm2<T>(far_apart, 5 * s);
  }
}

TYPED_TEST(BlasValues, NormsKeepInfinityAndNan) {
  using T = TypeParam;
  const auto nan = not_a_number<Real<T>>();
  expect_nrm2<T>({infinite<T>, 1, -infinite<T>}, infinite<T>);
  for (const Real<T> other :
       {Real<T>(0), std::numeric_limits<Real<T>>::denorm_min(), infinite<T>}) {
    Values<T> x(2 * vector_chunk, other);
    x[vector_chunk + 1] = nan;
    expect_nrm2<T>(x, nan);
    expect_nrm2<T>({nan, other}, nan);
  }
}

TYPED_TEST(BlasValues, ANanInAnyOperandReachesTheResult) {
  using T = TypeParam;
  for (const BlasProblem& variant : variants_of<T>(routines(Blas::Scal))) {
    if (variant.is(Blas::Iamax) || variant.diag == Diag::Unit) continue;
    for (const auto operand : {&BlasCase<T>::a, &BlasCase<T>::b, &BlasCase<T>::c}) {
      BlasCase<T> p(variant, {5, 4, 3});
      if ((p.*operand).values.empty() || (p.reduces() && operand == &BlasCase<T>::c)) continue;
      (p.*operand).values.back() = not_a_number<Host<T>>();
      const DeviceCase<T> device(p);
      on_every_path([&] {
        const Values<T> result = device.result().values;
        EXPECT_TRUE(std::any_of(result.begin(), result.end(), is_nan<Host<T>>)) << device.name();
      });
    }
  }
}

TYPED_TEST(BlasValues, AnEmptyInnerDimensionStillScales) {
  using T = TypeParam;
  for (const BlasProblem& variant :
       variants_of<T>({Blas::Gemv, Blas::Gemm, Blas::Syrk, Blas::Syr2k})) {
    BlasCase<T> p(variant, {1, 1, 0}, 1, 2);
    p.c(0, 0) = 5;
    on_every_path([&] { EXPECT_EQ(DeviceCase<T>(p).result()(0, 0), Host<T>(10)) << variant; });
  }
}

TYPED_TEST(BlasValues, AnAlphaOfZeroClearsAllOfBBesideATriangleOfOne) {
  for (const BlasProblem& variant : variants_of<TypeParam>({Blas::Trmm, Blas::Trsm})) {
    expect_correct<TypeParam>({variant, {1, 4}, 0});
  }
}

// The reciprocal of such a diagonal overflows.
TYPED_TEST(BlasValues, SolvesDivideByASubnormalDiagonal) {
  using T = TypeParam;
  const Real<T> tiny = std::numeric_limits<Real<T>>::min() / 256;
  for (const int n : {3, 256, 600}) {
    HostMatrix<T> a(n, n);
    for (int i = 0; i < n; ++i) a(i, i) = tiny;
    const DeviceMatrix<T> A(a);
    HostMatrix<T> identity(n, n);
    for (int i = 0; i < n; ++i) identity(i, i) = 1;
    on_every_path([&] {
      const DeviceVector<T> x(Values<T>(n, tiny));
      trsv(Exec(), Uplo::Upper, Op::NoTrans, Diag::NonUnit, A.view(), x.view());
      EXPECT_EQ(x.read(), Values<T>(n, 1));
      if (n > 256 && !on_gpu) return;  // a CPU is slow at subnormals
      const DeviceMatrix<T> B(a);
      trsm(Exec(), Side::Right, Uplo::Lower, Op::ConjTrans, Diag::NonUnit, 1, A.view(), B.view());
      EXPECT_TRUE(B.read().values == identity.values) << n;
      const DeviceMatrix<T> LU(a);
      const DeviceMatrix<T> X(a);
      EXPECT_EQ(gesv(Exec(), LU.view(), Kokkos::View<int*, Exec>("pivots", n), X.view()), 0);
      EXPECT_TRUE(X.read().values == identity.values) << n;
    });
  }
}

TYPED_TEST(BlasValues, SolvesReachQuotientsWhoseModulusWouldOverflow) {
  using T = TypeParam;
  const double most = 0.9375 * std::numeric_limits<Real<T>>::max();
  const auto x = scalar<Host<T>>(most, most);
  const auto diagonal = scalar<Host<T>>(0.125, 0.3125);
  for (const int n : {3, 24, 70}) {
    HostMatrix<T> a(n, n);
    HostMatrix<T> b(n, 4);
    for (int i = 0; i < n; ++i) a(i, i) = diagonal;
    std::ranges::fill(b.values, diagonal * x);
    const auto expect_x = [&](const Values<T>& values) {
      for (const Host<T> value : values) {
        ASSERT_LE(std::abs(value - x), most * 8 * std::numeric_limits<Real<T>>::epsilon()) << n;
      }
    };
    const DeviceMatrix<T> A(a);
    on_every_path([&] {
      const DeviceVector<T> v(Values<T>(n, diagonal * x));
      trsv(Exec(), Uplo::Lower, Op::NoTrans, Diag::NonUnit, A.view(), v.view());
      expect_x(v.read());
      const DeviceMatrix<T> B(b);
      trsm(Exec(), Side::Left, Uplo::Upper, Op::NoTrans, Diag::NonUnit, 1, A.view(), B.view());
      expect_x(B.read().values);
    });
  }
}

// The rounding errors of equal terms do not cancel, so one running sum would be far over the limit.
TYPED_TEST(BlasValues, LongSumsOfOneSignStayAccurate) {
  using T = TypeParam;
  const auto expect_accurate = [](const Routines& list, Dimensions dimensions) {
    for (const BlasProblem& variant : variants_of<T>(list)) {
      BlasCase<T> p(variant, dimensions, 1, 0);
      std::ranges::fill(p.a.values, scalar<Host<T>>(0.1, 0.1));
      std::ranges::fill(p.b.values, Host<T>(1));
      const DeviceCase<T> device(p);
      on_every_path([&] {
        if (has_gpu_blas && current_path() == Path::Best) return;  // which sums in its own way
        EXPECT_EQ(oracle::fault_of(p, device.result()), "") << device.name();
      });
    }
  };
  constexpr int piece = impl::tuning::host_summed_columns;
  for (const int k : {piece, piece + 1, 1000, 20'000}) {
    expect_accurate({Blas::Dot, Blas::Nrm2}, {k});
    expect_accurate({Blas::Gemv}, {k <= 1000 ? 41 : 3, 1, k});
  }
  expect_accurate({Blas::Symv}, {2 * piece + 1});
}

TYPED_TEST(BlasValues, DotConjugatesItsFirstArgument) {
  using H = Host<TypeParam>;
  const DeviceVector<TypeParam> x({scalar<H>(1, 2), 3});
  const DeviceVector<TypeParam> y({scalar<H>(4, 5), 6});
  const TypeParam sum = dot(Exec(), x.view(), y.view());
  EXPECT_EQ(sum, is_complex<H> ? scalar<TypeParam>(32, -3) : TypeParam(22));
}

TYPED_TEST(BlasValues, AxpyAndSwapTakeOneViewTwice) {
  using T = TypeParam;
  on_every_path([] {
    const DeviceVector<T> x({1, 2, -3});
    axpy(Exec(), 2, x.view(), x.view());
    swap(Exec(), x.view(), x.view());
    EXPECT_EQ(x.read(), (Values<T>{3, 6, -9}));
  });
}

TYPED_TEST(BlasValues, GerIsForRealScalars) {
  using T = TypeParam;
  if constexpr (is_complex<T>) {
    GTEST_SKIP() << "complex scalars have gerc and geru";
  } else {
    const DeviceVector<T> x({1, 2});
    const DeviceMatrix<T> a(HostMatrix<T>::from_rows({{1, 0}, {5, 1}}));
    ger(Exec(), 2, x.view(), x.view(), a.view());
    EXPECT_EQ(a.read().values, HostMatrix<T>::from_rows({{3, 4}, {9, 9}}).values);
  }
}

// A reduction's teams take longer chunks past the second size, and on a GPU the third needs 64
// bits.
TEST(BlasLongVectors, ReachTheirLastEntry) {
  using T = AnyScalar;
  constexpr Index most = Index{vector_chunk} * impl::tuning::reduction_teams;
  constexpr Index longest = on_gpu ? (Index{1} << 31) + 9 : most + 1;
  Kokkos::View<T*, Exec> zeros;
  try {
    zeros = Kokkos::View<T*, Exec>("x", longest);
  } catch (const std::exception&) {
    GTEST_SKIP() << "there is no room for " << longest << " elements";
  }
  Host<T> last = 1;
  copy_to_device(zeros.data() + longest - 1, &last, sizeof(T));
  for (const Index size : std::set{most, most + 1, longest}) {
    const auto x = Kokkos::subview(zeros, std::pair(longest - size, longest));
    scal(Exec(), 2, x);
    last += last;
    EXPECT_EQ(iamax(Exec(), x), size - 1);
    EXPECT_EQ(nrm2(Exec(), x), std::real(last));
    EXPECT_EQ(dot(Exec(), x, x), T(last * last));
  }
}

// A block inside a View of its own layout, with its first column.
template <class T, class ViewLayout>
class InnerBlock {
 public:
  explicit InnerBlock(const HostMatrix<T>& a)
      : whole_("whole", a.rows + 3, std::max<Index>(a.cols, 1) + 2),
        mirror_(Kokkos::create_mirror_view(whole_)),
        rows_(a.rows),
        cols_(a.cols) {
    for (Index j = 0; j < cols_; ++j) {
      for (Index i = 0; i < rows_; ++i) mirror_(i + 2, j + 1) = T(a(i, j));
    }
    Kokkos::deep_copy(whole_, mirror_);
  }

  template <class Element>
  [[nodiscard]] auto operand() const {
    const Kokkos::View<Element**, ViewLayout, Exec> view = whole_;
    const std::pair<Index, Index> rows(2, 2 + rows_);
    const auto matrix = Kokkos::subview(view, rows, std::pair<Index, Index>(1, 1 + cols_));
    const auto vector = Kokkos::subview(view, rows, 1);
    return Operand<decltype(matrix), decltype(vector)>{matrix, vector};
  }

  [[nodiscard]] HostMatrix<T> read() const {
    Kokkos::deep_copy(mirror_, whole_);
    HostMatrix<T> a(rows_, cols_);
    for (Index j = 0; j < cols_; ++j) {
      for (Index i = 0; i < rows_; ++i) a(i, j) = Host<T>(mirror_(i + 2, j + 1));
    }
    return a;
  }

 private:
  using View = Kokkos::View<T**, ViewLayout, Exec>;

  View whole_;
  decltype(Kokkos::create_mirror_view(View())) mirror_;
  Index rows_;
  Index cols_;
};

TEST(BlasViews, ConstSubviewsOfBothLayouts) {
  using T = AnyScalar;
  for (const BlasProblem& variant : variants_of<T>(routines(Blas::Scal))) {
    const BlasCase<T> p(variant, {9, 6, 4});
    const InnerBlock<T, Kokkos::LayoutRight> a(p.a);
    const InnerBlock<T, Kokkos::LayoutLeft> b(p.b);
    const InnerBlock<T, Kokkos::LayoutRight> c(p.c);
    call_blas<T>(Exec(), p, a.operand<const T>(), b.operand<const T>(), c.operand<T>());
    EXPECT_EQ(oracle::fault_of(p, c.read()), "") << variant;
  }
}

TEST(BlasViews, WholeViewsAndPlainNumbers) {
  using T = AnyScalar;
  const Kokkos::View<T[2][3], Kokkos::LayoutRight, Exec> A("A");
  const Kokkos::View<T**, Kokkos::LayoutLeft, Exec> C("C", 2, 2);
  const Values<T> by_rows{1, 2, 3, 4, 5, 6};
  copy_to_device(A.data(), by_rows.data(), by_rows.size() * sizeof(T));
  gemm(Exec(), Op::NoTrans, Op::Trans, 1, A, A, 0, C);
  syrk(Exec(), Uplo::Upper, Op::NoTrans, 0.5, A, 1.5F, C);
  EXPECT_EQ(to_host(C), (Values<T>{28, 32, 64, 154}));

  const auto x = to_device<T>({1, 2});
  const auto y = Kokkos::subview(A, Kokkos::ALL, 1);
  swap(Exec(), x, y);
  EXPECT_EQ(to_host(x), (Values<T>{2, 5}));
  EXPECT_EQ(to_host(A), (Values<T>{1, 1, 3, 4, 2, 6}));
}

}  // namespace
}  // namespace gabbro::test
