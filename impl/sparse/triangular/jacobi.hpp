// One Jacobi sweep on a triangle of the factors.
#pragma once

#include <gabbro/impl/core/matrix.hpp>
#include <gabbro/impl/core/transfer.hpp>
#include <gabbro/impl/host/threads.hpp>
#include <gabbro/impl/sparse/triangular/compact.hpp>
#include <gabbro/impl/sparse/triangular/tasks.hpp>

namespace gabbro::impl::ilu {

/// With D the diagonal of U, and L' and U' the parts of the factors off it:
enum class JacobiForm {
  Lower,      // next = rhs - L' previous
  LastLower,  // next = D^-1 (rhs - L' previous), which is the right-hand side of the following
  Upper,      // next = rhs - D^-1 U' previous
  Term,       // next = L' previous
};

struct Pieces {};
struct Twice {};

/// The factors are stored as T or as Compact<T>.
template <class Exec, class T, class Stored = T>
struct JacobiSweep {
  Layout layout;
  const Stored* factors;
  const T* pivots;  // in the slots of the diagonal
  JacobiForm form;
  Vector<const T> rhs;
  Vector<const T> previous;
  Vector<T> next;
  T* piece_sums;  // of the dense rows
  bool backwards =
      false;  // a sweep that starts where the last one ended finds those rows in the cache

  /// An interleaved row.
  KOKKOS_FUNCTION void operator()(Index index) const {
    const auto i = static_cast<int>(backwards ? tasks() - 1 - index : index);
    if (i >= layout.rows) return;
    const Slice slice = layout.slices[slice_of(i)];
    if (!slice.packed()) next[i] = sweep_row(form, slice, i, [&](int j) { return previous[j]; });
  }

  /// Two sweeps in one launch, as each row finds its neighbours' first for itself. No row is
  /// packed.
  KOKKOS_FUNCTION void operator()(Twice /*tag*/, Index index) const {
    const auto i = static_cast<int>(index);
    const JacobiForm first_form = form == JacobiForm::LastLower ? JacobiForm::Lower : form;
    next[i] = sweep_row(form, layout.slices[slice_of(i)], i, [&](int j) {
      return sweep_row(first_form, layout.slices[slice_of(j)], j,
                       [&](int k) { return previous[k]; });
    });
  }

  /// A CPU's thread takes the rows of a slice side by side. On a regular mesh their columns are
  /// adjacent too, and the loop needs no gather.
  void sweep_slice(int index) const {
    const Slice slice = layout.slices[index];
    if (slice.packed()) return;
    const Row row = interleaved_row(slice, 0);
    const int rows = layout.rows_in(index);
    prefetch_after(index);
    T sums[slice_rows] = {};
    for (int e = first_entry(row); e < first_entry(row) + entries(row); ++e) {
      const int* const columns = layout.columns + row.slot(e);
      const Stored* const values = factors + row.slot(e);
      const int distance = distance_of(layout, factors, slice, e);
      if (previous.stride == 1 &&
          (distance != 0 || (rows == slice_rows && are_adjacent(columns)))) {
        const T* const x =
            previous.data + (distance != 0 ? index * slice_rows + distance : columns[0]);
        for (int lane = 0; lane < slice_rows; ++lane) {
          sums[lane] = multiply_add(T(values[lane]), x[lane], sums[lane]);
        }
        continue;
      }
      const Vector<const T> x = previous;
      for (int lane = 0; lane < rows; ++lane) {
        if (columns[lane] == padding_column) continue;
        sums[lane] = multiply_add(T(values[lane]), x[columns[lane]], sums[lane]);
      }
    }
    const Vector<const T> right = rhs.segment(Index{index} * slice_rows, rows);
    const Vector<T> result = next.segment(Index{index} * slice_rows, rows);
    const T* const diagonal = pivots + row.diagonal;
    const auto finish = [&](JacobiForm constant) {
      for (int lane = 0; lane < rows; ++lane) {
        const T pivot = divides(constant) ? diagonal[lane] : T(1);
        result[lane] = combine(constant, right[lane], sums[lane], pivot);
      }
    };
    // Each gets a loop without branches.
    if (form == JacobiForm::Lower) return finish(JacobiForm::Lower);
    if (form == JacobiForm::Upper) return finish(JacobiForm::Upper);
    finish(form);
  }

  /// A packed row for each thread of the team.
  KOKKOS_FUNCTION void operator()(const TeamHandle<Exec>& team) const {
    if (task_of(team) >= layout.packed_count) return;
    const PackedRow packed = layout.packed_rows[task_of(team)];
    const Row row = slots_of(packed);
    const T sum = layout.is_dense(row) ? sum_pieces(team, packed.row)
                                       : sum_entries(team, row, first_entry(row), entries(row));
    Kokkos::single(Kokkos::PerThread(team),
                   [&] { next[packed.row] = combine(form, rhs[packed.row], sum, pivot_of(row)); });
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
  template <class Unknown>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION T sweep_row(JacobiForm how, Slice slice, int i,
                                                        const Unknown& unknown) const {
    const Row row = interleaved_row(slice, i);
    const T right = rhs[i];
    const T pivot = divides(how) ? pivots[row.diagonal] : T(1);
    const int* const columns = layout.columns + row.slot(first_entry(row));
    const Stored* const values = factors + row.slot(first_entry(row));
    constexpr int group = 3;
    T sum = 0;
    for (int first = 0; first < entries(row); first += group) {
      int column[group];
      Stored value[group];
      // NOLINTBEGIN(bugprone-implicit-widening-of-multiplication-result): a slice has few slots
      GABBRO_UNROLL
      for (int g = 0; g < group; ++g) {
        const bool inside = first + g < entries(row);
        value[g] = inside ? values[(first + g) * slice_rows] : Stored{};
        column[g] = inside ? distance_of(layout, factors, slice, first_entry(row) + first + g) : 0;
      }
      GABBRO_UNROLL
      for (int g = 0; g < group; ++g) {
        if (column[g] != 0) {
          column[g] += i;
        } else {
          column[g] = first + g < entries(row) ? columns[(first + g) * slice_rows] : padding_column;
        }
      }
      // NOLINTEND(bugprone-implicit-widening-of-multiplication-result)
      GABBRO_UNROLL
      for (int g = 0; g < group; ++g) {
        const bool real = column[g] != padding_column;
        sum = multiply_add(real ? T(value[g]) : T(0), real ? unknown(column[g]) : T(0), sum);
      }
    }
    return combine(how, right, sum, pivot);
  }

  /// A sweep skips half of each slice, which the hardware does not foresee. The distances say which
  /// columns are needed, and so come sooner still.
  void prefetch_after(int index) const {
    const auto ahead = [&](int turns) {
      return layout
          .slices[smaller(index + turns * tuning::ilu_prefetched_slices, layout.slice_count() - 1)];
    };
    if (const Slice far = ahead(2); !std::is_same_v<Stored, T> && !far.packed())
      host::prefetch(factors + far.origin + far.lower);
    const Slice slice = ahead(1);
    if (slice.packed()) return;
    const Row row = interleaved_row(slice, 0);
    constexpr int line = 64;
    for (int e = first_entry(row); e < first_entry(row) + entries(row); ++e) {
      const bool reads_columns = distance_of(layout, factors, slice, e) == 0;
      for (int lane = 0; lane < slice_rows; lane += line / sizeof(Stored)) {
        if (reads_columns) host::prefetch(layout.columns + row.slot(e) + lane);
        host::prefetch(factors + row.slot(e) + lane);
      }
    }
    for (int lane = 0; lane < slice_rows && divides(form); lane += line / sizeof(T)) {
      host::prefetch(pivots + row.diagonal + lane);
    }
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION T sum_entries(const TeamHandle<Exec>& team, Row row,
                                                          int first, int count) const {
    constexpr int group = is_gpu<Exec> ? tuning::ilu_lane_entries : 1;
    const int parts = divide_up(count, group);
    T sum = 0;
    Kokkos::parallel_reduce(
        Kokkos::ThreadVectorRange(team, parts),
        [&](int part, T& partial) {
          const auto slot = [&](int g) {
            return row.diagonal + first + smaller(part + g * parts, count - 1);
          };
          transfer_group<group>(
              0, group,
              [&](int g) { return T(factors[slot(g)]) * previous[layout.columns[slot(g)]]; },
              [&](int g, T term) { partial += part + g * parts < count ? term : T(0); });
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
  [[nodiscard]] KOKKOS_FUNCTION static bool divides(JacobiForm how) {
    return how == JacobiForm::LastLower || (how == JacobiForm::Upper && std::is_same_v<Stored, T>);
  }
  [[nodiscard]] KOKKOS_FUNCTION T pivot_of(Row row) const {
    return divides(form) ? pivots[row.diagonal] : T(1);
  }
  [[nodiscard]] KOKKOS_FUNCTION static T combine(JacobiForm how, T right, T sum, T pivot) {
    if (!divides(how)) return how == JacobiForm::Term ? sum : right - sum;
    return how == JacobiForm::Upper ? right - divide(sum, pivot) : divide(right - sum, pivot);
  }
};

/// The same for several vectors, which find a row's entries in the cache: neighbouring warps take a
/// slice for one vector each, and a thread takes a packed row for all in turn.
template <class Exec, class T, class Stored = T>
struct JacobiSweeps {
  JacobiSweep<Exec, T, Stored> first;
  int count = 1;
  Index rhs_stride = 0;
  Index previous_stride = 0;
  Index next_stride = 0;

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

  /// The lanes of `packed_team` take several entries each.
  void run(const Exec& exec, TeamShape packed_team) const {
    if (count == 1) return launch<is_complex<T> ? 4 : 8>(exec, packed_team, first);
    launch<is_complex<T> ? 4 : 6>(exec, packed_team, *this);
  }

 private:
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION JacobiSweep<Exec, T, Stored> of(Index j) const {
    JacobiSweep<Exec, T, Stored> sweep = first;
    sweep.rhs.data += j * rhs_stride;
    sweep.previous.data += j * previous_stride;
    sweep.next.data += j * next_stride;
    sweep.piece_sums += j * first.layout.dense.all_pieces();
    return sweep;
  }

  void sweep_slices([[maybe_unused]] const Exec& exec) const {
    if constexpr (!is_gpu<Exec>) {
      Kokkos::parallel_for("gabbro::ilu::jacobi_interleaved",
                           range_policy(exec, first.layout.slice_count()), [this](Index slice) {
                             for (int j = 0; j < count; ++j)
                               of(j).sweep_slice(static_cast<int>(slice));
                           });
    }
  }

  template <int ResidentTeams, class Kernel>
  void launch(const Exec& exec, TeamShape packed_team, const Kernel& kernel) const {
    const Layout& layout = first.layout;
    if (layout.longest_row > 0 && uses_simd<Exec>()) {
      sweep_slices(exec);
    } else if (layout.longest_row > 0) {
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
