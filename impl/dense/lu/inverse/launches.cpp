#include <gabbro/impl/dense/blas/members/kernel.hpp>
#include <gabbro/impl/dense/lu/inverse/jobs.hpp>

namespace gabbro::impl::device {

#define GABBRO_INSTANTIATE(T)                                         \
  GABBRO_COMPILE_STAGED(2, InverseFromLuJob<T, tuning::short_column>) \
  GABBRO_COMPILE_STAGED(2, InverseFromLuJob<T, tuning::long_column>)  \
  GABBRO_COMPILE_STAGED(2, ConditionJob<T>)
GABBRO_FOR_EACH_SCALAR(GABBRO_INSTANTIATE)

#if !GABBRO_HAS_HIP_KERNELS
#undef GABBRO_INSTANTIATE
#define GABBRO_INSTANTIATE(T) \
  GABBRO_COMPILE_STAGED(2, InverseFromLuJob<T, tuning::longest_column<T>>)
GABBRO_FOR_EACH_SCALAR(GABBRO_INSTANTIATE)
#endif

}  // namespace gabbro::impl::device
