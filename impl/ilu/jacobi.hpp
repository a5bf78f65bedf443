// One Jacobi sweep on a triangle of the factors.
#pragma once

#include <gabbro/impl/core/matrix.hpp>
#include <gabbro/impl/ilu/layout.hpp>

namespace gabbro::impl::ilu {

/// With D the diagonal of U, and L' and U' the parts of the factors off it:
enum class JacobiForm {
  Lower,      // next = rhs - L' previous
  LastLower,  // next = D^-1 (rhs - L' previous), which is the right-hand side of the following
  Upper,      // next = rhs - D^-1 U' previous
};

template <class Exec, class T>
struct JacobiSweep {
  Layout layout;
  const T* factors;
  JacobiForm form;
  Vector<const T> rhs;
  Vector<const T> previous;
  Vector<T> next;

  /// An interleaved row.
  KOKKOS_FUNCTION void operator()(Index index) const {
    const auto i = static_cast<int>(index);
    const Slice slice = layout.slices[slice_of(i)];
    if (slice.packed()) return;
    const Row row = interleaved_row(slice, i);
    const T right = rhs[i];
    const T pivot = pivot_of(row);
    const int* const columns = layout.columns + row.slot(first_entry(row));
    const T* const values = factors + row.slot(first_entry(row));
    constexpr int group = is_gpu<Exec> ? 4 : 1;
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
  KOKKOS_FUNCTION void operator()(const Member<Exec>& team) const {
    if (task_of(team) >= layout.packed_count) return;
    const PackedRow packed = layout.packed_rows[task_of(team)];
    const Row row = slots_of(packed);
    T sum = 0;
    Kokkos::parallel_reduce(
        Kokkos::ThreadVectorRange(team, entries(row)),
        [&](int e, T& partial) {
          const Index slot = row.slot(first_entry(row) + e);
          partial = multiply_add(factors[slot], previous[layout.columns[slot]], partial);
        },
        sum);
    Kokkos::single(Kokkos::PerThread(team),
                   [&] { next[packed.row] = combine(rhs[packed.row], sum, pivot_of(row)); });
  }

  void run(const Exec& exec, TeamShape packed_team) const {
    if (layout.widest_span > 0) {
      Kokkos::parallel_for("gabbro::ilu::jacobi_interleaved", range_policy(exec, layout.rows),
                           *this);
    }
    if (layout.packed_count > 0) {
      Kokkos::parallel_for("gabbro::ilu::jacobi_packed",
                           task_policy(exec, layout.packed_count, packed_team), *this);
    }
  }

 private:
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

}  // namespace gabbro::impl::ilu
