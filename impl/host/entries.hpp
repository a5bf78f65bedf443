// From the library's scalars and descriptors to those of the SIMD kernels.
#pragma once

#include <gabbro/impl/core/matrix.hpp>
#include <gabbro/impl/host/kernels.hpp>

namespace gabbro::impl::host {

template <class T>
using EntryOf = Entry<Real<T>, is_complex<T> ? 2 : 1>;

template <class T>
const Kernels<EntryOf<T>>& kernels_for() {
  return Kernels<EntryOf<T>>::of(instruction_set);
}

template <class T>
EntryOf<T> as_entry(T value) {
  if constexpr (is_complex<T>) {
    return {{value.real(), value.imag()}};
  } else {
    return {{value}};
  }
}

template <class T>
EntryOf<T>* as_entries(T* data) {
  return reinterpret_cast<EntryOf<T>*>(data);
}
template <class T>
const EntryOf<T>* as_entries(const T* data) {
  return reinterpret_cast<const EntryOf<T>*>(data);
}

template <class T>
Strided<EntryOf<T>> as_strided(const Matrix<T>& a) {
  return {as_entries(a.data), a.row_stride, a.col_stride};
}
template <class T>
Strided<const EntryOf<T>> as_strided(const Matrix<const T>& a) {
  return {as_entries(a.data), a.row_stride, a.col_stride};
}

template <class T>
void copy(const Kernels<EntryOf<T>>& kernels, const Matrix<const T>& from, const Matrix<T>& to,
          bool conjugates = false) {
  kernels.copy({from.rows, from.cols, as_strided(from), as_strided(to), conjugates});
}

/// Room for `count` scalars that leaves what follows on a cache line of its own.
template <class T>
Index whole_lines(Index count) {
  return round_up(count, 64 / sizeof(T));
}

}  // namespace gabbro::impl::host
