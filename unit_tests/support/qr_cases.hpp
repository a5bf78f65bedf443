// Matrices on which a Householder factorization is easily wrong.
#pragma once

#include <support/qr_oracle.hpp>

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
template <class H>
struct ColumnCase {
  H alpha;
  H x;
  H beta;
  H v;
  H tau;
};

/// LAPACK builds differ at the ends of the range, so the results are written out.
template <class H>
std::vector<ColumnCase<H>> column_cases() {
  using R = Real<H>;
  using Limits = std::numeric_limits<R>;
  constexpr bool single = std::is_same_v<R, float>;
  const R max = Limits::max();
  const R least = Limits::denorm_min();
  std::vector<ColumnCase<H>> all{{R(0), R(0), R(0), R(0), R(0)},
                                 {R(3), R(0), R(3), R(0), R(0)},
                                 {-max, R(0), -max, R(0), R(0)},
                                 {R(0), R(4), R(-4), R(1), R(1)},
                                 {R(0), least, -least, R(1), R(1)},
                                 {R(0), -max, -max, R(-1), R(1)},
                                 {R(1), 2 * Limits::min(), R(-1), Limits::min(), R(2)},
                                 {max, least, -max, R(0), R(2)}};
  // Squares that are small, subnormal and zero, beside a large alpha.
  const auto large = static_cast<R>(single ? 1e13 : 1e135);
  for (const double x :
       {single ? 1e-19 : 1e-145, single ? 1e-21 : 1e-158, single ? 1e-24 : 1e-165}) {
    all.push_back({large, R(x), -large, R(x) / (2 * large), R(2)});
  }
  for (const double scale :
       {1.0, single ? 1e30 : 1e200, single ? 0x1p-140 : 0x1p-1060, double{least}, max / 5.5}) {
    const auto s = static_cast<R>(scale);
    all.push_back({3 * s, 4 * s, -5 * s, R(0.5), R(1.6)});
    all.push_back({-3 * s, 4 * s, 5 * s, R(-0.5), R(1.6)});
    if constexpr (is_complex<H>) {
      all.push_back({H(0, s), R(0), -s, R(0), H(1, 1)});
      all.push_back({H(s, 2 * s), H(0, 2 * s), -3 * s, H(R(0.2), R(0.4)), H(4, 2) / R(3)});
    }
  }
  return all;
}

}  // namespace gabbro::oracle
