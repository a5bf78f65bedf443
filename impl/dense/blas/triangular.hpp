#pragma once

#include <gabbro/impl/core/triangular.hpp>

namespace gabbro::impl {

/// Computes B on the best path allowed, in a profiling region named for `routine`.
template <class Exec, class T>
void apply_triangle(const Exec& exec, const char* routine, const Triangular<T>& problem);

}  // namespace gabbro::impl
