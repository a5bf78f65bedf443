// The Householder engine. It knows only QR and the left side: the rest are changes of descriptor.
// Shapes have been checked, and no call waits.
#pragma once

#include <gabbro/config.hpp>
#include <gabbro/impl/core/matrix.hpp>
#include <gabbro/impl/dense/qr/columns.hpp>

namespace gabbro::impl {

/// A = Q R, in LAPACK's storage.
template <class Exec, class T>
void factor_qr(const Exec& exec, Matrix<T> a, Vector<T> tau);

/// Multiplies each column of C by Q, in the given form. V has a column for each entry of tau.
template <class Exec, class T>
void apply_q(const Exec& exec, FormOfQ form, Matrix<const T> v, Vector<const T> tau, Matrix<T> c);

/// Overwrites A, which starts with the reflectors, with as many of Q's columns.
template <class Exec, class T>
void form_q(const Exec& exec, Matrix<T> a, Vector<const T> tau);

}  // namespace gabbro::impl
