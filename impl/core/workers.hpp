#pragma once

#include <gabbro/impl/core/policy.hpp>

namespace gabbro::impl {

/// A Value for each of Count workers, which lasts across a team's barriers. On a GPU the team has
/// Count threads, and each keeps its Value in registers. A CPU's few threads take workers in turn.
template <class Exec, int Count, class Value>
class Workers {
 public:
  KOKKOS_FORCEINLINE_FUNCTION explicit Workers(const TeamHandle<Exec>& team)
      : rank_(team.team_rank()), threads_(team.team_size()) {}

  /// Calls visit(worker, value) for those of this thread.
  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void each(Visit visit) {
    if constexpr (is_gpu<Exec>) {
      visit(rank_, values_[0]);
    } else {
      for (int worker = rank_; worker < Count; worker += threads_) visit(worker, values_[worker]);
    }
  }

 private:
  int rank_;
  int threads_;
  Value values_[is_gpu<Exec> ? 1 : Count] = {};
};

}  // namespace gabbro::impl
