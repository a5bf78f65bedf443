// Inside a line of a regular mesh, a slice has each entry at one distance from the diagonal in all
// its rows, as in the DIA format. A sweep then reads no columns, and need not wait for the slice's
// description to ask for the unknowns.
#pragma once

#include <gabbro/impl/sparse/triangular/layout.hpp>

namespace gabbro::impl::ilu {

/// A thread asks for so many entries of a row at once.
inline constexpr int entry_group = 3;

/// Of one entry in all rows of a whole slice.
KOKKOS_INLINE_FUNCTION bool are_adjacent(const int* columns) {
  unsigned gaps = columns[0] == padding_column;
  for (int lane = 0; lane < slice_rows; ++lane) gaps |= (columns[lane] - lane) ^ columns[0];
  return gaps == 0;
}

/// For L's half of each slice and then U's, `width` distances from the leftmost entry on. Zero
/// stands for columns that must be read, as does an empty table.
struct Distances {
  int* table = nullptr;
  int width = 0;

  static int width_for(const Layout& layout, int longest_half_row) {
    if (!layout.hermitian || layout.skewed || layout.packed_count > 0) return 0;
    return divide_up(longest_half_row, entry_group) * entry_group;
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION const int* of(int slice, bool upper) const {
    return table + Index{2 * slice + (upper ? 1 : 0)} * width;
  }
};

/// A task for each place in the table.
struct FindDistances {
  Layout layout;
  Distances distances;

  KOKKOS_FUNCTION void operator()(Index place) const {
    const auto index = static_cast<int>(place / distances.width / 2);
    const bool upper = place / distances.width % 2 != 0;
    const auto entry = static_cast<int>(place % distances.width);
    const Row row = interleaved_row(layout.slices[index], 0);
    distances.table[place] = 0;
    if (entry >= (upper ? row.upper : row.lower) || layout.rows_in(index) < slice_rows) return;
    const int* const columns = layout.columns + row.slot(entry + (upper ? 1 : -row.lower));
    if (are_adjacent(columns)) distances.table[place] = columns[0] - index * slice_rows;
  }
};

}  // namespace gabbro::impl::ilu
