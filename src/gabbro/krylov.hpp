// Iterative solvers. A preconditioner is any object whose `apply(exec, b, x)` sets x ~ A^-1 b, in
// exec's order of work, as one fixed linear operator. It is given two distinct, contiguous Views in
// exec's memory space, and must leave b as it is.
//
// Each solver takes an n x n CsrMatrix or KokkosSparse::CrsMatrix A, or any object whose
// `apply(exec, x, y)` sets y = A x in the same way, and b and x of n entries. x is the initial
// guess, and a solve that falls short leaves its best iterate there. If b is zero, so is x. They
// wait. They throw std::invalid_argument, before x is written, on a wrong shape, a malformed row
// map or column, an option out of range, and if x overlaps b or A.
#pragma once

#include <gabbro/csr_matrix.hpp>
#include <gabbro/impl/core/disjoint.hpp>
#include <gabbro/impl/core/requirements.hpp>
#include <gabbro/impl/sparse/krylov/solvers.hpp>
#include <gabbro/solve_options.hpp>

namespace gabbro {

/// The preconditioner that does nothing. Solvers recognise it, and skip the copy.
struct Identity {
  /// x = b, without waiting. Throws std::invalid_argument if their lengths differ, or if
  /// they overlap without being the same.
  template <class Exec, class BView, class XView>
  void apply(const Exec& exec, const BView& b, const XView& x) const {
    impl::require_outside_kernels("Identity::apply", exec);
    impl::require_shape("Identity::apply", x.extent(0) == b.extent(0),
                        impl::Named{"x", impl::describe(x)}, impl::Named{"b", impl::describe(b)},
                        "they need the same length");
    impl::require_same_or_disjoint("Identity::apply", impl::Named{"x", impl::describe(x)},
                                   impl::Named{"b", impl::describe_input(b)});
    Kokkos::deep_copy(exec, x, b);
  }
};

/// Jacobi's preconditioner: the diagonal of A, with ones where that is zero or missing. No
/// reference to A is kept. Copies share the diagonal, as Views do.
template <class T, class Exec = Kokkos::DefaultExecutionSpace>
class DiagonalPreconditioner {
  GABBRO_REQUIRE_BUILT("DiagonalPreconditioner");

 public:
  /// Waits. Throws std::invalid_argument on a non-square matrix, or a malformed row map or column.
  template <class Sparse>
  DiagonalPreconditioner(const Exec& exec, const Sparse& A) {
    update(exec, A);
  }

  /// Takes another matrix as the constructor does. It allocates only if the size is new.
  template <class Sparse>
  void update(const Exec& exec, const Sparse& A) {
    GABBRO_REQUIRE_SPARSE("DiagonalPreconditioner", A);
    impl::require_outside_kernels("DiagonalPreconditioner", exec);
    impl::take_diagonal(exec, impl::describe_sparse("DiagonalPreconditioner", A), diagonal_);
  }

  /// x(i) = b(i) / A(i, i). x may be b. Does not wait. Throws std::invalid_argument on a wrong
  /// length, and on any other overlap of x and b.
  template <class BView, class XView>
  void apply(const Exec& exec, const BView& b, const XView& x) const {
    GABBRO_REQUIRE_INPUT("DiagonalPreconditioner::apply", b, 1);
    GABBRO_REQUIRE_OUTPUT("DiagonalPreconditioner::apply", x, 1);
    impl::require_outside_kernels("DiagonalPreconditioner::apply", exec);
    impl::divide_by_diagonal(exec, diagonal_, impl::describe_input(b), impl::describe(x));
  }

 private:
  impl::Diagonal<T, Exec> diagonal_;
};

#define GABBRO_REQUIRE_SYSTEM(routine)                  \
  GABBRO_REQUIRE_HOST_CALL(routine);                    \
  if constexpr (!impl::Applies<Matrix, Exec, T>) {      \
    GABBRO_REQUIRE_SPARSE(routine, A);                  \
  }                                                     \
  GABBRO_REQUIRE_INPUT(routine, b, 1);                  \
  GABBRO_REQUIRE_OUTPUT(routine, x, 1);                 \
  static_assert(impl::Applies<Preconditioner, Exec, T>, \
                "gabbro::" routine ": the preconditioner needs apply(exec, b, x) on rank-1 Views")

/// Solves A x = b by restarted GMRES, preconditioned on the right.
template <class Exec, class Matrix, class BView, class XView, class Preconditioner>
SolveReport gmres(const Exec& exec, Matrix&& A, const BView& b, const XView& x,
                  Preconditioner&& preconditioner, const SolveOptions& options = {}) {
  using T = impl::ScalarOf<XView>;
  GABBRO_REQUIRE_SYSTEM("gmres");
  return impl::solve_sparse(exec, "gmres", KrylovMethod::Gmres,
                            impl::erase_matrix<T>("gmres", exec, A, b.extent(0)),
                            impl::describe_input(b), impl::describe(x),
                            impl::erase_preconditioner<T>(exec, preconditioner), options);
}

/// Solves A x = b by conjugate gradients. A and the preconditioner must be Hermitian and positive
/// definite; a step that shows either not to be positive is reported as a breakdown.
template <class Exec, class Matrix, class BView, class XView, class Preconditioner>
SolveReport cg(const Exec& exec, Matrix&& A, const BView& b, const XView& x,
               Preconditioner&& preconditioner, const SolveOptions& options = {}) {
  using T = impl::ScalarOf<XView>;
  GABBRO_REQUIRE_SYSTEM("cg");
  return impl::solve_sparse(exec, "cg", KrylovMethod::Cg,
                            impl::erase_matrix<T>("cg", exec, A, b.extent(0)),
                            impl::describe_input(b), impl::describe(x),
                            impl::erase_preconditioner<T>(exec, preconditioner), options);
}

/// Solves A x = b by BiCGStab, preconditioned on the right. An iteration applies A and the
/// preconditioner twice.
template <class Exec, class Matrix, class BView, class XView, class Preconditioner>
SolveReport bicgstab(const Exec& exec, Matrix&& A, const BView& b, const XView& x,
                     Preconditioner&& preconditioner, const SolveOptions& options = {}) {
  using T = impl::ScalarOf<XView>;
  GABBRO_REQUIRE_SYSTEM("bicgstab");
  return impl::solve_sparse(exec, "bicgstab", KrylovMethod::Bicgstab,
                            impl::erase_matrix<T>("bicgstab", exec, A, b.extent(0)),
                            impl::describe_input(b), impl::describe(x),
                            impl::erase_preconditioner<T>(exec, preconditioner), options);
}

#undef GABBRO_REQUIRE_SYSTEM

}  // namespace gabbro
