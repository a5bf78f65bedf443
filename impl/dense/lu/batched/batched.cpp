#include <gabbro/impl/dense/lu/batched/batched.hpp>

#include <gabbro/config.hpp>
#include <gabbro/impl/core/disjoint.hpp>
#include <gabbro/impl/core/region.hpp>
#include <gabbro/impl/dense/lu/batched/launches.hpp>
#include <gabbro/impl/dense/lu/batched/simd.hpp>
#include <gabbro/impl/dense/lu/batched/teams.hpp>
#include <gabbro/impl/dense/lu/lu.hpp>
#include <gabbro/impl/dense/lu/pivot_range.hpp>
#include <gabbro/impl/dense/lu/tuning.hpp>
#include <gabbro/impl/device/backend.hpp>

namespace gabbro::impl {
namespace {

/// The size from which members are so large, and so few, that all of the machine takes each in
/// turn.
template <class Exec, class Job>
Index large_lu_size(const Job& job) {
  constexpr Index least =
      is_gpu<Exec> ? tuning::lu_large_entries_gpu : tuning::lu_large_entries_cpu;
  constexpr Index most = is_gpu<Exec> ? tuning::lu_large_members_gpu : tuning::lu_large_members_cpu;
  if (!job.a.ragged) return least * std::clamp<Index>(job.a.count(), 1, most);
  if (size_bound(job) < least) return least;
  Index with_share[most + 1] = {};  // how many members have so many times the least size
  for (Index member = 0; member < job.a.count(); ++member) {
    ++with_share[smaller(size_of_member(job, member) / least, most)];
  }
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
  const Vector<const int> pivots = pivots_of(job.pivots, member, lu);
  if (job.info.size == 0) return PivotedLu<Exec, T>::getrs(exec, job.op, lu, pivots, b);
  PivotedLu<Exec, T>::solve_unless_singular(exec, job.op, lu, pivots, b, &job.info[member]);
}

/// The path that large members take, if there are any.
template <class Exec, class Job>
const char* batched_lu_path(const Job& job) {
  const bool any = uses_device<Exec>() && largest_size(job, {large_lu_size<Exec>(job)}) >= 0;
  return any ? kernels_label<Exec>() : "portable";
}

/// Small members side by side, and then large ones in turn.
template <class Exec, class Job>
void run_lu_by_size(const Exec& exec, const Job& job) {
  const Index large = large_lu_size<Exec>(job);
  run_small_lu(exec, job, large);
  if (size_bound(job) < large) return;
  for (Index member = 0; member < job.a.count(); ++member) {
    if (size_of_member(job, member) >= large) run_large_lu(exec, job, member);
  }
}

/// Solves for the members that a job has factored, but for the singular ones.
template <class Exec, class T>
void solve_factored_members(const Exec& exec, const LuFactorJob<T>& job) {
  run_lu_by_size(exec, job.solving());
}

template <class Exec, class T>
void factor_members_with_simd(const Exec& exec, const LuFactorJob<T>& job) {
  const LuSolveJob<T> solve = job.solving();
  const bool solves = size_bound(solve) > 0;
  host::factor_batch(exec, LuBatch<T>{job.a.batch, job.pivots, job.info, {}},
                     [&](Index member, bool factored) {
                       if (!factored) return job.run(OneThread{}, member);
                       if (solves) solve.run(OneThread{}, member);
                     });
}

template <class Exec, class T>
void factor_members_portably(const Exec& exec, const LuFactorJob<T>& job) {
  const bool stays_near =  // in a cache or in scratch
      uses_simd<Exec>() || size_bound(job) <= Index{tuning::lu_staged_bytes / sizeof(T)};
  const bool fused = stays_near && job.b.batch.first.cols <= tuning::lu_fused_sides;
  const LuFactorJob<T> first{job.a, job.pivots, job.info, fused ? job.b : Members<T>{}};
  const bool interleaves = uses_simd<Exec>() && !job.a.ragged && !job.pivots.empty() &&
                           size_bound(job) < large_lu_size<Exec>(job);
  if (!interleaves) {
    run_lu_by_size(exec, first);
  } else if constexpr (!is_gpu<Exec>) {
    factor_members_with_simd(exec, first);
  }
  if (!fused) solve_factored_members(exec, job);
}

/// Chooses the path of getrf and gesv.
template <class Exec, class T>
void factor_members(const Exec& exec, const char* routine, const LuFactorJob<T>& job) {
  if (job.a.count() == 0) return;
  if constexpr (has_device<Exec>) {
    if (uses_device<Exec>() && !job.a.ragged && !job.pivots.empty() &&
        size_bound(job) < large_lu_size<Exec>(job)) {
      const LuBatch<T> batch{job.a.batch, job.pivots, job.info, job.b.batch};
      const BatchedLuPlan plan = plan_batched_lu(device_of(exec), batch);
      if (plan.kernel != BatchedLuKernel::Teams) {
        const Region region(routine, kernels_label<Exec>());
        device::factor_batch(exec, plan, batch);
        if (!plan.solves) solve_factored_members(exec, job);
        return;
      }
    }
  }
  const Region region(routine, batched_lu_path<Exec>(job));
  factor_members_portably(exec, job);
}

template <class T, class Int>
void check_batch_pivots(const char* routine, const Named<Members<T>>& a,
                        const Matrix<Int>& pivots) {
  const Batch<T>& batch = a.value.batch;
  if (!a.value.ragged) {
    return require_shape(
        routine,
        pivots.rows == batch.count && pivots.cols == smaller(batch.first.rows, batch.first.cols),
        Named{"pivots", pivots}, Named{a.name, batch}, "pivots must be batch x min(m, n)");
  }
  require_shape(routine, pivots.rows == batch.count, Named{"pivots", pivots}, a,
                "pivots needs a row for each member");
  if (smaller(batch.first.rows, batch.first.cols) <= pivots.cols) return;
  for (Index member = 0; member < batch.count; ++member) {
    const Matrix<T> matrix = a.value.on_host(member);
    if (smaller(matrix.rows, matrix.cols) <= pivots.cols) continue;
    require_shape(routine, false, Named{"pivots", pivots},
                  Named{member_name(member, a.name).c_str(), matrix},
                  "pivots needs at least min(m, n) columns");
  }
}

template <class T>
void check_batch_info(const char* routine, const Members<T>& a, const Vector<int>& info) {
  require_shape(routine, info.size == a.count(), Named{"info", info}, Named{"A", a},
                "info needs an entry for each member");
}

template <class A, class T>
void check_batch_systems(const char* routine, const Named<Members<A>>& a, const Members<T>& b) {
  if (a.value.ragged) {
    return require_shapes(routine, Named{"B", b}, a,
                          "the matrix must be square, and B needs as many rows",
                          [](const Matrix<T>& sides, const Matrix<A>& matrix) {
                            return matrix.rows == matrix.cols && sides.rows == matrix.rows;
                          });
  }
  const Matrix<A> first = a.value.batch.first;
  if (first.rows != first.cols) {
    reject(routine,
           std::string(a.name) + " is " + shape(a.value) + ", but its members must be square");
  }
  require_shape(routine, b.count() == a.value.count() && b.batch.first.rows == first.rows,
                Named{"B", b}, a, "B needs as many members and rows");
}

}  // namespace

template <class Exec, class T>
void batched_getrf(const Exec& exec, Members<T> a, Matrix<int> pivots, Vector<int> info) {
  const char* const routine = "batched::getrf";
  check_batch_pivots(routine, Named{"A", a}, pivots);
  check_batch_info(routine, a, info);
  require_disjoint(
      routine,
      {Named{"A", a}, {Named{"pivots", pivots}, FootprintList(pivots, a)}, Named{"info", info}});
  factor_members(exec, routine, LuFactorJob<T>{a, pivots, info, {}});
}

template <class Exec, class T>
void batched_getrs(const Exec& exec, Op op, Members<const T> lu, Matrix<const int> pivots,
                   Members<T> b) {
  const char* const routine = "batched::getrs";
  require_valid(routine, op);
  check_batch_systems(routine, Named{"LU", lu}, b);
  check_batch_pivots(routine, Named{"LU", lu}, pivots);
  require_disjoint(routine, {Named{"B", b}},
                   {Named{"LU", lu}, {Named{"pivots", pivots}, FootprintList(pivots, lu)}});
  require_pivots_in_range(exec, routine, pivots, Named{"LU", lu});
  const LuSolveJob<T> job{op, lu, pivots, {}, b};
  const Region region(routine, batched_lu_path<Exec>(job));
  run_lu_by_size(exec, job);
}

template <class Exec, class T>
void batched_gesv(const Exec& exec, Members<T> a, Matrix<int> pivots, Members<T> b,
                  Vector<int> info) {
  const char* const routine = "batched::gesv";
  check_batch_systems(routine, Named{"A", a}, b);
  check_batch_pivots(routine, Named{"A", a}, pivots);
  check_batch_info(routine, a, info);
  require_disjoint(routine, {Named{"A", a},
                             {Named{"pivots", pivots}, FootprintList(pivots, a)},
                             Named{"B", b},
                             Named{"info", info}});
  factor_members(exec, routine, LuFactorJob<T>{a, pivots, info, b});
}

#define GABBRO_INSTANTIATE(Exec, T)                                                              \
  template void batched_getrf(const Exec&, Members<T>, Matrix<int>, Vector<int>);                \
  template void batched_getrs(const Exec&, Op, Members<const T>, Matrix<const int>, Members<T>); \
  template void batched_gesv(const Exec&, Members<T>, Matrix<int>, Members<T>, Vector<int>);
GABBRO_FOR_EACH_SPACE_AND_SCALAR(GABBRO_INSTANTIATE)

}  // namespace gabbro::impl
