#pragma once

#include <gabbro/flags.hpp>
#include <gabbro/impl/core/matrix.hpp>

namespace gabbro::impl {

enum class Symmetry { Symmetric, Hermitian };

constexpr const char* rank_2k_name(Symmetry symmetry) {
  return symmetry == Symmetry::Hermitian ? "batched::her2k" : "batched::syr2k";
}

/// Batched syr2k or her2k. Checks the flags and shapes, then updates C without waiting.
template <class Exec, class T>
void rank_2k(const Exec& exec, Symmetry symmetry, Uplo uplo, Op op, T alpha, Batch<const T> a,
             Batch<const T> b, T beta, Batch<T> c);

}  // namespace gabbro::impl
