// Pivots that a caller gives may name no row. A CPU refuses them. A GPU would have to wait to see
// them, so there, as in a caller's kernel, the swaps fill their matrix with NaN instead.
#pragma once

#include <gabbro/impl/core/member_checks.hpp>
#include <gabbro/impl/dense/lu/pivot.hpp>
#include <gabbro/impl/host/threads.hpp>

namespace gabbro::impl {

/// The first step whose pivot names no row, or their number.
inline Index first_stray_pivot(Vector<const int> pivots, Index rows) {
  Index step = 0;
  while (step < pivots.size && names_a_row(pivots[step], static_cast<int>(rows))) ++step;
  return step;
}

[[noreturn]] inline void reject_pivot(const char* routine, const std::string& indices, int pivot,
                                      const std::string& matrix, Index rows) {
  reject(routine, "pivots(" + indices + ") is " + std::to_string(pivot) + ", but " + matrix +
                      " has " + std::to_string(rows) +
                      " rows: pivots count from 0, so LAPACK's need 1 subtracted");
}

template <class Exec, class T>
void require_pivots_in_range(const char* routine, Vector<const int> pivots,
                             const Named<Matrix<T>>& a) {
  if (is_gpu<Exec>) return;
  const Index step = first_stray_pivot(pivots, a.value.rows);
  if (step == pivots.size) return;
  reject_pivot(routine, std::to_string(step), pivots[step], a.name, a.value.rows);
}

/// Each member has a pivot for each of its columns.
template <class Exec, class T>
void require_pivots_in_range(const Exec& exec, const char* routine, Matrix<const int> pivots,
                             const Named<Members<T>>& a) {
  if constexpr (!is_gpu<Exec>) {
    const Index count = a.value.count();
    const auto of_member = [&](Index member) {
      return pivots.transposed().column(member).segment(0, a.value.on_host(member).cols);
    };
    const int threads =
        host::threads_worth<float>(exec.concurrency(), 0, static_cast<double>(count * pivots.cols));
    Index first_bad = count;
    host::on_threads(exec, "gabbro::check_pivots", threads, [&](int thread) {
      const host::Range own = host::share_of(count, 1, thread, threads);
      for (Index member = own.begin; member < own.end; ++member) {
        const Vector<const int> row = of_member(member);
        if (first_stray_pivot(row, row.size) == row.size) continue;
        Kokkos::atomic_min(&first_bad, member);
        return;
      }
    });
    if (first_bad == count) return;
    const Vector<const int> row = of_member(first_bad);
    const Index step = first_stray_pivot(row, row.size);
    reject_pivot(routine, std::to_string(first_bad) + ", " + std::to_string(step), row[step],
                 member_name(first_bad, a.name), row.size);
  }
}

}  // namespace gabbro::impl
