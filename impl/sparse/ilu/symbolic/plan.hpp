// Which slices are interleaved and which packed, where each starts, and what memory that takes.
#pragma once

#include <gabbro/impl/core/workspace.hpp>
#include <gabbro/impl/sparse/ilu/symbolic/summary.hpp>
#include <gabbro/impl/sparse/triangular/tasks.hpp>

namespace gabbro::impl::ilu {

/// The storage that some slices need.
struct Plan {
  Summary summary;
  Index slots = 0;
  Index packed_slots = 0;
  int packed_rows = 0;
  int longest_row = 0;  // of the interleaved slices
  int widest_span = 0;

  KOKKOS_FUNCTION void join(const Plan& other) {
    summary.join(other.summary);
    slots += other.slots;
    packed_slots += other.packed_slots;
    packed_rows += other.packed_rows;
    longest_row = larger(longest_row, other.longest_row);
    widest_span = larger(widest_span, other.widest_span);
  }
};

/// A scan that places each slice after those before it.
struct PlanSlices {
  using value_type = Plan;
  static constexpr int group = 4;  // slices in a task: a step of the scan costs more than a slice

  Pattern a;
  const Summary* summaries;
  double most_padding;  // slots for each entry, in an interleaved slice
  Slice* slices;
  Index* first_slots;

  KOKKOS_FUNCTION static void init(Plan& plan) { plan = {}; }
  KOKKOS_FUNCTION static void join(Plan& plan, const Plan& other) { plan.join(other); }

  KOKKOS_FUNCTION void operator()(Index task, Plan& before, bool final) const {
    const Index end = smaller((task + 1) * group, divide_up(a.rows, slice_rows));
    for (Index slice = task * group; slice < end; ++slice) place(slice, before, final);
  }

  KOKKOS_FUNCTION void place(Index slice, Plan& before, bool final) const {
    const Summary summary = summaries[slice];
    const Index first = slice * slice_rows;
    const auto rows = static_cast<int>(smaller(a.rows - first, slice_rows));
    const bool valid = summary.flaw != Flaw::BadRowMap;
    const Index entries = valid ? a.row_map[first + rows] - a.row_map[first] : 0;
    const Index span = Index{summary.lower} + 1 + summary.upper;
    const bool interleaved =
        summary.longest <= tuning::ilu_slice_width &&
        static_cast<double>(span * rows) <= most_padding * static_cast<double>(entries);
    if (final) {
      Slice header{before.packed_rows, -1, -1};
      if (interleaved) {
        header = {before.slots + Index{summary.lower} * slice_rows, summary.lower, summary.upper};
      }
      slices[slice] = header;
      first_slots[slice] = before.slots;
    }
    before.join(interleaved ? Plan{summary, span * slice_rows, 0, 0, summary.longest,
                                   static_cast<int>(span)}
                            : Plan{summary, entries, entries, rows, 0, 0});
  }
};

/// The same in one launch, which writes the total where the host can read it.
template <class Exec>
struct PlanFewSlices {
  static constexpr int threads = 256;

  PlanSlices slices;
  Plan* total;

  KOKKOS_FUNCTION void operator()(const TeamHandle<Exec>& team) const {
    const int count = divide_up(slices.a.rows, slice_rows);
    const int share = divide_up(count, team.team_size());
    const int first = team.team_rank() * share;
    const auto place = [&](Plan& before, bool final) {
      for (int slice = first; slice < smaller(first + share, count); ++slice) {
        slices.place(slice, before, final);
      }
    };
    Plan own;
    place(own, false);
    Plan before;
    before.slots = team.team_scan(own.slots);
    before.packed_rows = team.team_scan(own.packed_rows);
    place(before, true);
    team.team_reduce(Join(own));
    if (team.team_rank() == 0) *total = own;
  }
};

inline std::size_t update_bytes(const Plan& plan) {
  if (plan.longest_row == 0) return 0;
  return plan.longest_row <= tuning::ilu_narrow_row ? sizeof(NarrowUpdates) : sizeof(Updates);
}

inline bool fits_memory_limit(const Pattern& a, const Plan& plan, bool irregular,
                              std::size_t scalar_bytes) {
  const std::size_t csr = a.nonzeros * (sizeof(int) + scalar_bytes) + a.rows * sizeof(int);
  const std::size_t per_slot = slot_bytes(scalar_bytes, update_bytes(plan));
  const std::size_t held = plan.slots * per_slot + plan.packed_rows * sizeof(PackedRow) +
                           divide_up(a.rows, slice_rows) * sizeof(Slice) +
                           a.rows * (1 + 2 * sizeof(int)) +
                           (irregular ? a.nonzeros * sizeof(int) : 0);
  return held <= tuning::ilu_memory_factor * csr;
}

/// A byte for each row of a slice.
struct alignas(16) RowBytes {
  std::uint64_t words[slice_rows / 8];
};

/// What the analysis keeps in workspace, for each slice.
struct SliceTables {
  Summary* summaries;
  RowBytes* lower_counts;
  Slice* slices;
  Index* first_slots;
};

/// Summarizes and plans a pattern in workspace, so that a bad one costs nothing that is held.
template <class Exec>
class Planner {
 public:
  Planner(const Exec& exec, int rows)
      : exec_(exec), workspace_(exec), slices_(divide_up(rows, slice_rows)) {
    constexpr Index per_slice = sizeof(RowBytes) + sizeof(Slice) + sizeof(Index);
    tables_.summaries = workspace_.template get<Summary>(Slot::IluPartials, slices_);
    tables_.lower_counts = reinterpret_cast<RowBytes*>(
        workspace_.template get<char>(Slot::IluPlan, per_slice * slices_));
    tables_.slices = reinterpret_cast<Slice*>(tables_.lower_counts + slices_);
    tables_.first_slots = reinterpret_cast<Index*>(tables_.slices + slices_);
  }

  [[nodiscard]] Plan summarize(const Pattern& a) const {
    // Four rows a lane: with one, joining the lanes would cost more than reading short rows.
    Kokkos::parallel_for(
        "gabbro::ilu::summarize", task_policy(exec_, slices_, {16, 8}),
        SummarizeSlices<Exec>{a, tables_.summaries,
                              reinterpret_cast<std::uint8_t*>(tables_.lower_counts)});
    return plan(a, tuning::ilu_padding);
  }

  [[nodiscard]] Plan plan(const Pattern& a, double most_padding) const {
    Plan total;
    if (slices_ == 0) return total;
    const PlanSlices all{a, tables_.summaries, most_padding, tables_.slices, tables_.first_slots};
    if (slices_ <= tuning::ilu_slices_in_team) {
      using Kernel = PlanFewSlices<Exec>;
      Kokkos::parallel_for("gabbro::ilu::plan", team_policy(exec_, 1, {Kernel::threads}),
                           Kernel{all, result_});
      exec_.fence("gabbro::ParIlu: the analysis reads its plan");
      return *result_;
    }
    Kokkos::parallel_scan("gabbro::ilu::plan",
                          range_policy(exec_, divide_up(slices_, PlanSlices::group)), all, total);
    return total;
  }

  [[nodiscard]] const SliceTables& tables() const { return tables_; }

 private:
  const Exec& exec_;
  Workspace<Exec> workspace_;
  int slices_;
  Plan* result_ = workspace_.template result<Plan>();
  SliceTables tables_{};
};

}  // namespace gabbro::impl::ilu
