// The kernels that find the sizes of A's rows, and weigh vectors by them.
#pragma once

#include <gabbro/impl/core/matrix.hpp>
#include <gabbro/impl/core/sum_of_squares.hpp>

#include <cmath>

namespace gabbro::impl::krylov {

/// What stands for the norm of a row of zeros. Infinity gives it no weight, but a b that is not
/// zero there can never be met, and must not hide behind huge rows.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION Real<T> norm_of_zero_row(T b) {
  return b == T(0) ? static_cast<Real<T>>(HUGE_VAL) : 1;
}

/// A Job for `sum_rows` that gives |A| |x|, or without an x the 1-norm of each row.
template <class T>
struct RowMagnitudes {
  using Value = double;

  const int* columns;
  const T* values;
  const T* x;
  const T* b;
  T* result;

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION double load(Index entry) const {
    return size_of(values[entry]) * (x == nullptr ? 1 : size_of(x[columns[entry]]));
  }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION static double term(double loaded) { return loaded; }
  KOKKOS_FORCEINLINE_FUNCTION void store(Index row, double sum) const {
    result[row] = x == nullptr && sum == 0 ? norm_of_zero_row(b[row]) : static_cast<Real<T>>(sum);
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION static double size_of(T value) {
    return Kokkos::abs(double{real_part(value)}) + Kokkos::abs(double{imaginary_part(value)});
  }
};

/// The least and the greatest finite norm of a row.
struct NormRange {
  double least = HUGE_VAL;
  double greatest = 0;
  double reciprocals = 0;  // their sum

  KOKKOS_FUNCTION void join(const NormRange& other) {
    least = smaller(least, other.least);
    greatest = larger(greatest, other.greatest);
    reciprocals += other.reciprocals;
  }
};

template <class T>
struct FindNormRange {
  const T* row_norms;

  KOKKOS_FUNCTION void operator()(Index i, NormRange& range) const {
    const double norm = real_part(row_norms[i]);
    if (is_finite(norm)) range.join({norm, norm, 1 / norm});
  }
};

/// Row i weighs max(least, numerator / its norm). Without norms, every row weighs one.
template <class T>
struct RowWeights {
  const T* row_norms = nullptr;
  double numerator = 1;
  double least = 1;

  [[nodiscard]] KOKKOS_FUNCTION bool uniform() const { return row_norms == nullptr; }
  KOKKOS_FORCEINLINE_FUNCTION double operator[](Index i) const {
    return uniform() ? 1 : larger(least, numerator / real_part(row_norms[i]));
  }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Wide<T> times(Index i, Wide<T> entry) const {
    return uniform() ? entry : entry * (*this)[i];
  }
};

template <class T>
struct WeightedSquares {
  RowWeights<T> weights;
  const T* x;

  KOKKOS_FUNCTION void operator()(Index i, SumOfSquares& squares) const {
    squares.add(weights.times(i, x[i]));
  }
};

/// y = W^power x, for a power of -1, 1 or 2.
template <class T>
struct Weigh {
  RowWeights<T> weights;
  int power;
  const T* x;
  T* y;

  KOKKOS_FUNCTION void operator()(Index i) const {
    const double weight = weights[i];
    const Wide<T> once = Wide<T>(x[i]) * (power < 0 ? 1 / weight : weight);
    y[i] = static_cast<T>(power == 2 ? once * weight : once);
  }
};

}  // namespace gabbro::impl::krylov
