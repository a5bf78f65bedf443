// The steps of a QR factorization on GPUs with fast FP64, from Hopper on.
#pragma once

#include <gabbro/impl/cuda/available.hpp>
#include <gabbro/impl/householder/leaf.hpp>

namespace gabbro::impl::cuda {

/// The columns of a leaf: a few dozen rows of them, in double precision, fit a warp's registers.
template <class T>
inline constexpr int reflector_leaf = is_complex<T> ? 16 : 32;

/// Factors a leaf in one launch. Returns false, having done nothing, if its rows are more than the
/// GPU can hold at once.
template <class Exec, class T>
[[nodiscard]] bool reflect_leaf(const Exec& exec, const Reflectors<T>& leaf);

template <class Exec, class T>
void update_around_leaf(const Exec& exec, const ReflectorUpdate<T>& update);

}  // namespace gabbro::impl::cuda
