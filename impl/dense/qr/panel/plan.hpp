// How a GPU factors a leaf of QR, and updates the columns around it.
#pragma once

#include <gabbro/impl/dense/qr/panel/scratch.hpp>

#include <optional>

namespace gabbro::impl {

/// The launch of leaf_kernel.hpp, or none if the leaf must go stepwise. Small teams are faster, but
/// there may not be room for so many.
template <class T>
std::optional<Launch> plan_qr_leaf(const Device& gpu, Index rows) {
  if (!gpu.roles) return std::nullopt;
  for (const Teams grouping : {Teams::Cluster, Teams::Cooperative}) {
    const int scratch = grouping == Teams::Cluster
                            ? sizeof(device::ReflectorState<Wide<T>, device::ClusterSumsState>)
                            : sizeof(device::ReflectorState<Wide<T>, device::GridSumsState>);
    for (int warps = tuning::qr_least_row_warps; warps <= tuning::qr_most_row_warps; warps += 4) {
      const Index teams =
          larger(divide_up(rows - warp_size, Index{warps} * tuning::qr_warp_rows), 1);
      // The top warp has a subgroup to itself.
      const Launch launch{teams, gpu.subgroup_size + warps * warp_size, scratch,
                          teams == 1 && grouping != Teams::Cluster ? Teams::Independent : grouping};
      if (gpu.holds(launch)) return launch;
    }
  }
  return std::nullopt;
}

/// The most slabs of a stepwise leaf. A thread sums its rows in one chain, and rather than let that
/// grow long, teams take turns.
inline int plan_qr_slabs(const Device& gpu, Index rows) {
  constexpr Index most_rows = Index{tuning::qr_summed_rows} * tuning::qr_slab_threads;
  const int at_once = gpu.compute_units * tuning::qr_stepwise_unit_teams;
  return round_up(static_cast<int>(divide_up(rows, most_rows)), at_once);
}

/// The two launches that come before the product of an update.
struct QrUpdatePlan {
  Launch project;  // no teams if there is nothing below the leaf's triangle
  Launch weigh;
  int chunks;  // of rows, each with its own share of the projections
  Index chunk_rows;
  Index shares;  // entries of workspace for those
};

template <class T>
QrUpdatePlan plan_qr_update(const Device& gpu, Index rows_below, Index columns) {
  using Project = device::ProjectState<T>;
  using Weigh = device::WeighState<T>;
  const Index tiles = divide_up(columns, Project::cols);
  const Index teams = Index{gpu.compute_units} * tuning::qr_projecting_teams;
  const Index most_chunks = smaller(
      larger(teams / tiles, 1), larger(rows_below / tuning::qr_long_chunk, tuning::qr_most_chunks));
  const Index chunk_rows =
      larger(divide_up(rows_below, most_chunks * Project::rows), 2) * Project::rows;
  const Index chunks = divide_up(rows_below, chunk_rows);
  return {{chunks * tiles, Project::warps * warp_size, sizeof(Project)},
          {divide_up(columns, Weigh::warps), Weigh::warps * warp_size, sizeof(Weigh)},
          static_cast<int>(chunks),
          chunk_rows,
          larger(tiles, teams) * Project::cols * device::reflector_leaf<T>};
}

}  // namespace gabbro::impl
