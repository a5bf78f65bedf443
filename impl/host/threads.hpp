// How work is shared among threads. Shares that affect a result depend only on sizes and on the
// number of threads, so results repeat bit for bit.
#pragma once

#include <gabbro/impl/core/policy.hpp>
#include <gabbro/impl/core/product.hpp>
#include <gabbro/impl/core/workspace.hpp>
#include <gabbro/impl/host/entries.hpp>
#include <gabbro/impl/host/tuning.hpp>

#include <algorithm>
#include <atomic>

namespace gabbro::impl::host {

struct Range {
  Index begin;
  Index end;

  [[nodiscard]] Index size() const { return end - begin; }
};

/// Calls `visit` on the pieces of `whole`, which all but the last have `size` indices.
template <class Visit>
void for_each_piece(Range whole, Index size, const Visit& visit) {
  for (Index i = whole.begin; i < whole.end; i += size)
    visit(Range{i, smaller(i + size, whole.end)});
}

/// One of `shares` ranges of [0, size) that weigh about the same and start at multiples of `grain`.
/// `weight(i)` is that of [0, i).
template <class Weight>
Range share_of(Index size, Index grain, Index share, Index shares, const Weight& weight) {
  const auto boundary = [&](Index before) {
    if (before == 0 || before == shares) return before == 0 ? Index{0} : size;
    const Index wanted = weight(size) / shares * before + weight(size) % shares * before / shares;
    Range grains{0, divide_up(size, grain)};
    while (grains.size() > 0) {
      const Index middle = grains.begin + grains.size() / 2;
      const bool short_of = weight(smaller(middle * grain + grain / 2, size)) < wanted;
      grains = short_of ? Range{middle + 1, grains.end} : Range{grains.begin, middle};
    }
    return smaller(grains.begin * grain, size);
  };
  return {boundary(share), boundary(share + 1)};
}

inline Range share_of(Index size, Index grain, Index share, Index shares) {
  return share_of(size, grain, share, shares, [](Index i) { return i; });
}

/// The entries of a triangle that are in its leading rows x cols block.
inline Index triangle_entries(Uplo uplo, Index rows, Index cols) {
  const Index side = smaller(rows, cols);
  return side * (uplo == Uplo::Lower ? rows : cols) - side * (side - 1) / 2;
}

/// How many threads are worth waking for so many multiply-adds and entries read or written.
template <class T>
int threads_worth(int available, double multiply_adds, double entries) {
  const double work = multiply_adds * (is_complex<T> ? 2 : 1) + entries * tuning::host_entry_cost;
  const double threads = work * sizeof(T) / sizeof(double) / tuning::host_thread_work;
  return static_cast<int>(std::clamp<double>(threads, 1, available));
}

/// GCC drops the calls of a function that does nothing but prefetch, unless it has such a fence.
inline void prefetch(const void* address) {
  __builtin_prefetch(address);
  std::atomic_signal_fence(std::memory_order_acquire);
}

/// That of one member, counted in multiply-adds.
template <class T>
double work_of(const Product<T>& product) {
  const auto rows = static_cast<double>(product.c.first.rows);
  const auto cols = static_cast<double>(product.c.first.cols);
  const auto depth = static_cast<double>(product.depth());
  const bool half = product.triangular() && !product.adds_mirror;
  const double entries = (rows + cols) * depth + rows * cols;
  return rows * cols * depth / (half ? 2 : 1) +
         entries * tuning::host_entry_cost / (is_complex<T> ? 2 : 1);
}

template <class Exec, class Task>
void on_threads(const Exec& exec, const char* label, int tasks, const Task& task) {
  if (tasks == 1) return task(0);
  Kokkos::parallel_for(label, Kokkos::RangePolicy<Exec>(exec, 0, tasks, Kokkos::ChunkSize(1)),
                       task);
}

/// visit(i, thread) for each i below `count`, whose result must not depend on the thread. Threads
/// draw a handful at a time, in order, as they become free.
template <class Exec, class Visit>
void in_handfuls(const Exec& exec, const char* label, int threads, Index count, Index handful,
                 const Visit& visit) {
  std::atomic<Index> next = 0;
  on_threads(exec, label, threads, [&](int thread) {
    for (Index first = 0; (first = next.fetch_add(handful)) < count;) {
      for (Index i = first; i < smaller(first + handful, count); ++i) visit(i, thread);
    }
  });
}

}  // namespace gabbro::impl::host
