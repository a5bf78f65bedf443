#pragma once

#include <gabbro/impl/core/matrix.hpp>

namespace gabbro::impl {

/// gels by the blocked engine, where `a` is A or, if that is `wide`, its transpose. Writes to
/// `info` without waiting or, if that is null, waits for the info and returns it.
template <class Exec, class T>
int blocked_least_squares(const Exec& exec, bool wide, Matrix<T> a, Matrix<T> b, int* info);

}  // namespace gabbro::impl
