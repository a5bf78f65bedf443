// The fill of rows with many or long sources: a team marks their columns in a bitmap.
#pragma once

#include <gabbro/impl/sparse/ilu/symbolic/fill_round.hpp>

namespace gabbro::impl::ilu {

/// A set of columns. A summary has a bit for each of 64 windows, so that reading the set back takes
/// time for what it holds, and hardly any for the gaps.
struct ColumnSet {
  static constexpr int summary_width = window_width * window_width;

  Window* summaries;
  Window* windows;

  KOKKOS_FUNCTION static int words(int columns) {
    return divide_up(columns, summary_width) + divide_up(columns, window_width);
  }
  KOKKOS_FUNCTION ColumnSet(Window* memory, int columns)
      : summaries(memory), windows(memory + divide_up(columns, summary_width)) {}

  KOKKOS_FUNCTION void insert(unsigned column) const {
    if (set_bit(windows, column)) set_bit(summaries, column / window_width);
  }

  /// Calls visit(window, start) for those that a summary names.
  template <class Visit>
  KOKKOS_FUNCTION void for_each_window(int summary, Visit visit) const {
    for_each_bit(summaries[summary], summary * window_width,
                 [&](int w) { visit(windows[w], w * window_width); });
  }

  KOKKOS_FUNCTION void clear(int summary) const {
    for_each_window(summary, [](Window& window, int /*start*/) { window = 0; });
    summaries[summary] = 0;
  }

 private:
  /// Whether it is the first of its word. Most are set already, which a mere load shows.
  KOKKOS_FUNCTION static bool set_bit(Window* words, unsigned index) {
    Window* const word = words + index / window_width;
    const Window bit = Window{1} << index % window_width;
    return (Kokkos::atomic_load(word) & bit) == 0 && Kokkos::atomic_fetch_or(word, bit) == 0;
  }
};

/// Counts some heavy rows or, once the round has columns, writes them. Each team has a ColumnSet,
/// which it finds and leaves empty.
template <class Exec>
struct MarkHeavyRows {
  FillRound round;
  const int* rows;
  int count;
  Window* sets;

  KOKKOS_FUNCTION void operator()(const TeamHandle<Exec>& team) const {
    const int n = round.known.cols;
    const ColumnSet set(sets + Index{team.league_rank()} * ColumnSet::words(n), n);
    for (Index task = team.league_rank(); task < count; task += team.league_size()) {
      const int i = rows[task];
      const int first_column = round.known.columns[round.known.row_map[i]];
      const int last_column = mark(team, i, set);
      team.team_barrier();
      drain(team, i, set, first_column / ColumnSet::summary_width,
            last_column / ColumnSet::summary_width);
      team.team_barrier();
    }
  }

  /// Returns the last column of any source.
  [[nodiscard]] KOKKOS_FUNCTION int mark(const TeamHandle<Exec>& team, int i, ColumnSet set) const {
    constexpr int lanes = is_gpu<Exec> ? tuning::fill_source_lanes : 1;
    const Index first_via = round.known.row_map[i];
    const Index sources = round.diagonals[i] - first_via + 1;
    int last_column = 0;
    Kokkos::parallel_reduce(
        Kokkos::TeamThreadRange(team, sources * lanes),
        [&](Index task, int& last) {
          const Index via = first_via + task / lanes;
          const Source source = round.source(i, via);
          const Index end = source.first + source.length;
          for (Index entry = source.first + task % lanes; entry < end; entry += lanes) {
            if (round.admits(via, entry)) set.insert(round.known.columns[entry]);
          }
          last = larger(last, round.known.columns[end - 1]);
        },
        Kokkos::Max<int>(last_column));
    return last_column;
  }

  KOKKOS_FUNCTION void drain(const TeamHandle<Exec>& team, int i, ColumnSet set, int first_summary,
                             int last_summary) const {
    const auto scan_summary = [&](int offset, int& place, bool final) {
      const int summary = first_summary + offset;
      if (set.summaries[summary] == 0) return;
      if (final && round.columns != nullptr) {
        RowWriter writer(round, i, place, summary * ColumnSet::summary_width);
        set.for_each_window(summary,
                            [&](Window window, int start) { writer.write(window, start); });
      }
      set.for_each_window(summary, [&](Window window, int) { place += count_bits(window); });
      if (final) set.clear(summary);
    };
    int length = 0;
    Kokkos::parallel_scan(Kokkos::TeamThreadRange(team, last_summary - first_summary + 1),
                          scan_summary, length);
    Kokkos::single(Kokkos::PerTeam(team), [&] { round.counts[i].length = length; });
  }
};

}  // namespace gabbro::impl::ilu
