// A Jacobi sweep on packed rows, whose lanes take several entries each.
#pragma once

#include <gabbro/impl/core/transfer.hpp>
#include <gabbro/impl/sparse/triangular/jacobi_sweep.hpp>
#include <gabbro/impl/sparse/triangular/tasks.hpp>

namespace gabbro::impl::ilu {

struct Pieces {};

/// A thread takes its row for all vectors in turn.
template <class Exec, class T, class Stored, SweepKind Kind>
struct PackedSweep {
  using Sweep = JacobiSweep<T, Stored>;

  JacobiSweeps<T, Stored> sweeps;

  KOKKOS_FUNCTION void operator()(const TeamHandle<Exec>& team) const {
    for (int j = 0; j < (Kind == SweepKind::Any ? sweeps.count : 1); ++j)
      take_row(sweeps.of(j), team);
  }
  KOKKOS_FUNCTION void operator()(Pieces /*tag*/, const TeamHandle<Exec>& team) const {
    for (int j = 0; j < (Kind == SweepKind::Any ? sweeps.count : 1); ++j)
      take_piece(sweeps.of(j), team);
  }

 private:
  /// A packed row for each thread of the team.
  KOKKOS_FORCEINLINE_FUNCTION static void take_row(const Sweep& sweep,
                                                   const TeamHandle<Exec>& team) {
    if (task_of(team) >= sweep.layout.packed_count) return;
    const PackedRow packed = sweep.layout.packed_rows[task_of(team)];
    const Row row = slots_of(packed);
    // These loads would otherwise wait for the sum.
    const T right = at<Kind>(sweep.rhs, packed.row);
    const T pivot = Sweep::divides(sweep.form) ? sweep.pivots[row.diagonal] : T(1);
    const T sum = sweep.layout.is_dense(row)
                      ? sum_pieces(sweep, team, packed.row)
                      : sum_entries(sweep, team, row, sweep.first_entry(row), sweep.entries(row));
    Kokkos::single(Kokkos::PerThread(team), [&] {
      at<Kind>(sweep.next, packed.row) = Sweep::combine(sweep.form, right, sum, pivot);
    });
  }

  /// A piece of a dense row for each thread of the team.
  KOKKOS_FORCEINLINE_FUNCTION static void take_piece(const Sweep& sweep,
                                                     const TeamHandle<Exec>& team) {
    if (task_of(team) >= sweep.layout.dense.all_pieces()) return;
    const Piece piece = sweep.layout.piece(task_of(team));
    const Row row = piece.slots;
    const int first = larger(piece.first, sweep.first_entry(row));
    const int last =
        smaller(piece.first + piece.count, sweep.first_entry(row) + sweep.entries(row));
    const T sum = sum_entries(sweep, team, row, first, larger(last - first, 0));
    Kokkos::single(Kokkos::PerThread(team), [&] { sweep.piece_sums[task_of(team)] = sum; });
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION static T sum_entries(const Sweep& sweep,
                                                                 const TeamHandle<Exec>& team,
                                                                 Row row, int first, int count) {
    constexpr int group = is_gpu<Exec> ? tuning::ilu_lane_entries : 1;
    const int parts = divide_up(count, group);
    const Stored* const values = sweep.factors + row.diagonal + first;
    const int* const columns = sweep.layout.columns + row.diagonal + first;
    T sum = 0;
    Kokkos::parallel_reduce(
        Kokkos::ThreadVectorRange(team, parts),
        [&](int part, T& partial) {
          transfer_group<group>(
              0, group,
              [&](int g) {
                const int entry = smaller(part + g * parts, count - 1);
                return T(values[entry]) * at<Kind>(sweep.previous, columns[entry]);
              },
              [&](int g, T term) { partial += part + g * parts < count ? term : T(0); });
        },
        sum);
    return sum;
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION static T sum_pieces(const Sweep& sweep,
                                                                const TeamHandle<Exec>& team,
                                                                int i) {
    const DenseRows& dense = sweep.layout.dense;
    const int index = find_column(dense.rows, {0, 1, 0, dense.count - 1}, 0, i);
    const T* const sums = sweep.piece_sums + Index{index} * dense.pieces;
    T sum = 0;
    Kokkos::parallel_reduce(
        Kokkos::ThreadVectorRange(team, dense.pieces),
        [&](int piece, T& partial) { partial += sums[piece]; }, sum);
    return sum;
  }
};

}  // namespace gabbro::impl::ilu
