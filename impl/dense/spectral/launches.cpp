#include <gabbro/impl/dense/blas/members/kernel.hpp>
#include <gabbro/impl/dense/spectral/jobs.hpp>

namespace gabbro::impl::device {

#define GABBRO_INSTANTIATE(T)                    \
  GABBRO_COMPILE_STAGED(1, EigenvaluesJob<T>)    \
  GABBRO_COMPILE_STAGED(3, SingularValuesJob<T>) \
  GABBRO_COMPILE_STAGED(2, StandardFormJob<T>)
GABBRO_FOR_EACH_SCALAR(GABBRO_INSTANTIATE)

}  // namespace gabbro::impl::device
