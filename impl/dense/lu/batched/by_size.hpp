// Any batch: small members side by side, and large ones in turn, by the routines for one matrix.
#pragma once

#include <gabbro/impl/dense/lu/batched/teams.hpp>
#include <gabbro/impl/dense/lu/lu.hpp>
#include <gabbro/impl/dense/lu/solve.hpp>

namespace gabbro::impl {

/// The size from which members are so large, and so few, that all of the machine takes each in
/// turn.
template <class Exec, class Job>
Index large_lu_size(const Job& job) {
  constexpr Index least =
      is_gpu<Exec> ? tuning::lu_large_entries_gpu : tuning::lu_large_entries_cpu;
  constexpr Index most = is_gpu<Exec> ? tuning::lu_large_members_gpu : tuning::lu_large_members_cpu;
  if (!job.a.ragged) return least * std::clamp<Index>(job.a.count(), 1, most);
  Index with_share[most + 1] = {};  // how many members have so many times the least size
  job.sized().for_each_shape([&](const auto& shape, Index members) {
    with_share[smaller(job.size_of(shape) / least, most)] += members;
  });
  // A member is large if it has the least size for each member that is as large.
  Index share = most;
  for (Index members = with_share[most]; share > 1; --share) {
    members += with_share[share - 1];
    if (members > share - 1) break;
  }
  return least * share;
}

template <class Exec, class T>
void run_large_lu(const Exec& exec, const LuFactorJob<T>& job, Index member) {
  const Matrix<T> a = job.a.on_host(member);
  const Matrix<T> b = job.b.on_host(member);
  const Vector<int> pivots = pivots_of(job.pivots, member, a);
  if (b.empty()) return PivotedLu<Exec, T>::factor(exec, "getrf", a, pivots, &job.info[member]);
  PivotedLu<Exec, T>::gesv(exec, a, pivots, b, &job.info[member]);
}

template <class Exec, class T>
void run_large_lu(const Exec& exec, const LuSolveJob<T>& job, Index member) {
  const Matrix<const T> lu = job.a.on_host(member);
  const Matrix<T> b = job.b.on_host(member);
  if (job.finished_rows > 0) {
    return finish_rows_of_u(exec, batch_of_one(b), job.pivots.row_range(member, 1),
                            {0, static_cast<int>(b.rows)}, b.rows, b.cols);
  }
  const Vector<const int> pivots = pivots_of(job.pivots, member, lu);
  if (job.info.size == 0) return PivotedLu<Exec, T>::getrs(exec, job.op, lu, pivots, b);
  PivotedLu<Exec, T>::solve_unless_singular(exec, job.op, lu, pivots, b, &job.info[member]);
}

/// Members of at least the size `large` go in turn.
template <class Exec, class Job>
void run_lu_by_size(const Exec& exec, const Job& job, Index large) {
  run_small_lu(exec, job, large);
  if (largest_size(job) < large) return;
  for (Index member = 0; member < job.a.count(); ++member) {
    if (size_of_member(job, member) >= large) run_large_lu(exec, job, member);
  }
}

template <class Exec, class Job>
void run_lu_by_size(const Exec& exec, const Job& job) {
  run_lu_by_size(exec, job, large_lu_size<Exec>(job));
}

}  // namespace gabbro::impl
