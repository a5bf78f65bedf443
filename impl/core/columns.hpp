// Ranges of columns, for blocked factorizations.
#pragma once

#include <gabbro/impl/core/scalar.hpp>

namespace gabbro::impl {

/// The columns [begin, end) of a panel.
struct Columns {
  int begin;
  int end;

  [[nodiscard]] KOKKOS_FUNCTION int width() const { return end - begin; }
  /// The first `most` of them from `first` on.
  [[nodiscard]] KOKKOS_FUNCTION Columns part(int first, int most) const {
    return {first, first + smaller(end - first, most)};
  }
};

/// Columns that were just factored, and the range around them that is to be brought up to date.
struct UpdateRange {
  Columns factored;
  Index begin;
  Index end;

  [[nodiscard]] KOKKOS_FUNCTION Index count() const { return end - begin - factored.width(); }
  [[nodiscard]] KOKKOS_FUNCTION Index column(Index index) const {
    return begin + index + (begin + index < factored.begin ? 0 : factored.width());
  }
};

}  // namespace gabbro::impl
