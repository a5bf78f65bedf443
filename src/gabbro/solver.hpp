// Solves a sparse system with no choices to make. It starts with the cheapest method that fits A,
// and strengthens the preconditioner whenever that fails or stalls.
#pragma once

#include <gabbro/csr_matrix.hpp>
#include <gabbro/impl/core/requirements.hpp>
#include <gabbro/impl/sparse/solver/solver.hpp>
#include <gabbro/solve_options.hpp>

#include <any>

namespace gabbro {

/// Remembers what worked, for the next right-hand side and the next matrix. A is a square CsrMatrix
/// or KokkosSparse::CrsMatrix, whose arrays it shares. Move-only.
template <class T, class Exec = Kokkos::DefaultExecutionSpace>
class Solver {
  GABBRO_REQUIRE_BUILT("Solver");

 public:
  /// Throws std::invalid_argument on a non-square matrix. The work waits for the first `solve`.
  template <class Sparse>
  Solver(const Exec& exec, const Sparse& A) {
    update(exec, A);
  }

  /// Takes another matrix, or the same one after its values or its pattern have changed. Throws as
  /// the constructor does, and then keeps the old one.
  template <class Sparse>
  void update(const Exec& exec, const Sparse& A) {
    GABBRO_REQUIRE_SPARSE("Solver", A);
    impl::require_outside_kernels("Solver", exec);
    solver_.update(impl::describe_sparse("Solver", A));
    matrix_ = A;
  }

  /// As the solvers of krylov.hpp: x is the initial guess, and it waits and throws as they do.
  template <class BView, class XView>
  SolveReport solve(const Exec& exec, const BView& b, const XView& x,
                    const SolveOptions& options = {}) {
    GABBRO_REQUIRE_INPUT("solve", b, 1);
    GABBRO_REQUIRE_OUTPUT("solve", x, 1);
    impl::require_outside_kernels("solve", exec);
    return solver_.solve(exec, impl::describe_input(b), impl::describe(x), options);
  }

 private:
  impl::StagedSolver<Exec, T> solver_;
  std::any matrix_;  // keeps its arrays alive
};

/// One solve of a Solver.
template <class Exec, class Sparse, class BView, class XView>
  requires(Kokkos::is_execution_space_v<Exec> && Kokkos::is_view_v<XView>)
SolveReport solve(const Exec& exec, const Sparse& A, const BView& b, const XView& x,
                  const SolveOptions& options = {}) {
  return Solver<impl::ScalarOf<XView>, Exec>(exec, A).solve(exec, b, x, options);
}

}  // namespace gabbro
