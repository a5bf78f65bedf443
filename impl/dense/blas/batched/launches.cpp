#include <gabbro/impl/dense/blas/batched/solve_job.hpp>
#include <gabbro/impl/dense/blas/members/kernel.hpp>

namespace gabbro::impl::device {

#define GABBRO_INSTANTIATE(T)                                 \
  GABBRO_COMPILE_STAGED(2, SolveJob<T, tuning::short_column>) \
  GABBRO_COMPILE_STAGED(2, SolveJob<T, tuning::long_column>)
GABBRO_FOR_EACH_SCALAR(GABBRO_INSTANTIATE)

}  // namespace gabbro::impl::device
