#pragma once

#include <gabbro/impl/dense/qr/batched/plan.hpp>

namespace gabbro::impl::device {

/// Does one of the jobs of jobs.hpp, by a plan that has teams.
template <class Exec, class Job>
void run_in_tiles(const Exec& exec, const TilePlan& plan, const Job& job);

}  // namespace gabbro::impl::device
