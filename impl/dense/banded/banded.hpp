#pragma once

#include <gabbro/flags.hpp>
#include <gabbro/impl/core/members.hpp>

namespace gabbro::impl {

/// The routines of <gabbro/banded.hpp>. Each checks its arguments, and does not wait.
template <class Exec, class T>
struct Banded {
  using Out = Members<T>;

  /// The diagonals are columns.
  static void gtsv(const Exec& exec, Out lower, Out diagonal, Out upper, Out b, Vector<int> info);
  static void gbtrf(const Exec& exec, int kl, int ku, Out ab, Matrix<int> pivots, Vector<int> info);
  static void gbtrs(const Exec& exec, Op op, int kl, int ku, Members<const T> ab,
                    Matrix<const int> pivots, Out b);
  static void gbsv(const Exec& exec, int kl, int ku, Out ab, Matrix<int> pivots, Out b,
                   Vector<int> info);
};

}  // namespace gabbro::impl
