#pragma once

#include <gabbro/impl/dense/blas/batched/solve_job.hpp>

namespace gabbro::impl {

/// Takes the steps for each member of B, unless there is an `info` and it is not zero. Checks
/// nothing, and does not wait.
template <class Exec, class T>
void solve_with_triangles(const Exec& exec, const SolveSteps<T>& steps, const Members<const T>& a,
                          const Members<T>& b, Vector<const int> info = {});

}  // namespace gabbro::impl
