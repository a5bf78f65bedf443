// Sparse matrices for the tests of products, files and solves, on the host and on the device.
#pragma once

#include <gabbro/csr_matrix.hpp>
#include <support/device_data.hpp>
#include <support/sparse_oracle.hpp>

namespace gabbro::test::systems {

template <class T>
using Rows = oracle::Csr<Host<T>>;

template <class T, class Offset = int>
CsrMatrix<T, Exec, Offset> upload(const Rows<T>& a, int cols) {
  return {a.rows(), cols, to_device<Offset>({a.row_map.begin(), a.row_map.end()}),
          to_device<int>(a.entries), to_device<T>(a.values)};
}

template <class T>
CsrMatrix<T, Exec> upload(const Rows<T>& a) {
  return upload<T>(a, a.rows());
}

template <class T, class Space>
Rows<T> download(const CsrMatrix<T, Space>& a) {
  return {to_host(a.row_map), to_host(a.entries), to_host(a.values)};
}

/// The nonzeros of a matrix that is spelled out by rows.
template <class T>
Rows<T> sparse(std::initializer_list<std::initializer_list<double>> lines) {
  Rows<T> a;
  for (const auto& line : lines) {
    for (int j = 0; j < std::ssize(line); ++j) {
      if (line.begin()[j] != 0) a.add(j, scalar<Host<T>>(line.begin()[j]));
    }
    a.end_row();
  }
  return a;
}

/// Unsorted rows of 0 to `longest` random entries, some of them duplicates.
template <class T>
Rows<T> random_rows(int rows, int cols, int longest, std::uint64_t seed) {
  oracle::Random random(seed);
  Rows<T> a;
  for (int i = 0; i < rows; ++i) {
    for (Index k = random.below(longest + 1); k > 0; --k) {
      const auto column = static_cast<int>(random.below(cols));
      a.add(column, random.next<Host<T>>());
    }
    a.end_row();
  }
  return a;
}

using Exact = std::complex<long double>;

template <class H>
Exact widen(H x) {
  return {std::real(x), std::imag(x)};
}

/// A row of A times x in long double, and the sum of the terms' magnitudes.
struct RowProduct {
  Exact value;
  long double magnitude = 0;
};

template <class H>
RowProduct row_product(const oracle::Csr<H>& a, int row, const std::vector<H>& x) {
  RowProduct product;
  for (int p = a.row_map[row]; p < a.row_map[row + 1]; ++p) {
    const Exact term = widen(a.values[p]) * widen(x[a.entries[p]]);
    product.value += term;
    product.magnitude += std::abs(term);
  }
  return product;
}

/// ||b - A x|| / ||b||
template <class H>
double relative_residual(const oracle::Csr<H>& a, const std::vector<H>& b,
                         const std::vector<H>& x) {
  oracle::Norm residual;
  for (int i = 0; i < a.rows(); ++i) residual.add(widen(b[i]) - row_product(a, i, x).value);
  return oracle::relative(residual.value(), oracle::norm(b));
}

}  // namespace gabbro::test::systems
