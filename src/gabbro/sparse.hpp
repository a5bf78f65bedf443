#pragma once

#include <gabbro/csr_matrix.hpp>
#include <gabbro/impl/core/coefficient.hpp>
#include <gabbro/impl/sparse/spmv.hpp>

namespace gabbro {

/// y = alpha A x + beta y. A is an m x n CsrMatrix or KokkosSparse::CrsMatrix, x has n entries and
/// y has m. With beta = 0, y is not read; with alpha = 0, neither A nor x is. alpha and beta are
/// real numbers or, for complex Views, also std::complex, Kokkos::complex or {re, im}.
///
/// Does not wait, and so takes A's row map and columns on trust. Throws std::invalid_argument on a
/// wrong shape, and if y is x.
template <class Exec, class Sparse, class XView, class YView, class Alpha = impl::ScalarOf<YView>,
          class Beta = impl::ScalarOf<YView>>
void spmv(const Exec& exec, Alpha alpha, const Sparse& A, const XView& x, Beta beta,
          const YView& y) {
  using T = impl::ScalarOf<YView>;
  static_assert(impl::compiled_for<Exec, T>,
                "gabbro::spmv: Gabbro is not built for this execution space and scalar");
  static_assert(impl::ReadableSparse<Sparse, Exec, T>,
                "gabbro::spmv: A must be a CsrMatrix or CrsMatrix of y's scalar type, with int "
                "columns, that exec can reach");
  static_assert(impl::Readable<XView, Exec, T, 1>,
                "gabbro::spmv: x must be a rank-1 View of y's scalar type that exec can reach");
  static_assert(impl::Writable<YView, Exec, T, 1>,
                "gabbro::spmv: y must be a non-const rank-1 View that exec can reach");
  static_assert(impl::CoefficientOf<Alpha, T> && impl::CoefficientOf<Beta, T>,
                "gabbro::spmv: alpha and beta must be numbers, and real if y is");
  impl::spmv(exec, impl::coefficient<T>(alpha), impl::describe_sparse("spmv", A),
             impl::describe_input(x), impl::coefficient<T>(beta), impl::describe(y));
}

}  // namespace gabbro
