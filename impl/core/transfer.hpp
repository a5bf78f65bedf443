// Loops that keep several loads in flight.
#pragma once

#include <gabbro/impl/core/policy.hpp>

namespace gabbro::impl {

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
