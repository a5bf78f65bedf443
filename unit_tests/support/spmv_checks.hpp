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
  on_every_path([&] {
    const Values<T> result = multiply();
    for (int i = 0; i < a.rows(); ++i) {
      const oracle::RowProduct product = oracle::row_product(a, i, x);
      const Exact expected = Exact(alpha) * product.value + Exact(beta) * Exact(y[i]);
      const long double scale = std::abs(alpha) * product.magnitude + std::abs(beta * y[i]);
      const double roundings = std::max(16.0, 2 * std::sqrt(a.row_map[i + 1] - a.row_map[i]));
      ASSERT_LT(std::abs(Exact(result[i]) - expected), roundings * eps<T> * scale) << "row " << i;
    }
    EXPECT_TRUE(same_bits(multiply(), result));
  });
}

}  // namespace gabbro::test
