// Iterative solvers. A preconditioner is any object whose `apply(exec, b, x)` sets x ~ A^-1 b, in
// exec's order of work, as one fixed linear operator. It is given two distinct, contiguous Views in
// exec's memory space, and must leave b as it is.
#pragma once

#include <gabbro/csr_matrix.hpp>
#include <gabbro/impl/krylov/gmres.hpp>
#include <gabbro/solve_options.hpp>

namespace gabbro {

/// The preconditioner that does nothing. Solvers recognise it, and skip the copy.
struct Identity {
  /// x = b, without waiting. Throws std::invalid_argument if their lengths differ.
  template <class Exec, class BView, class XView>
  void apply(const Exec& exec, const BView& b, const XView& x) const {
    impl::require_shape("Identity::apply", x.extent(0) == b.extent(0),
                        impl::Named{"x", impl::describe(x)}, impl::Named{"b", impl::describe(b)},
                        "they need the same length");
    Kokkos::deep_copy(exec, x, b);
  }
};

/// Solves A x = b by restarted GMRES, preconditioned on the right. A is an n x n CsrMatrix or
/// KokkosSparse::CrsMatrix; b and x have n entries. x is the initial guess, and is only ever
/// replaced by an iterate with a smaller true residual. If b is zero, so is x.
///
/// Waits. Throws std::invalid_argument, before x is written, on a wrong shape, a malformed row map
/// or column, an option out of range, and if x is b.
template <class Exec, class Sparse, class BView, class XView, class Preconditioner>
SolveReport gmres(const Exec& exec, const Sparse& A, const BView& b, const XView& x,
                  Preconditioner&& preconditioner, const SolveOptions& options = {}) {
  using T = impl::ScalarOf<XView>;
  static_assert(impl::compiled_for<Exec, T>,
                "gabbro::gmres: Gabbro is not built for this execution space and scalar");
  static_assert(impl::ReadableSparse<Sparse, Exec, T>,
                "gabbro::gmres: A must be a CsrMatrix or CrsMatrix of x's scalar type, with int "
                "columns, that exec can reach");
  static_assert(impl::Readable<BView, Exec, T, 1>,
                "gabbro::gmres: b must be a rank-1 View of x's scalar type that exec can reach");
  static_assert(impl::Writable<XView, Exec, T, 1>,
                "gabbro::gmres: x must be a non-const rank-1 View that exec can reach");
  static_assert(impl::Preconditions<Preconditioner, Exec, T>,
                "gabbro::gmres: the preconditioner needs apply(exec, b, x) on rank-1 Views");
  impl::LinearOperator<T> apply;
  if constexpr (!std::is_same_v<std::remove_cvref_t<Preconditioner>, Identity>) {
    apply = impl::erase_preconditioner<T>(exec, preconditioner);
  }
  return impl::gmres(exec, impl::describe_sparse("gmres", A), impl::describe_input(b),
                     impl::describe(x), apply, options);
}

}  // namespace gabbro
