// What the steps of a QR factorization work on.
#pragma once

#include <gabbro/impl/core/columns.hpp>
#include <gabbro/impl/core/matrix.hpp>

namespace gabbro::impl {

/// Some columns from their diagonal down, and what describes their reflectors besides.
template <class T>
struct Reflectors {
  Matrix<T> v;
  Vector<T> tau;
  Matrix<T> gram;  // V^H V, of which only the part below the diagonal counts
};

/// What the columns around a few new reflectors get. Those on the right are reflected. Those on the
/// left hold earlier reflectors, and V^H times them goes to `left_gram`.
template <class T>
struct ReflectorUpdate {
  Reflectors<T> reflectors;
  Matrix<T> rows;  // the same as the reflectors', from the first column on the left
  UpdateRange around;
  Matrix<T> left_gram;

  [[nodiscard]] Matrix<T> left() const {
    return rows.block(0, 0, rows.rows, around.factored.begin);
  }
  [[nodiscard]] Matrix<T> right() const { return rows.from(0, around.factored.end); }
};

}  // namespace gabbro::impl
