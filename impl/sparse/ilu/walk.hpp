// Random walks in a triangle of the factors.
//
// With N the strict part of a triangle, scaled to a unit diagonal, Jacobi sweep s adds the term
// N^s b. A row's sum in |N|^s bounds its share of that, and is the expected weight of a walk from
// that row after s steps: a walk leaves a row by an entry drawn by its size, and multiplies its
// weight by the row's sum.
#pragma once

#include <gabbro/impl/core/join.hpp>
#include <gabbro/impl/sparse/csr/fingerprint.hpp>
#include <gabbro/impl/sparse/triangular/layout.hpp>

namespace gabbro::impl::ilu {

/// A thread and its lanes take a walk together.
template <class Exec, class T>
struct Walker {
  Layout layout;
  const T* factors;

  /// Lanes for the mean row's entries in one triangle.
  [[nodiscard]] TeamShape team() const {
    const int lanes = power_of_two_between(1, layout.slots / layout.rows / 2, slice_rows);
    return {128 / lanes, lanes};
  }

  /// Calls visit(step, weight) after each step, until that returns false or the weight is zero.
  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void walk(const TeamHandle<Exec>& team, int start, Uplo uplo,
                                        int seed, Visit visit) const {
    float weight = 1;
    for (int step = 0, i = start;; ++step) {
      const Exit exit = leave(team, layout.row(i), uplo, seed + step);
      weight *= exit.sum;
      if (weight == 0 || exit.row == padding_column || !visit(step, weight)) return;
      i = exit.row;
    }
  }

 private:
  /// Entries race, each with an exponential time over its size, and the fastest is taken.
  struct Exit {
    float sum = 0;
    float speed = 0;
    int row = padding_column;

    KOKKOS_FUNCTION void join(const Exit& other) {
      sum += other.sum;
      if (other.speed <= speed) return;
      speed = other.speed;
      row = other.row;
    }
  };

  /// A long row is sampled at even distances.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Exit leave(const TeamHandle<Exec>& team, Row row,
                                                       Uplo uplo, int stream) const {
    const HalfRow half = row.half(uplo);
    const int samples = smaller(half.length, tuning::ilu_walk_samples);
    const Real<T> own = Kokkos::rsqrt(pivot(row));
    const float share =
        samples == half.length ? 1 : static_cast<float>(half.length) / static_cast<float>(samples);
    Exit exit;
    Kokkos::parallel_reduce(
        Kokkos::ThreadVectorRange(team, samples),
        [&](int sample, Exit& partial) {
          const Index slot = half.slot(
              samples == half.length
                  ? sample
                  : static_cast<int>(Index{sample} * half.length / tuning::ilu_walk_samples));
          const int k = layout.columns[slot];
          if (k == padding_column) return;
          const Real<T> entry = Kokkos::abs(factors[slot]) * own;
          const Real<T> theirs = pivot(layout.row(k));
          const auto size = static_cast<float>(
              entry * (Kokkos::rsqrt(theirs) * (uplo == Uplo::Lower ? theirs : 1)));
          const float uniform = (static_cast<float>(draw(stream, sample) >> 9) + 0.5F) * 0x1p-23F;
          partial.join({size * share, size / -Kokkos::log(uniform), k});
        },
        Join(exit));
    return exit;
  }

  [[nodiscard]] KOKKOS_FUNCTION Real<T> pivot(Row row) const {
    return Kokkos::abs(factors[row.diagonal]);
  }
};

}  // namespace gabbro::impl::ilu
