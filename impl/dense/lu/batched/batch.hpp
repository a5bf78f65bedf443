// What a batched factorization works on.
#pragma once

#include <gabbro/impl/core/columns.hpp>
#include <gabbro/impl/core/members.hpp>

namespace gabbro::impl {

/// Members of one shape. If B has columns, they are solved for too, unless the member is singular.
///
/// On a GPU they may instead be those of a ragged batch that `list` names. Then `a` has the values
/// and the bounds of the shapes, there is no B, and a wide member counts as its leading square.
template <class T>
struct LuBatch {
  Batch<T> a;
  Matrix<int> pivots;  // a row for each member
  Vector<int> info;
  Batch<T> b;
  /// `a` may be the part of the members from this row and column on. Pivots and info count from the
  /// whole. Only the kernels for panels and leaves take such a part.
  int first = 0;
  const Placement* table = nullptr;
  const Index* list = nullptr;
  /// If this has members, those of `a` are square and only read. The kernel for lanes puts their
  /// inverses here, unless they are singular, and the resident one their factors.
  Batch<T> result{};

  /// Some columns, from their diagonal down.
  [[nodiscard]] LuBatch part(Columns columns) const {
    return {a.block(columns.begin, columns.begin, a.first.rows - columns.begin, columns.width()),
            pivots,
            info,
            {},
            columns.begin};
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Index member(Index place) const {
    return list != nullptr ? list[place] : place;
  }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Matrix<T> matrix(Index member) const {
    const Matrix<T> whole = Members<T>{a, table != nullptr, table}[member];
    return table != nullptr ? whole.block(0, 0, whole.rows, smaller(whole.rows, whole.cols))
                            : whole;
  }
};

}  // namespace gabbro::impl
