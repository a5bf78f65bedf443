// A CPU's way: a team for each member, which it first copies into scratch if that has the room.
#pragma once

#include <gabbro/impl/dense/qr/batched/jobs.hpp>
#include <gabbro/impl/dense/qr/team_least_squares.hpp>

namespace gabbro::impl {

template <class Exec, class T>
struct MemberPerTeam {
  using Team = TeamHandle<Exec>;

  QrJob<T> job;
  Selection members;
  bool staged;

  static Index room(const QrJob<T>& job, const QrMember<T>& member) {
    const bool solves = job.task == QrTask::LeastSquares;
    return solves ? team_least_squares_room<T>(member.a.cols, member.c.cols) : 0;
  }
  static Index copies(const QrMember<T>& member) {
    return member.a.rows * (member.a.cols + member.c.cols);
  }

  void operator()(const Team& team) const {
    const Index member = members[team.league_rank()];
    const QrMember<T> home = job[member];
    const Index own = room(job, home);
    T* const memory = team_scratch<T>(team, own + (staged ? copies(home) : 0));
    Matrix<T> a = home.a;
    Matrix<T> c = home.c;
    if (staged) {
      a = {memory + own, a.rows, a.cols, 1, a.rows};
      c = {a.data + a.rows * a.cols, c.rows, c.cols, 1, c.rows};
      copy(team, home.a, a);
      copy(team, home.c, c);
      team.team_barrier();
    }
    if (job.task == QrTask::Factor) {
      team_factor_qr(team, a, home.tau);
    } else if (job.task == QrTask::Multiply) {
      team_multiply_by_q(team, job.form, a.as_const(), home.tau.as_const(), c);
    } else {
      const int info = TeamLeastSquares<Team, T>(team, home.wide, a, c, memory).run();
      Kokkos::single(Kokkos::PerTeam(team), [&] { job.info[member] = info; });
    }
    if (staged && job.task != QrTask::Multiply) copy(team, a, home.a);
    if (staged) copy(team, c, home.c);
  }

 private:
  static void copy(const Team& team, const Matrix<T>& from, const Matrix<T>& to) {
    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, from.cols), [&](Index j) {
      for (Index i = 0; i < from.rows; ++i) to(i, j) = from(i, j);
    });
  }
};

/// Returns false, having done nothing, if the members are so large, and so few, that all of the
/// machine should take each in turn.
template <class Exec, class T>
[[nodiscard]] bool run_in_teams(const Exec& exec, const QrJob<T>& job, const Selection& members) {
  using Kernel = MemberPerTeam<Exec, T>;
  const QrMember<T> most = job.bounds(members);
  const Index teams = smaller(members.count, exec.concurrency());
  // Blocks cost more than they save on few columns of C.
  const Index width = larger(job.task == QrTask::Multiply ? 0 : most.a.cols, most.c.cols);
  const Index room = Kernel::room(job, most);
  constexpr Index limit = tuning::qr_staged_bytes / sizeof(T);
  if (most.a.rows * width >= tuning::qr_blocked_entries_cpu * teams || room > limit ||
      smaller(most.a.rows, most.a.cols) > tuning::qr_team_reflectors) {
    return false;
  }
  const bool staged = room + Kernel::copies(most) <= limit;
  const std::size_t bytes = scratch_bytes<T>(room + (staged ? Kernel::copies(most) : 0));
  for_each_part(job, members, 1 << 30, [&](const QrJob<T>& part, const Selection& some) {
    Kokkos::parallel_for("gabbro::batched_qr",
                         team_policy(exec, some.count, {host_team_size}, bytes),
                         Kernel{part, some, staged});
  });
  return true;
}

}  // namespace gabbro::impl
