#pragma once

#include <gabbro/impl/core/scalar.hpp>

namespace gabbro::impl {

/// The vector lanes of one thread of a team. All of them make each call, and after `each` or `once`
/// they see what the others wrote. An algorithm on one vector takes these, or a type like them.
template <class Team>
class Lanes {
 public:
  KOKKOS_FORCEINLINE_FUNCTION explicit Lanes(const Team& team) : team_(team) {}

  /// visit(i) for i in [first, last).
  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void each(Index first, Index last, Visit visit) const {
    Kokkos::parallel_for(Kokkos::ThreadVectorRange(team_, first, last), visit);
  }

  /// What add(i, sum) adds up for i in [first, last). Every lane gets the same bits.
  template <class T, class Add>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION T sum(Index first, Index last, Add add) const {
    T total(0);
    Kokkos::parallel_reduce(Kokkos::ThreadVectorRange(team_, first, last), add, total);
    return total;
  }

  template <class Action>
  KOKKOS_FORCEINLINE_FUNCTION void once(Action action) const {
    Kokkos::single(Kokkos::PerThread(team_), action);
  }

 private:
  const Team& team_;
};

}  // namespace gabbro::impl
