// The row swaps of a list of pivots.
#pragma once

#include <gabbro/impl/core/columns.hpp>
#include <gabbro/impl/core/workers.hpp>
#include <gabbro/impl/dense/lu/pivot.hpp>
#include <gabbro/impl/dense/lu/tuning.hpp>
#include <gabbro/impl/host/threads.hpp>

namespace gabbro::impl {

enum class SwapOrder { Forward, Backward };

/// A factorization's pivots name rows. A caller's need not: see pivot_range.hpp.
enum class PivotsFrom { Factorization, Caller };

/// Swaps as pairs of rows, in the order in which they are made.
struct RowSwaps {
  Vector<const int> pivots;
  Columns steps;
  SwapOrder order;

  struct Pair {
    int row;
    int other;
  };

  [[nodiscard]] KOKKOS_FUNCTION int count() const { return steps.width(); }

  KOKKOS_FORCEINLINE_FUNCTION Pair operator[](int s) const {
    const int row = order == SwapOrder::Forward ? steps.begin + s : steps.end - 1 - s;
    return {row, pivots[row]};
  }
};

struct alignas(8) RowMove {
  int from;
  int to;

  [[nodiscard]] KOKKOS_FUNCTION bool is_idle() const { return from == to; }
};

/// One swap may depend on the last, and a GPU would wait for memory at each. So a round of swaps
/// becomes twice as many moves that are all made at once.
inline constexpr int moves_in_round = 2 * tuning::swap_round;

/// A team for each round of each member follows the rows that it touches back to where they start.
template <class Exec>
struct TraceSwaps {
  static constexpr TeamShape shape{tuning::swap_round};

  RowSwaps of_first;
  Index pivots_stride;  // from member to member
  int rounds;
  RowMove* moves;

  KOKKOS_FUNCTION void operator()(const TeamHandle<Exec>& team) const {
    RowSwaps swaps = of_first;
    swaps.pivots.data += team.league_rank() / rounds * pivots_stride;
    const int first = team.league_rank() % rounds * tuning::swap_round;
    const int count = smaller(swaps.count() - first, tuning::swap_round);
    auto* const pairs = team_scratch<RowSwaps::Pair>(team, tuning::swap_round);
    RowMove* const round = moves + Index{team.league_rank()} * moves_in_round;
    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, count),
                         [&](int s) { pairs[s] = swaps[first + s]; });
    team.team_barrier();
    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, tuning::swap_round), [&](int s) {
      const RowSwaps::Pair own = pairs[smaller(s, count - 1)];
      round[s] = s < count ? trace(pairs, count, s, own.row) : RowMove{};
      round[tuning::swap_round + s] =
          s < count && own.other != own.row ? trace(pairs, count, s, own.other) : RowMove{};
    });
  }

 private:
  /// The move into a row of swap s. It is idle unless that swap is the last to touch the row.
  KOKKOS_FUNCTION static RowMove trace(const RowSwaps::Pair* pairs, int count, int s, int to) {
    int from = to;
    bool is_last = true;
    for (int k = count - 1; k >= 0; --k) {
      const auto [row, other] = pairs[k];
      is_last = is_last && (k <= s || (row != to && other != to));
      from = from == row ? other : (from == other ? row : from);
    }
    return {is_last ? from : to, to};
  }
};

/// A team takes a few columns through every round, with neighbours on adjacent entries.
template <class Exec, class T>
struct MoveRows {
  static constexpr int workers = moves_in_round;
  static constexpr int width = sizeof(T) > 8 ? 4 : 8;

  Batch<T> a;
  const RowMove* all_moves;
  int rounds;
  int teams_per_member;
  Matrix<const int> unchecked;  // each member's row of pivots, if they are a caller's

  KOKKOS_FUNCTION void operator()(const TeamHandle<Exec>& team) const {
    struct Held {
      T entries[width];
    };
    const Index member = team.league_rank() / teams_per_member;
    const Matrix<T> part = a[member].from(0, Index{team.league_rank() % teams_per_member} * width);
    if (unchecked.cols > 0 && has_stray_pivot(team, member)) return fill_with_nan(team, part);
    const RowMove* const moves = all_moves + member * rounds * moves_in_round;
    const bool down_columns = part.column_major();
    Workers<Exec, workers, Held> holders(team);
    for (int r = 0; r < rounds; ++r) {
      const auto each_move = [&](auto visit) {
        holders.each([&](int worker, Held& own) {
          GABBRO_UNROLL
          for (int h = 0; h < width; ++h) {
            const unsigned task = h * workers + worker;
            const unsigned j = down_columns ? task / moves_in_round : task % width;
            const RowMove move = moves[Index{r} * moves_in_round +
                                       (down_columns ? task % moves_in_round : task / width)];
            if (j < part.cols && !move.is_idle()) visit(own.entries[h], move, j);
          }
        });
        team.team_barrier();
      };
      each_move([&](T& entry, RowMove move, Index j) { entry = part(move.from, j); });
      each_move([&](T& entry, RowMove move, Index j) { part(move.to, j) = entry; });
    }
  }

 private:
  [[nodiscard]] KOKKOS_FUNCTION bool has_stray_pivot(const TeamHandle<Exec>& team,
                                                     Index member) const {
    int strays = 0;
    Kokkos::parallel_reduce(
        Kokkos::TeamThreadRange(team, unchecked.cols),
        [&](Index step, int& count) {
          if (!names_a_row(unchecked(member, step), static_cast<int>(a.first.rows))) ++count;
        },
        strays);
    return strays > 0;
  }

  KOKKOS_FUNCTION static void fill_with_nan(const TeamHandle<Exec>& team, const Matrix<T>& part) {
    const Index cols = smaller(part.cols, width);
    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, part.rows), [&](Index i) {
      for (Index j = 0; j < cols; ++j) part(i, j) = not_a_number<T>();
    });
  }
};

/// A CPU's thread makes every swap in a few columns, which then stay in cache.
template <class T>
void swap_rows_alone(Matrix<T> a, RowSwaps swaps) {
  const Index width = a.column_major() ? tuning::swap_columns_cpu : a.cols;
  host::for_each_piece({0, a.cols}, width, [&](host::Range columns) {
    for (int s = 0; s < swaps.count(); ++s) {
      const auto [row, other] = swaps[s];
      if (row == other) continue;
      for (Index j = columns.begin; j < columns.end; ++j) std::swap(a(row, j), a(other, j));
    }
  });
}

/// Threads share the columns.
template <class Exec, class T>
void swap_rows_on_host(const Exec& exec, Matrix<T> a, RowSwaps swaps) {
  const double entries = 4.0 * swaps.count() * static_cast<double>(a.cols);
  const int threads = host::threads_worth<T>(exec.concurrency(), 0, entries);
  host::on_threads(exec, "gabbro::swap_rows", threads, [a, swaps, threads](int thread) {
    const host::Range own = host::share_of(a.cols, tuning::swap_columns_cpu, thread, threads);
    swap_rows_alone(a.block(0, own.begin, a.rows, own.size()), swaps);
  });
}

/// Swaps row j of each member with row pivots(member, j), for each j of `steps`. On a CPU, all must
/// name rows.
template <class Exec, class T>
void swap_rows(const Exec& exec, Batch<T> a, Matrix<const int> pivots, Columns steps,
               PivotsFrom from = PivotsFrom::Factorization, SwapOrder order = SwapOrder::Forward) {
  if (a.first.empty() || steps.width() == 0) return;
  const auto swaps = [&](Index member) {
    return RowSwaps{pivots.transposed().column(member), steps, order};
  };
  if constexpr (!is_gpu<Exec>) {
    if (uses_simd<Exec>()) {
      for (Index member = 0; member < a.count; ++member) {
        swap_rows_on_host(exec, a[member], swaps(member));
      }
      return;
    }
  }
  const int rounds = divide_up(steps.width(), tuning::swap_round);
  Workspace workspace(exec);
  auto* const moves =
      workspace.template get<RowMove>(Slot::Moves, a.count * rounds * moves_in_round);
  Kokkos::parallel_for("gabbro::trace_swaps",
                       team_policy(exec, a.count * rounds, TraceSwaps<Exec>::shape,
                                   scratch_bytes<RowSwaps::Pair>(tuning::swap_round)),
                       TraceSwaps<Exec>{swaps(0), pivots.row_stride, rounds, moves});
  using Kernel = MoveRows<Exec, T>;
  const auto teams = static_cast<int>(divide_up(a.first.cols, Kernel::width));
  const auto unchecked =
      pivots.block(0, steps.begin, a.count, from == PivotsFrom::Caller ? steps.width() : 0);
  Kokkos::parallel_for(
      "gabbro::move_rows",
      team_policy<RegistersFor<Kernel::workers>>(exec, a.count * teams, {Kernel::workers}),
      Kernel{a, moves, rounds, teams, unchecked});
}

template <class Exec, class T>
void swap_rows(const Exec& exec, Matrix<T> a, Vector<const int> pivots, Columns steps,
               PivotsFrom from = PivotsFrom::Factorization) {
  swap_rows(exec, batch_of_one(a), as_column(pivots).transposed(), steps, from);
}

}  // namespace gabbro::impl
