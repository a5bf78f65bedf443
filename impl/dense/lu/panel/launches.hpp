// The steps of a panel factorization on a GPU.
#pragma once

#include <gabbro/impl/dense/lu/batched/batch.hpp>
#include <gabbro/impl/dense/lu/panel/panel.hpp>
#include <gabbro/impl/dense/lu/panel/plan.hpp>

namespace gabbro::impl::device {

/// Eliminates a leaf in one launch. Returns false, having done nothing, if the runtime would not
/// run the plan's teams at once.
template <class Exec, class T>
[[nodiscard]] bool eliminate_leaf(const Exec& exec, const LuLeafPlan& plan, const Panel<T>& panel,
                                  Columns leaf);

/// Eliminates a leaf of each member, by the plan for a team each.
template <class Exec, class T>
void eliminate_in_teams(const Exec& exec, const LuLeafPlan& plan, const LuBatch<T>& batch);

/// Applies the factored columns' swaps to those around them, and finishes their rows of U.
template <class Exec, class T>
void swap_and_solve(const Exec& exec, const Panel<T>& panel, UpdateRange around);

}  // namespace gabbro::impl::device
