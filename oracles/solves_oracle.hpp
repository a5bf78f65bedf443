// LAPACK's Cholesky, band, inverse and rank-revealing routines on host matrices, and inputs for
// them. T is float, double or a std::complex of either.
#pragma once

#include <gabbro/flags.hpp>
#include <oracles/host_matrix.hpp>

namespace gabbro::oracle {

/// op(A) B, summed in long double.
template <class T>
Matrix<T> times(const Matrix<T>& a, const Matrix<T>& b, Op op = Op::NoTrans);

/// ||op(A) X - B|| / (n ||A|| ||X||).
template <class T>
double solve_error(const Matrix<T>& a, const Matrix<T>& x, const Matrix<T>& b, Op op = Op::NoTrans);

template <class T>
inline constexpr double solve_limit = 30 * eps<T>;

template <class T>
Matrix<T> identity(Index n);

/// G^H G + I, for a random G.
template <class T>
Matrix<T> positive_definite(Index n, std::uint64_t seed);

/// A product of random m x rank and rank x n matrices.
template <class T>
Matrix<T> of_rank(Index m, Index n, Index rank, std::uint64_t seed);

/// A with `outside` in place of what is not in the triangle, or in the band.
template <class T>
Matrix<T> triangle_of(Matrix<T> a, Uplo uplo, T outside);
template <class T>
Matrix<T> band_of(Matrix<T> a, Index kl, Index ku, T outside);

/// A's band in LAPACK's storage for gbtrf, with `unused` in all other entries.
template <class T>
Matrix<T> band_storage(const Matrix<T>& a, int kl, int ku, T unused);

// Pivots are counted from 0. Each that returns an int gives the info, or gelsy the rank.

template <class T>
int potrf(Uplo uplo, Matrix<T>& a);

template <class T>
int gbtrf(int kl, int ku, Matrix<T>& ab, std::vector<int>& pivots);

/// B has max(m, n) rows.
template <class T>
int gelsy(Matrix<T> a, Matrix<T>& b, double rcond);

/// 1 / (||A|| ||A^-1||) in the 1-norm, from the inverse itself.
template <class T>
double reciprocal_condition(const Matrix<T>& a);

}  // namespace gabbro::oracle
