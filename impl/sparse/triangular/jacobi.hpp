// One Jacobi sweep on a triangle of the factors.
#pragma once

#include <gabbro/impl/core/matrix.hpp>
#include <gabbro/impl/sparse/triangular/layout.hpp>
#include <gabbro/impl/sparse/triangular/tasks.hpp>

namespace gabbro::impl::ilu {

/// With D the diagonal of U, and L' and U' the parts of the factors off it:
enum class JacobiForm {
  Lower,      // next = rhs - L' previous
  LastLower,  // next = D^-1 (rhs - L' previous), which is the right-hand side of the following
  Upper,      // next = rhs - D^-1 U' previous
};

struct Pieces {};

template <class Exec, class T>
struct JacobiSweep {
  Layout layout;
  const T* factors;
  JacobiForm form;
  Vector<const T> rhs;
  Vector<const T> previous;
  Vector<T> next;
  T* piece_sums;   // of the dense rows
  bool backwards;  // a sweep that starts where the last one ended finds those rows in the cache

  /// An interleaved row.
  KOKKOS_FUNCTION void operator()(Index index) const {
    const auto i = static_cast<int>(backwards ? tasks() - 1 - index : index);
    if (i >= layout.rows) return;
    const Slice slice = layout.slices[slice_of(i)];
    if (slice.packed()) return;
    const Row row = interleaved_row(slice, i);
    const T right = rhs[i];
    const T pivot = pivot_of(row);
    const int* const columns = layout.columns + row.slot(first_entry(row));
    const T* const values = factors + row.slot(first_entry(row));
    constexpr int group = is_gpu<Exec> ? 3 : 1;
    T sum = 0;
    for (int first = 0; first < entries(row); first += group) {
      int column[group];
      T value[group];
      GABBRO_UNROLL
      for (int g = 0; g < group; ++g) {
        const bool inside = first + g < entries(row);
        // NOLINTBEGIN(bugprone-implicit-widening-of-multiplication-result): a slice has few slots
        column[g] = inside ? columns[(first + g) * slice_rows] : padding_column;
        value[g] = inside ? values[(first + g) * slice_rows] : T(0);
        // NOLINTEND(bugprone-implicit-widening-of-multiplication-result)
      }
      GABBRO_UNROLL
      for (int g = 0; g < group; ++g) {
        const bool real = column[g] != padding_column;
        sum = multiply_add(real ? value[g] : T(0), real ? previous[column[g]] : T(0), sum);
      }
    }
    next[i] = combine(right, sum, pivot);
  }

  /// A packed row for each thread of the team.
  KOKKOS_FUNCTION void operator()(const TeamHandle<Exec>& team) const {
    if (task_of(team) >= layout.packed_count) return;
    const PackedRow packed = layout.packed_rows[task_of(team)];
    const Row row = slots_of(packed);
    const T sum = layout.is_dense(row) ? sum_pieces(team, packed.row)
                                       : sum_entries(team, row, first_entry(row), entries(row));
    Kokkos::single(Kokkos::PerThread(team),
                   [&] { next[packed.row] = combine(rhs[packed.row], sum, pivot_of(row)); });
  }

  /// A piece of a dense row for each thread of the team.
  KOKKOS_FUNCTION void operator()(Pieces /*tag*/, const TeamHandle<Exec>& team) const {
    if (task_of(team) >= layout.dense.all_pieces()) return;
    const Piece piece = layout.piece(task_of(team));
    const Row row = piece.slots;
    const int first = larger(piece.first, first_entry(row));
    const int last = smaller(piece.first + piece.count, first_entry(row) + entries(row));
    const T sum = sum_entries(team, row, first, larger(last - first, 0));
    Kokkos::single(Kokkos::PerThread(team), [&] { piece_sums[task_of(team)] = sum; });
  }

  [[nodiscard]] KOKKOS_FUNCTION Index tasks() const {
    return Index{layout.slice_count()} * slice_rows;
  }

 private:
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION T sum_entries(const TeamHandle<Exec>& team, Row row,
                                                          int first, int count) const {
    T sum = 0;
    Kokkos::parallel_reduce(
        Kokkos::ThreadVectorRange(team, count),
        [&](int e, T& partial) {
          const Index slot = row.slot(first + e);
          partial = multiply_add(factors[slot], previous[layout.columns[slot]], partial);
        },
        sum);
    return sum;
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION T sum_pieces(const TeamHandle<Exec>& team,
                                                         int i) const {
    const DenseRows& dense = layout.dense;
    const int index = find_column(dense.rows, {0, 1, 0, dense.count - 1}, 0, i);
    const T* const sums = piece_sums + Index{index} * dense.pieces;
    T sum = 0;
    Kokkos::parallel_reduce(
        Kokkos::ThreadVectorRange(team, dense.pieces),
        [&](int piece, T& partial) { partial += sums[piece]; }, sum);
    return sum;
  }

  [[nodiscard]] KOKKOS_FUNCTION int first_entry(Row row) const {
    return form == JacobiForm::Upper ? 1 : -row.lower;
  }
  [[nodiscard]] KOKKOS_FUNCTION int entries(Row row) const {
    return form == JacobiForm::Upper ? row.upper : row.lower;
  }
  [[nodiscard]] KOKKOS_FUNCTION T pivot_of(Row row) const {
    return form == JacobiForm::Lower ? T(1) : factors[row.diagonal];
  }
  [[nodiscard]] KOKKOS_FUNCTION T combine(T right, T sum, T pivot) const {
    if (form == JacobiForm::Lower) return right - sum;
    return form == JacobiForm::Upper ? right - divide(sum, pivot) : divide(right - sum, pivot);
  }
};

/// The same for several vectors, which find a row's entries in the cache: neighbouring warps take a
/// slice for one vector each, and a thread takes a packed row for all in turn.
template <class Exec, class T>
struct JacobiSweeps {
  JacobiSweep<Exec, T> first;
  int count;
  Index rhs_stride;
  Index previous_stride;
  Index next_stride;

  KOKKOS_FUNCTION void operator()(Index index) const {
    const auto run = static_cast<unsigned>(index / slice_rows);
    const auto vectors = static_cast<unsigned>(count);
    of(run % vectors)(Index{run / vectors} * slice_rows + index % slice_rows);
  }
  KOKKOS_FUNCTION void operator()(const TeamHandle<Exec>& team) const {
    for (int j = 0; j < count; ++j) of(j)(team);
  }
  KOKKOS_FUNCTION void operator()(Pieces tag, const TeamHandle<Exec>& team) const {
    for (int j = 0; j < count; ++j) of(j)(tag, team);
  }

  void run(const Exec& exec, TeamShape packed_team) const {
    if (count == 1) return launch<is_complex<T> ? 4 : 8>(exec, packed_team, first);
    launch<is_complex<T> ? 4 : 6>(exec, packed_team, *this);
  }

 private:
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION JacobiSweep<Exec, T> of(Index j) const {
    JacobiSweep<Exec, T> sweep = first;
    sweep.rhs.data += j * rhs_stride;
    sweep.previous.data += j * previous_stride;
    sweep.next.data += j * next_stride;
    sweep.piece_sums += j * first.layout.dense.all_pieces();
    return sweep;
  }

  template <int ResidentTeams, class Kernel>
  void launch(const Exec& exec, TeamShape packed_team, const Kernel& kernel) const {
    const Layout& layout = first.layout;
    if (layout.longest_row > 0) {
      Kokkos::parallel_for(
          "gabbro::ilu::jacobi_interleaved",
          range_policy<Kokkos::LaunchBounds<256, ResidentTeams>>(exec, first.tasks() * count),
          kernel);
    }
    if (layout.dense.count > 0) {
      Kokkos::parallel_for("gabbro::ilu::jacobi_pieces",
                           task_policy<Pieces>(exec, layout.dense.all_pieces(), {4, slice_rows}),
                           kernel);
    }
    if (layout.packed_count > 0) {
      Kokkos::parallel_for("gabbro::ilu::jacobi_packed",
                           task_policy(exec, layout.packed_count, packed_team), kernel);
    }
  }
};

}  // namespace gabbro::impl::ilu
