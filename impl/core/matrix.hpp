// Descriptors: what is left of a View once its type is erased. Strides are signed and counted in
// elements, so layouts, subviews and transposes differ only in their values.
#pragma once

#include <gabbro/flags.hpp>
#include <gabbro/impl/core/scalar.hpp>

#include <optional>

namespace gabbro::impl {

template <class T>
struct Vector {
  T* data;
  Index size;
  Index stride;

  KOKKOS_FORCEINLINE_FUNCTION T& operator[](Index i) const { return data[i * stride]; }

  [[nodiscard]] KOKKOS_FUNCTION Vector segment(Index first, Index count) const {
    return {data + first * stride, count, stride};
  }
  [[nodiscard]] KOKKOS_FUNCTION Vector reversed() const {
    return {size == 0 ? data : &(*this)[size - 1], size, -stride};
  }
  [[nodiscard]] KOKKOS_FUNCTION Vector<const T> as_const() const { return {data, size, stride}; }
};

template <class T>
struct Matrix {
  T* data;
  Index rows;
  Index cols;
  Index row_stride;  // from one row to the next
  Index col_stride;

  KOKKOS_FORCEINLINE_FUNCTION T& operator()(Index i, Index j) const {
    return data[i * row_stride + j * col_stride];
  }

  [[nodiscard]] KOKKOS_FUNCTION Matrix block(Index i, Index j, Index height, Index width) const {
    return {data + i * row_stride + j * col_stride, height, width, row_stride, col_stride};
  }
  /// Everything from row i and column j on.
  [[nodiscard]] KOKKOS_FUNCTION Matrix from(Index i, Index j) const {
    return block(i, j, rows - i, cols - j);
  }
  [[nodiscard]] KOKKOS_FUNCTION Matrix row_range(Index first, Index count) const {
    return block(first, 0, count, cols);
  }
  [[nodiscard]] KOKKOS_FUNCTION Vector<T> column(Index j) const {
    return {data + j * col_stride, rows, row_stride};
  }
  [[nodiscard]] KOKKOS_FUNCTION Matrix transposed() const {
    return {data, cols, rows, col_stride, row_stride};
  }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Matrix transposed_if(bool wanted) const {
    return wanted ? transposed() : *this;
  }

  /// The last row first if `up`, and the last column first if `back`.
  [[nodiscard]] KOKKOS_FUNCTION Matrix reversed(bool up = true, bool back = true) const {
    return {empty() ? data : &(*this)(up ? rows - 1 : 0, back ? cols - 1 : 0), rows, cols,
            up ? -row_stride : row_stride, back ? -col_stride : col_stride};
  }
  [[nodiscard]] KOKKOS_FUNCTION Matrix<const T> as_const() const {
    return {data, rows, cols, row_stride, col_stride};
  }
  /// For code that serves inputs and outputs alike, and knows not to write this one.
  [[nodiscard]] Matrix<std::remove_const_t<T>> unlocked() const {
    return {const_cast<std::remove_const_t<T>*>(data), rows, cols, row_stride, col_stride};
  }

  [[nodiscard]] KOKKOS_FUNCTION bool empty() const { return rows == 0 || cols == 0; }
  /// Whether going down a column is the shorter step in memory.
  [[nodiscard]] KOKKOS_FUNCTION bool column_major() const {
    return Kokkos::abs(row_stride) <= Kokkos::abs(col_stride);
  }
};

template <class T>
KOKKOS_FUNCTION Matrix<T> as_column(Vector<T> x) {
  return {x.data, x.size, 1, x.stride, larger(x.size, 1) * Kokkos::abs(x.stride)};
}

/// Matrices of one shape, evenly spaced in memory.
template <class T>
struct Batch {
  Matrix<T> first;
  Index count;
  Index stride;

  KOKKOS_FORCEINLINE_FUNCTION Matrix<T> operator[](Index member) const {
    return {first.data + member * stride, first.rows, first.cols, first.row_stride,
            first.col_stride};
  }

  [[nodiscard]] KOKKOS_FUNCTION Batch members(Index begin, Index size) const {
    return {(*this)[begin], size, stride};
  }
  [[nodiscard]] KOKKOS_FUNCTION Batch block(Index i, Index j, Index height, Index width) const {
    return {first.block(i, j, height, width), count, stride};
  }
  [[nodiscard]] KOKKOS_FUNCTION Batch reversed(bool up = true, bool back = true) const {
    return {first.reversed(up, back), count, stride};
  }
  [[nodiscard]] KOKKOS_FUNCTION Batch transposed() const {
    return {first.transposed(), count, stride};
  }
  [[nodiscard]] KOKKOS_FUNCTION Batch<const T> as_const() const {
    return {first.as_const(), count, stride};
  }

  /// Whether the step to the next member is the shortest in memory.
  [[nodiscard]] KOKKOS_FUNCTION bool batch_fastest() const {
    return count > 1 && stride != 0 &&
           (first.rows <= 1 || stride < Kokkos::abs(first.row_stride)) &&
           (first.cols <= 1 || stride < Kokkos::abs(first.col_stride));
  }
};

template <class T>
KOKKOS_FUNCTION Batch<T> batch_of_one(Matrix<T> member) {
  return {member, 1, 0};
}

/// Whether the columns of all members are evenly spaced, as those of one matrix are.
template <class T>
bool have_even_columns(const Batch<T>& batch) {
  return batch.count == 1 || batch.first.cols == 1 ||
         batch.stride == batch.first.cols * batch.first.col_stride;
}

/// The columns of all members as one matrix if `even`, and otherwise as a matrix for each column of
/// a member. None if those would be many, or have no unit stride.
template <class T>
std::optional<Batch<T>> side_by_side(const Batch<T>& batch, bool even) {
  const auto [data, rows, cols, row_stride, col_stride] = batch.first;
  if (even) {
    const Index stride = cols == 1 && batch.count > 1 ? batch.stride : col_stride;
    return batch_of_one(Matrix<T>{data, rows, cols * batch.count, row_stride, stride});
  }
  if ((row_stride != 1 && batch.stride != 1) || batch.count < 64 * cols) return std::nullopt;
  return Batch<T>{{data, rows, batch.count, row_stride, batch.stride}, cols, col_stride};
}
template <class T>
std::optional<Batch<T>> side_by_side(const Batch<T>& batch) {
  return side_by_side(batch, have_even_columns(batch));
}

/// What a matrix on this side multiplies, as columns. A vector is one column either way.
template <class T>
KOKKOS_FUNCTION Matrix<T> facing(Side side, Matrix<T> c) {
  return side == Side::Left ? c : c.transposed();
}
template <class T>
KOKKOS_FUNCTION Matrix<T> facing(Side /*side*/, Vector<T> x) {
  return as_column(x);
}

/// Each row as a member: a column for a matrix on its left, and a row for one on its right.
template <class T>
Batch<T> as_batch(Side side, Matrix<T> vectors) {
  return {facing(side, as_column(vectors.transposed().column(0))), vectors.rows,
          vectors.row_stride};
}
template <class T>
Batch<T> as_batch(Side /*side*/, Batch<T> batch) {
  return batch;
}

}  // namespace gabbro::impl
