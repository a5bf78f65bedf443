#include <gabbro/impl/dense/blas/members/kernel.hpp>
#include <gabbro/impl/dense/qr/pivoted/jobs.hpp>

namespace gabbro::impl::device {

#define GABBRO_INSTANTIATE(T)               \
  GABBRO_COMPILE_STAGED(1, PivotedQrJob<T>) \
  GABBRO_COMPILE_STAGED(2, LeastNormJob<T>)
GABBRO_FOR_EACH_SCALAR(GABBRO_INSTANTIATE)

}  // namespace gabbro::impl::device
