#pragma once

#include <gabbro/csr_matrix.hpp>
#include <gabbro/impl/core/requirements.hpp>
#include <gabbro/impl/sparse/csr/spmv.hpp>

namespace gabbro {

/// y = alpha A x + beta y. A is an m x n CsrMatrix or KokkosSparse::CrsMatrix, x has n entries and
/// y has m. Both may instead have rank 2, with a vector in each column. With beta = 0, y is not
/// read; with alpha = 0, neither A nor x is. alpha and beta are real numbers or, for complex Views,
/// also std::complex, Kokkos::complex or {re, im}.
///
/// Does not wait, so an offset or a column out of range only shows as NaN in y. Throws
/// std::invalid_argument on a wrong shape, and if y overlaps x or A.
template <class Exec, class Sparse, class XView, class YView, class Alpha = impl::ScalarOf<YView>,
          class Beta = impl::ScalarOf<YView>>
void spmv(const Exec& exec, Alpha alpha, const Sparse& A, const XView& x, Beta beta,
          const YView& y) {
  using T = impl::ScalarOf<YView>;
  GABBRO_REQUIRE_HOST_CALL("spmv");
  GABBRO_REQUIRE_SPARSE("spmv", A);
  GABBRO_REQUIRE_OUTPUT_EITHER("spmv", y, 1, 2);
  GABBRO_REQUIRE_INPUT_OF_RANK("spmv", x, y);
  GABBRO_REQUIRE_COEFFICIENT("spmv", alpha);
  GABBRO_REQUIRE_COEFFICIENT("spmv", beta);
  impl::spmv(exec, impl::coefficient<T>(alpha), impl::describe_sparse("spmv", A),
             impl::describe_input(x), impl::coefficient<T>(beta), impl::describe(y));
}

}  // namespace gabbro
