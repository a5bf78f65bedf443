// The symbolic phase of ILU(k).
#pragma once

#include <gabbro/impl/sparse/ilu/symbolic/fill_budget.hpp>

namespace gabbro::impl::ilu {

/// The entries whose level of fill is at most `level`. The rows of `a` and of the result are sorted
/// and have each column once, the diagonal among them. The result lies in exec's workspace until
/// the next call. Throws OverMemoryLimit, with the size, on fill that is over the budget, and
/// std::invalid_argument if its work is over `max_updates`, as IluOptions defines that.
template <class Exec>
Pattern fill_pattern(const Exec& exec, const Pattern& a, int level, FillBudget budget,
                     double max_updates);

}  // namespace gabbro::impl::ilu
