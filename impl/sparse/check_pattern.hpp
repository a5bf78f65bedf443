#pragma once

#include <gabbro/impl/core/policy.hpp>
#include <gabbro/impl/sparse/csr.hpp>

namespace gabbro::impl {

/// Counts through the offsets and then the columns, and keeps the first position at fault.
struct FindPatternFault {
  Pattern a;
  Index offsets;

  KOKKOS_FUNCTION void operator()(Index position, Index& first) const {
    const bool valid =
        position < offsets ? valid_offset(position) : valid_column(a.columns[position - offsets]);
    if (!valid) first = smaller(first, position);
  }

  [[nodiscard]] KOKKOS_FUNCTION bool valid_offset(Index row) const {
    if (row == a.rows && a.row_map[row] != a.nonzeros) return false;
    return row == 0 ? a.row_map[row] == 0 : a.row_map[row] >= a.row_map[row - 1];
  }

  [[nodiscard]] KOKKOS_FUNCTION bool valid_column(int column) const {
    return column >= 0 && column < a.cols;
  }
};

/// Waits, and rejects a row map or a column that would lead a kernel out of its arrays.
template <class Exec>
void check_pattern(const char* routine, const Exec& exec, const Pattern& a) {
  if (a.rows == 0 && a.nonzeros > 0) reject(routine, "A has entries, but no rows");
  const Index offsets = a.rows == 0 ? 0 : Index{a.rows} + 1;
  Index fault = 0;
  Kokkos::parallel_reduce("gabbro::check_pattern", range_policy(exec, offsets + a.nonzeros),
                          FindPatternFault{a, offsets}, Kokkos::Min<Index>(fault));
  exec.fence("gabbro::check_pattern");
  if (fault < offsets) {
    reject(routine, "A's row_map(" + std::to_string(fault) +
                        ") is wrong: offsets must start at 0, never decrease, and end at the " +
                        std::to_string(a.nonzeros) + " entries that A has");
  }
  if (fault < offsets + a.nonzeros) {
    reject(routine, "A's entries(" + std::to_string(fault - offsets) +
                        ") is a column out of range: A is " + shape(a));
  }
}

}  // namespace gabbro::impl
