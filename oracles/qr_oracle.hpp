// LAPACK's QR and QL on host matrices, and the measures of error that factors are held to. T is
// float, double or a std::complex of either. A NaN gives a NaN measure: test `error < limit`.
#pragma once

#include <gabbro/flags.hpp>
#include <oracles/host_matrix.hpp>

#include <array>
#include <iosfwd>

namespace gabbro::oracle {

enum class Factorization { QR, QL };
inline constexpr std::array factorizations{Factorization::QR, Factorization::QL};
/// Prints "qr" or "ql", as in the names of the routines.
std::ostream& operator<<(std::ostream& out, Factorization kind);

/// A triangle and reflectors in LAPACK's storage: one reflector for each entry of tau, in the first
/// columns for QR and in the last for QL.
template <class T>
struct Householder {
  Factorization kind = Factorization::QR;
  Matrix<T> factors;
  std::vector<T> tau;
};

/// LAPACK's geqrf or geqlf.
template <class T>
Householder<T> factor(Factorization kind, Matrix<T> a);

/// LAPACK's ormqr or ormql: op(Q) C or C op(Q).
template <class T>
Matrix<T> apply_q(Householder<T> q, Side side, Op op, Matrix<T> c);

/// LAPACK's orgqr or orgql: the first or last columns of Q, as many as `q.factors` has.
template <class T>
Matrix<T> form_q(Householder<T> q);

/// LAPACK's gels. B has max(m, n) rows. Returns the info.
template <class T>
int gels(Matrix<T> a, Matrix<T>& b);

struct FactorErrors {
  double residual;       ///< ||R - Q^H A|| / (m ||A||)
  double orthogonality;  ///< ||I - Q^H Q|| / m, over the first or last min(m, n) columns of Q
  /// The largest ||r - Q^H a|| / (sqrt(m) ||a||) of any column. Unlike `residual`, it sees a small
  /// column beside large ones, and a few wrong rows among many.
  double column;

  [[nodiscard]] double worst() const { return worse(worse(residual, orthogonality), column); }
};
std::ostream& operator<<(std::ostream& out, const FactorErrors& errors);

/// Judges factors of `a` with LAPACK's orm and org routines, at any scale. A norm under the least
/// normal number counts as that number, as rounding errors stop shrinking there.
template <class T>
FactorErrors factor_errors(const Matrix<T>& a, const Householder<T>& result);

/// The backward error of X, the first n rows of `x`, as the least-squares solution of A X = B if
/// m >= n, and else as the solution of least norm. A has full rank, and B is the top of `b`.
template <class T>
double least_squares_error(const Matrix<T>& a, const Matrix<T>& b, const Matrix<T>& x);

/// The limit on FactorErrors and on `least_squares_error`.
template <class T>
inline constexpr double factor_limit = 30 * eps<T>;
/// The limit on the `distance` from the results of `apply_q` and `form_q`.
template <class T>
inline constexpr double apply_limit = 60 * eps<T>;

/// x 2^exponent.
template <class T>
T times_power_of_two(T x, int exponent) {
  if constexpr (is_complex<T>) {
    return {std::ldexp(x.real(), exponent), std::ldexp(x.imag(), exponent)};
  } else {
    return std::ldexp(x, exponent);
  }
}

/// The `height` x `width` block of `a` that starts at (`row`, `col`).
template <class T>
Matrix<T> block_of(const Matrix<T>& a, Index row, Index col, Index height, Index width) {
  Matrix<T> block(height, width);
  for (Index j = 0; j < width; ++j) {
    for (Index i = 0; i < height; ++i) block(i, j) = a(row + i, col + j);
  }
  return block;
}

}  // namespace gabbro::oracle
