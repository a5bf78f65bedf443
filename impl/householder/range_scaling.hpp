// Scaling a matrix away from the ends of the range, by a power of two.
#pragma once

#include <gabbro/impl/blas/entrywise.hpp>
#include <gabbro/impl/blas/vector_walk.hpp>
#include <gabbro/impl/core/scalar.hpp>

#include <algorithm>
#include <cmath>
#include <limits>

namespace gabbro::impl {

/// The largest real or imaginary part in a matrix, which is read column after column.
template <class T>
struct LargestPartOfMatrix {
  using Result = Real<T>;
  struct Value {
    Result size = 0;
    KOKKOS_FUNCTION void join(const Value& other) { size = larger(size, other.size); }
  };

  Matrix<const T> a;

  [[nodiscard]] KOKKOS_FUNCTION T load(Index i) const {
    const bool evenly_spaced = a.cols == 1 || a.col_stride == a.rows * a.row_stride;
    return evenly_spaced ? a(i, 0) : a(i % a.rows, i / a.rows);
  }
  KOKKOS_FUNCTION static void use(Index /*i*/, T entry, Value& largest) {
    largest.join({largest_part(entry)});
  }
  KOKKOS_FUNCTION static Result finish(Value largest) { return largest.size; }
};

/// The power of two to divide A by, so that its largest entry is a mantissa's length from over- and
/// underflow. It is 0 for most matrices, and for one with an Inf. Waits.
template <class Exec, class T>
int excess_exponent(const Exec& exec, Matrix<const T> a) {
  using Limits = std::numeric_limits<Real<T>>;
  const Real<T> largest =
      reduce_vector(exec, "gabbro::largest_part", a.rows * a.cols,
                    LargestPartOfMatrix<T>{a.column_major() ? a : a.transposed()},
                    static_cast<Real<T>*>(nullptr));
  if (largest == 0 || std::isinf(largest)) return 0;
  const int exponent = std::ilogb(largest);
  return exponent - std::clamp(exponent, Limits::min_exponent + Limits::digits,
                               Limits::max_exponent - Limits::digits);
}

template <class T>
struct TimesPowerOfTwo {
  int exponent;

  KOKKOS_FUNCTION T operator()(Index /*i*/, Index /*j*/, T entry) const {
    return scaled(entry, exponent);
  }
};

template <class Exec, class T>
void shift_exponents(const Exec& exec, const Entries<T>& entries, int exponent) {
  if (exponent == 0) return;
  update_entries(exec, "gabbro::shift_exponents", entries, TimesPowerOfTwo<T>{exponent});
}

}  // namespace gabbro::impl
