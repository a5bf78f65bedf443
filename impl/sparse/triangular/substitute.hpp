// Exact solves with a triangle of the factors.
#pragma once

#include <gabbro/impl/core/matrix.hpp>
#include <gabbro/impl/core/transfer.hpp>
#include <gabbro/impl/sparse/triangular/sync_free.hpp>

namespace gabbro::impl::ilu {

/// A CPU takes the rows as they are stored, which its caches reward. x may be b.
template <class T>
void substitute_serially(const Layout& layout, const T* factors, Vector<const T> b, Vector<T> x) {
  // The nearest entry comes last, as it alone has to wait for the row just before.
  const auto rest_of = [&](HalfRow half, T rest) {
    for (int e = half.length - 1; e >= 0; --e) {
      const int k = layout.columns[half.slot(e)];
      if (k != padding_column) rest = multiply_add(-factors[half.slot(e)], x[k], rest);
    }
    return rest;
  };
  for (int i = 0; i < layout.rows; ++i) x[i] = rest_of(layout.row(i).half(Uplo::Lower), b[i]);
  for (int i = layout.rows - 1; i >= 0; --i) {
    const Row row = layout.row(i);
    x[i] = divide(rest_of(row.half(Uplo::Upper), x[i]), factors[row.diagonal]);
  }
}

/// A job for SyncFree. A row's entries are in registers before the unknowns that they meet arrive.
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
    HalfRow half;
    int first;  // of the terms: they move towards the diagonal, where the last to arrive are
    T rest;
    T pivot;
    Terms terms;
  };

  Layout layout;
  Uplo uplo;
  const int* backwards;
  const T* factors;
  Vector<const T> rhs;
  T* unknowns;     // blank
  Vector<T> copy;  // of the unknowns, if it has any entries

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Task start(int position) const {
    const int i = backwards[layout.rows - 1 - position];
    const Row row = layout.row(i);
    const HalfRow half = row.half(uplo);
    const int first = larger(half.length - 1, 0) / group * group;
    const T pivot = uplo == Uplo::Upper ? factors[row.diagonal] : T(1);
    return {i, half, first, rhs[i], pivot, load(half, first)};
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Progress advance(Task& task) const {
    if (task.half.length > tuning::ilu_slice_width) return Progress::NeedsLanes;
    while (collect(task.terms)) {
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
      Terms terms = load(task.half, static_cast<int>(part) * group);
      while (!collect(terms)) give_way();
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
      terms.columns[g] = inside ? layout.columns[half.slot(first + g)] : padding_column;
      terms.values[g] = inside ? factors[half.slot(first + g)] : T(0);
    }
    GABBRO_UNROLL
    for (int g = 0; g < group; ++g) {
      if (terms.columns[g] == padding_column) terms.values[g] = 0;
    }
    return terms;
  }

  /// Whether all terms are now products.
  KOKKOS_FORCEINLINE_FUNCTION bool collect(Terms& terms) const {
    bool complete = true;
    const auto is_open = [&](int g) { return terms.columns[g] != padding_column; };
    transfer_group<group>(
        0, group, [&](int g) { return is_open(g) ? peek(unknowns + terms.columns[g]) : T(0); },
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
    const T unknown = uplo == Uplo::Upper ? divide(task.rest, task.pivot) : task.rest;
    post(unknowns + task.row, unknown);
    if (copy.size > 0) copy[task.row] = unknown;
  }
};

}  // namespace gabbro::impl::ilu
