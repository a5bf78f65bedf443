// What plans know of a GPU, and what they answer with. It is plain data, so that they can be tested
// on GPUs that are not there.
#pragma once

#include <gabbro/impl/core/scalar.hpp>

namespace gabbro::impl {

/// The lanes that kernels treat as one warp. A subgroup of the hardware has one or two.
inline constexpr int warp_size = 32;

/// Adjacent values that one instruction moves.
template <class T, int Size>
struct alignas(smaller(sizeof(T) * Size, 16)) Pack {
  T at[Size];
};

/// The instructions that a build's kernels use.
enum class Tier {
  Plain,   ///< shuffles and scratch
  Ampere,  ///< and FP64 tensor cores, asynchronous copies and reductions in a warp
  Hopper   ///< and clusters, dependent launches and larger products
};

/// The scratch for a team that kernels of this tier are shaped for.
KOKKOS_FUNCTION constexpr int scratch_of(Tier tier) {
  return (tier == Tier::Plain ? 64 : (tier == Tier::Ampere ? 163 : 227)) << 10;
}

/// In a Cluster or a Cooperative grid all teams run at once, so they may wait for one another.
enum class Teams { Independent, Cluster, Cooperative };

/// The most teams that exchange messages in each of those ways.
inline constexpr int most_cluster_teams = 16;
inline constexpr int most_grid_teams = 128;

struct Launch {
  Index teams = 0;
  int threads = 0;
  int scratch = 0;  // bytes for each team
  Teams grouping = Teams::Independent;
};

struct Device {
  Tier tier = Tier::Plain;
  int subgroup_size = warp_size;
  int compute_units = 1;
  int team_threads = 1024;    // at most
  int team_scratch = 0;       // bytes, at most
  int unit_scratch = 0;       // bytes, for all teams on a compute unit
  int scratch_overhead = 0;   // bytes of those that each team takes besides its own
  int fp64_ratio = 2;         // operations in float that take as long as one in double
  bool roles = false;         // subgroups may reach one barrier from different code
  bool grid_barrier = false;  // Teams::Cooperative
  bool clusters = false;      // Teams::Cluster
  bool side_stream = false;
  bool vendor_blas = false;

  [[nodiscard]] bool has_fast_mma() const { return tier != Tier::Plain && fp64_ratio <= 4; }

  /// The most teams that can be grouped in this way. A compute unit is trusted with one.
  [[nodiscard]] int most_teams(Teams grouping) const {
    if (grouping == Teams::Cluster) return clusters ? most_cluster_teams : 0;
    return grid_barrier ? smaller(compute_units, most_grid_teams) : 1;
  }

  [[nodiscard]] bool holds(const Launch& launch) const {
    return launch.threads <= team_threads && launch.scratch <= team_scratch &&
           (launch.grouping == Teams::Independent || launch.teams <= most_teams(launch.grouping));
  }

  /// What is left to plan with once the runtime has refused such a launch.
  [[nodiscard]] Device without(Teams grouping) const {
    Device rest = *this;
    rest.clusters = false;
    rest.grid_barrier = grid_barrier && grouping == Teams::Cluster;
    return rest;
  }

  /// As Path::Portable sees it.
  [[nodiscard]] Device portable() const {
    Device rest = without(Teams::Cooperative);
    rest.side_stream = rest.vendor_blas = false;
    return rest;
  }
};

}  // namespace gabbro::impl
