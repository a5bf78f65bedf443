// Loops and reductions that portable kernels share.
#pragma once

#include <gabbro/impl/core/policy.hpp>

namespace gabbro::impl {

/// A Kokkos reducer for a type that starts as the identity and has `join`. The result may be in any
/// memory, if `Space` names it.
template <class Value, class Space = Kokkos::AnonymousSpace>
class Join {
 public:
  using reducer = Join;
  using value_type = Value;
  using result_view_type = Kokkos::View<Value, Space, Kokkos::MemoryTraits<Kokkos::Unmanaged>>;

  KOKKOS_FUNCTION explicit Join(Value& result) : result_(&result) {}

  KOKKOS_FUNCTION void init(Value& value) const { value = Value{}; }
  KOKKOS_FUNCTION void join(Value& value, const Value& other) const { value.join(other); }
  [[nodiscard]] KOKKOS_FUNCTION Value& reference() const { return *result_; }
  [[nodiscard]] KOKKOS_FUNCTION result_view_type view() const { return result_view_type(result_); }
  [[nodiscard]] KOKKOS_FUNCTION bool references_scalar() const { return false; }

 private:
  Value* result_;
};

/// A Value for each of Count workers, which lasts across a team's barriers. On a GPU the team has
/// Count threads, and each keeps its Value in registers. A CPU's few threads take workers in turn.
template <class Exec, int Count, class Value>
class Workers {
 public:
  KOKKOS_FORCEINLINE_FUNCTION explicit Workers(const Member<Exec>& team)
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

/// store(i, load(i)) for Group values of i from `first`, below `count`. All loads come first: a GPU
/// would otherwise wait for each in turn, as a store might change what the next one reads.
template <int Group, class Load, class Store>
KOKKOS_FORCEINLINE_FUNCTION void transfer_group(int first, int count, Load load, Store store) {
  decltype(load(0)) values[Group] = {};
  GABBRO_UNROLL
  for (int g = 0; g < Group; ++g) {
    if (first + g < count) values[g] = load(first + g);
  }
  GABBRO_UNROLL
  for (int g = 0; g < Group; ++g) {
    if (first + g < count) store(first + g, values[g]);
  }
}

/// The same for all of [first, last), by one thread.
template <int Group, class Load, class Store>
KOKKOS_FORCEINLINE_FUNCTION void transfer(int first, int last, Load load, Store store) {
  for (; first < last; first += Group) transfer_group<Group>(first, last, load, store);
}

/// store(i, j, load(i, j)) for a rows x cols block, by a team, with vector lanes running down the
/// columns or along the rows.
template <int Group, class Team, class Load, class Store>
KOKKOS_FORCEINLINE_FUNCTION void transfer_block(const Team& team, int rows, int cols,
                                                bool down_columns, Load load, Store store) {
  const int across = down_columns ? cols : rows;
  Kokkos::parallel_for(Kokkos::TeamThreadRange(team, divide_up(across, Group)), [&](int group) {
    if (down_columns) {
      Kokkos::parallel_for(Kokkos::ThreadVectorRange(team, rows), [&](int i) {
        transfer_group<Group>(
            group * Group, cols, [&](int j) { return load(i, j); },
            [&](int j, auto value) { store(i, j, value); });
      });
    } else {
      Kokkos::parallel_for(Kokkos::ThreadVectorRange(team, cols), [&](int j) {
        transfer_group<Group>(
            group * Group, rows, [&](int i) { return load(i, j); },
            [&](int i, auto value) { store(i, j, value); });
      });
    }
  });
}

/// A Group that suits the execution space: a CPU's loops vectorize best when left plain.
template <class Exec>
inline constexpr int loads_in_flight = is_gpu<Exec> ? 8 : 1;

}  // namespace gabbro::impl
