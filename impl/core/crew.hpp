// Who runs an algorithm on one small matrix: a team, a part of one, or one thread. All workers of a
// crew make each call, and see what the others wrote after `barrier`. To give each thread a
// vector of its own instead, which needs no barriers, see lanes.hpp.
#pragma once

#include <gabbro/impl/core/join.hpp>
#include <gabbro/impl/core/policy.hpp>

namespace gabbro::impl {

/// All threads and vector lanes of a team.
template <class Team>
class WholeTeam {
 public:
  KOKKOS_FORCEINLINE_FUNCTION explicit WholeTeam(const Team& team) : team_(team) {}

  /// visit(i) for i in [first, last). On a GPU, neighbouring lanes get neighbouring i.
  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void each(int first, int last, Visit visit) const {
    Kokkos::parallel_for(Kokkos::TeamVectorRange(team_, first, last), visit);
  }

  /// What visit(i, value) joins into a Value, on every worker.
  template <class Value, class Visit>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Value join(int first, int last, Visit visit) const {
    Value result;
    Kokkos::parallel_reduce(Kokkos::TeamVectorRange(team_, first, last), visit,
                            Join<Value>(result));
    return result;
  }

  KOKKOS_FORCEINLINE_FUNCTION void barrier() const { team_.team_barrier(); }

 private:
  const Team& team_;
};

struct OneThread {
  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void each(int first, int last, Visit visit) const {
    for (int i = first; i < last; ++i) visit(i);
  }

  template <class Value, class Visit>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Value join(int first, int last, Visit visit) const {
    Value result;
    for (int i = first; i < last; ++i) visit(i, result);
    return result;
  }

  KOKKOS_FORCEINLINE_FUNCTION void barrier() const {}
};

/// Some threads of a team. Its squads share their barriers, so all must take the same steps, and
/// one without work takes them idly. A squad cannot join.
template <class Team>
class Squad {
 public:
  KOKKOS_FORCEINLINE_FUNCTION Squad(const Team& team, int rank, int size, bool idle)
      : team_(team), rank_(rank), size_(size), idle_(idle) {}

  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void each(int first, int last, Visit visit) const {
    if (idle_) return;
    for (int i = first + rank_; i < last; i += size_) visit(i);
  }

  KOKKOS_FORCEINLINE_FUNCTION void barrier() const { team_.team_barrier(); }

 private:
  const Team& team_;
  int rank_;
  int size_;
  bool idle_;
};

}  // namespace gabbro::impl
