// The batched QR, QL and least squares. Each checks its flags and shapes, and does not wait.
// With Factors::QL, geqrf and ormqr are geqlf and ormql.
#pragma once

#include <gabbro/flags.hpp>
#include <gabbro/impl/dense/qr/orthogonal.hpp>

namespace gabbro::impl {

/// Each row of tau is a member's.
template <class Exec, class T>
void batched_geqrf(const Exec& exec, Factors factors, Batch<T> a, Matrix<T> tau);

template <class Exec, class T>
void batched_ormqr(const Exec& exec, Factors factors, Side side, Op op, Batch<const T> a,
                   Matrix<const T> tau, Batch<T> c);

template <class Exec, class T>
void batched_gels(const Exec& exec, Batch<T> a, Batch<T> b, Vector<int> info);

}  // namespace gabbro::impl
