#pragma once

#include <gabbro/impl/core/policy.hpp>

namespace gabbro::impl {

/// A Value for each of Count workers, which lasts across a team's barriers. On a GPU the team has
/// asked for Count threads, and keeps the Values in registers. Fewer threads take workers in turn.
template <class Exec, int Count, class Value>
class Workers {
 public:
  KOKKOS_FORCEINLINE_FUNCTION explicit Workers(const TeamHandle<Exec>& team)
      : rank_(team.team_rank()), threads_(team.team_size()) {}

  /// Calls visit(worker, value) for those of this thread.
  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void each(Visit visit) {
    if constexpr (is_gpu<Exec>) {
      GABBRO_UNROLL
      for (int turn = 0; turn < turns; ++turn) visit(rank_ + turn * (Count / turns), values_[turn]);
    } else {
      for (int worker = rank_; worker < Count; worker += threads_) visit(worker, values_[worker]);
    }
  }

 private:
  static constexpr int turns = divide_up(Count, largest_team<Exec>);
  static_assert(turns == 1 || Count % largest_team<Exec> == 0);

  int rank_;
  int threads_;
  Value values_[is_gpu<Exec> ? turns : Count] = {};
};

}  // namespace gabbro::impl
