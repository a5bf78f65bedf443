#pragma once

#include <gabbro/flags.hpp>
#include <gabbro/impl/core/members.hpp>

namespace gabbro::impl {

/// The routines of <gabbro/spectral.hpp>, which check their arguments.
template <class Exec, class T>
struct Spectral {
  using Values = Matrix<Real<T>>;

  static void syev(const Exec& exec, Job job, Uplo uplo, Members<T> a, Values w, Vector<int> info);
  static void sygv(const Exec& exec, Job job, Uplo uplo, Members<T> a, Members<T> b, Values w,
                   Vector<int> info);
  /// For the values alone, U and Vh have no members.
  static void gesvd(const Exec& exec, Job job, Members<const T> a, Values s, Members<T> u,
                    Members<T> vh, Vector<int> info);
};

}  // namespace gabbro::impl
