#pragma once

#include <gabbro/impl/sparse/csr/csr.hpp>

namespace gabbro::impl {

/// Checks the shapes, and launches y = alpha A x + beta y.
template <class Exec, class T>
void spmv(const Exec& exec, T alpha, const Csr<T>& a, Vector<const T> x, T beta, Vector<T> y);
template <class Exec, class T>
void spmv(const Exec& exec, T alpha, const Csr<T>& a, Matrix<const T> x, T beta, Matrix<T> y);

}  // namespace gabbro::impl
