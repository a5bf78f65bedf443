// An order for the rows of a triangle that keeps independent ones together, much as levels would.
//
// It is found backwards, which needs no transpose: a row joins a queue once all rows that need it
// have joined. The order may differ from run to run, but no result depends on it.
#pragma once

#include <gabbro/impl/core/transfer.hpp>
#include <gabbro/impl/sparse/triangular/entries.hpp>
#include <gabbro/impl/sparse/triangular/sync_free.hpp>

namespace gabbro::impl::ilu {

/// All of it starts blank.
struct Queue {
  int* rows;
  int* length;
  int* needed_by;  // for each row, one less than the number that need it and have yet to join

  KOKKOS_FUNCTION void push(int row) const { post(rows + next_number(length), row); }
};

struct CountNeeds {
  Uplo uplo;
  Queue queue;

  KOKKOS_FUNCTION void operator()(Entry entry) const {
    if (uplo == Uplo::Lower ? entry.in_l() : entry.column > entry.row) {
      Kokkos::atomic_add(queue.needed_by + entry.column, 1);
    }
  }
};

struct QueueUnneededRows {
  Queue queue;

  KOKKOS_FUNCTION void operator()(Index row) const {
    if (queue.needed_by[row] == blank) queue.push(static_cast<int>(row));
  }
};

/// Takes a row from the queue, and adds those that it was the last to need, Group at a time.
template <int Group>
struct ReleaseRows {
  using Task = int;
  static constexpr int group = Group;

  Layout layout;
  Uplo uplo;
  Queue queue;

  [[nodiscard]] KOKKOS_FUNCTION static Task start(int position) { return position; }

  [[nodiscard]] KOKKOS_FUNCTION Progress advance(Task position) const {
    const int i = peek(queue.rows + position);
    if (!has_arrived(i)) return Progress::Waiting;
    const HalfRow half = layout.row(i).half(uplo);
    if (half.length > tuning::ilu_slice_width) return Progress::NeedsLanes;
    for (int first = 0; first < half.length; first += group) release(half, first);
    return Progress::Done;
  }

  template <class Team>
  KOKKOS_FUNCTION void finish(const Lanes<Team>& lanes, int position) const {
    const HalfRow half = layout.row(peek(queue.rows + position)).half(uplo);
    lanes.each(0, divide_up(half.length, group),
               [&](Index part) { release(half, static_cast<int>(part) * group); });
  }

 private:
  /// The loads, the counts and the pushes of a group each overlap.
  KOKKOS_FORCEINLINE_FUNCTION void release(HalfRow half, int first) const {
    int rows[group];
    GABBRO_UNROLL
    for (int g = 0; g < group; ++g) {
      rows[g] = first + g < half.length ? layout.columns[half.slot(first + g)] : padding_column;
    }
    int left[group];
    GABBRO_UNROLL
    for (int g = 0; g < group; ++g) {
      left[g] =
          rows[g] == padding_column ? 1 : Kokkos::atomic_fetch_sub(queue.needed_by + rows[g], 1);
    }
    transfer_group<group>(
        0, group, [&](int g) { return left[g] == 0 ? next_number(queue.length) : blank; },
        [&](int g, int position) {
          if (position != blank) post(queue.rows + position, rows[g]);
        });
  }
};

/// Fills `backwards` with the rows, the last to be solved for first. `room` has rows + 2 places.
template <class Exec>
void schedule_rows(const Exec& exec, const Layout& layout, Uplo uplo, int* backwards, int* room) {
  make_blank(exec, backwards, layout.rows);
  make_blank(exec, room, Index{layout.rows} + 2);
  const Queue queue{backwards, room + layout.rows, room};
  for_each_entry("gabbro::ilu::count_needs", exec, layout, CountNeeds{uplo, queue});
  Kokkos::parallel_for("gabbro::ilu::queue_unneeded_rows", range_policy(exec, layout.rows),
                       QueueUnneededRows{queue});
  const auto release = [&](const auto& job) {
    run_sync_free("gabbro::ilu::release_rows", exec, layout.rows, layout.has_long_rows(),
                  queue.length + 1, job);
  };
  if (layout.has_wide_slices()) return release(ReleaseRows<16>{layout, uplo, queue});
  release(ReleaseRows<4>{layout, uplo, queue});
}

/// The rows of L as they are stored, backwards.
struct ListBackwards {
  int rows;
  int* backwards;

  KOKKOS_FUNCTION void operator()(Index i) const { backwards[i] = rows - 1 - static_cast<int>(i); }
};

}  // namespace gabbro::impl::ilu
