// The copy between any two layouts, with which operands are packed.
#pragma once

#include <gabbro/impl/host/simd/vector.hpp>

#include <algorithm>

namespace gabbro::impl::host {

template <class Isa, class E>
class CopyKernel {
 public:
  GABBRO_INLINE static void run(const Copy<E>& given) {
    Copy<E> copy = given;
    if (copy.from.row_stride == -1 || copy.to.row_stride == -1) reverse_rows(copy);
    transpose(copy);
    if (copy.from.row_stride == -1 || copy.to.row_stride == -1) reverse_rows(copy);
    if (copy.to.row_stride != 1 || given.to.row_stride == 1) transpose(copy);

    if (copy.to.row_stride == 1 && copy.from.row_stride == 1) {
      down_columns(copy);
    } else if (copy.to.row_stride == 1 && copy.from.col_stride == 1) {
      by_squares(copy);
    } else {
      by_entries(copy, 0, 0);
    }
  }

 private:
  static constexpr int lanes = Shape<Isa, E>::lanes;
  static constexpr int side = std::min({4, lanes, static_cast<int>(32 / sizeof(E))});

  GABBRO_INLINE static void reverse_rows(Copy<E>& copy) {
    copy.from = {copy.from.at(copy.rows - 1, 0), -copy.from.row_stride, copy.from.col_stride};
    copy.to = {copy.to.at(copy.rows - 1, 0), -copy.to.row_stride, copy.to.col_stride};
  }

  GABBRO_INLINE static void transpose(Copy<E>& copy) {
    copy = {copy.cols, copy.rows, copy.from.transposed(), copy.to.transposed(), copy.conjugates};
  }

  template <int Lanes>
  GABBRO_INLINE static Simd<E, Lanes> read(const Copy<E>& copy, Index i, Index j) {
    const auto entries = Simd<E, Lanes>::load(copy.from.at(i, j));
    return E::parts == 2 && copy.conjugates ? entries.conjugated() : entries;
  }

  /// The last vector of a column may overlap the one before.
  template <int Lanes = lanes>
  GABBRO_INLINE static void down_columns(const Copy<E>& copy) {
    if constexpr (Lanes > 1) {
      if (copy.rows < Lanes) return down_columns<Lanes / 2>(copy);
    }
    const Index last = copy.rows - Lanes;
    for (Index j = 0; j < copy.cols; ++j) {
      for (Index i = 0; i < last; i += Lanes) read<Lanes>(copy, i, j).store(copy.to.at(i, j));
      read<Lanes>(copy, last, j).store(copy.to.at(last, j));
    }
  }

  /// Transposes in registers, going along the longer side.
  GABBRO_INLINE static void by_squares(const Copy<E>& copy) {
    const Index rows = copy.rows / side * side;
    const Index cols = copy.cols / side * side;
    if (rows > cols) {
      for (Index j = 0; j < cols; j += side) {
        for (Index i = 0; i < rows; i += side) square(copy, i, j);
      }
    } else {
      for (Index i = 0; i < rows; i += side) {
        for (Index j = 0; j < cols; j += side) square(copy, i, j);
      }
    }
    by_entries(copy, rows, cols);
  }

  GABBRO_INLINE static void square(const Copy<E>& copy, Index i, Index j) {
    using V = Simd<E, side>;
    V lines[side];
    unroll<side>([&](int l) GABBRO_INLINE { lines[l] = read<side>(copy, i + l, j); });
    if constexpr (side >= 2) V::template exchange<1>(lines[0], lines[1]);
    if constexpr (side == 4) {
      V::template exchange<1>(lines[2], lines[3]);
      V::template exchange<2>(lines[0], lines[2]);
      V::template exchange<2>(lines[1], lines[3]);
    }
    unroll<side>([&](int l) GABBRO_INLINE { lines[l].store(copy.to.at(i, j + l)); });
  }

  /// All but a leading block that is done.
  GABBRO_INLINE static void by_entries(const Copy<E>& copy, Index done_rows, Index done_cols) {
    for (Index j = done_rows == copy.rows ? done_cols : 0; j < copy.cols; ++j) {
      for (Index i = j < done_cols ? done_rows : 0; i < copy.rows; ++i) {
        read<1>(copy, i, j).store(copy.to.at(i, j));
      }
    }
  }
};

}  // namespace gabbro::impl::host
