// Launching a test's kernel in teams of many shapes, with its operands in global or scratch memory.
#pragma once

#include <support/device_data.hpp>

namespace gabbro::test {

#define GABBRO_SKIP_ABORTS_ON_GPU() \
  if (::gabbro::test::on_gpu)       \
  GTEST_SKIP() << "a GPU's abort reaches the host as an error of the whole device"

using TeamMember = Kokkos::TeamPolicy<Exec>::member_type;

template <class T>
using ScratchMatrix = Kokkos::View<T**, Exec::scratch_memory_space, Kokkos::MemoryUnmanaged>;

struct TeamSetting {
  int threads = 1;
  int lanes = 1;
  bool in_scratch = false;
};

/// The namespace of a call. The two lower ones are made by the last thread of a team.
enum class Level { Team, ThreadVector, Serial };

/// The settings for those.
inline void for_each_lower_level(const std::function<void(Level, TeamSetting)>& body) {
  for (const int lanes : {1, 4, 16}) {
    SCOPED_TRACE(text("a thread of ", lanes, " lanes"));
    body(Level::ThreadVector, {on_gpu ? 3 : 1, lanes});
  }
  SCOPED_TRACE("serial");
  body(Level::Serial, {});
}

inline void for_each_team_setting(const std::function<void(TeamSetting)>& body) {
  using Shapes = std::vector<std::pair<int, int>>;
  const Shapes shapes = on_gpu ? Shapes{{1, 1}, {1, 32}, {3, 4}, {5, 32}, {37, 1}, {32, 8}}
                               : Shapes{{1, 1}, {1, 8}, {std::min(2, Exec().concurrency()), 4}};
  for (const auto& [threads, lanes] : shapes) {
    for (const bool in_scratch : {false, true}) {
      SCOPED_TRACE(text(threads, " threads of ", lanes, " lanes", in_scratch ? ", scratch" : ""));
      body({threads, lanes, in_scratch});
    }
  }
}

/// A team for each member of the batches, with room to stage one of each if the setting asks.
template <class Kernel, class... Batches>
void launch_teams(TeamSetting setting, const Kernel& kernel, const Batches&... batches) {
  Kokkos::TeamPolicy<Exec, Kokkos::LaunchBounds<256, 1>> policy(
      std::min({batches.extent_int(0)...}), setting.threads, setting.lanes);
  if (setting.in_scratch) {
    const std::size_t bytes = (ScratchMatrix<typename Batches::value_type>::shmem_size(
                                   batches.extent(1), batches.extent(2)) +
                               ...);
    policy.set_scratch_size(0, Kokkos::PerTeam(bytes));
  }
  Kokkos::parallel_for("test", policy, kernel);
}

template <class Batch>
KOKKOS_FUNCTION auto member_of(const TeamMember& team, const Batch& batch) {
  return Kokkos::subview(batch, team.league_rank(), Kokkos::ALL, Kokkos::ALL);
}

/// Has no barrier, so that a test relies on the one that ends the call before it.
template <class From, class To>
KOKKOS_FUNCTION void copy_in_team(const TeamMember& team, const From& from, const To& to) {
  const int rows = to.extent_int(0);
  Kokkos::parallel_for(Kokkos::TeamVectorRange(team, rows * to.extent_int(1)),
                       [&](int i) { to(i % rows, i / rows) = from(i % rows, i / rows); });
}

/// A copy in scratch, after a barrier.
template <class View>
KOKKOS_FUNCTION ScratchMatrix<typename View::value_type> staged(const TeamMember& team,
                                                                const View& matrix) {
  const ScratchMatrix<typename View::value_type> copy(team.team_scratch(0), matrix.extent(0),
                                                      matrix.extent(1));
  copy_in_team(team, matrix, copy);
  team.team_barrier();
  return copy;
}

}  // namespace gabbro::test
