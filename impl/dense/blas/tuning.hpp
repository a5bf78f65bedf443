// The thresholds of BLAS.
#pragma once

#include <gabbro/config.hpp>

namespace gabbro::impl::tuning {

// ---- Teams ----

/// Entries of a vector that one team takes, at the least, and the most teams in a reduction.
inline constexpr int vector_chunk_gpu = 2048;
inline constexpr int vector_chunk_cpu = 16384;
inline constexpr int reduction_teams = 4096;
/// Up to this side a warp takes a whole member, in teams of so many. Above, a team takes a tile.
inline constexpr int warp_product_side = 16;
inline constexpr int warp_product_warps = 4;
/// The tiles for real scalars, and what an entry of each costs. Complex ones take the first.
struct TileCost {
  int size;
  double cost;
};
inline constexpr TileCost product_tiles[] = {{32, 1.5}, {48, 1.15}, {64, 1}};
/// Where the batch index is the fastest, a team takes several members, from so many on.
inline constexpr int side_by_side_members = 4;
/// Room for the columns of an operand that are written out or transposed at a time.
inline constexpr int operand_copy_bytes = 32 << 20;
/// Transposing pays if C has at least this side, and that room holds the least depth. The most
/// keeps the workspace of a factorization in proportion to its sides.
inline constexpr int packed_side = 1024;
inline constexpr int least_packed_depth = 128;
inline constexpr int most_packed_depth = 256;
/// A product that would get at most so many teams has its inner dimension split among more, in
/// parts of at least this depth, if that makes four parts or more.
inline constexpr int split_teams = 256;
inline constexpr int split_depth = 256;
/// Above this size, a symmetric product in layouts that only gemm takes is halved into gemms.
inline constexpr int halved_product = 256;
/// Rows of a triangle that one launch solves or multiplies.
inline constexpr int triangular_leaf = 128;
/// A batch of so many members, with so many right-hand sides, is halved down to `long_column`.
inline constexpr int short_leaf_members = 512;
inline constexpr int short_leaf_columns = 16;
/// On a GPU, up to so many right-hand sides are each solved for as a vector.
inline constexpr int trsv_columns = 4;
/// So are up to the second number, if the triangle is more than a leaf and B has at most these
/// bytes.
inline constexpr int trsv_most_columns = 16;
inline constexpr int trsv_bytes = 1 << 19;

// ---- Batches that pass through workspace ----

/// A chunk has so many members for each compute unit, within these bounds.
inline constexpr int relayout_members_per_unit = 4;
inline constexpr long long relayout_least_bytes = 256 << 20;
inline constexpr long long relayout_most_bytes = 1 << 30;
/// Blocked algorithms take so many members at a time, which bounds their own workspace.
inline constexpr int blocked_members = 4096;
/// They leave large members to the routines for one matrix if there are only so many, and one more
/// for each so many rows, or if both sides are over the last number.
inline constexpr int one_by_one_members = 1;
inline constexpr int one_by_one_rows = 640;
inline constexpr int one_by_one_side = 6144;

// ---- Jobs on members ----

/// A team of at most so many threads keeps about so many bytes of members in scratch, or more to
/// fill a warp while a compute unit holds so many teams. Members of over the last size stay in
/// place, unless a whole team can take one.
inline constexpr int staged_threads = 128;
inline constexpr int staged_team_bytes = 24 << 10;
inline constexpr int staged_least_teams = 5;
inline constexpr int staged_member_bytes = 56 << 10;
/// A job may give a thread to a member that has work for up to so many. It then stays in place
/// unless a team in scratch would keep the second number busy.
inline constexpr int one_thread_workers = 4;
inline constexpr int staged_least_workers = 4;
/// Workspace for the rooms of members that stay in place, unless each is small enough for scratch.
inline constexpr int room_in_scratch_bytes = 16 << 10;
inline constexpr long long member_rooms_bytes = 192 << 20;
/// Tridiagonal systems of over so many rows are copied to have the batch index fastest, in chunks
/// of so many bytes. A thread keeps the loads of the last number of rows in flight.
inline constexpr int tridiagonal_staged_rows = 96;
inline constexpr long long tridiagonal_copy_bytes = 512 << 20;
inline constexpr int tridiagonal_rows_ahead = 4;
/// A GPU takes a band that is longer than two windows through one in scratch, so many columns at a
/// time, if that has at most so many bytes.
inline constexpr int band_window_steps = 24;
inline constexpr int band_window_bytes = 24 << 10;
/// Right-hand sides that share a band's factors are regrouped into members of so many columns.
inline constexpr int shared_band_sides_gpu = 32;
inline constexpr int shared_band_sides_cpu = 8;
/// A CPU interleaves bands, and members for a pivoted QR, of up to so many stored rows, while a
/// vector's worth of them has at most so many bytes.
inline constexpr int interleaved_band_rows = 32;
inline constexpr int interleaved_band_bytes = 4 << 20;
inline constexpr int interleaved_pivoted_rows = 512;
inline constexpr int interleaved_pivoted_bytes = 1 << 20;
/// Each of a CPU's threads draws about so many handfuls of members.
inline constexpr int host_member_handfuls = 16;
/// Members go to the routines for one matrix if they have so many multiply-adds for each that could
/// run beside the others, of which a GPU has the last number.
inline constexpr long long in_turn_work_cpu = 1 << 16;
inline constexpr long long in_turn_work_gpu = 1 << 21;
inline constexpr int in_turn_members = 256;
/// The lengths of columns that a triangular solve is compiled to hold in a worker's registers. Only
/// an inverse takes the last, which AMD's compiler would not unroll.
inline constexpr int short_column = 12;
inline constexpr int long_column = 32;
template <class T>
inline constexpr int longest_column =
    GABBRO_HAS_HIP_KERNELS ? long_column : (sizeof(T) <= 8 ? 64 : 40);

// ---- Inside a kernel ----

/// A worker's tile of a product has this side. Complex scalars take the smaller, which has as many
/// operations for each byte loaded, and so does a C that would not give a warp the larger.
inline constexpr int group_tile = 4;
inline constexpr int group_small_tile = 2;
inline constexpr int group_least_tiles = 32;
/// From this least side of C on, a team uses tensor cores if it has them.
inline constexpr int group_mma_side = 12;
/// A GPU's group asks at once for all of a matrix of up to this size.
inline constexpr unsigned group_prefetch_bytes = 128 << 10;
/// Rows that a triangular solve finishes before it updates the rest.
inline constexpr int group_solve_block = 4;

}  // namespace gabbro::impl::tuning
