// Sparse matrices between the oracle and the device.
#pragma once

#include <gabbro/csr_matrix.hpp>
#include <oracles/sparse_oracle.hpp>
#include <support/device_data.hpp>

namespace gabbro::test {

template <class T>
using HostCsr = oracle::Csr<Host<T>>;

template <class T, class Offset = int>
CsrMatrix<T, Exec, Offset> upload(const HostCsr<T>& a, int cols) {
  return {a.rows(), cols, to_device<Offset>({a.row_map.begin(), a.row_map.end()}),
          to_device<int>(a.entries), to_device<T>(a.values)};
}

/// As a square matrix.
template <class T, class Offset = int>
CsrMatrix<T, Exec, Offset> upload(const HostCsr<T>& a) {
  return upload<T, Offset>(a, a.rows());
}

template <class T, class Space>
HostCsr<T> download_any_shape(const CsrMatrix<T, Space>& a) {
  return {to_host(a.row_map), to_host(a.entries), to_host(a.values)};
}

/// Fails the test unless the matrix is square.
template <class T, class Space>
HostCsr<T> download(const CsrMatrix<T, Space>& a) {
  EXPECT_EQ(a.rows, a.cols);
  EXPECT_EQ(a.row_map.size(), a.rows + 1U);
  return download_any_shape(a);
}

}  // namespace gabbro::test
