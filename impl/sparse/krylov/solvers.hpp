// The compiled part of the solvers and of the diagonal preconditioner.
#pragma once

#include <gabbro/impl/sparse/krylov/operators.hpp>
#include <gabbro/solve_options.hpp>

#include <atomic>
#include <memory>
#include <vector>

namespace gabbro::impl {

/// Rejects what no solver takes, but for a malformed pattern.
template <class T>
void check_system(const char* routine, const SystemMatrix<T>& a, Vector<const T> b, Vector<T> x,
                  const SolveOptions& options);

/// Checks the arguments, solves, and waits.
template <class Exec, class T>
SolveReport solve_sparse(const Exec& exec, const char* routine, KrylovMethod method,
                         const SystemMatrix<T>& a, Vector<const T> b, Vector<T> x,
                         const LinearOperator<T>& preconditioner, const SolveOptions& options,
                         const GivesUp& gives_up = nullptr);

/// A matrix's diagonal, with ones in place of zeros. Copies share it.
template <class T, class Exec>
struct Diagonal {
  VectorOn<T, Exec> values;
  std::shared_ptr<std::atomic<bool>> in_graph;
  std::vector<VectorOn<T, Exec>> earlier;  // of other lengths, which captured graphs still read
};

/// Checks A, stores its diagonal, and waits. It allocates only if the length is new.
template <class Exec, class T>
void take_diagonal(const Exec& exec, const Csr<T>& a, Diagonal<T, Exec>& diagonal);

/// Checks the shapes, and launches x = b / diagonal.
template <class Exec, class T>
void divide_by_diagonal(const Exec& exec, const Diagonal<T, Exec>& diagonal, Vector<const T> b,
                        Vector<T> x);

}  // namespace gabbro::impl
