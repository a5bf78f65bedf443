#pragma once

#include <gabbro/config.hpp>
#include <gabbro/impl/core/matrix.hpp>

namespace gabbro::impl {

/// The routines on vectors. Each checks its lengths. A reduction writes to `result` without waiting
/// or, if that is null, waits and returns its value.
template <class Exec, class T>
struct Level1 {
  static void swap(const Exec& exec, Vector<T> x, Vector<T> y);
  static void scal(const Exec& exec, T alpha, Vector<T> x);
  static void axpy(const Exec& exec, T alpha, Vector<const T> x, Vector<T> y);
  static Index iamax(const Exec& exec, Vector<const T> x, Index* result);
  static Real<T> nrm2(const Exec& exec, Vector<const T> x, Real<T>* result);
  static T dot(const Exec& exec, Vector<const T> x, Vector<const T> y, T* result);
  static T dotu(const Exec& exec, Vector<const T> x, Vector<const T> y, T* result);
  static Real<T> asum(const Exec& exec, Vector<const T> x, Real<T>* result);
  static void copy(const Exec& exec, Vector<const T> x, Vector<T> y);
  static void rot(const Exec& exec, Vector<T> x, Vector<T> y, Real<T> c, T s);
};

}  // namespace gabbro::impl
