#pragma once

#include <gabbro/impl/core/views.hpp>
#include <gabbro/impl/sparse/csr/allocate.hpp>

namespace gabbro::impl {

struct Stencil {
  int dimensions;  // 2 or 3
  bool corners;    // whether points that differ in several coordinates are neighbours too
};

template <class Exec, class T>
CsrOn<T, Exec> laplacian(const Exec& exec, const char* routine, Stencil stencil, Index n);

template <class Exec, class T>
CsrOn<T, Exec> convection_diffusion(const Exec& exec, Index n);

template <class Exec, class T>
CsrOn<T, Exec> central_convection(const Exec& exec, Index n, double peclet);

template <class Exec, class T>
CsrOn<T, Exec> elasticity(const Exec& exec, Index n, double poisson_ratio);

template <class Exec, class T>
CsrOn<T, Exec> stokes(const Exec& exec, Index n);

}  // namespace gabbro::impl
