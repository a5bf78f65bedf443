// Arithmetic that the kernels for batches share.
#pragma once

#include <gabbro/impl/dense/lu/batched/scratch.hpp>
#include <gabbro/impl/dense/lu/pivot_search.hpp>

#include <bit>

namespace gabbro::impl::device {

/// Finishes one column of a strip's rows of U, whose entries are entry(0) and so on, given its
/// pivots' rows. This is true substitution: a product with an inverse would lose accuracy.
template <class T, class Entry>
GABBRO_DEVICE void substitute_column(const StripRow<T>* pivot_rows, Entry entry) {
  T x[strip_width];
#pragma unroll
  for (int i = 0; i < strip_width; ++i) x[i] = entry(i);
#pragma unroll
  for (int i = 1; i < strip_width; ++i) {
    const StripRow<T> l = pivot_rows[i];
#pragma unroll
    for (int k = 0; k < i; ++k) x[i] = multiply_add(-l.at[k], x[k], x[i]);
  }
#pragma unroll
  for (int i = 1; i < strip_width; ++i) entry(i) = x[i];
}

/// Out of line, as it is rare and long.
template <class T>
GABBRO_OUT_OF_LINE T careful_quotient(T x, T y) {
  return divide(x, y);
}

template <class T>
GABBRO_DEVICE T quotient(T x, T y) {
  if constexpr (is_complex<T>) {
    return careful_quotient(x, y);
  } else {
    return x / y;
  }
}

/// The leading bits of |re| + |im|. Of moderate numbers, one with greater bits is greater.
template <class T>
GABBRO_DEVICE int leading_bits(T x) {
  if constexpr (is_complex<T>) {
    return leading_bits(Kokkos::abs(x.real()) + Kokkos::abs(x.imag()));
  } else if constexpr (sizeof(T) == 8) {
    return static_cast<int>(Kokkos::bit_cast<std::uint64_t>(x) >> 32) & 0x7fffffff;
  } else {
    return Kokkos::bit_cast<int>(x) & 0x7fffffff;
  }
}

template <class T>
GABBRO_DEVICE bool are_finite_bits(int bits) {
  return bits < leading_bits(Kokkos::Experimental::infinity_v<Real<T>>);
}

/// Whether such bits are those of a number that `moderate_reciprocal` takes.
template <class T>
GABBRO_DEVICE bool are_moderate_bits(int bits) {
  using R = Real<T>;
  constexpr auto limit = static_cast<R>(sizeof(R) == 4 ? 0x1p60 : 0x1p500);
  const int least = leading_bits(1 / limit);
  return static_cast<unsigned>(bits - least) < static_cast<unsigned>(leading_bits(limit) - least);
}

/// For a pivot whose bits are not moderate, entry / pivot = (entry scale) reciprocal, where the
/// entry is no larger. Below a zero pivot, entries stay.
template <class T>
struct ExtremePivot {
  using R = Real<T>;

  R scale = 1;
  T reciprocal;

  GABBRO_DEVICE explicit ExtremePivot(T pivot) {
    constexpr auto leap = static_cast<R>(sizeof(R) == 4 ? 0x1p90 : 0x1p600);
    const R size = largest_part(pivot);
    scale = size < 1 ? leap : 1;
    const R shrink = size < 1 ? 1 : 1 / leap;
    reciprocal = moderate_reciprocal(pivot * (scale * shrink)) * shrink;
    if (Kokkos::isinf(size)) reciprocal = T(0);
    if (pivot == T(0)) reciprocal = T(1);
  }
};

/// A search for the pivot among up to Rows rows, of which a lane has Count, by one integer for
/// each: the leading bits of its entry, and then the row. The greatest is right unless another is
/// close.
template <class T, int Rows, int Count>
class RoughSearch {
 public:
  RoughSearch() = default;
  GABBRO_DEVICE explicit RoughSearch(Pack<int, Count> keys) {
#pragma unroll
    for (int r = 0; r < Count; ++r) keys_[r] = keys.at[r];
  }

  /// `tag` is the row, or -1 if it does not run.
  GABBRO_DEVICE void offer(int r, T entry, int tag) {
    keys_[r] = (leading_bits(entry) & ~row_mask) | tag;
  }

  [[nodiscard]] GABBRO_DEVICE int best() const {
    int key = keys_[0];
#pragma unroll
    for (int r = 1; r < Count; ++r) key = larger(key, keys_[r]);
    return key;
  }

  /// Whether one of this lane's rows may be as good as the one with the key `top`.
  [[nodiscard]] GABBRO_DEVICE bool is_close(int top) const {
    unsigned gap = ~0U;
#pragma unroll
    for (const int key : keys_) gap = smaller(gap, static_cast<unsigned>(top) - 1 - key);
    return gap < unsigned{row_mask};
  }

  [[nodiscard]] GABBRO_DEVICE static int row_of(int key) { return key & row_mask; }

 private:
  static constexpr int row_mask = std::bit_ceil(unsigned{Rows}) - 1;

  int keys_[Count];
};

}  // namespace gabbro::impl::device
