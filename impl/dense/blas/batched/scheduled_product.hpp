// Runs a Schedule: one launch numbers the tasks, one does them, and one adds up the parts. The host
// only counts, so nothing is copied to the device and no call waits.
#pragma once

#include <gabbro/impl/core/workspace.hpp>
#include <gabbro/impl/dense/blas/batched/schedule.hpp>
#include <gabbro/impl/dense/blas/batched/tuning.hpp>
#include <gabbro/impl/dense/blas/entrywise.hpp>
#include <gabbro/impl/dense/blas/tiles/launches.hpp>

namespace gabbro::impl {

/// One team finds where each member's tasks start, and another where its sums do.
template <class Exec, class T>
struct NumberTasks {
  static constexpr int teams = 2;
  static constexpr int threads = 512;

  Schedule<T> schedule;

  KOKKOS_FUNCTION void operator()(const TeamHandle<Exec>& team) const {
    const bool tasks = team.league_rank() == 0;
    int* const first = tasks ? schedule.first_task : schedule.first_sum;
    const auto members = static_cast<int>(schedule.products.count());
    Kokkos::parallel_scan(Kokkos::TeamThreadRange(team, members),
                          [&](int member, int& before, bool last_pass) {
                            const Cut cut = schedule.cut_of(member);
                            if (last_pass) first[member] = before;
                            before += static_cast<int>(tasks ? cut.tasks() : cut.sums());
                          });
  }
};

/// C = beta C + the parts, in their order. Each task of a member takes an equal share of its
/// entries, so that all have about as many terms, but at least an entry for each thread.
template <class Exec, class T>
struct AddUpParts {
  static constexpr int threads = 128;

  Schedule<T> schedule;

  /// Counts down the columns. In a triangle, each long one is followed by a short one.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Kokkos::pair<int, int> locate(int entry,
                                                                          int rows) const {
    const Product<T>& product = schedule.products.bounds;
    if (!product.triangular()) return {entry % rows, entry / rows};
    const int place = entry % (rows + 1);
    const int pair = entry / (rows + 1);
    const bool in_long = place < rows - pair;
    const int i = in_long ? pair + place : place - 1;
    const int j = in_long ? pair : rows - 1 - pair;
    if (product.uplo == Uplo::Lower) return {i, j};
    return {rows - 1 - i, rows - 1 - j};
  }

  KOKKOS_FUNCTION void operator()(const TeamHandle<Exec>& team) const {
    const int member = schedule.member_of(team.league_rank());
    const Cut cut = schedule.cut_of(member);
    if (cut.parts == 1) return;
    const Product<T>& product = schedule.products.bounds;
    const Matrix<T> c = schedule.products.c[member];
    const AddParts<T> add{schedule.sums_of(member, c, cut).as_const()};
    // The sums have room, so ints can count them.
    const auto rows = static_cast<int>(c.rows);
    const int entries =
        product.triangular() ? rows * (rows + 1) / 2 : static_cast<int>(cut.entries);
    const int share = larger(divide_up(entries, static_cast<int>(cut.tasks())), threads);
    const int first = smaller((team.league_rank() - schedule.first_task[member]) * share, entries);
    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, first, smaller(first + share, entries)),
                         [&](int entry) {
                           const auto [i, j] = locate(entry, rows);
                           const T old = product.beta == T(0) ? T(0) : times(product.beta, c(i, j));
                           c(i, j) = product.stored(add(i, j, T(0)) + old, i == j);
                         });
  }
};

template <class Exec, class T>
void multiply_by_schedule(const Exec& exec, const MemberProducts<T>& all) {
  using Number = NumberTasks<Exec, T>;
  using AddUp = AddUpParts<Exec, T>;
  Workspace workspace(exec);
  const Index round = smaller(all.count(), tuning::schedule_members);
  int* const starts = workspace.template get<int>(Slot::Shares, 2 * round);
  for (Index first = 0; first < all.count(); first += round) {
    const MemberProducts<T> products = all.members(first, smaller(round, all.count() - first));
    const Plan plan = plan_tasks(products, scheduled_tile(all.bounds));
    if (plan.tasks == 0) continue;
    const Schedule<T> schedule{
        products, plan.cutter,    static_cast<int>(plan.tasks),
        starts,   starts + round, workspace.template get<T>(Slot::Fold, plan.sums)};
    Kokkos::parallel_for(
        "gabbro::number_tasks",
        team_policy<RegistersFor<Number::threads>>(exec, Number::teams, {Number::threads}),
        Number{schedule});
    device::multiply_tasks(exec, schedule);
    if (plan.sums == 0) continue;
    Kokkos::parallel_for(
        "gabbro::add_up_parts",
        team_policy<RegistersFor<8 * AddUp::threads>>(exec, plan.tasks, {AddUp::threads}),
        AddUp{schedule});
  }
}

}  // namespace gabbro::impl
