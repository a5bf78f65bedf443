#include <gabbro/impl/sparse/ilu/symbolic/structure.hpp>

#include <gabbro/impl/core/workspace.hpp>
#include <gabbro/impl/sparse/csr/fingerprint.hpp>
#include <gabbro/impl/sparse/ilu/symbolic/fill.hpp>
#include <gabbro/impl/sparse/ilu/symbolic/placement.hpp>
#include <gabbro/impl/sparse/ilu/symbolic/plan.hpp>
#include <gabbro/impl/sparse/ilu/symbolic/record_updates.hpp>
#include <gabbro/impl/sparse/ilu/symbolic/regular_pattern.hpp>
#include <gabbro/impl/sparse/triangular/chain/depth.hpp>
#include <gabbro/impl/sparse/triangular/level_schedule.hpp>

#include <cmath>

namespace gabbro::impl::ilu {
namespace {

/// Copies the tables into the layout, a slice's header and lower counts for each task.
struct AdoptTables {
  SliceTables tables;
  Layout layout;
  int* flag_to_clear;

  KOKKOS_FUNCTION void operator()(Index slice) const {
    layout.slices[slice] = tables.slices[slice];
    reinterpret_cast<RowBytes*>(layout.lower_counts)[slice] = tables.lower_counts[slice];
    if (slice == 0) *flag_to_clear = 0;
  }
};

struct DescribePackedRows {
  Pattern a;
  const Index* first_slots;
  Layout layout;

  KOKKOS_FUNCTION void operator()(Index index) const {
    const auto i = static_cast<int>(index);
    const Slice slice = layout.slices[slice_of(i)];
    if (!slice.packed()) return;
    const Index begin = a.row_map[i];
    const auto length = static_cast<int>(a.row_map[i + 1] - begin);
    const int lower = find_column(a.columns, {begin, 1, 0, length - 1}, 0, i);
    const Index diagonal = first_slots[slice_of(i)] + (begin - a.row_map[i - lane_of(i)]) + lower;
    layout.packed_rows[slice.origin + lane_of(i)] = {diagonal, lower, length - lower - 1, i};
  }
};

/// A scan over the packed rows.
struct ListDenseRows {
  Layout layout;
  int* rows;

  KOKKOS_FUNCTION void operator()(Index index, int& count, bool final) const {
    const PackedRow packed = layout.packed_rows[index];
    if (!layout.is_dense(slots_of(packed))) return;
    if (final) rows[count] = packed.row;
    ++count;
  }
};

struct LacksMirrorInL {
  Layout layout;

  KOKKOS_FUNCTION bool operator()(Entry entry) const {
    return entry.column > entry.row && layout.find(entry.column, entry.row) == no_slot;
  }
};

void require_sound(const Pattern& a, const Summary& summary) {
  const std::string row = "row " + std::to_string(summary.flawed_row);
  if (summary.flaw == Flaw::BadRowMap) {
    reject("ParIlu", "A's row_map decreases or is out of range at " + row +
                         ": it must rise from 0 to A's " + std::to_string(a.nonzeros) + " entries");
  }
  if (summary.flaw == Flaw::ColumnOutOfRange) {
    reject("ParIlu", "A is " + shape(a) + ", but " + row + " has a column out of range");
  }
}

}  // namespace

template <class Exec>
void Structure<Exec>::analyse(const Exec& exec, const Pattern& a, const IluOptions& options,
                              std::size_t scalar_bytes, const std::optional<Pattern>& filled) {
  require_square("ParIlu", a);
  const Planner planner(exec, a.rows);
  Plan plan = planner.summarize(a);
  require_sound(a, plan.summary);

  std::optional<RegularPattern<Exec>> sorted;
  if (plan.summary.flaw == Flaw::Irregular) sorted.emplace(exec, a);
  const Pattern& unfilled = sorted ? sorted->pattern() : a;
  const FillBudget budget{slot_bytes(scalar_bytes, sizeof(Updates)),
                          memory_limit(exec, options.max_bytes)};
  const Pattern regular =
      filled ? *filled : fill_pattern(exec, unfilled, options.fill, budget, options.max_updates);

  fingerprint_ = plan.summary.fingerprint;
  entries_ = regular.nonzeros;
  irregular_ = sorted.has_value();
  filled_ = regular.nonzeros > unfilled.nonzeros;
  if (sorted) sorted->copy_order(order_.reserve(exec, a.nonzeros));
  if (differs_from_a()) plan = planner.summarize(regular);
  for (const double padding : tuning::ilu_tight_paddings) {
    if (!fits_memory_limit(regular, plan, irregular_, scalar_bytes))
      plan = planner.plan(regular, padding);
  }

  reserve(exec, a.rows, options.hermitian, plan);
  // The next `confirm` reads this flag, which spares a wait here.
  int* const off_diagonal = updates_off_diagonal_.reserve(exec, 1);
  Kokkos::parallel_for("gabbro::ilu::adopt_tables", range_policy(exec, layout_.slice_count()),
                       AdoptTables{planner.tables(), layout_, off_diagonal});
  if (plan.packed_rows > 0) {
    Kokkos::parallel_for("gabbro::ilu::describe_packed_rows", range_policy(exec, a.rows),
                         DescribePackedRows{regular, planner.tables().first_slots, layout_});
  }
  place_slices(exec, layout_, regular.row_map, regular.columns, layout_.columns, padding_column);
  Kokkos::parallel_for("gabbro::ilu::record_updates", range_policy(exec, a.rows),
                       RecordUpdates<Exec>{layout_, off_diagonal});
  find_dense_rows(exec, plan);
}

template <class Exec>
void Structure<Exec>::find_dense_rows(const Exec& exec, const Plan& plan) {
  // Rows of this length are fewer than its quarter, so they meet in fewer places than A has
  // entries.
  const int least = larger(static_cast<int>(2 * std::sqrt(plan.slots)), tuning::ilu_piece);
  const auto longest =
      static_cast<int>(smaller(Index{plan.summary.lower} + 1 + plan.summary.upper, layout_.rows));
  if (longest < least) return;
  DenseRows& dense = layout_.dense;
  int* const rows = dense_rows_.reserve(exec, plan.slots / least);
  dense = {least, 0, divide_up(longest, tuning::ilu_piece), rows};
  Kokkos::parallel_scan("gabbro::ilu::list_dense_rows", range_policy(exec, layout_.packed_count),
                        ListDenseRows{layout_, rows}, dense.count);
  dense.gathered = dense.count > 0 && !find_entry("gabbro::ilu::check_mirrors", exec, layout_,
                                                  LacksMirrorInL{layout_});
}

template <class Exec>
void Structure<Exec>::schedule(const Exec& exec, int* room) {
  if (scheduled_) return;
  if (!in_chunks_) {
    for (const Uplo uplo : {Uplo::Lower, Uplo::Upper}) {
      chains_[uplo == Uplo::Lower ? 0 : 1] = ilu::is_chain(exec, layout_, uplo, room);
      if (!is_chain(uplo)) schedule_rows(exec, layout_, uplo, backwards(uplo), room);
    }
    if (is_chain(Uplo::Lower)) {
      Kokkos::parallel_for("gabbro::ilu::list_backwards", range_policy(exec, layout_.rows),
                           ListBackwards{layout_.rows, backwards(Uplo::Lower)});
    }
  } else if (exec.concurrency() > 1) {
    schedule_chunks(exec, layout_, chunks_, room);
  }
  scheduled_ = true;
}

template <class Exec>
void Structure<Exec>::reserve(const Exec& exec, int rows, bool hermitian, const Plan& plan) {
  in_chunks_ = uses_simd<Exec>();
  scheduled_ = false;
  chunks_[0] = chunks_[1] = {};
  if (!in_chunks_) backwards_.reserve(exec, 2 * Index{rows});
  layout_ = {rows,
             plan.packed_rows,
             plan.longest_row,
             slices_.reserve(exec, divide_up(rows, slice_rows)),
             packed_rows_.reserve(exec, plan.packed_rows),
             lower_counts_.reserve(exec, divide_up(Index{rows}, slice_rows) * slice_rows),
             columns_.reserve(exec, plan.slots),
             updates_.reserve(exec, plan.slots * static_cast<Index>(update_bytes(plan))),
             plan.slots,
             hermitian,
             plan.widest_span > plan.longest_row};
  longest_half_row_ = larger(plan.summary.lower, plan.summary.upper);
  packed_half_row_ = plan.packed_slots / larger(plan.packed_rows, 1) / 2;
}

template <class Exec>
bool Structure<Exec>::confirm(const Exec& exec, const Pattern& a) {
  if (a.rows != layout_.rows || a.cols != layout_.rows) return false;
  if (a.rows == 0) return true;
  Workspace workspace(exec);
  int* const off_diagonal = workspace.template result<int>();
  const auto sum = FingerprintPattern{a, updates_off_diagonal_.data(), off_diagonal}.run(exec);
  layout_.updates_only_diagonals = *off_diagonal == 0 && layout_.packed_count == 0;
  return sum == fingerprint_;
}

template <class Exec>
std::size_t Structure<Exec>::bytes() const {
  return slices_.bytes() + packed_rows_.bytes() + lower_counts_.bytes() + columns_.bytes() +
         updates_.bytes() + updates_off_diagonal_.bytes() + order_.bytes() + dense_rows_.bytes() +
         backwards_.bytes() + chunks_[0].bytes() + chunks_[1].bytes();
}

#define GABBRO_INSTANTIATE(Exec) template class Structure<Exec>;
GABBRO_FOR_EACH_SPACE(GABBRO_INSTANTIATE)

}  // namespace gabbro::impl::ilu
