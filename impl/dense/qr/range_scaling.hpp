// How gels keeps away from the ends of the range. It divides each column that is near them by a
// power of two, its shift, which changes neither the reflectors nor the digits of the solution.
#pragma once

#include <gabbro/impl/core/matrix.hpp>

namespace gabbro::impl {

template <class R>
struct ColumnSize {
  static constexpr bool single = std::is_same_v<R, float>;
  /// A column within this exponent of 1 is ordinary: its squares and quotients are safe.
  static constexpr int ordinary = single ? 40 : 400;
  static constexpr R most_squares = static_cast<R>(single ? 0x1p80 : 0x1p800);
  /// A mantissa's length from overflow, which leaves room for the growth of a solve.
  static constexpr int highest = single ? 104 : 971;
  static constexpr int none = -4000;

  R squares = 0;
  /// Of the largest entry. 0 may stand for that of any ordinary column.
  int exponent = none;

  /// For a column of A, which is brought to order one.
  [[nodiscard]] KOKKOS_FUNCTION int shift() const {
    return exponent == none || Kokkos::abs(exponent) <= ordinary ? 0 : exponent;
  }

  /// For a column of B, which comes down no further than it must, to keep its small entries. A wide
  /// system's X meets Q, and may be larger by the reciprocal of an ordinary row.
  [[nodiscard]] KOKKOS_FUNCTION int shift_as_side(bool wide) const {
    return exponent < 0 ? shift() : larger(exponent - (wide ? highest - ordinary : highest), 0);
  }
};

/// The shifts of A's columns, as they fall on the first entries of a vector: those of X or, if what
/// was factored is the transpose, those of B.
template <class R>
struct EntryShifts {
  const ColumnSize<R>* sizes = nullptr;
  Index count = 0;

  KOKKOS_FORCEINLINE_FUNCTION int operator[](Index i) const {
    return i < count ? sizes[i].shift() : 0;
  }
  [[nodiscard]] KOKKOS_FUNCTION EntryShifts from(Index first) const {
    return first < count ? EntryShifts{sizes + first, count - first} : EntryShifts{};
  }
};

template <class Lanes, class T>
KOKKOS_FORCEINLINE_FUNCTION Real<T> sum_squares(const Lanes& lanes, const Vector<const T>& x) {
  return lanes.template sum<Real<T>>(0, x.size,
                                     [&](Index i, Real<T>& sum) { sum += squared_modulus(x[i]); });
}

/// The squares of x, and the exponent that it has once its entries are shifted.
template <class Lanes, class T>
KOKKOS_FORCEINLINE_FUNCTION ColumnSize<Real<T>> measure_column(const Lanes& lanes,
                                                               const Vector<const T>& x,
                                                               EntryShifts<Real<T>> shifts = {}) {
  using R = Real<T>;
  ColumnSize<R> size{sum_squares(lanes, x)};
  const bool shifted = shifts.count > 0 && lanes.template sum<R>(0, x.size, [&](Index i, R& sum) {
    sum += shifts[i] != 0 ? R(1) : R(0);
  }) > 0;
  if (!shifted && size.squares > 1 / size.most_squares && size.squares < size.most_squares) {
    return {size.squares, 0};
  }
  for (Index i = 0; i < x.size; ++i) {
    if (x[i] == T(0) || !is_finite(x[i])) continue;
    size.exponent = larger(size.exponent, exponent_of(largest_part(x[i])) - shifts[i]);
  }
  lanes.once([] {});  // all have read x before any writes it
  return size;
}

/// Divides x by 2^shift, and each entry by 2 to its own shift too.
template <class Lanes, class T>
KOKKOS_FORCEINLINE_FUNCTION void shift_column(const Lanes& lanes, const Vector<T>& x, int shift,
                                              EntryShifts<Real<T>> shifts = {}) {
  const Index count = shift != 0 ? x.size : smaller(shifts.count, x.size);
  if (count == 0) return;
  lanes.each(0, count, [&](Index i) {
    if (const int total = shift + shifts[i]; total != 0) x[i] = scaled(x[i], -total);
  });
}

}  // namespace gabbro::impl
