#pragma once

#include <gabbro/flags.hpp>
#include <gabbro/impl/blas/product.hpp>

namespace gabbro::impl {

/// Batched syr2k or her2k. Checks the flags and shapes, then updates C without waiting.
template <class Exec, class T>
void rank_2k(const Exec& exec, Symmetry symmetry, Uplo uplo, Op op, T alpha, Batch<const T> a,
             Batch<const T> b, T beta, Batch<T> c);

}  // namespace gabbro::impl
