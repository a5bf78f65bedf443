// How ParIlu's kernels are launched: a task, such as a slice or a long row, for each thread.
#pragma once

#include <gabbro/impl/core/policy.hpp>
#include <gabbro/impl/sparse/triangular/layout.hpp>

namespace gabbro::impl::ilu {

/// A policy that gives each of `tasks` to one thread of a team, with that thread's vector lanes.
template <class... Traits, class Exec>
auto task_policy(const Exec& exec, int tasks, TeamShape shape, std::size_t scratch = 0) {
  return team_policy<Traits...>(exec, divide_up(tasks, team_size(exec, shape)), shape, scratch);
}

template <class Team>
KOKKOS_FUNCTION int task_of(const Team& team) {
  return team.league_rank() * team.team_size() + team.team_rank();
}

/// This thread's `count` values of the team's scratch.
template <class T, class Team>
KOKKOS_FORCEINLINE_FUNCTION T* task_scratch(const Team& team, int count) {
  return team_scratch<T>(team, count * team.team_size()) + count * team.team_rank();
}

/// Teams for slices whose values are staged in scratch. Kokkos grants 40 KB of it on CUDA, and
/// 32 KB on CPUs.
template <class Exec, class T>
inline constexpr TeamShape slice_team{(is_gpu<Exec> ? 4 : 2) / (sizeof(T) > 8 ? 2 : 1), slice_rows};

template <class T, class... Traits, class Exec>
auto staged_slice_policy(const Exec& exec, const Layout& layout) {
  constexpr TeamShape shape = slice_team<Exec, T>;
  const int staged = team_size(exec, shape) * layout.longest_row * slice_rows;
  return task_policy<Traits...>(exec, layout.slice_count(), shape, scratch_bytes<T>(staged));
}

}  // namespace gabbro::impl::ilu
