#pragma once

#include <gabbro/impl/dense/lu/batched/plan.hpp>

namespace gabbro::impl::device {

/// Runs a plan that names one of the device's kernels.
template <class Exec, class T>
void factor_batch(const Exec& exec, const BatchedLuPlan& plan, LuBatch<T> batch);

}  // namespace gabbro::impl::device
