// A sparse product with several vectors, for which each entry is loaded once.
#pragma once

#include <gabbro/impl/sparse/csr/row_times_vector.hpp>

namespace gabbro::impl {

/// A number for each of the vectors.
template <class T>
struct RowOfSums {
  static constexpr int size = sizeof(T) > 8 ? 2 : 4;

  T at[size];

  RowOfSums() = default;
  // NOLINTNEXTLINE(google-explicit-constructor): sums start from a plain 0
  KOKKOS_FORCEINLINE_FUNCTION RowOfSums(std::convertible_to<T> auto each) {
    GABBRO_UNROLL
    for (T& entry : at) entry = each;
  }

  KOKKOS_FORCEINLINE_FUNCTION RowOfSums& operator+=(const RowOfSums& other) {
    GABBRO_UNROLL
    for (int j = 0; j < size; ++j) at[j] += other.at[j];
    return *this;
  }
};

/// The Job for `sum_rows` that gives Y = alpha A X + beta Y, for as many columns as those sums.
template <class T>
struct RowTimesVectors : RowTimesVector<T> {
  using Value = RowOfSums<T>;
  using Entry = typename RowTimesVector<T>::Entry;

  int count;  // of vectors, from x and y on
  Index x_stride;
  Index y_stride;

  /// The last vector stands in for any that are missing, so that no load is in a branch.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Value term(Entry entry) const {
    const T* const row = &this->x[entry.column];
    Value terms;
    GABBRO_UNROLL
    for (int j = 0; j < Value::size; ++j)
      terms.at[j] = entry.value * row[smaller(j, count - 1) * x_stride];
    return terms;
  }

  KOKKOS_FORCEINLINE_FUNCTION void store(Index row, const Value& sums) const {
    RowTimesVector<T> one = *this;
    GABBRO_UNROLL
    for (int j = 0; j < Value::size; ++j) {
      if (j >= count) break;
      one.y.data = this->y.data + j * y_stride;
      one.store(row, sums.at[j]);
    }
  }
};

}  // namespace gabbro::impl

template <class T>
struct Kokkos::reduction_identity<gabbro::impl::RowOfSums<T>> {
  KOKKOS_FORCEINLINE_FUNCTION static gabbro::impl::RowOfSums<T> sum() { return 0; }
};
