// Small members take a job, and large ones the blocked solve for one matrix or a uniform batch.
#include <gabbro/impl/dense/blas/batched/solve_members.hpp>

#include <gabbro/impl/dense/blas/members/run.hpp>
#include <gabbro/impl/dense/blas/relayout/relayout.hpp>
#include <gabbro/impl/dense/blas/triangular.hpp>

namespace gabbro::impl {
namespace {

template <class Exec, class T>
void solve_in_blocks(const Exec& exec, const SolveSteps<T>& steps, Batch<const T> a, Batch<T> b) {
  for (int index = 0; index < steps.count; ++index) {
    Triangular<T> all = steps.step(index, a.first, b.first);
    all.count = b.count;
    all.l_stride = a.stride;
    all.b_stride = b.stride;
    apply_triangle(exec, "trsm", all);
  }
}

/// Returns false, having done nothing, unless one A serves members that lie like a few matrices.
template <class Exec, class T>
bool solve_with_shared(const Exec& exec, const SolveSteps<T>& steps, Batch<const T> a, Batch<T> b) {
  const bool left = steps.side == Side::Left;
  const auto wide = side_by_side(left ? b : b.transposed());
  if (a.stride != 0 || !wide) return false;
  for (Index i = 0; i < wide->count; ++i) {
    solve_in_blocks(exec, steps, a.members(0, 1), batch_of_one((*wide)[i].transposed_if(!left)));
  }
  return true;
}

/// With an info, X is computed in a copy of B, which returns only for the members that it should.
template <class Exec, class T>
bool solve_uniform_on_device(const Exec& exec, const SolveSteps<T>& steps, Batch<const T> a,
                             Batch<T> b, Vector<const int> info) {
  Relaid<T> sides = Relaid<T>::if_batch_fastest(b, Access::ReadWrite, {.info = info});
  if (info.size > 0) sides.access = Access::ReadWrite;
  const std::array arguments{Relaid<T>::if_batch_fastest(a, Access::Read), sides};
  if (!have_room(arguments)) return false;
  for_each_chunk(exec, Slot::Sides, arguments, [&](Index /*first*/, const auto& chunk) {
    solve_in_blocks(exec, steps, chunk[0].as_const(), chunk[1]);
  });
  return true;
}

template <class Exec, class T>
void solve_class(const Exec& exec, const SolveJob<T>& job, const Selection& some) {
  const auto& [a, b] = job.arguments.members;
  const Vector<const int> info = job.arguments.skipped;
  if (with_column_order(some.rows, [&](auto order) {
        return run_in_scratch(exec, SolveJob<T, decltype(order)::value>{job.arguments, job.steps},
                              some);
      })) {
    return;
  }
  if (job.steps.alpha == T(0)) return run_on_members(exec, job, some);
  if constexpr (has_device<Exec>) {
    if (uses_device<Exec>() && !a.ragged &&
        solve_uniform_on_device(exec, job.steps, a.batch.as_const(), b.batch, info)) {
      return;
    }
  }
  const Matrix<T> most = job.arguments.bounds(some)[1];
  const bool host_sees_info = info.size == 0 || !is_gpu<Exec>;
  if (!host_sees_info || !go_in_turn(exec, some, some.rows * most.rows * most.cols)) {
    return run_on_members(exec, job, some);
  }
  for (Index place = 0; place < some.count; ++place) {
    const Index member = some.on_host(place);
    if (job.arguments.skips(member)) continue;
    solve_in_blocks(exec, job.steps, batch_of_one(a.on_host(member).as_const()),
                    batch_of_one(b.on_host(member)));
  }
}

}  // namespace

template <class Exec, class T>
void solve_with_triangles(const Exec& exec, const SolveSteps<T>& steps, const Members<const T>& a,
                          const Members<T>& b, Vector<const int> info) {
  if (b.count() == 0 || b.batch.first.empty()) return;
  const bool one_matrix =
      !a.ragged && info.size == 0 && (b.count() > 1 || a.batch.first.rows > tuning::long_column);
  if (one_matrix && solve_with_shared(exec, steps, a.batch, b.batch)) return;
  const SolveJob<T> job{{{a.unlocked(), b}, {Access::Read, Access::ReadWrite}, info}, steps};
  for_each_size(a, [&](const Selection& some) { solve_class(exec, job, some); });
}

#define GABBRO_INSTANTIATE(Exec, T)                                                              \
  template void solve_with_triangles(const Exec&, const SolveSteps<T>&, const Members<const T>&, \
                                     const Members<T>&, Vector<const int>);
GABBRO_FOR_EACH_SPACE_AND_SCALAR(GABBRO_INSTANTIATE)

}  // namespace gabbro::impl
