// The batched QR, QL and least squares. Each checks its flags and shapes, and does not wait.
// With Factors::QL, geqrf, ormqr and orgqr are those of QL. A, B and C are all uniform, or all
// ragged.
#pragma once

#include <gabbro/flags.hpp>
#include <gabbro/impl/core/members.hpp>
#include <gabbro/impl/dense/qr/orthogonal.hpp>

namespace gabbro::impl {

/// Each row of tau is a member's.
template <class Exec, class T>
void batched_geqrf(const Exec& exec, Factors factors, Members<T> a, Matrix<T> tau);

template <class Exec, class T>
void batched_ormqr(const Exec& exec, Factors factors, Side side, Op op, Members<const T> a,
                   Matrix<const T> tau, Members<T> c);

template <class Exec, class T>
void batched_orgqr(const Exec& exec, Factors factors, Members<T> a, Matrix<const T> tau);

template <class Exec, class T>
void batched_gels(const Exec& exec, Members<T> a, Members<T> b, Vector<int> info);

}  // namespace gabbro::impl
