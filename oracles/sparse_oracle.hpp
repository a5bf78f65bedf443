// Sparse products in long double, a plain serial ILU(k), and the measures of incomplete factors. T
// is float, double or a std::complex of either.
#pragma once

#include <oracles/host_matrix.hpp>

namespace gabbro::oracle {

/// A square matrix in compressed rows. Rows may be unsorted, and duplicates add up.
template <class T>
struct Csr {
  std::vector<int> row_map{0};
  std::vector<int> entries;
  std::vector<T> values;

  [[nodiscard]] int rows() const { return static_cast<int>(row_map.size()) - 1; }

  void add(int column, T value) {
    entries.push_back(column);
    values.push_back(value);
  }
  void end_row() { row_map.push_back(static_cast<int>(entries.size())); }
};

using Exact = std::complex<long double>;

/// A row of A times x, and the sum of the terms' magnitudes.
struct RowProduct {
  Exact value;
  long double magnitude = 0;
};
template <class T>
RowProduct row_product(const Csr<T>& a, int row, const std::vector<T>& x);

/// ||b - A x|| / ||b||
template <class T>
double relative_residual(const Csr<T>& a, const std::vector<T>& b, const std::vector<T>& x);

/// L, with its unit diagonal, and U. Their rows are sorted.
template <class T>
struct Factors {
  Csr<T> lower;
  Csr<T> upper;
};

/// A with sorted rows, duplicates summed, and a zero wherever the diagonal was missing.
template <class T>
Csr<T> canonical(const Csr<T>& a);

/// The same, with a zero for each entry of fill whose level is at most `fill`.
template <class T>
Csr<T> with_fill(const Csr<T>& a, int fill);

/// The exact factors on the pattern of A and its diagonal, by Gaussian elimination row after row.
template <class T>
Factors<T> ilu0(const Csr<T>& a);

template <class T>
Factors<T> ilu(const Csr<T>& a, int fill) {
  return ilu0(with_fill(a, fill));
}

template <class T>
inline constexpr double ilu_limit = 100 * eps<T>;

/// ||A - L U|| / ||A||, computed in double precision.
struct Residuals {
  double on_pattern;  ///< over the entries of A and its diagonal
  double full;        ///< with the fill that was dropped
};
template <class T>
Residuals residuals(const Csr<T>& a, const Factors<T>& factors);

/// The larger of ||L - L_ref|| / ||L_ref|| and the same for U, or infinity if the patterns differ.
template <class T>
double distance(const Factors<T>& factors, const Factors<T>& reference);

/// (L U)^-1 b, by substitution.
template <class T>
std::vector<T> solve(const Factors<T>& factors, std::vector<T> b);

}  // namespace gabbro::oracle
