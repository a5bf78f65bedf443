// Copies a block of an operand into panels that the microkernel reads in order.
#pragma once

#include <gabbro/impl/host/threads.hpp>
#include <gabbro/impl/host/tuning.hpp>

namespace gabbro::impl::host {

/// One member of an operand.
template <class T>
struct Factor {
  Matrix<const T> matrix;
  bool conjugated;
  Symmetry symmetry;

  Factor(const Operand<T>& operand, Index member)
      : matrix(operand.batch[member]), conjugated(operand.conjugated), symmetry(operand.symmetry) {}

  [[nodiscard]] bool symmetric() const { return symmetry != Symmetry::General; }

  /// A block as panels of `width` rows, where it is.
  [[nodiscard]] Panels<EntryOf<T>> in_place(Range rows, Range depth, Index width) const {
    if (depth.size() == 0) return {};  // its pointer may be null
    return {as_strided(matrix).from(rows.begin, depth.begin), width * matrix.row_stride,
            conjugated};
  }
};

/// Columns left of the panel's diagonal square are stored, and those right of it are stored rows.
template <class T>
void pack_symmetric_panel(const Kernels<EntryOf<T>>& kernels, const Factor<T>& factor, Range rows,
                          Range depth, const Matrix<T>& panel) {
  const Matrix<const T>& a = factor.matrix;
  const bool hermitian = factor.symmetry == Symmetry::Hermitian;
  const Index left = std::clamp(rows.begin, depth.begin, depth.end);
  const Index right = std::clamp(rows.end, depth.begin, depth.end);
  copy(kernels, a.block(rows.begin, depth.begin, rows.size(), left - depth.begin), panel);
  for (Index k = left; k < right; ++k) {
    T* const column = &panel(0, k - depth.begin);
    for (Index i = rows.begin; i < k; ++i)
      column[i - rows.begin] = conjugate_if(hermitian, a(k, i));
    column[k - rows.begin] = hermitian ? T(real_part(a(k, k))) : a(k, k);
    for (Index i = k + 1; i < rows.end; ++i) column[i - rows.begin] = a(i, k);
  }
  copy(kernels, a.transposed().block(rows.begin, right, rows.size(), depth.end - right),
       panel.from(0, right - depth.begin), hermitian);
}

/// What a packed block of X may take of the second cache.
inline Index x_block_bytes() {
  if (instruction_set == InstructionSet::Avx512) return tuning::host_x_bytes_avx512;
  return std::clamp<Index>(second_cache_bytes() / 2, tuning::host_x_bytes,
                           tuning::host_x_bytes_avx512);
}

/// Zeros the rows from `first` to the end of its vector, where a denormal would slow all lanes.
template <class T>
void clear_idle_lanes(const Matrix<T>& panel, Index first, Index lanes) {
  const Index end = round_up(first, lanes);
  for (Index i = first; i < end; ++i) {
    for (Index k = 0; k < panel.cols; ++k) panel(i, k) = T(0);
  }
}

/// Panels of `width` rows in `room`, to be read `lanes` rows at a time.
template <class T>
Panels<EntryOf<T>> pack(const Kernels<EntryOf<T>>& kernels, const Factor<T>& factor, Range rows,
                        Range depth, Index width, Index lanes, T* room) {
  const Batch<T> panels{
      {room, width, depth.size(), 1, width}, divide_up(rows.size(), width), width * depth.size()};
  // Reading a few columns from end to end keeps the hardware's prefetcher ahead.
  const bool by_columns = factor.matrix.column_major() && !factor.symmetric();
  for_each_piece(depth, by_columns ? tuning::host_packed_columns : depth.size(), [&](Range part) {
    Index index = 0;
    for_each_piece(rows, width, [&](Range own) {
      const Matrix<T> panel = panels[index++].from(0, part.begin - depth.begin);
      if (factor.symmetric()) return pack_symmetric_panel(kernels, factor, own, part, panel);
      copy(kernels, factor.matrix.block(own.begin, part.begin, own.size(), part.size()), panel);
    });
  });
  clear_idle_lanes(panels[panels.count - 1], rows.size() - (panels.count - 1) * width, lanes);
  return {as_strided(panels.first.as_const()), panels.stride, factor.conjugated};
}

}  // namespace gabbro::impl::host
