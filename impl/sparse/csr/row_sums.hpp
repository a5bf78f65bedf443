// A sum over each row of a sparse matrix, whatever the rows' lengths, in an order that repeats.
//
// A Job has a Value, load(entry), term(loaded) and store(row, sum), and may have prefetch(entry). A
// GPU's team computes a tile of terms in the order of memory, into scratch, and only then adds them
// up by rows.
//
// If the pattern was never checked, the Job also has `nonzeros`, mend(loaded entries) and
// invalid(). No entry past those is then loaded, and a row whose offsets are wrong gets NaN. All
// rows do if the last offset is, as when they count from 1.
#pragma once

#include <gabbro/impl/core/workers.hpp>
#include <gabbro/impl/core/workspace.hpp>
#include <gabbro/impl/sparse/csr/row_plan.hpp>
#include <gabbro/impl/sparse/csr/row_segments.hpp>

namespace gabbro::impl {

template <class Exec, class Job>
class SumRows {
 public:
  using T = typename Job::Value;

  /// Sums the segments, without waiting. The result is a kernel for `policy`, which must be
  /// launched while `workspace` is held.
  SumRows(const Exec& exec, Workspace<Exec>& workspace, const RowPlan<Exec>& plan, const Job& job)
      : plan_(plan), job_(job) {
    if (plan.segments == 0) return;
    using Kernel = SumSegments<Exec, Job>;
    segments_ = workspace.template get<SegmentSum<T>>(Slot::RowSegments, tuning::row_segments);
    Kokkos::parallel_for("gabbro::sum_segments", team_policy(exec, plan.segments, Kernel::shape),
                         Kernel{plan, job, segments_});
  }

  [[nodiscard]] auto policy(const Exec& exec) const {
    return team_policy<RegistersFor<stages_entries ? 640 : 1024>>(
        exec, plan_.teams(), {workers}, plan_.tiled ? scratch_bytes<Staged>(slot(tile)) : 0);
  }

  KOKKOS_FUNCTION void operator()(const TeamHandle<Exec>& team) const {
    run(team, [](Index /*row*/, T /*sum*/) {});
  }

  /// The thread that has stored a row's sum calls then(row, sum).
  template <class Then>
  KOKKOS_FORCEINLINE_FUNCTION void run(const TeamHandle<Exec>& team, Then then) const {
    const Index first = Index{team.league_rank()} * plan_.team_rows;
    const Index past = smaller(first + plan_.team_rows, plan_.rows);
    const Index last = Unchecked<Job> ? plan_.row_map[plan_.rows] : 0;  // not waited for yet
    const auto finish = [&](Index row, T sum) {
      if (last != within_entries(last, job_)) sum = invalid();
      job_.store(row, sum);
      then(row, sum);
    };
    if (is_gpu<Exec> || plan_.tiled) {
      sum_in_rounds(team, first, past, finish);
    } else {
      for (Index row = first; row < past; ++row) finish(row, walk(row));
    }
  }

 private:
  static constexpr int workers = RowPlan<Exec>::workers;
  /// Terms for several vectors are larger than their entries, so those wait in scratch instead.
  using Entry = decltype(std::declval<Job>().load(0));
  static constexpr bool stages_entries = requires { T::size; };
  using Staged = std::conditional_t<stages_entries, Entry, T>;
  /// Terms that a worker loads before it stores any. A GPU needs them in flight to fill its bus.
  static constexpr int batch = sizeof(Staged) > (stages_entries ? 16 : 8) ? 4 : 8;
  static constexpr int tile = workers * batch;

  /// A worker's row, as a range of entries, and its sum so far.
  struct Share {
    Index begin;
    Index end;
    T sum;
  };
  using Shares = Workers<Exec, workers, Share>;

  KOKKOS_FUNCTION static T invalid() {
    if constexpr (Unchecked<Job>) {
      return Job::invalid();
    } else {
      return 0;
    }
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION T as_term(const Staged& staged) const {
    if constexpr (stages_entries) {
      return job_.term(staged);
    } else {
      return staged;
    }
  }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Staged as_staged(const Entry& entry) const {
    if constexpr (stages_entries) {
      return entry;
    } else {
      return job_.term(entry);
    }
  }

  /// The gaps spread rows of even length over all banks.
  KOKKOS_FUNCTION static constexpr int slot(int term) { return term + (term >> 5); }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION T walk(Index row) const {
    Share share = share_of(row, row + 1);
    if (!is_within(share, offset(row), offset(row + 1))) return invalid();
    for (Index k = share.begin; k < share.end; ++k) share.sum += term_of(job_, k);
    return share.sum;
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Index offset(Index row) const {
    return within_entries(plan_.row_map[row], job_);
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Share share_of(Index row, Index past) const {
    return {plan_.row_map[row], plan_.row_map[past], T(0)};
  }

  /// A GPU asks this last, as it would otherwise wait for the offsets before it loads the entries.
  KOKKOS_FORCEINLINE_FUNCTION static bool is_within(const Share& share, Index begin, Index end) {
    return !Unchecked<Job> ||
           (begin <= share.begin && share.begin <= share.end && share.end <= end);
  }

  template <class Finish>
  KOKKOS_FORCEINLINE_FUNCTION void sum_in_rounds(const TeamHandle<Exec>& team, Index first,
                                                 Index past, Finish finish) const {
    auto* const terms = team_scratch<Staged>(team, slot(tile));
    const auto own = [&](Index row) { return smaller(row, past); };
    const int step = plan_.round_rows();
    Shares shares(team);
    Index begin = offset(first);
    Index end = offset(own(first + step));
    for (; first < past; first += step) {
      const Index next_end = plan_.row_map[own(first + step + step)];  // early, to hide its latency
      shares.each([&](int worker, Share& share) {
        const Index row = first + (worker >> plan_.lane_bits);
        share = share_of(own(row), own(row + 1));
      });
      add_entries(team, shares, terms, begin, end, next_end);
      if (plan_.lane_bits > 0) join_lanes(team, shares, reinterpret_cast<T*>(terms));
      shares.each([&](int worker, const Share& share) {
        const Index row = first + (worker >> plan_.lane_bits);
        if (lane_of(worker) != 0 || row >= past) return;
        finish(row, is_within(share, begin, end) ? share.sum : invalid());
      });
      begin = end;
      end = within_entries(next_end, job_);
    }
  }

  /// Among long rows, tiles stop at the end of each segment, as the next may be summed already.
  KOKKOS_FORCEINLINE_FUNCTION void add_entries(const TeamHandle<Exec>& team, Shares& shares,
                                               Staged* terms, Index begin, Index end,
                                               Index next_end) const {
    const bool long_rows = plan_.segments > 0 && end - begin >= plan_.segment;
    while (begin < end) {
      Index stop = smaller(begin + tile, end);
      if (long_rows) {
        const auto segment = static_cast<int>(begin / plan_.segment);
        if (segment < plan_.segments && segments_[segment].run_end > 0) {
          begin = add_segments(shares, segment);
          continue;
        }
        stop = smaller(stop, (segment + 1) * plan_.segment);
      }
      add_tile(team, shares, terms, begin, static_cast<int>(stop - begin), next_end);
      begin = stop;
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void add_tile(const TeamHandle<Exec>& team, Shares& shares,
                                            Staged* terms, Index begin, int count,
                                            Index next_end) const {
    shares.each([&](int worker, Share& /*share*/) {
      // Past the tile's end, terms come from zeros, and are never added.
      Entry loaded[batch] = {};
      GABBRO_UNROLL
      for (int b = 0; b < batch; ++b) {
        if (b * workers + worker < count)
          loaded[b] = job_.load(begin + worker + Index{b} * workers);
      }
      if constexpr (Unchecked<Job>) job_.mend(loaded);
      if constexpr (requires { job_.prefetch(0); }) {
        // The next tile keeps the bus busy while this one is summed.
        const Index ahead = begin + count + Index{worker} * batch;
        if (ahead < within_entries(next_end, job_)) job_.prefetch(ahead);
      }
      transfer_group<batch>(
          0, batch, [&](int b) { return as_staged(loaded[b]); },
          [&](int b, Staged term) { terms[b * slot(workers) + slot(worker)] = term; });
    });
    team.team_barrier();
    shares.each([&](int worker, Share& share) {
      const auto place = [&](Index entry) {
        return static_cast<int>(smaller(larger(entry - begin, 0), count));
      };
      share.sum += lane_sum(worker, place(share.begin), place(share.end),
                            [&](int k) { return as_term(terms[slot(k)]); });
    });
    team.team_barrier();
  }

  /// Gives a run of segments to their row, and returns the entry after them.
  KOKKOS_FORCEINLINE_FUNCTION Index add_segments(Shares& shares, int first) const {
    const Index begin = first * plan_.segment;
    const int past = segments_[first].run_end;
    shares.each([&](int worker, Share& share) {
      if (begin < share.begin || begin >= share.end) return;
      share.sum += lane_sum(worker, first, past, [&](int s) { return segments_[s].sum; });
    });
    return past * plan_.segment;
  }

  KOKKOS_FORCEINLINE_FUNCTION void join_lanes(const TeamHandle<Exec>& team, Shares& shares,
                                              T* sums) const {
    shares.each([&](int worker, const Share& share) { sums[slot(worker)] = share.sum; });
    team.team_barrier();
    shares.each([&](int worker, Share& share) {
      if (lane_of(worker) != 0) return;
      for (int lane = 1; lane < plan_.lanes(); ++lane) share.sum += sums[slot(worker + lane)];
    });
    team.team_barrier();
  }

  /// A worker's part of the sum of read(k) from `first` up to `past`. A counted loop is unrolled.
  template <class Read>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION T lane_sum(int worker, int first, int past,
                                                       Read read) const {
    first += lane_of(worker);
    const int count = (past - first + plan_.lanes() - 1) >> plan_.lane_bits;
    T sum = 0;
    for (int k = 0; k < count; ++k) sum += read(first + (k << plan_.lane_bits));
    return sum;
  }

  [[nodiscard]] KOKKOS_FUNCTION int lane_of(int worker) const {
    return worker & (plan_.lanes() - 1);
  }

  RowPlan<Exec> plan_;
  Job job_;
  SegmentSum<T>* segments_ = nullptr;
};

/// Does not wait.
template <class Exec, class Job>
void sum_rows(const Exec& exec, const char* label, const RowPlan<Exec>& plan, const Job& job) {
  if (plan.rows == 0) return;
  Workspace workspace(exec);
  const SumRows<Exec, Job> kernel(exec, workspace, plan, job);
  Kokkos::parallel_for(label, kernel.policy(exec), kernel);
}

}  // namespace gabbro::impl
