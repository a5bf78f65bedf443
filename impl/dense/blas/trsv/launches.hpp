#pragma once

#include <gabbro/impl/core/triangular.hpp>

namespace gabbro::impl::device {

/// Solves for a few right-hand sides, each by a sync-free triangular solve of its own.
template <class Exec, class T>
void solve_for_vectors(const Exec& exec, const Triangular<T>& problem);

}  // namespace gabbro::impl::device
