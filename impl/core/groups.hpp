// Who runs an algorithm on one small matrix or vector: a team, a part of one, a thread's lanes or
// one thread. These are the groups that a user's kernel can have. Those of Gabbro's own kernels are
// in device/groups.hpp.
#pragma once

#include <gabbro/impl/core/join.hpp>
#include <gabbro/impl/core/policy.hpp>

namespace gabbro::impl {

/// All of its workers make each call, and see what the others wrote after `sync`.
template <class G>
concept Group = requires(const G& group, void (*visit)(int)) {
  group.each(0, 0, visit);
  group.sync();
};

template <class T>
struct Total {
  T sum = T(0);

  KOKKOS_FUNCTION void join(const Total& other) { sum += other.sum; }
};

/// The sum of term(i) for i in [first, last), on every worker of a group that can reduce.
template <class T, Group G, class Term>
KOKKOS_FORCEINLINE_FUNCTION T sum_over(const G& group, int first, int last, Term term) {
  return group
      .template reduce<Total<T>>(first, last, [&](int i, Total<T>& total) { total.sum += term(i); })
      .sum;
}

/// Adds up short_sum(begin, end) over pieces of [first, last), which keeps the rounding errors of a
/// long sum from piling up.
template <class T, class N, class ShortSum>
KOKKOS_FORCEINLINE_FUNCTION T sum_in_pieces(N first, N last, ShortSum short_sum) {
  constexpr N piece = 512;
  T total(0);
  for (N end = first; first < last; first = end) {
    end = first + smaller(piece, last - first);
    total += short_sum(first, end);
  }
  return total;
}

/// Gives such a group the calls of `Lanes`, below.
template <Group G>
struct AsLanes {
  const G& group;

  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void each(Index first, Index last, Visit visit) const {
    group.each(static_cast<int>(first), static_cast<int>(last), visit);
    group.sync();
  }

  template <class T, class Add>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION T sum(Index first, Index last, Add add) const {
    const auto visit = [&](int i, Total<T>& total) { add(i, total.sum); };
    const T result = sum_in_pieces<T>(
        static_cast<int>(first), static_cast<int>(last),
        [&](int begin, int end) { return group.template reduce<Total<T>>(begin, end, visit).sum; });
    group.sync();
    return result;
  }

  template <class Action>
  KOKKOS_FORCEINLINE_FUNCTION void once(Action action) const {
    each(0, 1, [&](int /*i*/) { action(); });
  }
};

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
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Value reduce(int first, int last, Visit visit) const {
    Value result;
    Kokkos::parallel_reduce(Kokkos::TeamVectorRange(team_, first, last), visit,
                            Join<Value>(result));
    return result;
  }

  KOKKOS_FORCEINLINE_FUNCTION void sync() const { team_.team_barrier(); }

 private:
  const Team& team_;
};

struct OneThread {
  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void each(int first, int last, Visit visit) const {
    for (int i = first; i < last; ++i) visit(i);
  }

  template <class Value, class Visit>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Value reduce(int first, int last, Visit visit) const {
    Value result;
    for (int i = first; i < last; ++i) visit(i, result);
    return result;
  }

  KOKKOS_FORCEINLINE_FUNCTION void sync() const {}
};

/// Some threads of a team. Its subteams share their barriers, so all must take the same steps, and
/// one without work takes them idly. A subteam cannot reduce.
template <class Team>
class Subteam {
 public:
  KOKKOS_FORCEINLINE_FUNCTION Subteam(const Team& team, int rank, int size, bool idle)
      : team_(team), rank_(rank), size_(size), idle_(idle) {}

  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void each(int first, int last, Visit visit) const {
    if (idle_) return;
    for (int i = first + rank_; i < last; i += size_) visit(i);
  }

  KOKKOS_FORCEINLINE_FUNCTION void sync() const { team_.team_barrier(); }

 private:
  const Team& team_;
  int rank_;
  int size_;
  bool idle_;
};

/// The lanes of an AMD wavefront move in step, so only the compiler could reorder their accesses.
/// Kokkos does not keep it from that after a vector loop or a `single`.
KOKKOS_FORCEINLINE_FUNCTION void fence_wavefront() {
#ifdef __HIP_DEVICE_COMPILE__
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
  __builtin_amdgcn_wave_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
#endif
}

/// The vector lanes of one thread of a team. They never wait for its other threads, which may
/// therefore take different steps, and `each` and `once` end with a `sync`.
template <class Team>
class Lanes {
 public:
  KOKKOS_FORCEINLINE_FUNCTION explicit Lanes(const Team& team) : team_(team) {}

  /// visit(i) for i in [first, last).
  template <class N, class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void each(std::type_identity_t<N> first, N last, Visit visit) const {
    Kokkos::parallel_for(Kokkos::ThreadVectorRange(team_, first, last), visit);
    fence_wavefront();
  }

  /// What visit(i, value) joins into a Value, on every lane.
  template <class Value, class Visit>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Value reduce(int first, int last, Visit visit) const {
    Value result;
    Kokkos::parallel_reduce(Kokkos::ThreadVectorRange(team_, first, last), visit,
                            Join<Value>(result));
    sync();
    return result;
  }

  /// What add(i, sum) adds up for i in [first, last). Every lane gets the same bits.
  template <class T, class Add>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION T sum(Index first, Index last, Add add) const {
    return sum_in_pieces<T>(first, last,
                            [&](Index begin, Index end) { return short_sum<T>(begin, end, add); });
  }

  template <class Action>
  KOKKOS_FORCEINLINE_FUNCTION void once(Action action) const {
    Kokkos::single(Kokkos::PerThread(team_), action);
    fence_wavefront();
#ifdef __SYCL_DEVICE_ONLY__
    each(0, 0, [](int) {});  // there a vector loop ends with a barrier, but `single` does not
#endif
  }

  KOKKOS_FORCEINLINE_FUNCTION void sync() const {
    once([] {});
  }

 private:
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
