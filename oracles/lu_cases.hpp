// Inputs on which an LU factorization can go wrong, and a judge of what it made of them. T is
// float, double or a std::complex of either.
#pragma once

#include <oracles/dense_oracle.hpp>

#include <iosfwd>
#include <string>

namespace gabbro::oracle {

enum class LuInput {
  Random,
  Tied,            ///< a few small values and many zeros, which every order of elimination keeps
  SteepU,          ///< a diagonal block of U has a huge inverse
  ZeroColumn,      ///< otherwise random
  Sparse,          ///< four in five entries are zero
  OneNaN,          ///< otherwise random
  SteepL,          ///< a diagonal block of L has a huge inverse
  TiedSingular,    ///< as Tied, with a row repeated
  Extreme,         ///< U is diagonal, with pivots at both ends of the range
  IllConditioned,  ///< singular values fall from 1 to about eps
  Subnormal,       ///< as Tied, but no entry is a normal number
  AllNaN,
};
inline constexpr int lu_input_count = static_cast<int>(LuInput::AllNaN) + 1;
std::ostream& operator<<(std::ostream& out, LuInput input);

/// Whether a solution of such a system, if there is one, lies in the range of the scalars.
bool is_solvable(LuInput input);

template <class T>
Matrix<T> lu_input(LuInput input, Index m, Index n, std::uint64_t seed);

/// What is wrong with this factorization of `a`, or nothing. Pivots must be in range and the
/// largest in their columns, info must name U's first zero, and the backward error must be under
/// `lu_limit`. Without near ties the pivots must be LAPACK's, and on exact input the factors too.
template <class T>
std::string lu_fault(LuInput input, const Matrix<T>& a, const Matrix<T>& lu,
                     const std::vector<int>& pivots, int info);

/// ||B - op(A) X|| / (n ||A|| ||X||), which `lu_limit` bounds as well.
template <class T>
double solve_error(Op op, const Matrix<T>& a, const Matrix<T>& x, const Matrix<T>& b);

}  // namespace gabbro::oracle
