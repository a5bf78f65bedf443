#pragma once

#include <gabbro/impl/core/workspace.hpp>
#include <gabbro/impl/sparse/triangular/tasks.hpp>

namespace gabbro::impl::ilu {

template <class Exec, class Kernel, class Reducer>
struct TaskValues {
  using Value = typename Reducer::value_type;

  Kernel kernel;
  Reducer reducer;
  Value* values;

  KOKKOS_FUNCTION void operator()(const TeamHandle<Exec>& team) const {
    Value value;
    reducer.init(value);
    kernel(team, value);
    Kokkos::single(Kokkos::PerThread(team), [&] { values[task_of(team)] = value; });
  }
  KOKKOS_FUNCTION void operator()(Index task, Value& total) const {
    reducer.join(total, values[task]);
  }
};

/// A reduction to which each thread of a team, with its lanes, gives one task. Kokkos's for SYCL
/// would add up each lane's copy of the value, and reaches past its scratch, so there the values
/// pass through memory.
template <class Exec, class Kernel, class Reducer>
void reduce_tasks(const char* label, const Exec& exec, int tasks, TeamShape shape,
                  const Kernel& kernel, const Reducer& reducer) {
  const auto policy = task_policy(exec, tasks, shape);
  if constexpr (is_sycl<Exec>) {
    const Index count = Index{policy.league_size()} * policy.team_size();
    Workspace workspace(exec);
    const TaskValues<Exec, Kernel, Reducer> both{
        kernel, reducer, workspace.template get<typename Reducer::value_type>(Slot::Shares, count)};
    Kokkos::parallel_for(label, policy, both);
    Kokkos::parallel_reduce(label, range_policy(exec, count), both, reducer);
  } else {
    Kokkos::parallel_reduce(label, policy, kernel, reducer);
  }
}

}  // namespace gabbro::impl::ilu
