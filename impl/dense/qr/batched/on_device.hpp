// How a GPU takes a class of members: in tiles, in strips, or one by one.
#pragma once

#include <gabbro/impl/dense/blas/relayout/relayout.hpp>
#include <gabbro/impl/dense/qr/batched/launches.hpp>
#include <gabbro/impl/dense/qr/batched/one_by_one.hpp>
#include <gabbro/impl/dense/qr/team_least_squares.hpp>

namespace gabbro::impl {

/// What gels does around the strips, with a team for each member.
template <class Exec, class T>
struct LeastSquaresStep {
  enum class When { BeforeFactoring, AfterFactoring, AfterMultiplying };

  StripJob<T> work;
  When when;

  KOKKOS_FUNCTION void operator()(const TeamHandle<Exec>& team) const {
    const Index member = work.members[team.league_rank()];
    const QrMember<T> own = work.job[member];
    const TeamLeastSquares<TeamHandle<Exec>, T> steps(team, own.wide, own.a, own.c,
                                                      &work.room(team.league_rank(), 0));
    int& info = work.job.info[member];
    if (when == When::BeforeFactoring) return steps.before_factoring();
    if (when == When::AfterMultiplying) return steps.after_multiplying(info);
    const int found = steps.after_factoring();
    Kokkos::single(Kokkos::PerTeam(team), [&] { info = found; });
  }
};

template <class Exec, class T>
class BatchInStrips {
 public:
  BatchInStrips(const Exec& exec, const QrJob<T>& job, const Selection& members, Matrix<T> room)
      : exec_(exec),
        work_{job, members, {}, {}, true, room},
        most_(job.bounds(members)),
        order_(static_cast<int>(smaller(most_.a.rows, most_.a.cols))) {}

  /// Panels give the columns after them a team for each strip, and those teams share V in the
  /// cache.
  void factor() const {
    const Columns all{0, static_cast<int>(most_.a.cols)};
    constexpr int panel = tuning::qr_strip_panel;
    for (int first = 0; first < order_;) {
      const Columns columns = all.part(first, all.end - first <= 2 * panel ? all.end : panel);
      launch(columns, columns, true);
      launch(columns, {columns.end, all.end}, true);
      first = columns.end;
    }
  }

  void multiply() const { launch({0, order_}, {0, static_cast<int>(most_.c.cols)}, false); }

  void solve() const {
    step(When::BeforeFactoring);
    factor();
    step(When::AfterFactoring);
    multiply();
    step(When::AfterMultiplying);
  }

 private:
  using When = typename LeastSquaresStep<Exec, T>::When;

  void launch(Columns reflectors, Columns columns, bool of_a) const {
    if (reflectors.width() == 0 || columns.width() == 0) return;
    const StripJob<T> work{work_.job, work_.members, reflectors, columns, of_a, work_.room};
    const StripPlan plan =
        plan_strips<T>(device_of(exec_), work.tasks(),
                       static_cast<int>(most_.a.rows) - reflectors.begin, columns.width());
    device::run_on_strips(exec_, plan, work);
  }

  void step(When when) const {
    const int lanes = power_of_two_between(4, most_.a.rows / 4, warp_size);
    const int threads = power_of_two_between(warp_size / lanes,
                                             larger(most_.a.cols, most_.c.cols) / 2, 256 / lanes);
    Kokkos::parallel_for(
        "gabbro::least_squares_step",
        team_policy<RegistersFor<512>>(exec_, work_.members.count, {threads, lanes}),
        LeastSquaresStep<Exec, T>{work_, when});
  }

  const Exec& exec_;
  StripJob<T> work_;
  QrMember<T> most_;
  int order_;
};

template <class Exec, class T>
void run_large_members(const Exec& exec, const QrJob<T>& job, const Selection& members) {
  const QrMember<T> most = job.bounds(members);
  const Index rows = most.a.rows;
  const Index cols = larger(most.a.cols, most.c.cols);
  const bool few = rows * cols >= tuning::qr_blocked_entries_gpu * members.count &&
                   are_few(members.count, rows, most.a.cols);
  if (few || larger(rows, cols) > tuning::qr_strip_rows) return run_one_by_one(exec, job, members);

  const bool solves = job.task == QrTask::LeastSquares;
  const Index each = solves ? larger(team_least_squares_room<T>(most.a.cols, most.c.cols), 1) : 0;
  // An int counts the strips of a launch.
  const Index at_once = larger(
      solves ? tuning::qr_batch_workspace / (each * Index{sizeof(T)}) : (1 << 30) / larger(cols, 1),
      1);
  Workspace workspace(exec);
  T* const room =
      workspace.template get<T>(Slot::LeastSquares, smaller(members.count, at_once) * each);
  for_each_part(job, members, at_once, [&](const QrJob<T>& part, const Selection& some) {
    const BatchInStrips<Exec, T> strips(exec, part, some, {room, some.count, each, each, 1});
    if (solves) return strips.solve();
    job.task == QrTask::Factor ? strips.factor() : strips.multiply();
  });
}

template <class Exec, class T>
void run_on_device(const Exec& exec, const QrJob<T>& job, const Selection& members) {
  if (job.a.ragged) return run_large_members(exec, job, members);
  const auto uniform = UniformQrJob<T>::of(job);
  if (uniform.a.first.cols <= tuning::qr_tile_cols) {
    const TilePlan plan = plan_batched_qr(device_of(exec), uniform);
    if (plan.launch.teams > 0) return device::run_in_tiles(exec, plan, uniform);
  }
  const bool reads = job.task == QrTask::Multiply;
  const std::array arguments{
      Relaid<T>::if_batch_fastest(job.a.batch, reads ? Access::Read : Access::ReadWrite),
      Relaid<T>::if_batch_fastest(job.c.batch, Access::ReadWrite)};
  for_each_chunk(exec, Slot::Relayout, arguments, [&](Index first, const auto& chunk) {
    run_large_members(exec, job.members(first, chunk[0], chunk[1]),
                      {members.rows, members.cols, chunk[0].count});
  });
}

}  // namespace gabbro::impl
