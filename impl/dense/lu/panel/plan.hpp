// How a GPU splits a panel's columns, and which kernel eliminates a leaf.
#pragma once

#include <gabbro/impl/dense/lu/panel/leaf_state.hpp>

#include <bit>

namespace gabbro::impl {

enum class LuLeafKernel {
  None,       ///< the columns are too many for a leaf
  Registers,  ///< leaf_kernel.hpp
  Tall,       ///< tall_leaf_kernel.hpp
  Team,       ///< the same, by one team
  Stepwise    ///< stepwise_leaf.hpp
};

struct LuLeafPlan {
  LuLeafKernel kernel = LuLeafKernel::None;
  Launch launch{};
  int slab_rows = 0;     // of each team
  int scratch_rows = 0;  // of those, in a tall leaf
};

/// A row in each thread. Small teams are faster, but there may not be room for so many.
template <class T>
LuLeafPlan plan_leaf_in_registers(const Device& gpu, int rows, Teams grouping) {
  const bool cluster = grouping == Teams::Cluster;
  const int state = cluster ? sizeof(device::ClusterLeafState<T>) : sizeof(device::LeafState<T>);
  const int row_bytes =
      device::keeps_finished_columns(gpu.tier) ? device::leaf_width<T> * sizeof(T) : 0;
  const int room =
      smaller((gpu.team_scratch - state) / larger(row_bytes, 1), gpu.team_threads - warp_size);
  // The exchange warp comes last, and must not share a subgroup with rows.
  const int most = smaller(room / gpu.subgroup_size * gpu.subgroup_size, tuning::leaf_most_rows);
  if (!gpu.roles || most <= 0) return {};
  for (int wanted = cluster ? tuning::leaf_least_cluster_rows : tuning::leaf_least_grid_rows;
       wanted < 2 * most || wanted == tuning::leaf_least_grid_rows; wanted *= 2) {
    const int slab = smaller(wanted, most);
    // Messages within a cluster need two teams, even if one has no rows.
    const int teams = larger(divide_up(rows, slab), cluster ? 2 : 1);
    if (teams > gpu.most_teams(grouping)) continue;
    return {LuLeafKernel::Registers,
            {teams, slab + warp_size, state + slab * row_bytes,
             teams == 1 ? Teams::Independent : grouping},
            slab};
  }
  return {};
}

template <class T>
LuLeafPlan plan_leaf_in_registers(const Device& gpu, int rows) {
  const LuLeafPlan plan = plan_leaf_in_registers<T>(gpu, rows, Teams::Cluster);
  return plan.kernel != LuLeafKernel::None
             ? plan
             : plan_leaf_in_registers<T>(gpu, rows, Teams::Cooperative);
}

inline bool takes_tall_leaves(const Device& gpu) {
  return gpu.grid_barrier && gpu.team_threads >= device::tall_leaf_threads;
}

/// Declines a leaf of which much would stay in global memory, if halving it would help.
template <class T>
LuLeafPlan plan_tall_leaf(const Device& gpu, int rows, int cols, bool by_columns) {
  const int state = device::tall_leaf_state_bytes<T>(cols);
  const int slab =
      larger(divide_up(rows, gpu.most_teams(Teams::Cooperative)), tuning::leaf_most_rows);
  const int row_bytes = cols * static_cast<int>(sizeof(T));
  const int kept = smaller(slab, (gpu.team_scratch - state) / row_bytes);
  const double least =
      by_columns ? tuning::tall_leaf_shared_part : tuning::tall_leaf_shared_part_by_rows;
  const int narrowest =
      by_columns ? tuning::tall_leaf_narrowest : tuning::tall_leaf_narrowest_by_rows;
  if (cols > device::tall_leaf_width<T> || (cols > narrowest && kept < least * slab)) return {};
  return {LuLeafKernel::Tall,
          {divide_up(rows, slab), device::tall_leaf_threads, state + kept * row_bytes,
           Teams::Cooperative},
          slab,
          kept};
}

/// For `count` leaves with a team each. Declines as the last does.
template <class T>
LuLeafPlan plan_team_leaf(const Device& gpu, Index count, int rows, int cols, bool by_columns) {
  const int state = device::tall_leaf_state_bytes<T>(cols);
  if (cols > warp_size) return {};
  const int row_bytes = cols * static_cast<int>(sizeof(T));
  const int room = smaller(rows, (gpu.team_scratch - state) / row_bytes);
  if (cols > tuning::team_leaf_narrowest && room < rows) return {};
  // Scratch is taken from a compute unit's cache, which serves a leaf of its own better.
  const bool in_cache =
      by_columns && room < rows && rows <= tuning::team_leaf_rows<T> && count <= gpu.compute_units;
  const int kept = in_cache ? 0 : room;
  const int scratch = state + kept * row_bytes;
  // Teams that share a compute unit share its registers too.
  const Index sharing = smaller(Index{gpu.unit_scratch / (scratch + gpu.scratch_overhead)},
                                divide_up(count, gpu.compute_units));
  const int most = smaller(device::tall_leaf_threads / (sharing > 1 ? 2 : 1), gpu.team_threads);
  const int threads = round_up(divide_up(rows, divide_up(rows, most)), warp_size);
  return {LuLeafKernel::Team, {count, threads, scratch}, rows, kept};
}

/// Where teams cannot wait for one another. A leaf that is stored by rows must fit scratch, as one
/// compute unit is too slow at loads that are not coalesced.
template <class T>
bool takes_team_leaves(const Device& gpu, int rows, bool by_columns) {
  return rows <= tuning::team_leaf_rows<T> &&
         (by_columns ||
          plan_team_leaf<T>(gpu, 1, rows, tuning::team_leaf_narrowest, false).scratch_rows == rows);
}

/// For columns from their diagonal down.
template <class T>
LuLeafPlan plan_lu_leaf(const Device& gpu, int rows, int cols, bool by_columns) {
  if (cols > device::leaf_width<T>) return {};
  const LuLeafPlan plan = plan_leaf_in_registers<T>(gpu, rows);
  if (plan.kernel != LuLeafKernel::None) return plan;
  if (takes_tall_leaves(gpu)) return plan_tall_leaf<T>(gpu, rows, cols, by_columns);
  if (takes_team_leaves<T>(gpu, rows, by_columns)) {
    return plan_team_leaf<T>(gpu, 1, rows, cols, by_columns);
  }
  return {cols <= tuning::lu_stepwise_leaf ? LuLeafKernel::Stepwise : LuLeafKernel::None};
}

inline int half_of_columns(int cols) {
  return static_cast<int>(std::bit_floor(static_cast<unsigned>(cols - 1)));
}

/// The width of the parts of columns that are no leaf. Halving moves the least memory. Where
/// launches cost more than that, parts are of a fixed size.
template <class T>
int plan_lu_parts(const Device& gpu, int rows, int cols, bool by_columns) {
  const bool in_registers = plan_leaf_in_registers<T>(gpu, rows).kernel != LuLeafKernel::None;
  if (!in_registers && takes_tall_leaves(gpu)) return half_of_columns(cols);
  int leaf = device::leaf_width<T>;
  while (plan_lu_leaf<T>(gpu, rows, leaf, by_columns).kernel == LuLeafKernel::None) leaf /= 2;
  if (cols <= leaf) return half_of_columns(cols);
  return rows <= tuning::lu_single_block_rows || cols <= tuning::lu_panel_block
             ? leaf
             : tuning::lu_panel_block;
}

}  // namespace gabbro::impl
