// The thresholds of LU.
#pragma once

#include <type_traits>

namespace gabbro::impl::tuning {

// ---- One matrix ----

/// The columns of a stepwise leaf on a GPU, and on a CPU.
inline constexpr int lu_stepwise_leaf = 16;
inline constexpr int lu_simd_leaf = 8;
/// Its rows that one team takes, at the least. Up to this, a leaf is one launch.
inline constexpr int lu_stepwise_slab_gpu = 128;
inline constexpr int lu_stepwise_slab_cpu = 1024;
/// The most teams that share it on each compute unit of a GPU.
inline constexpr int lu_stepwise_unit_teams = 8;
/// Rows in a team of a leaf in registers: the fewest of these that fit a cluster, or else a grid.
inline constexpr int leaf_least_cluster_rows = 128;
inline constexpr int leaf_least_grid_rows = 256;
inline constexpr int leaf_most_rows = 512;
/// A taller leaf is halved until this part of its rows fits scratch, or it is this narrow.
/// The others cost more if they are stored by rows.
inline constexpr double tall_leaf_shared_part = 0.4;
inline constexpr double tall_leaf_shared_part_by_rows = 0.75;
inline constexpr int tall_leaf_narrowest = 8;
inline constexpr int tall_leaf_narrowest_by_rows = 4;
/// With no barrier between teams, one team takes a leaf of up to so many rows, or of fewer if it is
/// stored by rows. Like that of a batch's member, it fits scratch or is at most this wide.
template <class T>
inline constexpr int team_leaf_rows = sizeof(T) > 8 ? 3072 : 4096;
inline constexpr int team_leaf_narrowest = 8;
/// From this height on, a matrix that is stored by rows is factored in a copy.
inline constexpr int lu_relayout_rows = 200000;
/// Columns factored before the rest gets one large product.
inline constexpr int lu_panel_block = 128;
/// But not up to this many rows, where the leaves' own updates beat a call of the vendor's gemm.
inline constexpr int lu_single_block_rows = 8192;
/// Up to this many columns are a single block.
inline constexpr int lu_single_block_cols = 512;
/// One launch swaps and solves up to this product of the columns and the square of L's order, if L
/// is stored by columns, and if by rows.
inline constexpr int lu_fused_solve_work = 1 << 27;
inline constexpr int lu_fused_solve_work_by_rows = 1 << 23;
/// Columns in a block of a wider matrix.
inline constexpr int lu_block = 256;
/// While so many are left, blocks after the first are twice as wide, which the products prefer.
inline constexpr int lu_wide_block_cols = 8192;
/// From this many entries left to update, the next block is factored meanwhile, on another stream.
inline constexpr int lu_look_ahead_entries = 1 << 16;
/// A CPU's threads look ahead from this least side on, if there are at most so many rows for each
/// column. Their blocks are within these widths, and else such that each thread has so many.
inline constexpr int lu_tasks_side = 128;
inline constexpr int lu_tasks_aspect = 4;
inline constexpr int lu_tasks_least_block = 32;
inline constexpr int lu_tasks_most_block = 192;
inline constexpr int lu_tasks_blocks = 3;
/// Strips are no wider than a block, and else such that each thread has so many, of this width.
inline constexpr int lu_tasks_strips = 2;
inline constexpr int lu_tasks_least_strip = 24;
/// Row swaps that a team makes at once, and columns that a CPU swaps together if stored by columns.
inline constexpr int swap_round = 256;
inline constexpr int swap_columns_cpu = 4;
/// A GPU's solve gives a thread to each column of B, if it has at most so many rows and at least so
/// many columns.
inline constexpr int swap_short_rows = 48;
inline constexpr int swap_many_columns = 8192;
/// A gesv that does not wait copies so many entries of B at a time, or else so many columns.
inline constexpr int gesv_copied_entries = 1 << 22;
inline constexpr int gesv_copied_cols = 2048;

// ---- Batches, and inside a kernel ----

/// Columns that a team or a thread eliminates before it updates the rest, and the same where a
/// batch's kernel works on real scalars in global memory.
inline constexpr int lu_group_block = 4;
inline constexpr int lu_long_block = 8;
/// Lanes hold such a block in registers if it has up to so many rows for each.
inline constexpr int lu_lane_rows = 3;
/// Those of one thread then hold all of a real matrix of up to so many columns.
inline constexpr int lu_lanes_side = 12;
/// One thread holds a whole matrix if its extents are constants, and it has at most these bytes. A
/// GPU's thread also holds any up to this side, or two thirds of it in complex<double>.
inline constexpr int lu_thread_bytes = 512;
inline constexpr int lu_thread_bytes_cpu = 128;
inline constexpr int lu_thread_side = 6;
/// A GPU's thread solves for up to so many entries of a ragged B.
inline constexpr int lu_thread_solve = 16;
/// The most threads in a team that factors a member in place, and the entries for each.
inline constexpr int lu_team_size = 256;
inline constexpr int lu_thread_entries = 144;
/// Up to this many right-hand sides, a CPU solves while a member is in its cache.
inline constexpr int lu_fused_sides = 16;
/// A team of getrs has so many threads. A subteam of them has one for each column of B, or for so
/// many rows, which are more where the batch index is the fastest.
inline constexpr int lu_solve_team_size = 128;
inline constexpr int lu_subteam_rows = 8;
inline constexpr int lu_interleaved_subteam_rows = 32;
/// But subteams are made larger until a launch has this many threads.
inline constexpr int lu_solve_threads = 1 << 15;
/// Members go one by one to getrf or getrs if they have this many entries for each such member, of
/// which at most so many count. getrs counts the entries of B, or a part of A's if that is more.
inline constexpr int lu_large_entries_gpu = 1 << 16;
inline constexpr int lu_large_entries_cpu = 1 << 12;
inline constexpr int lu_large_members_gpu = 128;
inline constexpr int lu_large_members_cpu = 8;
inline constexpr int lu_solve_part = 16;

// ---- Uniform batches on a GPU ----

/// Packed members of 1 x 1 and 2 x 2: a team's threads, and the loads that each has in flight.
inline constexpr int batched_lu_packed_threads = 256;
inline constexpr int batched_lu_packed_turns = 4;
/// Up to this size a few lanes take a member, with a kernel for 2 and each multiple of four.
template <class T>
inline constexpr int batched_lu_lanes = std::is_floating_point_v<T> ? 20 : 16;
/// Up to this many rows a member stays in scratch, where so many right-hand sides are solved
/// for in the same launch.
inline constexpr int batched_lu_resident = 64;
inline constexpr int batched_lu_fused_sides = 4;
/// Where the batch index is the fastest, a team takes up to this many of those at once.
inline constexpr int batched_lu_together = 8;
/// Up to this many rows a team takes a member by panels. Its kernels are for 128, 256 and these.
inline constexpr int batched_lu_rows = 512;
/// A solve is blocked above the first order or, with so many right-hand sides, above the second.
inline constexpr int batched_lu_blocked_order = 224;
inline constexpr int batched_lu_blocked_sides = 8;
inline constexpr int batched_lu_blocked_wide_order = 96;
/// Bytes for the multipliers of the members in flight.
inline constexpr int batched_lu_workspace = 192 << 20;

}  // namespace gabbro::impl::tuning
