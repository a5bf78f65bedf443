// The compiled part of the solvers and of the diagonal preconditioner.
#pragma once

#include <gabbro/impl/krylov/preconditioner.hpp>
#include <gabbro/impl/sparse/csr.hpp>
#include <gabbro/solve_options.hpp>

namespace gabbro::impl {

enum class Solver { Gmres, Cg, Bicgstab };

/// Checks the arguments, solves, and waits.
template <class Exec, class T>
SolveReport solve_sparse(const Exec& exec, const char* routine, Solver solver, const Csr<T>& a,
                         Vector<const T> b, Vector<T> x, const LinearOperator<T>& preconditioner,
                         const SolveOptions& options);

/// Checks A, stores its diagonal with ones in place of zeros, and waits. `diagonal` is replaced
/// only if its length is wrong.
template <class Exec, class T>
void take_diagonal(const Exec& exec, const Csr<T>& a, VectorOn<T, Exec>& diagonal);

/// Checks the shapes, and launches x = b / diagonal.
template <class Exec, class T>
void divide_by_diagonal(const Exec& exec, Vector<const T> diagonal, Vector<const T> b, Vector<T> x);

}  // namespace gabbro::impl
