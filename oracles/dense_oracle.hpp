// LAPACK and BLAS on host matrices, and the measures of error that results are held to. T is float,
// double or a std::complex of either. A NaN in a result gives a NaN measure: test `error < limit`.
#pragma once

#include <oracles/blas_call.hpp>

namespace gabbro::oracle {

/// LAPACK's getrf, with pivots counted from 0. Resizes `pivots`, and returns the info.
template <class T>
int getrf(Matrix<T>& a, std::vector<int>& pivots);

/// ||P A - L U|| / (n ||A||), or infinity if a pivot is out of range.
template <class T>
double lu_error(const Matrix<T>& a, const Matrix<T>& lu, const std::vector<int>& pivots);

template <class T>
inline constexpr double lu_limit = 30 * eps<T>;

/// BLAS's syr2k.
template <class T>
void syr2k(Uplo uplo, Op op, T alpha, const Matrix<T>& a, const Matrix<T>& b, T beta, Matrix<T>& c);

/// ||C - C_ref|| / (2 sqrt(k + 2) ||A|| ||B|| + 2 ||C_in||), where each C is the part that the
/// routine writes. Only that and k count of `problem`.
template <class T>
double product_error(const BlasProblem& problem, const Matrix<T>& a, const Matrix<T>& b,
                     const Matrix<T>& c_in, const Matrix<T>& c, const Matrix<T>& c_ref);

/// The limit on `product_error`, and the factors that it is stated for.
template <class T>
inline constexpr double rank_2k_limit = 3 * eps<T>;
template <class T>
T rank_2k_alpha() {
  return scalar<T>(0.29, -0.86);
}
inline constexpr double rank_2k_beta = -0.48;

}  // namespace gabbro::oracle
