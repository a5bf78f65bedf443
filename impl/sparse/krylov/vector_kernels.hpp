// Kernels on the long, contiguous vectors of a Krylov solver. A team sums over one chunk of rows,
// and a second launch adds the chunks in a fixed order, so that results repeat bit for bit.
#pragma once

#include <gabbro/impl/core/matrix.hpp>
#include <gabbro/impl/core/policy.hpp>
#include <gabbro/impl/core/sum_of_squares.hpp>

namespace gabbro::impl::krylov {

/// N sums that a team reduces at once.
template <class Term, int N>
struct Sums {
  Term sum[N] = {};

  KOKKOS_FORCEINLINE_FUNCTION Sums& operator+=(const Sums& other) {
    GABBRO_UNROLL
    for (int k = 0; k < N; ++k) sum[k] += other.sum[k];
    return *this;
  }
};

}  // namespace gabbro::impl::krylov

namespace Kokkos {
template <class Term, int N>
struct reduction_identity<gabbro::impl::krylov::Sums<Term, N>> {
  KOKKOS_FORCEINLINE_FUNCTION static gabbro::impl::krylov::Sums<Term, N> sum() { return {}; }
};
}  // namespace Kokkos

namespace gabbro::impl::krylov {

inline constexpr int chunk_rows = 1024;
inline constexpr int chunk_threads = 128;

/// The columns that a thread works on together: as many as its registers hold sums for.
template <class T>
inline constexpr int group_columns = is_complex<T> ? 4 : 8;

/// The rows from `first` on that make up one chunk of a vector.
struct Chunk {
  Index first;
  int rows;

  KOKKOS_FUNCTION Chunk(Index number, Index vector_size)
      : first(number * chunk_rows),
        rows(static_cast<int>(smaller(vector_size - first, chunk_rows))) {}
};

/// Each chunk's share of V^H x and V^H y, reading V once. Column j's go to rows 2 j and 2 j + 1 of
/// `shares`. The teams of one chunk are neighbours, so that they find x and y in the cache.
template <class Exec, class T>
struct InnerProducts {
  static constexpr int width = group_columns<T>;
  using GroupSums = Sums<T, 2 * width>;

  Matrix<const T> v;
  const T* x;
  const T* y;
  Matrix<T> shares;
  int groups;

  KOKKOS_FUNCTION void operator()(const TeamHandle<Exec>& team) const {
    const int number = team.league_rank() / groups;
    const int first_column = team.league_rank() % groups * width;
    const auto columns = static_cast<int>(smaller(v.cols - first_column, width));
    const Chunk chunk(number, v.rows);
    const T* const group = &v(chunk.first, first_column);

    GroupSums total;
    Kokkos::parallel_reduce(
        Kokkos::TeamThreadRange(team, chunk.rows),
        [&](int i, GroupSums& part) {
          const T xi = x[chunk.first + i];
          const T yi = y[chunk.first + i];
          GABBRO_UNROLL
          for (int c = 0; c < width; ++c) {
            // A short group repeats its last column, so that no load is in a branch.
            const T vi = conjugate(group[smaller(c, columns - 1) * v.col_stride + i]);
            part.sum[2 * c] = multiply_add(vi, xi, part.sum[2 * c]);
            part.sum[2 * c + 1] = multiply_add(vi, yi, part.sum[2 * c + 1]);
          }
        },
        total);

    if (team.team_rank() != 0) return;
    GABBRO_UNROLL
    for (int k = 0; k < 2 * width; ++k) {
      if (k < 2 * columns) shares(2 * first_column + k, number) = total.sum[k];
    }
  }
};

/// w += V c, and each chunk's share of the new w's norm.
template <class Exec, class T>
struct AddCombination {
  using Squares = Sums<SumOfSquares, 1>;

  Matrix<const T> v;
  const T* c;
  T* w;
  SumOfSquares* shares;

  KOKKOS_FUNCTION void operator()(const TeamHandle<Exec>& team) const {
    const Chunk chunk(team.league_rank(), v.rows);
    Squares total;
    Kokkos::parallel_reduce(
        Kokkos::TeamThreadRange(team, chunk.rows),
        [&](int i, Squares& part) { part.sum[0].add(add_to_row(chunk.first + i)); }, total);
    if (team.team_rank() == 0) shares[team.league_rank()] = total.sum[0];
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION T add_to_row(Index row) const {
    constexpr int width = group_columns<T>;
    const T* const entries = v.data + row;
    const auto end = static_cast<int>(v.cols);
    T sum = w[row];
    int j = 0;
    for (; j + width <= end; j += width) {
      GABBRO_UNROLL
      for (int k = 0; k < width; ++k) {
        sum = multiply_add(c[j + k], entries[(j + k) * v.col_stride], sum);
      }
    }
    for (; j < end; ++j) sum = multiply_add(c[j], entries[j * v.col_stride], sum);
    w[row] = sum;
    return sum;
  }
};

/// Adds up each row of `shares`, a team to a row.
template <class Exec, class Term>
struct AddShares {
  using Sum = Sums<Term, 1>;

  Matrix<Term> shares;
  Term* totals;

  KOKKOS_FUNCTION void operator()(const TeamHandle<Exec>& team) const {
    const int row = team.league_rank();
    Sum total;
    Kokkos::parallel_reduce(
        Kokkos::TeamThreadRange(team, static_cast<int>(shares.cols)),
        [&](int chunk, Sum& part) { part.sum[0] += shares(row, chunk); }, total);
    if (team.team_rank() == 0) totals[row] = total.sum[0];
  }
};

template <class T>
struct SetToZero {
  Vector<T> x;

  KOKKOS_FUNCTION void operator()(Index i) const { x[i] = T(0); }
};

/// Divides in double, and by no reciprocal: a norm or its reciprocal may be out of T's range.
template <class T>
struct DivideByNorm {
  T* x;
  double norm;

  KOKKOS_FUNCTION void operator()(Index i) const {
    if constexpr (is_complex<T>) {
      x[i] = T(quotient(x[i].real()), quotient(x[i].imag()));
    } else {
      x[i] = quotient(x[i]);
    }
  }

  [[nodiscard]] KOKKOS_FUNCTION Real<T> quotient(double part) const {
    return static_cast<Real<T>>(part / norm);
  }
};

}  // namespace gabbro::impl::krylov
