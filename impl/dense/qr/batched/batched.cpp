#include <gabbro/impl/dense/qr/batched/batched.hpp>

#include <gabbro/config.hpp>
#include <gabbro/impl/core/disjoint.hpp>
#include <gabbro/impl/core/region.hpp>
#include <gabbro/impl/dense/qr/batched/blocked.hpp>
#include <gabbro/impl/dense/qr/batched/launches.hpp>
#include <gabbro/impl/dense/qr/batched/teams.hpp>
#include <gabbro/impl/dense/qr/tuning.hpp>
#include <gabbro/impl/device/backend.hpp>

namespace gabbro::impl {
namespace {

/// Whether the members are so large, and so few, that all of the machine should take each in turn.
template <class Exec, class Job>
bool is_for_blocked_engine(const Exec& exec, const Job& job) {
  const Index teams =
      smaller(job.a.count, is_gpu<Exec> ? tuning::qr_teams_gpu : exec.concurrency());
  const Index least =
      is_gpu<Exec> ? tuning::qr_blocked_entries_gpu : tuning::qr_blocked_entries_cpu;
  const auto a = job.a.first;
  // Blocks cost a CPU more than they save on few columns of C. A GPU's team is slow on those too.
  const Index cols = is_gpu<Exec> ? larger(a.cols, job.width()) : job.width();
  return a.rows * cols >= least * teams || smaller(a.rows, a.cols) > tuning::qr_team_reflectors ||
         MemberPerTeam<Exec, Job, false>{job}.bytes() > tuning::qr_staged_bytes;
}

template <class Exec, class Job>
void run_batched_qr(const Exec& exec, const char* routine, const Job& job) {
  if constexpr (has_device<Exec>) {
    const TilePlan plan = uses_device<Exec>() ? plan_batched_qr(device_of(exec), job) : TilePlan{};
    if (plan.launch.teams > 0) {
      const Region region(routine, kernels_label<Exec>());
      return device::run_in_tiles(exec, plan, job);
    }
  }
  if (is_for_blocked_engine(exec, job)) {
    const Region region(routine, kernels_label<Exec>());
    for (Index member = 0; member < job.a.count; ++member) run_blocked(exec, job, member);
    return;
  }
  const Region region(routine, "portable");
  in_launches(job, [&](const Job& part) { run_in_teams(exec, part); });
}

}  // namespace

template <class Exec, class T>
void batched_geqrf(const Exec& exec, Factors factors, Batch<T> a, Matrix<T> tau) {
  const bool ql = factors == Factors::QL;
  const char* const routine = ql ? "batched::geqlf" : "batched::geqrf";
  require_shape(routine, tau.rows == a.count && tau.cols == smaller(a.first.rows, a.first.cols),
                Named{"tau", tau}, Named{"A", a}, "tau must be batch x min(m, n)");
  require_disjoint(routine, {Named{"A", a}, Named{"tau", tau}});
  if (tau.empty()) return;
  run_batched_qr(exec, routine,
                 FactorJob<T>{a.reversed(ql, ql), as_batch(Side::Left, tau).reversed(ql, ql)});
}

template <class Exec, class T>
void batched_ormqr(const Exec& exec, Factors factors, Side side, Op op, Batch<const T> a,
                   Matrix<const T> tau, Batch<T> c) {
  const bool ql = factors == Factors::QL;
  const char* const routine = ql ? "batched::ormql" : "batched::ormqr";
  require_valid(routine, side);
  require_valid<T>(routine, op, true);
  const Index order = a.first.rows;
  const Batch<T> columns = side == Side::Left ? c : c.transposed();
  require_shape(routine, tau.rows == a.count && tau.cols <= smaller(order, a.first.cols),
                Named{"tau", tau}, Named{"A", a}, "tau must be batch x k, with k <= min(m, n)");
  require_shape(routine, c.count == a.count && columns.first.rows == order, Named{"C", c},
                Named{"A", a},
                side == Side::Left ? "C needs as many members and rows as A"
                                   : "C needs as many members as A, and a column for each row");
  const auto reflectors = UsedPart::reflectors(ql, order, a.first.cols, tau.cols);
  require_disjoint(routine, {Named{"C", c}}, {{Named{"A", a}, reflectors}, Named{"tau", tau}});
  if (tau.empty() || c.first.empty()) return;
  run_batched_qr(
      exec, routine,
      MultiplyJob<T>{FormOfQ::of(side, op), a.reversed(ql, ql).block(0, 0, order, tau.cols),
                     as_batch(Side::Left, tau).reversed(ql, ql), columns.reversed(ql, false)});
}

template <class Exec, class T>
void batched_gels(const Exec& exec, Batch<T> a, Batch<T> b, Vector<int> info) {
  const char* const routine = "batched::gels";
  require_shape(routine, b.count == a.count && b.first.rows == larger(a.first.rows, a.first.cols),
                Named{"B", b}, Named{"A", a}, "B needs as many members as A, with max(m, n) rows");
  require_shape(routine, info.size == a.count, Named{"info", info}, Named{"A", a},
                "info needs an entry for each member");
  require_disjoint(routine, {Named{"A", a}, Named{"B", b}, Named{"info", info}});
  if (a.count == 0) return;
  const bool wide = a.first.rows < a.first.cols;
  run_batched_qr(exec, routine, LeastSquaresJob<T>{wide, wide ? a.transposed() : a, b, info});
}

#define GABBRO_INSTANTIATE(Exec, T)                                                            \
  template void batched_geqrf(const Exec&, Factors, Batch<T>, Matrix<T>);                      \
  template void batched_ormqr(const Exec&, Factors, Side, Op, Batch<const T>, Matrix<const T>, \
                              Batch<T>);                                                       \
  template void batched_gels(const Exec&, Batch<T>, Batch<T>, Vector<int>);
GABBRO_FOR_EACH_SPACE_AND_SCALAR(GABBRO_INSTANTIATE)

}  // namespace gabbro::impl
