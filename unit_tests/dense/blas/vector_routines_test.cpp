// copy, asum, dotu, rot, trmv, and the symmetric updates of rank one and two.
#include <gabbro/blas.hpp>
#include <oracles/solves_oracle.hpp>
#include <support/device_data.hpp>

namespace gabbro::test {
namespace {

template <class H>
H conjugated_if(bool wanted, H x) {
  return scalar<H>(std::real(x), wanted ? -std::imag(x) : std::imag(x));
}

GABBRO_SCALAR_SUITE(VectorRoutines);

TYPED_TEST(VectorRoutines, Level1) {
  using T = TypeParam;
  using H = Host<T>;
  const H s = scalar<H>(0.48, -0.64);
  for (const int n : {0, 1, 70, 40'000}) {
    const auto x = oracle::random_vector<H>(n, 1);
    const auto y = oracle::random_vector<H>(n, 2);
    auto turned_x = x;
    auto turned_y = y;
    double magnitudes = 0;
    std::complex<double> product = 0;
    for (int i = 0; i < n; ++i) {
      magnitudes += std::abs(std::real(x[i])) + std::abs(std::imag(x[i]));
      product += std::complex<double>(x[i]) * std::complex<double>(y[i]);
      turned_x[i] = Real<T>(0.6) * x[i] + s * y[i];
      turned_y[i] = Real<T>(0.6) * y[i] - conjugated_if(true, s) * x[i];
    }
    const DeviceVector<T> X(x, Layout::Strided);
    const DeviceVector<T> Y(y);
    EXPECT_NEAR(asum(Exec(), X.view()), magnitudes, 200 * eps<T> * magnitudes);
    const T found = dotu(Exec(), X.view(), Y.view());
    EXPECT_LE(std::abs(std::complex<double>(H(found)) - product), 16 * eps<T> * n);
    rot(Exec(), X.view(), Y.view(), 0.6, s);
    EXPECT_LT(oracle::distance(X.read(), turned_x), 4 * eps<T>);
    EXPECT_LT(oracle::distance(Y.read(), turned_y), 4 * eps<T>);
    copy(Exec(), X.view(), Y.view());
    EXPECT_TRUE(same_bits(Y.read(), X.read()));
  }
}

TYPED_TEST(VectorRoutines, TriangularProduct) {
  using T = TypeParam;
  using H = Host<T>;
  on_every_path([] {
    for (const int n : {0, 5, 150}) {
      for (const Op op : {Op::NoTrans, Op::Trans, Op::ConjTrans}) {
        const Uplo uplo = op == Op::Trans ? Uplo::Lower : Uplo::Upper;
        const auto a = random_input<T>(n, n);
        const auto x = random_input<T>(n, 1);
        const DeviceMatrix<T> A(oracle::triangle_of(a, uplo, not_a_number<H>()));
        const DeviceVector<T> X(x.values, Layout::Strided);
        trmv(Exec(), uplo, op, Diag::NonUnit, A.view(), X.view());
        EXPECT_LT(oracle::distance(X.read(),
                                   oracle::times(oracle::triangle_of(a, uplo, H(0)), x, op).values),
                  16 * eps<T>);
      }
    }
  });
}

TYPED_TEST(VectorRoutines, SymmetricUpdates) {
  using T = TypeParam;
  using H = Host<T>;
  constexpr int n = 70;
  const auto x = oracle::random_vector<H>(n, 1);
  const auto y = oracle::random_vector<H>(n, 2);
  const DeviceVector<T> X(x);
  const DeviceVector<T> Y(y, Layout::Strided);
  const H alpha = scalar<H>(0.29, -0.86);
  on_every_path([&] {
    for (const bool hermitian : {false, true}) {
      for (const Uplo uplo : {Uplo::Lower, Uplo::Upper}) {
        auto a = oracle::triangle_of(random_input<T>(n, n), uplo, H(9));
        const DeviceMatrix<T> A(a, uplo == Uplo::Lower ? Layout::Row : Layout::Padded);
        if (hermitian) {
          her(Exec(), uplo, 2, X.view(), A.view());
          her2(Exec(), uplo, alpha, X.view(), Y.view(), A.view());
        } else {
          syr(Exec(), uplo, 2, X.view(), A.view());
          syr2(Exec(), uplo, alpha, X.view(), Y.view(), A.view());
        }
        for (int e = 0; e < n * n; ++e) {
          const int i = e % n;
          const int j = e / n;
          a(i, j) += x[i] * conjugated_if(hermitian, H(2) * x[j]) +
                     alpha * x[i] * conjugated_if(hermitian, y[j]) +
                     y[i] * conjugated_if(hermitian, alpha * x[j]);
          if (hermitian && i == j) a(i, j) = std::real(a(i, j));
        }
        EXPECT_LT(oracle::distance(A.read().values, oracle::triangle_of(a, uplo, H(9)).values),
                  4 * eps<T>);
      }
    }
  });
  EXPECT_TRUE(throws(
      [&] { her(Exec(), Uplo::Lower, 1, X.view(), DeviceMatrix<T>(random_input<T>(3, 3)).view()); },
      {"her", "x is of length 70", "A is 3 x 3"}));
}

}  // namespace
}  // namespace gabbro::test
