#pragma once

#include <gabbro/flags.hpp>
#include <gabbro/impl/core/matrix.hpp>

namespace gabbro::impl {

/// The routines of <gabbro/lu.hpp>, which check their arguments. Those given an `info` do not wait.
template <class Exec, class T>
struct PivotedLu {
  static int factor(const Exec& exec, const char* routine, Matrix<T> a, Vector<int> pivots);
  static void factor(const Exec& exec, const char* routine, Matrix<T> a, Vector<int> pivots,
                     int* info);
  static void getrs(const Exec& exec, Op op, Matrix<const T> lu, Vector<const int> pivots,
                    Matrix<T> b);
  /// Leaves B as it was unless `info`, which only kernels read, is 0. Checks nothing.
  static void solve_unless_singular(const Exec& exec, Op op, Matrix<const T> lu,
                                    Vector<const int> pivots, Matrix<T> b, const int* info);
  static int gesv(const Exec& exec, Matrix<T> a, Vector<int> pivots, Matrix<T> b);
  static void gesv(const Exec& exec, Matrix<T> a, Vector<int> pivots, Matrix<T> b, int* info);
  static void laswp(const Exec& exec, Matrix<T> a, Vector<const int> pivots);
};

}  // namespace gabbro::impl
