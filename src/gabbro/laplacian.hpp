// Model problems on a grid of n points a side, with Dirichlet boundaries. In the negative
// Laplacians, neighbours get -1. x runs fastest, and rows are sorted. Each matrix is filled on
// `exec`, in its order of work. Each function throws std::invalid_argument if n is negative, or if
// the matrix would have more entries than int offsets can count.
#pragma once

#include <gabbro/csr_matrix.hpp>
#include <gabbro/impl/core/requirements.hpp>
#include <gabbro/impl/sparse/csr/laplacian.hpp>

namespace gabbro {

/// The 5-point stencil: n^2 rows with 4 on the diagonal.
template <class T, class Exec>
CsrMatrix<T, typename Exec::memory_space> laplace2d(const Exec& exec, std::int64_t n) {
  GABBRO_REQUIRE_HOST_CALL("laplace2d");
  return impl::laplacian<Exec, T>(exec, "laplace2d", {.dimensions = 2, .corners = false}, n);
}

/// The 7-point stencil: n^3 rows with 6 on the diagonal.
template <class T, class Exec>
CsrMatrix<T, typename Exec::memory_space> laplace3d(const Exec& exec, std::int64_t n) {
  GABBRO_REQUIRE_HOST_CALL("laplace3d");
  return impl::laplacian<Exec, T>(exec, "laplace3d", {.dimensions = 3, .corners = false}, n);
}

/// The 27-point stencil: n^3 rows with 26 on the diagonal.
template <class T, class Exec>
CsrMatrix<T, typename Exec::memory_space> laplace3d27(const Exec& exec, std::int64_t n) {
  GABBRO_REQUIRE_HOST_CALL("laplace3d27");
  return impl::laplacian<Exec, T>(exec, "laplace3d27", {.dimensions = 3, .corners = true}, n);
}

/// Convection and diffusion in a recirculating wind: -laplace(u) / 200 + w . grad(u) on [-1, 1]^2,
/// with w = (2 y (1 - x^2), -2 x (1 - y^2)). Its n^2 rows are upwind differences on the 5-point
/// stencil, with a spacing of 2 / (n + 1). It is not symmetric.
template <class T, class Exec>
CsrMatrix<T, typename Exec::memory_space> convdiff2d(const Exec& exec, std::int64_t n) {
  GABBRO_REQUIRE_HOST_CALL("convdiff2d");
  return impl::convection_diffusion<Exec, T>(exec, n);
}

}  // namespace gabbro
