#pragma once

#include <gabbro/impl/core/signals.hpp>
#include <gabbro/impl/core/transfer.hpp>
#include <gabbro/impl/sparse/triangular/layout.hpp>

namespace gabbro::impl::ilu {

// NOLINTBEGIN(bugprone-implicit-widening-of-multiplication-result): a slice has few slots
/// Merges each interleaved row, once, with the rows that it is eliminated by. Sets a flag if any is
/// updated off its diagonal.
template <class Exec>
struct RecordUpdates {
  Layout layout;
  int* updates_off_diagonal;

  KOKKOS_FUNCTION void operator()(Index index) const {
    const auto i = static_cast<int>(index);
    const Slice slice = layout.slices[slice_of(i)];
    if (slice.packed()) return;
    const Row row = interleaved_row(slice, i);
    const int skipped = layout.skipped_slots(i, row);
    const int* const mine = layout.columns + row.slot(skipped - row.lower);
    const int lower = row.lower - skipped;
    unsigned all_targets = 0;
    for (int t = -skipped; t < lower; ++t) {
      const Updates found = merge(mine, t, layout.hermitian ? lower : t + 1, lower + 1 + row.upper);
      layout.set_updates(row.slot(t - lower), found);
      all_targets |= found.targets;
    }
    if ((all_targets & ~(1U << lower)) == 0) return;
    // A CPU's threads would fight over the line, and a GPU's would wait for the load.
    if (is_gpu<Exec> || load_shared(updates_off_diagonal) == 0)
      store_shared(updates_off_diagonal, 1);
  }

  /// The updates that the entry t makes to those from q on.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Updates merge(const int* mine, int t, int q,
                                                          int span) const {
    const int k = mine[t * slice_rows];
    if (k == padding_column) return {};
    const Slice slice = layout.slices[slice_of(k)];
    if (slice.packed()) return {};
    const int* const theirs = layout.columns + interleaved_row(slice, k).slot(1);
    unsigned sources = 0;
    unsigned targets = 0;
    auto target = static_cast<unsigned>(mine[q * slice_rows]);
    transfer<is_gpu<Exec> ? 4 : 1>(
        0, slice.upper, [&](int p) { return theirs[p * slice_rows]; },
        [&](int p, int column) {
          if (column == padding_column) return;
          const auto source = static_cast<unsigned>(column);
          while (target < source) target = ++q < span ? mine[q * slice_rows] : padding_column;
          if (target != source) return;
          sources |= 1U << p;
          targets |= 1U << q;
        });
    return {sources, targets};
  }
};
// NOLINTEND(bugprone-implicit-widening-of-multiplication-result)

}  // namespace gabbro::impl::ilu
