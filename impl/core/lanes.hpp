#pragma once

#include <gabbro/impl/core/policy.hpp>

namespace gabbro::impl {

/// The vector lanes of one thread of a team. All of them make each call, and after `each` or `once`
/// they see what the others wrote. An algorithm on one vector takes these, or a cuda::LaneGroup.
/// Unlike a crew's workers (crew.hpp), they never wait for the team's other threads, which may
/// therefore take different steps.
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
    for (; first < last; first += piece)
      total += short_sum<T>(first, smaller(first + piece, last), add);
    return total;
  }

  template <class Action>
  KOKKOS_FORCEINLINE_FUNCTION void once(Action action) const {
    Kokkos::single(Kokkos::PerThread(team_), action);
  }

 private:
  /// A long sum is made of short ones, which keeps its rounding errors from piling up.
  static constexpr Index piece = 512;

  template <class T, class Add>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION T short_sum(Index first, Index last, Add add) const {
    T sums[4] = {};
    if constexpr (is_gpu<typename Team::execution_space>) {
      Kokkos::parallel_reduce(Kokkos::ThreadVectorRange(team_, first, last), add, sums[0]);
      return sums[0];
    } else {  // Kokkos would make one chain of additions, each waiting for the last
      for (; first + 4 <= last; first += 4) {
        for (int lane = 0; lane < 4; ++lane) add(first + lane, sums[lane]);
      }
      for (; first < last; ++first) add(first, sums[0]);
      return (sums[0] + sums[1]) + (sums[2] + sums[3]);
    }
  }

  const Team& team_;
};

}  // namespace gabbro::impl
