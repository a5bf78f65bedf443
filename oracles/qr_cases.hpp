// Matrices on which a Householder factorization is easily wrong.
#pragma once

#include <oracles/qr_oracle.hpp>

#include <string>

namespace gabbro::oracle {

template <class T>
struct NamedMatrix {
  std::string name;
  Matrix<T> matrix;
};

/// Near overflow, subnormal, and graded by rows or columns from one of those ends to the other.
template <class T>
std::vector<NamedMatrix<T>> badly_scaled_matrices(Index m, Index n);

/// Of low rank, with zero or repeated columns, triangular, and nearly so.
template <class T>
std::vector<NamedMatrix<T>> degenerate_matrices(Factorization kind, Index m, Index n);

/// `a` as it is for QR, and for QL with rows and columns reversed, so that both meet its entries in
/// the same order.
template <class T>
Matrix<T> oriented(Factorization kind, Matrix<T> a) {
  if (kind == Factorization::QL) std::reverse(a.values.begin(), a.values.end());
  return a;
}

/// The first k reflectors of `q` to have been made, with NaN in every entry that is not theirs.
template <class T>
Householder<T> only_reflectors(Householder<T> q, Index k);

/// A column (alpha, x), and its reflector.
template <class T>
struct ColumnCase {
  T alpha;
  T x;
  T beta;
  T v;
  T tau;
};

/// LAPACK builds differ at the ends of the range, so the results are written out.
template <class T>
std::vector<ColumnCase<T>> column_cases();

}  // namespace gabbro::oracle
