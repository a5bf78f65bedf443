#pragma once

#include <gabbro/impl/krylov/preconditioner.hpp>
#include <gabbro/impl/sparse/csr.hpp>
#include <gabbro/solve_options.hpp>

namespace gabbro::impl {

/// Checks the arguments, solves, and waits.
template <class Exec, class T>
SolveReport gmres(const Exec& exec, const Csr<T>& a, Vector<const T> b, Vector<T> x,
                  const LinearOperator<T>& preconditioner, const SolveOptions& options);

}  // namespace gabbro::impl
