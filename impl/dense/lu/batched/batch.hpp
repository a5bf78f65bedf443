// What a batched factorization works on.
#pragma once

#include <gabbro/impl/core/matrix.hpp>

namespace gabbro::impl {

/// Members of one shape. If B has columns, they are solved for too, unless the member is singular.
template <class T>
struct LuBatch {
  Batch<T> a;
  Matrix<int> pivots;  // a row for each member
  Vector<int> info;
  Batch<T> b;
};

}  // namespace gabbro::impl
