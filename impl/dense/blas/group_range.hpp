// Where in the range of numbers a matrix lies.
#pragma once

#include <gabbro/impl/core/groups.hpp>
#include <gabbro/impl/core/matrix.hpp>

namespace gabbro::impl {

/// That of the largest entry.
struct LargestExponent {
  static constexpr int not_finite = 1 << 20;
  static constexpr int of_zero = -not_finite;

  int value = of_zero;

  /// Of entry(i) for each i under `count`.
  template <class Entry>
  KOKKOS_FORCEINLINE_FUNCTION static LargestExponent among(Index count, Entry entry) {
    decltype(largest_part(entry(0))) largest = 0;
    bool finite = true;
    for (Index i = 0; i < count; ++i) {
      largest = larger(largest, largest_part(entry(i)));
      finite &= is_finite(entry(i));
    }
    return {!finite ? not_finite : (largest > 0 ? exponent_of(largest) : of_zero)};
  }

  KOKKOS_FUNCTION void join(const LargestExponent& other) { value = larger(value, other.value); }
};

/// Of all entries, or those of a Hermitian matrix that its lower triangle stands for. Ends with a
/// barrier.
template <Group G, class T>
KOKKOS_FORCEINLINE_FUNCTION int largest_exponent(const G& group, const Matrix<const T>& a,
                                                 bool hermitian = false) {
  const auto found = group.template reduce<LargestExponent>(
      0, static_cast<int>(a.rows), [&](int i, LargestExponent& so_far) {
        so_far.join(LargestExponent::among(hermitian ? i + 1 : a.cols, [&](Index j) {
          return hermitian && j == i ? T(real_part(a(i, j))) : a(i, j);
        }));
      });
  group.sync();
  return found.value;
}

}  // namespace gabbro::impl
