// Running spmv on host data, and holding it to sums in long double.
#pragma once

#include <gabbro/sparse.hpp>
#include <support/device_csr.hpp>

namespace gabbro::test {

template <class T, class Offset = int>
void expect_right_spmv(const HostCsr<T>& a, int cols, Layout layout = Layout::Column) {
  using H = Host<T>;
  using oracle::Exact;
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
  // Column j of several is that problem times 2^j.
  constexpr int count = 7;
  const auto multiples = [](const Values<T>& vector) {
    HostMatrix<T> columns(std::ssize(vector), count);
    for (int j = 0; j < count; ++j) {
      for (Index i = 0; i < columns.rows; ++i) columns(i, j) = vector[i] * Real<T>(1 << j);
    }
    return columns;
  };
  const DeviceMatrix<T> X(multiples(x), layout);
  on_every_path([&] {
    const Values<T> result = multiply();
    const DeviceMatrix<T> Y(multiples(y), Layout::Row);
    spmv(Exec(), alpha, matrix, X.view(), beta, Y.view());
    const HostMatrix<T> results = Y.read();
    for (int i = 0; i < a.rows(); ++i) {
      const oracle::RowProduct product = oracle::row_product(a, i, x);
      const Exact expected = Exact(alpha) * product.value + Exact(beta) * Exact(y[i]);
      const long double scale = std::abs(alpha) * product.magnitude + std::abs(beta * y[i]);
      const double roundings = std::max(16.0, 2 * std::sqrt(a.row_map[i + 1] - a.row_map[i]));
      const long double limit = roundings * eps<T> * scale;
      ASSERT_LT(std::abs(Exact(result[i]) - expected), limit) << "row " << i;
      for (int j = 0; j < count; ++j) {
        ASSERT_LT(std::abs(Exact(results(i, j) / Real<T>(1 << j)) - expected), limit)
            << "row " << i << ", column " << j;
      }
    }
    EXPECT_TRUE(same_bits(multiply(), result));
  });
}

}  // namespace gabbro::test
