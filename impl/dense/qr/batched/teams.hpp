// For any batch: a team for each member, which it first copies into scratch if
// that has the room.
#pragma once

#include <gabbro/impl/core/staging.hpp>
#include <gabbro/impl/dense/qr/batched/jobs.hpp>
#include <gabbro/impl/dense/qr/small_least_squares.hpp>
#include <gabbro/impl/dense/qr/team_qr.hpp>
#include <gabbro/impl/dense/qr/tuning.hpp>

namespace gabbro::impl {

template <class Exec, class Job, bool Staged>
struct MemberPerTeam;

template <class Exec, class T, bool Staged>
struct MemberPerTeam<Exec, FactorJob<T>, Staged> {
  using Place = Staging<Exec, T, Staged>;
  FactorJob<T> job;

  [[nodiscard]] std::size_t bytes() const { return Place::bytes(job.a) + Place::bytes(job.tau); }

  KOKKOS_FUNCTION void operator()(const TeamHandle<Exec>& team) const {
    const Index member = team.league_rank();
    const Place staging(team);
    const Matrix<T> a = staging.fetch(job.a[member]);
    const Matrix<T> tau = staging.fetch(job.tau[member]);
    team.team_barrier();
    team_factor_qr(team, a, tau.column(0));
    staging.put_back(a, job.a[member]);
    staging.put_back(tau, job.tau[member]);
  }
};

template <class Exec, class T, bool Staged>
struct MemberPerTeam<Exec, MultiplyJob<T>, Staged> {
  using Place = Staging<Exec, T, Staged>;
  MultiplyJob<T> job;

  [[nodiscard]] std::size_t bytes() const {
    return Place::bytes(job.a) + Place::bytes(job.tau) + Place::bytes(job.c);
  }

  KOKKOS_FUNCTION void operator()(const TeamHandle<Exec>& team) const {
    const Index member = team.league_rank();
    const Place staging(team);
    const Matrix<const T> a = staging.fetch(job.a[member]);
    const Matrix<const T> tau = staging.fetch(job.tau[member]);
    const Matrix<T> c = staging.fetch(job.c[member]);
    team.team_barrier();
    team_multiply_by_q(team, job.form, a, tau.column(0), c);
    staging.put_back(c, job.c[member]);
  }
};

template <class Exec, class T, bool Staged>
struct MemberPerTeam<Exec, LeastSquaresJob<T>, Staged> {
  using Place = Staging<Exec, T, Staged>;
  LeastSquaresJob<T> job;

  [[nodiscard]] KOKKOS_FUNCTION Index room() const {
    return job.a.first.cols * SmallLeastSquares<T>::room_per_column;
  }
  [[nodiscard]] std::size_t bytes() const {
    return Place::bytes(job.a) + Place::bytes(job.b) + scratch_bytes<T>(room());
  }

  KOKKOS_FUNCTION void operator()(const TeamHandle<Exec>& team) const {
    const Index member = team.league_rank();
    const Place staging(team);
    const Matrix<T> a = staging.fetch(job.a[member]);
    const Matrix<T> b = staging.fetch(job.b[member]);
    const SmallLeastSquares<T> steps(job.wide, a, team_scratch<T>(team, room()));
    const Lanes<TeamHandle<Exec>> lanes(team);
    const auto for_each = [&](Index count, auto step) {
      Kokkos::parallel_for(Kokkos::TeamThreadRange(team, count), step);
      team.team_barrier();
    };
    int& info = job.info[member];
    team.team_barrier();
    for_each(a.cols, [&](Index j) { steps.scale_column(lanes, j); });
    team_factor_qr(team, a, steps.tau());
    for_each(1, [&](Index /*only*/) { steps.write_info(lanes, info); });
    for_each(info != 0 ? 0 : b.cols, [&](Index j) { steps.solve(lanes, b.column(j)); });
    for_each(a.cols, [&](Index j) { steps.restore_column(lanes, j); });
    staging.put_back(a, job.a[member]);
    staging.put_back(b, job.b[member]);
  }
};

/// A thread for each column, with more lanes for longer ones, and a warp's worth at the least.
inline TeamShape team_for_columns(Index rows, Index cols, bool lanes_are_adjacent) {
  const int threads = power_of_two_between(1, cols, tuning::qr_team_size);
  const int for_rows = power_of_two_between(1, rows / tuning::qr_lane_rows, 32);
  // Where rows are what is adjacent in memory, threads come before lanes.
  const int most_lanes = lanes_are_adjacent ? 32 : tuning::qr_team_size / threads;
  const int lanes = larger(smaller(for_rows, most_lanes), 32 / threads);
  return {smaller(threads, tuning::qr_team_size / lanes), lanes};
}

template <class Exec, class Job>
void run_in_teams(const Exec& exec, const Job& job) {
  const auto launch = [&](const auto& kernel, bool lanes_are_adjacent) {
    const TeamShape shape = team_for_columns(job.a.first.rows, job.width(), lanes_are_adjacent);
    Kokkos::parallel_for(
        "gabbro::batched_qr",
        team_policy<RegistersFor<tuning::qr_team_size>>(exec, job.a.count, shape, kernel.bytes()),
        kernel);
  };
  const MemberPerTeam<Exec, Job, true> staged{job};
  if (staged.bytes() <= tuning::qr_staged_bytes) return launch(staged, true);
  launch(MemberPerTeam<Exec, Job, false>{job}, job.a.first.column_major());
}

}  // namespace gabbro::impl
