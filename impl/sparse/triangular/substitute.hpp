// Exact solves with a triangle of the factors.
#pragma once

#include <gabbro/impl/core/matrix.hpp>
#include <gabbro/impl/core/transfer.hpp>
#include <gabbro/impl/host/threads.hpp>
#include <gabbro/impl/sparse/triangular/sync_free.hpp>

namespace gabbro::impl::ilu {

/// Some steps of a solve by a CPU's thread. x may be b.
template <Uplo Half, class T>
void substitute_in_order(const Layout& layout, const T* factors, Index first, Index end,
                         Vector<const T> b, Vector<T> x) {
  for (Index step = first; step < end; ++step) {
    const auto i = static_cast<int>(Half == Uplo::Lower ? step : layout.rows - 1 - step);
    const Row row = layout.row(i);
    const HalfRow half = row.half(Half);
    // The nearest entry comes last, as it alone has to wait for the row just before. Nor does the
    // pivot's reciprocal.
    T rest = b[i];
    for (int e = half.length - 1; e >= 0; --e) {
      const int k = layout.columns[half.slot(e)];
      if (k != padding_column) rest = multiply_add(-factors[half.slot(e)], x[k], rest);
    }
    if constexpr (Half == Uplo::Upper) {
      const T pivot = factors[row.diagonal];
      rest = is_moderate(pivot) ? times_reciprocal(rest, divide(T(1), pivot)) : divide(rest, pivot);
    }
    x[i] = rest;
  }
}

/// Asks at once for what those steps will use, but for the unknowns that they wait for.
template <Uplo Half, class T>
void prefetch_steps(const Layout& layout, const T* factors, Index first, Index end,
                    Vector<const T> b, Vector<T> x) {
  for (Index step = first; step < end; step += 64 / sizeof(T)) {
    const auto i = static_cast<int>(Half == Uplo::Lower ? step : layout.rows - 1 - step);
    const Row row = layout.row(i);
    const HalfRow half = row.half(Half);
    host::prefetch(&b[i]);
    host::prefetch(&x[i]);
    if (Half == Uplo::Upper) host::prefetch(factors + row.diagonal);
    for (int e = 0; e < half.length && row.stride > 1; ++e) {
      host::prefetch(factors + half.slot(e));
      host::prefetch(layout.columns + half.slot(e));
    }
  }
}

/// A solve whose rows wait for one another's unknowns, of which an int can count all.
template <class T>
struct TriangularSystem {
  Layout layout;
  Uplo uplo;
  const T* factors;
  Matrix<const T> rhs;
  T* unknowns;     // blank, and stored by rows
  Matrix<T> copy;  // of the unknowns, if it has any entries

  [[nodiscard]] KOKKOS_FUNCTION int columns() const { return static_cast<int>(rhs.cols); }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION T* unknown_of(int row, int column) const {
    const int place = row * columns() + column;
    return unknowns + place;
  }

  KOKKOS_FORCEINLINE_FUNCTION void publish(int row, int column, T unknown) const {
    post(unknown_of(row, column), unknown);
    if (copy.rows > 0) copy(row, column) = unknown;
  }
};

/// A job for SyncFree. A row's entries are in registers before the unknowns that they meet arrive.
/// Neighbouring tasks take the same row for different columns.
template <class T>
struct Substitution {
  static constexpr int group = 4;

  /// Some entries. Each becomes its product once its unknown has arrived, and drops its column.
  struct Terms {
    int columns[group];
    T values[group];
  };

  struct Task {
    int row;
    int column;
    HalfRow half;
    int first;  // of the terms: they move towards the diagonal, where the last to arrive are
    T rest;
    T pivot;
    Terms terms;
  };

  TriangularSystem<T> system;
  const int* backwards;

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Task start(int position) const {
    const int step = system.columns() == 1 ? position : position / system.columns();
    const int column = position - step * system.columns();
    const int i = backwards[system.layout.rows - 1 - step];
    const Row row = system.layout.row(i);
    const HalfRow half = row.half(system.uplo);
    const int first = larger(half.length - 1, 0) / group * group;
    const T pivot = system.uplo == Uplo::Upper ? system.factors[row.diagonal] : T(1);
    return {i, column, half, first, system.rhs(i, column), pivot, load(half, first)};
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Progress advance(Task& task) const {
    if (task.half.length > tuning::ilu_slice_width) return Progress::NeedsLanes;
    while (collect(task.terms, task.column)) {
      task.rest -= sum(task.terms);
      if (task.first == 0) {
        publish(task);
        return Progress::Done;
      }
      task.first -= group;
      task.terms = load(task.half, task.first);
    }
    return Progress::Waiting;
  }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void finish(const Lanes<Team>& lanes, int position) const {
    Task task = start(position);
    const int parts = divide_up(task.half.length, group);
    task.rest -= lanes.template sum<T>(0, parts, [&](Index part, T& partial) {
      Terms terms = load(task.half, (parts - 1 - static_cast<int>(part)) * group);
      while (!collect(terms, task.column)) give_way();
      partial += sum(terms);
    });
    lanes.once([&] { publish(task); });
  }

 private:
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Terms load(HalfRow half, int first) const {
    Terms terms;
    GABBRO_UNROLL
    for (int g = 0; g < group; ++g) {
      const bool inside = first + g < half.length;
      terms.columns[g] = inside ? system.layout.columns[half.slot(first + g)] : padding_column;
      terms.values[g] = inside ? system.factors[half.slot(first + g)] : T(0);
    }
    GABBRO_UNROLL
    for (int g = 0; g < group; ++g) {
      if (terms.columns[g] == padding_column) terms.values[g] = 0;
    }
    return terms;
  }

  /// Whether all terms are now products.
  KOKKOS_FORCEINLINE_FUNCTION bool collect(Terms& terms, int column) const {
    bool complete = true;
    const auto is_open = [&](int g) { return terms.columns[g] != padding_column; };
    transfer_group<group>(
        0, group,
        [&](int g) {
          return is_open(g) ? peek(system.unknown_of(terms.columns[g], column)) : T(0);
        },
        [&](int g, T unknown) {
          if (is_open(g) && has_arrived(unknown)) {
            terms.values[g] *= unknown;
            terms.columns[g] = padding_column;
          }
          complete &= !is_open(g);
        });
    return complete;
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION static T sum(const Terms& terms) {
    T total = 0;
    GABBRO_UNROLL
    for (int g = group - 1; g >= 0; --g) total += terms.values[g];
    return total;
  }

  KOKKOS_FORCEINLINE_FUNCTION void publish(const Task& task) const {
    system.publish(task.row, task.column,
                   system.uplo == Uplo::Upper ? divide(task.rest, task.pivot) : task.rest);
  }
};

}  // namespace gabbro::impl::ilu
