// Eliminating a row takes a step for each entry of L, one after another, and the whole machine
// would wait for a dense one. So each of its entries gathers its own updates instead:
// w(i, j) = a(i, j) - sum of l(i, k) u(k, j), with both factors from the previous generation.
// The k are the columns of L's row j, as the pattern of U lies within the transpose of L's.
#pragma once

#include <gabbro/impl/sparse/triangular/layout.hpp>

namespace gabbro::impl::ilu {

/// A team for each piece, with a thread for each entry, and one for each meeting of dense rows.
template <class Exec, class T>
struct GatherDenseRows {
  Layout layout;
  const T* a;
  const T* factors;
  T* work;

  KOKKOS_FUNCTION void operator()(const TeamHandle<Exec>& team) const {
    const int meeting = team.league_rank() - layout.dense.all_pieces();
    if (meeting >= 0) {
      return gather_together(team, layout.dense.rows[meeting / layout.dense.count],
                             layout.dense.rows[meeting % layout.dense.count]);
    }
    const Piece piece = layout.piece(team.league_rank());
    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, piece.count), [&](int e) {
      gather_alone(piece.row, piece.slots.slot(piece.first + e));
    });
  }

  void run(const Exec& exec) const {
    const Index meetings = Index{layout.dense.count} * layout.dense.count;
    Kokkos::parallel_for("gabbro::ilu::gather_dense_rows",
                         team_policy<RegistersFor<tuning::ilu_piece>>(
                             exec, layout.dense.all_pieces() + meetings, {tuning::ilu_piece}),
                         *this);
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION void gather_alone(int i, Index slot) const {
    const int j = layout.columns[slot];
    if (layout.hermitian && j < i) {
      work[slot] = conjugate(factors[layout.find(j, i)]);
      return;
    }
    const Row other = layout.row(j);
    if (layout.is_dense(other)) return;
    T sum = 0;
    for (int t = -other.lower; t < 0; ++t) sum += update(i, layout.columns[other.slot(t)], j);
    work[slot] = a[slot] - sum;
  }

  KOKKOS_FORCEINLINE_FUNCTION void gather_together(const TeamHandle<Exec>& team, int i,
                                                   int j) const {
    const Index slot = layout.find(i, j);
    if (slot == no_slot || (layout.hermitian && j < i)) return;
    const Row other = layout.row(j);
    T sum = 0;
    Kokkos::parallel_reduce(
        Kokkos::TeamThreadRange(team, -other.lower, 0),
        [&](int t, T& partial) { partial += update(i, layout.columns[other.slot(t)], j); }, sum);
    Kokkos::single(Kokkos::PerTeam(team), [&] { work[slot] = a[slot] - sum; });
  }

  /// l(i, k) u(k, j), if the pattern has both.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION T update(int i, int k, int j) const {
    if (k == padding_column || k >= i) return T(0);
    const Index l = layout.hermitian ? layout.find(k, i) : layout.find(i, k);
    const Index u = layout.find(k, j);
    if (l == no_slot || u == no_slot) return T(0);
    if (!layout.hermitian) return factors[l] * factors[u];
    return divide(conjugate(factors[l]), factors[layout.row(k).diagonal]) * factors[u];
  }
};

}  // namespace gabbro::impl::ilu
