#pragma once

#include <gabbro/config.hpp>
#include <gabbro/flags.hpp>
#include <gabbro/impl/core/matrix.hpp>

namespace gabbro::impl {

enum class Factors { QR, QL };

/// The routines on one matrix. Each checks its flags and shapes, and restates its call as one of
/// the QR engine's.
template <class Exec, class T>
struct Orthogonal {
  static void factor(const Exec& exec, Factors factors, Matrix<T> a, Vector<T> tau);
  static void apply(const Exec& exec, Factors factors, Side side, Op op, Matrix<const T> a,
                    Vector<const T> tau, Matrix<T> c);
  /// A vector is a column on the left, and a row on the right.
  static void apply(const Exec& exec, Factors factors, Side side, Op op, Matrix<const T> a,
                    Vector<const T> tau, Vector<T> c) {
    apply(exec, factors, side, op, a, tau, facing(side, as_column(c)));
  }
  static void form(const Exec& exec, Factors factors, Matrix<T> a, Vector<const T> tau);
  static int gels(const Exec& exec, Matrix<T> a, Matrix<T> b);
};

}  // namespace gabbro::impl
