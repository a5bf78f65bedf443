#pragma once

#include <gabbro/impl/core/matrix.hpp>

namespace gabbro::impl {

/// Factors the panel and leaves LAPACK's info at `info`, without waiting.
template <class Exec, class T>
void getf2(const Exec& exec, Matrix<T> a, Vector<int> pivots, int* info);

/// Factors the panel, waits, and returns the info.
template <class Exec, class T>
int getf2(const Exec& exec, Matrix<T> a, Vector<int> pivots);

}  // namespace gabbro::impl
