// LAPACK's eigenvalues and singular values, inputs like those of its testers, and the measures of a
// decomposition. T is float, double or a std::complex of either.
#pragma once

#include <gabbro/flags.hpp>
#include <oracles/host_matrix.hpp>

namespace gabbro::oracle {

enum class Spectrum {
  Random,  ///< of random entries
  Zero,
  Identity,
  Equal,      ///< all values are 1, to rounding
  Clustered,  ///< two groups, each with values a few eps apart
  Geometric,  ///< from 1 down to eps
  Dominant,   ///< 1, and the rest eps
  HalfRank,
  Ones,      ///< all entries
  GradedUp,  ///< rows and columns grow from eps to 1
  GradedDown,
  Sparse,  ///< small integers in a few entries
};
inline constexpr int spectra = static_cast<int>(Spectrum::Sparse) + 1;

/// It is square if Hermitian.
template <class T>
Matrix<T> with_spectrum(Spectrum kind, bool hermitian, Index m, Index n, std::uint64_t seed);

/// LAPACK's routines on column-major matrices without padding, in their lower triangles. B may be
/// null, and so may U and Vh. They return the info.
template <class T>
int syev(Job job, int n, T* a, T* b, Real<T>* w);
template <class T>
int gesvd(int m, int n, T* a, Real<T>* s, T* u, T* vh);

/// ||A - U diag(s) Vh|| / (max(m, n) ||A||), where a norm counts as at least the least normal
/// number.
template <class T>
double decomposition_error(const Matrix<T>& a, const Matrix<T>& u, const std::vector<Real<T>>& s,
                           const Matrix<T>& vh);

/// ||I - Z^H Z|| / m, for the columns of an m x n matrix.
template <class T>
double loss_of_orthogonality(const Matrix<T>& z);

template <class T>
Matrix<T> adjoint_of(const Matrix<T>& a);

template <class T>
inline constexpr double spectral_limit = 30 * eps<T>;

}  // namespace gabbro::oracle
