// The fill of rows with a few short sources: one thread merges them.
#pragma once

#include <gabbro/impl/sparse/ilu/symbolic/fill_round.hpp>

#include <climits>

namespace gabbro::impl::ilu {

/// Counts a light row or, once the round has columns, writes it. A heavy row only gets a bound.
struct MergeLightRows {
  FillRound round;

  KOKKOS_FUNCTION void operator()(Index row) const {
    const auto i = static_cast<int>(row);
    const Index first_via = round.known.row_map[i];
    const auto sources = static_cast<int>(round.diagonals[i] - first_via) + 1;
    Cursor cursors[tuning::fill_light_sources];
    Index work = 0;
    auto at_least = static_cast<int>(round.known.row_map[i + 1] - first_via);
    for (int s = 0; s < smaller(sources, tuning::fill_light_sources); ++s) {
      const Source source = round.source(i, first_via + s);
      cursors[s] = cursor_at(source.first, source.length);
      work += source.length;
      // The first round admits a source whole, and it follows the s + 1 entries that lead to it.
      const bool follows = round.known_levels == nullptr && s + 1 < sources;
      if (follows) at_least = larger(at_least, s + 1 + source.length);
    }

    const bool heavy = sources > tuning::fill_light_sources || work > tuning::fill_light_work;
    if (round.columns == nullptr) {
      int length = 0;
      const auto count = [&](Window window, int /*start*/) { length += count_bits(window); };
      if (!heavy) merge(first_via, cursors, sources, count);
      round.counts[i] = {heavy ? at_least : length, heavy};
    } else if (!heavy) {
      RowWriter writer(round, i, 0, 0);
      merge(first_via, cursors, sources,
            [&](Window window, int start) { writer.write(window, start); });
    }
  }

 private:
  static constexpr unsigned exhausted = UINT_MAX;

  struct alignas(16) Cursor {
    Index entry;
    int left;
    unsigned column;
  };

  [[nodiscard]] KOKKOS_FUNCTION Cursor cursor_at(Index entry, int left) const {
    return {entry, left, left > 0 ? round.known.columns[entry] : exhausted};
  }

  /// Takes a window at a time from all sources, as columns tend to come in clusters.
  template <class Take>
  KOKKOS_FORCEINLINE_FUNCTION void merge(Index first_via, Cursor* cursors, int sources,
                                         Take take) const {
    for (unsigned start = round.known.columns[first_via]; start != exhausted;) {
      Window window = 0;
      unsigned next_start = exhausted;
      for (int s = 0; s < sources; ++s) {
        unsigned column = cursors[s].column;
        if (column - start < window_width) {
          Cursor cursor = cursors[s];
          do {
            if (round.admits(first_via + s, cursor.entry)) window |= Window{1} << (column - start);
            cursor = cursor_at(cursor.entry + 1, cursor.left - 1);
            column = cursor.column;
          } while (column - start < window_width);
          cursors[s] = cursor;
        }
        next_start = smaller(next_start, column);
      }
      take(window, static_cast<int>(start));
      start = next_start;
    }
  }
};

}  // namespace gabbro::impl::ilu
