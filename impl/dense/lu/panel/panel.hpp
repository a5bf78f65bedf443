// What the steps of a panel factorization work on.
#pragma once

#include <gabbro/impl/core/columns.hpp>
#include <gabbro/impl/core/matrix.hpp>

namespace gabbro::impl {

template <class T>
struct Panel {
  Matrix<T> a;
  Vector<int> pivots;
  int* info;
};

}  // namespace gabbro::impl
