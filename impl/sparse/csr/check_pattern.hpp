#pragma once

#include <gabbro/impl/core/reduce_to_host.hpp>
#include <gabbro/impl/sparse/csr/csr.hpp>

namespace gabbro::impl {

struct PatternFindings {
  Index first_fault = INT64_MAX;
  Index longest_row = 0;

  KOKKOS_FUNCTION void join(const PatternFindings& other) {
    first_fault = smaller(first_fault, other.first_fault);
    longest_row = larger(longest_row, other.longest_row);
  }
};

/// Counts through the offsets and then the columns.
struct InspectPattern {
  Pattern a;
  Index offsets;

  KOKKOS_FUNCTION void operator()(Index position, PatternFindings& found) const {
    const bool valid =
        position < offsets ? valid_offset(position) : valid_column(a.columns[position - offsets]);
    if (!valid) {
      found.first_fault = smaller(found.first_fault, position);
    } else if (position > 0 && position < offsets) {
      const Index length = a.row_map[position] - larger(a.row_map[position - 1], 0);
      found.longest_row = larger(found.longest_row, length);
    }
  }

  [[nodiscard]] KOKKOS_FUNCTION bool valid_offset(Index row) const {
    if (row == a.rows && a.row_map[row] != a.nonzeros) return false;
    return row == 0 ? a.row_map[row] == 0 : a.row_map[row] >= a.row_map[row - 1];
  }

  [[nodiscard]] KOKKOS_FUNCTION bool valid_column(int column) const {
    return column >= 0 && column < a.cols;
  }
};

/// Waits, and rejects a row map or a column that would lead a kernel out of its arrays. Returns the
/// number of entries in the longest row.
template <class Exec>
Index check_pattern(const char* routine, const Exec& exec, const Pattern& a) {
  if (a.rows == 0 && a.nonzeros > 0) reject(routine, "A has entries, but no rows");
  const Index offsets = a.rows == 0 ? 0 : Index{a.rows} + 1;
  const auto found = reduce_to_host<PatternFindings>(
      exec, "gabbro::check_pattern", offsets + a.nonzeros, InspectPattern{a, offsets});
  const Index fault = found.first_fault;
  if (fault < offsets) {
    reject(routine, "A's row_map(" + std::to_string(fault) +
                        ") is wrong: offsets must start at 0, never decrease, and end at the " +
                        std::to_string(a.nonzeros) + " entries that A has");
  }
  if (fault < offsets + a.nonzeros) {
    reject(routine, "A's entries(" + std::to_string(fault - offsets) +
                        ") is a column out of range: A is " + shape(a));
  }
  return found.longest_row;
}

}  // namespace gabbro::impl
