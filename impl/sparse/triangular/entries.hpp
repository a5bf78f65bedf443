// Kernels that visit every slot once, and take no longer if a few rows hold most of them.
#pragma once

#include <gabbro/impl/sparse/triangular/layout.hpp>

#include <optional>

namespace gabbro::impl::ilu {

struct Entry {
  int row;
  int column;  // or padding
  Index slot;

  [[nodiscard]] KOKKOS_FUNCTION bool in_l() const {
    return column != padding_column && column < row;
  }
};

/// A task for each interleaved row, and then one for each slot, which acts if that is packed.
template <class Body>
struct VisitEntries {
  Layout layout;
  Body body;

  [[nodiscard]] Index tasks() const {
    return layout.rows + (layout.packed_count > 0 ? layout.slots : 0);
  }

  KOKKOS_FUNCTION void operator()(Index task) const { visit(task, body); }

  /// Keeps the first entry for which the body is true, with its row in the upper bits.
  KOKKOS_FUNCTION void operator()(Index task, Index& first) const {
    visit(task, [&](Entry entry) {
      if (body(entry)) first = smaller(first, Index{entry.row} << 32 | entry.column);
    });
  }

 private:
  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void visit(Index task, const Visit& at) const {
    if (task >= layout.rows) return visit_if_packed(task - layout.rows, at);
    const auto i = static_cast<int>(task);
    const Slice slice = layout.slices[slice_of(i)];
    if (slice.packed()) return;
    const Row row = interleaved_row(slice, i);
    for (int t = -row.lower; t <= row.upper; ++t)
      at(Entry{i, layout.columns[row.slot(t)], row.slot(t)});
  }

  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void visit_if_packed(Index slot, const Visit& at) const {
    const PackedRow* row = layout.packed_rows;
    for (int count = layout.packed_count; count > 1; count -= count / 2) {
      const PackedRow* const middle = row + count / 2;
      if (middle->diagonal - middle->lower <= slot) row = middle;
    }
    if (slot < row->diagonal - row->lower || slot > row->diagonal + row->upper) return;
    at(Entry{row->row, layout.columns[slot], slot});
  }
};

template <class Exec, class Body>
void for_each_entry(const char* label, const Exec& exec, const Layout& layout, const Body& body) {
  const VisitEntries<Body> kernel{layout, body};
  Kokkos::parallel_for(label, range_policy(exec, kernel.tasks()), kernel);
}

struct Place {
  int row;
  int column;
};

/// Waits, and gives the first entry that is `wanted`, which padding must never be.
template <class Exec, class Predicate>
std::optional<Place> find_entry(const char* label, const Exec& exec, const Layout& layout,
                                const Predicate& wanted) {
  const VisitEntries<Predicate> kernel{layout, wanted};
  Index first = 0;
  Kokkos::parallel_reduce(label, range_policy(exec, kernel.tasks()), kernel,
                          Kokkos::Min<Index>(first));
  if (first >> 32 >= layout.rows) return std::nullopt;
  return Place{static_cast<int>(first >> 32), static_cast<int>(first & 0xffffffff)};
}

}  // namespace gabbro::impl::ilu
