#include <gabbro/impl/dense/lu/batched/batched.hpp>

#include <gabbro/config.hpp>
#include <gabbro/impl/core/disjoint.hpp>
#include <gabbro/impl/core/region.hpp>
#include <gabbro/impl/dense/lu/batched/on_device.hpp>
#include <gabbro/impl/dense/lu/batched/simd.hpp>
#include <gabbro/impl/dense/lu/pivot_range.hpp>
#include <gabbro/impl/dense/lu/tuning.hpp>
#include <gabbro/impl/device/backend.hpp>

namespace gabbro::impl {
namespace {

template <class Exec, class T>
void solve_members(const Exec& exec, const LuSolveJob<T>& job) {
  if constexpr (has_device<Exec>) {
    if (uses_device<Exec>()) return solve_on_device(exec, job);
  }
  run_lu_by_size(exec, job);
}

template <class Exec, class T>
void factor_members_with_simd(const Exec& exec, const LuFactorJob<T>& job) {
  const LuSolveJob<T> solve = job.solving();
  const bool solves = largest_size(solve) > 0;
  host::factor_batch(exec, LuBatch<T>{job.a.batch, job.pivots, job.info, {}},
                     [&](Index member, bool factored) {
                       if (!factored) return job.run(OneThread{}, member);
                       if (solves) solve.run(OneThread{}, member);
                     });
}

template <class Exec, class T>
void factor_members_on_host(const Exec& exec, const LuFactorJob<T>& job) {
  const bool fused = uses_simd<Exec>() && job.b.batch.first.cols <= tuning::lu_fused_sides;
  const LuFactorJob<T> first{job.a, job.pivots, job.info, fused ? job.b : Members<T>{}};
  if (uses_simd<Exec>() && !job.a.ragged && !job.pivots.empty() &&
      largest_size(job) < large_lu_size<Exec>(job)) {
    factor_members_with_simd(exec, first);
  } else {
    run_lu_by_size(exec, first);
  }
  if (!fused) run_lu_by_size(exec, job.solving());
}

/// Chooses the path of getrf and gesv.
template <class Exec, class T>
void factor_members(const Exec& exec, const char* routine, const LuFactorJob<T>& job) {
  if (job.a.count() == 0) return;
  const Region region(routine, kernels_label<Exec>());
  if constexpr (has_device<Exec>) {
    if (uses_device<Exec>()) return factor_on_device(exec, job);
  }
  if constexpr (!is_gpu<Exec>) factor_members_on_host(exec, job);
}

}  // namespace

template <class Exec, class T>
void batched_getrf(const Exec& exec, Members<T> a, Matrix<int> pivots, Vector<int> info) {
  const char* const routine = "batched::getrf";
  require_entry_per_step(routine, Named{"pivots", pivots}, Named{"A", a});
  require_info_per_member(routine, info, a);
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
  require_systems(routine, Named{"LU", lu}, b);
  require_entry_per_step(routine, Named{"pivots", pivots}, Named{"LU", lu});
  require_disjoint(routine, {Named{"B", b}},
                   {Named{"LU", lu}, {Named{"pivots", pivots}, FootprintList(pivots, lu)}});
  require_pivots_in_range(exec, routine, pivots, Named{"LU", lu});
  const Region region(routine, kernels_label<Exec>());
  const auto wide = b.ragged || b.count() < 2 ? std::nullopt : side_by_side(b.batch);
  if (wide && lu.batch.stride == 0 && pivots.row_stride == 0) {
    for (Index i = 0; i < wide->count; ++i) {
      PivotedLu<Exec, T>::getrs(exec, op, lu.batch.first, pivots_of(pivots, 0, lu.batch.first),
                                (*wide)[i]);
    }
    return;
  }
  solve_members(exec, LuSolveJob<T>{op, lu, pivots, {}, b});
}

template <class Exec, class T>
void batched_gesv(const Exec& exec, Members<T> a, Matrix<int> pivots, Members<T> b,
                  Vector<int> info) {
  const char* const routine = "batched::gesv";
  require_systems(routine, Named{"A", a}, b);
  require_entry_per_step(routine, Named{"pivots", pivots}, Named{"A", a});
  require_info_per_member(routine, info, a);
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
