#pragma once

#include <gabbro/impl/core/members.hpp>

namespace gabbro::impl {

/// The routines of <gabbro/inverse.hpp>, which check their arguments. Only `gecon` waits.
template <class Exec, class T>
struct Inverses {
  using In = Members<const T>;

  static void getri(const Exec& exec, Matrix<const T> lu, Vector<const int> pivots,
                    Matrix<T> inverse);
  static Real<T> gecon(const Exec& exec, Matrix<const T> a, Matrix<const T> lu,
                       Vector<const int> pivots);

  static void batched_getri(const Exec& exec, In lu, Matrix<const int> pivots, Members<T> inverse);
  static void batched_gecon(const Exec& exec, In a, In lu, Matrix<const int> pivots,
                            Vector<Real<T>> rcond);
  static void batched_invert(const Exec& exec, In a, Members<T> inverse, Vector<int> info);
};

}  // namespace gabbro::impl
