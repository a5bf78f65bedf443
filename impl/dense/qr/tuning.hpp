// The thresholds of QR and QL.
#pragma once

namespace gabbro::impl::tuning {

// ---- One matrix ----

/// The columns of a stepwise leaf, and those that a CPU gathers from such leaves.
inline constexpr int qr_stepwise_leaf = 8;
inline constexpr int qr_part_cpu = 32;
/// Rows of a stepwise leaf that one team takes, at the least, and the teams on each compute unit of
/// a GPU, of so many threads.
inline constexpr int qr_slab_gpu = 256;
inline constexpr int qr_slab_cpu = 1024;
inline constexpr int qr_stepwise_unit_teams = 2;
inline constexpr int qr_slab_threads = 256;
/// A thread sums at most so many rows in one chain. A CPU adds such sums in pairs.
inline constexpr int qr_summed_rows = 256;
/// Reflectors that are applied as one, by three products.
inline constexpr int qr_block_cpu = 128;
inline constexpr int qr_block_gpu = 256;
/// But at most as many as there are columns to apply them to, or this.
inline constexpr int qr_least_block = 32;
/// A GPU takes more if the rows times their square are under so many millions.
inline constexpr int qr_block_launches = 1000;
/// With this many blocks or more, a GPU copies each whole, which spares it two small products.
inline constexpr int qr_copied_blocks = 8;
/// Columns that those products take at a time. A GPU takes a multiple of them, up to the second
/// number, while their projections stay near the given share of the matrix.
inline constexpr int qr_projected_columns = 2048;
inline constexpr int qr_projected_columns_gpu = 16384;
inline constexpr int qr_projected_share = 8;
/// On a GPU, a matrix within both limits is a single block: its own updates beat the vendor's gemm.
inline constexpr int qr_single_block_entries = 1 << 21;
inline constexpr int qr_single_block_cols = 2048;
/// Rows in a warp of a leaf in registers, and such warps in a team: the fewest, in steps of four,
/// that fit a cluster, or else a grid. With the top warp, each of a multiprocessor's four parts has
/// as many.
inline constexpr int qr_warp_rows = 48;
inline constexpr int qr_least_row_warps = 3;
inline constexpr int qr_most_row_warps = 11;
/// Teams on each compute unit that share V^H times the columns around a leaf, and the most chunks
/// of rows among them, unless those would be longer than the last number.
inline constexpr int qr_projecting_teams = 2;
inline constexpr int qr_most_chunks = 128;
inline constexpr int qr_long_chunk = 1024;
/// From this many entries left to update, the next block is made meanwhile, on another stream.
inline constexpr int qr_look_ahead_entries = 1 << 20;

// ---- Least squares ----

/// The samples of each column of R^-1, of which the largest counts.
inline constexpr int gels_probes = 4;
/// With r rows left, a column is dependent at 16 + min(r, 512) / 4 + sqrt(r) times eps. That is
/// about twice the most that rounding leaves of one. The middle term is for constant columns, whose
/// errors have one sign all along a chain of additions.
inline constexpr int gels_least_eps = 16;
inline constexpr int gels_chain_rows = 512;
static_assert(qr_summed_rows <= gels_chain_rows);
/// Up to so many entries in A and in B, a CPU solves one problem as a batch, in one launch.
inline constexpr int gels_small_entries_cpu = 2048;
/// Rows of a large matrix's column that are measured or scaled by one team.
inline constexpr int gels_piece = 2048;
inline constexpr int gels_strided_piece_cpu = 128;

// ---- Batches ----

/// A CPU's team copies its member into scratch if that takes at most this.
inline constexpr int qr_staged_bytes = 32000;
/// Members go one by one to the engine for single matrices if they have this many entries for each
/// team that could work at once instead, and on a GPU only if they are few.
inline constexpr int qr_blocked_entries_gpu = 1 << 15;
inline constexpr int qr_blocked_entries_cpu = 1 << 13;
/// On a CPU, so do members with more reflectors than this.
inline constexpr int qr_team_reflectors = 256;
/// A class of ragged members has up to so many rows, or else half as many again as its smallest.
inline constexpr int qr_least_class_rows = 32;
/// A member leaves its class if its B or C is so many times as wide as the mean.
inline constexpr int qr_outlying_width = 64;
/// The columns of a strip. A team has a warp for each so many of its rows, up to a number of them.
inline constexpr int qr_strip = 16;
inline constexpr int qr_strip_warp_rows = 128;
inline constexpr int qr_strip_warps = 16;
/// Members with a side over this always go one by one.
inline constexpr int qr_strip_rows = 1 << 19;
/// Members of over twice so many columns are factored in panels of that width.
inline constexpr int qr_strip_panel = 64;
/// Bytes for the strips that scratch cannot hold, and for the room of gels.
inline constexpr int qr_batch_workspace = 192 << 20;
/// Members with over so many columns take strips, even if tiles hold them.
inline constexpr int qr_tile_cols = 48;
/// The entries that a thread of the tile kernel holds, and the most such threads in a team.
struct TileShape {
  int rows;
  int cols;
  int most_threads;
};
/// By the size of the scalar. Products with Q use the first.
inline constexpr TileShape qr_tiles_4[] = {{20, 5, 384}, {8, 4, 768}};
inline constexpr TileShape qr_tiles_8[] = {{10, 5, 384}, {8, 4, 512}, {12, 3, 512}};
inline constexpr TileShape qr_tiles_16[] = {{10, 3, 256}, {8, 4, 256}, {6, 4, 384}};
/// A warp takes fewer members if they would need more scratch than this.
inline constexpr int qr_warp_bytes = 20 << 10;

}  // namespace gabbro::impl::tuning
