// How a CPU's threads share rows that wait for one another. An order by levels would miss the
// caches at every row, so the unit is a chunk of adjacent rows, which one thread takes as they are
// stored. Chunks are drawn by ticket, in the order in which they can start, and each waits only for
// those that it needs (Park, Smelyanskiy, Sundaram and Dubey, ISC 2014).
#pragma once

#include <gabbro/impl/core/signals.hpp>
#include <gabbro/impl/host/threads.hpp>
#include <gabbro/impl/sparse/triangular/layout.hpp>

#include <exception>
#include <numeric>
#include <vector>

namespace gabbro::impl::ilu {

/// Steps count a triangle's rows in the order of its solve: those of U from the last.
class ChunkSchedule {
 public:
  /// For one thread.
  ChunkSchedule() = default;

  /// `room` has a place for each row.
  static ChunkSchedule of(const Layout& layout, Uplo uplo, int threads, int* room) {
    const int length = std::clamp(tuning::ilu_rows_at_once / threads, tuning::ilu_least_chunk,
                                  tuning::ilu_most_chunk);
    ChunkSchedule schedule(layout, uplo, threads, length, room);
    if (schedule.speedup_ < tuning::ilu_least_speedup) return {};
    return schedule;
  }

  [[nodiscard]] bool keeps_busy(int threads) const {
    return speedup_ > 1 && speedup_ >= tuning::ilu_good_efficiency * threads;
  }
  [[nodiscard]] std::size_t bytes() const {
    return chunks_.size() * sizeof(Chunk) + (needs_.size() + order_.size()) * sizeof(int);
  }

  /// Calls visit(steps, thread) on each chunk, after those that it needs. Before it waits for
  /// those, a thread calls prefetch(steps).
  template <class Exec, class Prefetch, class Visit>
  void run(const char* label, const Exec& exec, int rows, const Prefetch& prefetch,
           const Visit& visit) const {
    if (chunks_.empty()) {
      return host::for_each_piece({0, rows}, tuning::ilu_least_chunk,
                                  [&](host::Range steps) { visit(steps, 0); });
    }
    const auto count = static_cast<int>(chunks_.size());
    Workspace workspace(exec);
    int* const done = workspace.template get<int>(Slot::IluChunks, count + 1);
    std::fill_n(done, count + 1, blank);
    const int threads = smaller(static_cast<int>(4 * speedup_), exec.concurrency());
    host::on_threads(exec, label, threads, [&](int thread) {
      for (int ticket = 0; (ticket = next_number(done + count)) < count;) {
        const Chunk& chunk = chunks_[order_[ticket]];
        prefetch(host::Range{chunk.first, chunk.end});
        for (int need = chunk.first_need; need < chunk.end_need; ++need) wait(done + needs_[need]);
        Kokkos::memory_fence();
        visit(host::Range{chunk.first, chunk.end}, thread);
        Kokkos::memory_fence();
        post(done + order_[ticket], 0);
      }
    });
  }

 private:
  struct Chunk {
    int first;
    int end;
    int first_need;
    int end_need;
    Index start = 0;  // at the earliest, counted in entries
    Index work = tuning::ilu_chunk_cost;
    int last_needed_by = -1;
  };

  /// A chunk also ends before a row that needs none just before it, such as the first of a
  /// mesh's plane. Those of neighbouring planes then line up.
  ChunkSchedule(const Layout& layout, Uplo uplo, int threads, int length, int* chunk_of) {
    Index work = 0;
    bool last_was_free = false;
    for (int step = 0; step < layout.rows; ++step) {
      const int i = uplo == Uplo::Lower ? step : layout.rows - 1 - step;
      const HalfRow half = layout.row(i).half(uplo);
      const int nearest = half.length > 0 ? layout.columns[half.nearest] : padding_column;
      const bool is_free =
          nearest == padding_column || std::abs(i - nearest) >= tuning::ilu_least_chunk;
      const bool follows = std::exchange(last_was_free, is_free);
      const int needs = static_cast<int>(needs_.size());
      if (step == 0 || (is_free && !follows) || step - chunks_.back().first == length) {
        chunks_.push_back({step, step, needs, needs});
      }
      if (chunks_.size() + needs_.size() > std::size_t(layout.rows / tuning::ilu_rows_per_need)) {
        return;
      }
      const int own = chunk_of[i] = static_cast<int>(chunks_.size()) - 1;
      for (int e = 0, last = own; e < half.length; ++e) {
        const int k = layout.columns[half.slot(e)];
        if (k != padding_column && chunk_of[k] != last) add_need(last = chunk_of[k]);
      }
      chunks_.back().end = step + 1;
      chunks_.back().work += half.length + tuning::ilu_row_cost;
      work += half.length + tuning::ilu_row_cost;
    }

    Index time =
        divide_up(work + static_cast<Index>(chunks_.size()) * tuning::ilu_chunk_cost, threads);
    for (const Chunk& chunk : chunks_) time = larger(time, chunk.start + chunk.work);
    speedup_ = static_cast<double>(work) / static_cast<double>(time + tuning::ilu_launch_cost);
    order_.resize(chunks_.size());
    std::iota(order_.begin(), order_.end(), 0);
    std::ranges::sort(order_, {},
                      [&](int chunk) { return std::pair(chunks_[chunk].start, chunk); });
  }

  /// The last chunk needs that one, which is earlier.
  void add_need(int index) {
    const int own = static_cast<int>(chunks_.size()) - 1;
    Chunk& needed = chunks_[index];
    if (std::exchange(needed.last_needed_by, own) == own) return;
    needs_.push_back(index);
    ++chunks_[own].end_need;
    chunks_[own].start = larger(chunks_[own].start, needed.start + needed.work);
  }

  /// Most waits are shorter than a call to the system.
  static void wait(const int* flag) {
    for (int spin = 0; spin < tuning::ilu_spins; ++spin) {
      if (has_arrived(peek(flag))) return;
    }
    await(flag);
  }

  std::vector<Chunk> chunks_;
  std::vector<int> needs_;
  std::vector<int> order_;
  double speedup_ = 1;  // as foretold, over one thread
};

/// Those of L and of U, at once. `room` has two places for each row.
template <class Exec>
// NOLINTNEXTLINE(readability-non-const-parameter): the schedules write to it
void schedule_chunks(const Exec& exec, const Layout& layout, ChunkSchedule (&schedules)[2],
                     int* room) {
  if constexpr (!is_gpu<Exec>) {
    const int threads = exec.concurrency();
    std::exception_ptr failures[2];  // as no exception may leave a kernel
    host::on_threads(exec, "gabbro::ilu::schedule_chunks", 2, [&](int half) {
      try {
        schedules[half] = ChunkSchedule::of(layout, half == 0 ? Uplo::Lower : Uplo::Upper, threads,
                                            room + Index{half} * layout.rows);
      } catch (...) {
        failures[half] = std::current_exception();
      }
    });
    for (const std::exception_ptr& failure : failures) {
      if (failure) std::rethrow_exception(failure);
    }
  }
}

}  // namespace gabbro::impl::ilu
