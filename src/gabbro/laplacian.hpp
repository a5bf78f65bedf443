// Model problems on a grid of n points a side, with Dirichlet boundaries unless said. In the
// negative Laplacians, neighbours get -1. x runs fastest, and rows are sorted. Each matrix is
// filled on `exec`, in its order of work. Each function throws std::invalid_argument if n is
// negative, a parameter is out of range, or the matrix would have more entries than int offsets can
// count.
#pragma once

#include <gabbro/csr_matrix.hpp>
#include <gabbro/impl/core/requirements.hpp>
#include <gabbro/impl/sparse/csr/model_problems.hpp>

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

/// The same wind by central differences, times h^2 / epsilon. The diffusion epsilon makes `peclet`
/// the largest |w| h / (2 epsilon). Above 1, the diagonal is not dominant.
template <class T, class Exec>
CsrMatrix<T, typename Exec::memory_space> central2d(const Exec& exec, std::int64_t n,
                                                    double peclet = 10) {
  GABBRO_REQUIRE_HOST_CALL("central2d");
  return impl::central_convection<Exec, T>(exec, n, peclet);
}

/// A cube of n^3 trilinear elements of unit size and Young's modulus, clamped at x = 0, with the
/// three displacements of a node together. It is definite, and ever harder towards a ratio of 0.5.
template <class T, class Exec>
CsrMatrix<T, typename Exec::memory_space> elasticity3d(const Exec& exec, std::int64_t n,
                                                       double poisson_ratio = 0.3) {
  GABBRO_REQUIRE_HOST_CALL("elasticity3d");
  return impl::elasticity<Exec, T>(exec, n, poisson_ratio);
}

/// Stokes flow on a staggered grid of n^2 unit cells, with three walls and one open side. The
/// pressures come first, and have no diagonal. It is symmetric and indefinite.
template <class T, class Exec>
CsrMatrix<T, typename Exec::memory_space> stokes2d(const Exec& exec, std::int64_t n) {
  GABBRO_REQUIRE_HOST_CALL("stokes2d");
  return impl::stokes<Exec, T>(exec, n);
}

}  // namespace gabbro
