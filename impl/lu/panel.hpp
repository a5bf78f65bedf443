// What the steps of a panel factorization work on.
#pragma once

#include <gabbro/impl/core/matrix.hpp>

namespace gabbro::impl {

template <class T>
struct Panel {
  Matrix<T> a;
  Vector<int> pivots;
  int* info;
};

/// A few columns that are eliminated together, and the block of columns that holds them.
///
/// Columns up to `block_end` are updated after every leaf. The later ones wait for the whole block,
/// so their rows of U still lack the block's earlier leaves.
struct Leaf {
  int block_begin;
  int begin;
  int end;
  int block_end;

  [[nodiscard]] KOKKOS_FUNCTION int width() const { return end - begin; }

  /// Counts the columns to the left and right of the leaf.
  [[nodiscard]] KOKKOS_FUNCTION Index other_column(Index index) const {
    return index < begin ? index : index + width();
  }

  /// The first column of L that `column` has not been updated with.
  [[nodiscard]] KOKKOS_FUNCTION int first_pending(Index column) const {
    return column < block_end ? begin : block_begin;
  }
};

}  // namespace gabbro::impl
