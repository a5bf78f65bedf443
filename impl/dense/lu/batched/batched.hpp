// The batched LU. Each call checks its flags and shapes, and does not wait. Each row of `pivots` is
// a member's. A and B are both uniform, or both ragged.
#pragma once

#include <gabbro/impl/core/members.hpp>

namespace gabbro::impl {

template <class Exec, class T>
void batched_getrf(const Exec& exec, Members<T> a, Matrix<int> pivots, Vector<int> info);

template <class Exec, class T>
void batched_getrs(const Exec& exec, Op op, Members<const T> lu, Matrix<const int> pivots,
                   Members<T> b);

template <class Exec, class T>
void batched_gesv(const Exec& exec, Members<T> a, Matrix<int> pivots, Members<T> b,
                  Vector<int> info);

}  // namespace gabbro::impl
