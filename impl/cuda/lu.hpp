// The steps of a panel factorization on Hopper and later GPUs.
#pragma once

#include <gabbro/impl/cuda/available.hpp>
#include <gabbro/impl/lu/panel.hpp>

namespace gabbro::impl::cuda {

/// The columns of a row that fit a thread's registers.
template <class T>
inline constexpr int leaf_width = sizeof(T) > 8 ? 16 : 32;

/// Eliminates a leaf in one launch. Returns false, having done nothing, if it is more than the GPU
/// can hold at once. One of tuning::tall_leaf_narrowest columns may have any height.
template <class Exec, class T>
[[nodiscard]] bool eliminate_leaf(const Exec& exec, const Panel<T>& panel, Columns leaf);

/// Applies the factored columns' swaps to those around them, and finishes their rows of U.
template <class Exec, class T>
void swap_and_solve(const Exec& exec, const Panel<T>& panel, Surroundings around);

/// C -= L U, where L has a leaf's width at most.
template <class Exec, class T>
void subtract_thin_product(const Exec& exec, Matrix<const T> l, Matrix<const T> u, Matrix<T> c);

}  // namespace gabbro::impl::cuda
