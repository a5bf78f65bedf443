#pragma once

#include <gabbro/impl/dense/qr/batched/strip_plan.hpp>
#include <gabbro/impl/dense/qr/batched/tile_plan.hpp>

namespace gabbro::impl::device {

/// Takes a plan that has teams.
template <class Exec, class T>
void run_in_tiles(const Exec& exec, const TilePlan& plan, const UniformQrJob<T>& job);

template <class Exec, class T>
void run_on_strips(const Exec& exec, const StripPlan& plan, const StripJob<T>& work);

}  // namespace gabbro::impl::device
