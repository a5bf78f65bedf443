#pragma once

#include <gabbro/impl/device/backend.hpp>
#include <gabbro/impl/sparse/triangular/substitute.hpp>

namespace gabbro::impl::device {

/// Solves for the rows in the order in which they are stored. `tickets` must be blank.
template <class Exec, class T>
void substitute_chain(const Exec& exec, const ilu::TriangularSystem<T>& system, int* tickets);

}  // namespace gabbro::impl::device
