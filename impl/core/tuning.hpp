// Every size at which the library changes its method. Tests cover both sides of each.
#pragma once

namespace gabbro::impl::tuning {

/// Instances whose workspace is kept between calls.
inline constexpr int idle_workspaces = 64;

// ---- BLAS ----

/// Entries of a vector that one team takes, at the least, and the most teams in a reduction.
inline constexpr int vector_chunk_gpu = 2048;
inline constexpr int vector_chunk_cpu = 16384;
inline constexpr int reduction_teams = 4096;
/// Tiles of a product are 64 wide, not 32, if both sides and the entries of C are at least these.
inline constexpr int wide_tile_side = 128;
inline constexpr int wide_tile_entries = 1 << 19;
/// A product that would get at most so many teams has its inner dimension split among more, in
/// parts of at least this depth, if that makes four parts or more.
inline constexpr int split_teams = 256;
inline constexpr int split_depth = 256;
/// Above this size, a symmetric product in layouts that only gemm takes is halved into gemms.
inline constexpr int halved_product = 256;
/// Rows of a triangle that one launch solves or multiplies.
inline constexpr int triangular_leaf = 32;

// ---- LU panel ----

/// Columns that the portable path eliminates before it updates the rest.
inline constexpr int portable_leaf = 16;
/// Rows of a portable leaf that one team takes, at the least. Up to this, a leaf is one launch.
inline constexpr int portable_slab_gpu = 128;
inline constexpr int portable_slab_cpu = 1024;
/// The most teams that share a portable leaf on a GPU.
inline constexpr int portable_slabs_gpu = 1024;
/// A CUDA leaf's blocks form a cluster up to this many, and a cooperative grid up to the next.
inline constexpr int leaf_cluster_blocks = 16;
inline constexpr int leaf_grid_blocks = 128;
/// Rows in a block of a CUDA leaf: the fewest of these that fit a cluster, or else a grid.
inline constexpr int leaf_least_cluster_rows = 128;
inline constexpr int leaf_least_grid_rows = 256;
inline constexpr int leaf_most_rows = 512;
/// Columns factored before the rest gets one large product.
inline constexpr int panel_block = 128;
/// A CUDA panel within both limits is a single block: its own updates beat a call of cuBLAS.
inline constexpr int single_block_rows = 8192;
inline constexpr int single_block_cols = 512;

// ---- Rank-2k update on CUDA ----

/// Up to this n a warp takes a whole member; above, a block takes a tile.
inline constexpr int rank_2k_warp = 16;
/// Up to this n tiles are 32 wide; above, 64 for real scalars.
inline constexpr int rank_2k_narrow_tile = 32;
/// Members with both n and k at least this go to cuBLAS.
inline constexpr int rank_2k_cublas = 1024;
/// But real float stays with the tiles from this many entries of C on, which fill the GPU.
inline constexpr long long rank_2k_float_entries = 1 << 24;
/// Room for whole products that are then folded. With cuBLAS's own 32 MiB it is under 256 MB.
inline constexpr long long rank_2k_fold_bytes = 192 << 20;

// ---- ParILU ----

/// Rows that are stored interleaved, and the most entries that they may span together.
inline constexpr int ilu_slice_rows = 32;
inline constexpr int ilu_slice_width = 32;
/// Up to this span, an entry's updates are recorded in two bytes instead of eight.
inline constexpr int ilu_narrow_span = 8;
/// Up to this span, a sweep that only updates diagonals loads two entries at once, and above,
/// three.
inline constexpr int ilu_paired_span = 5;
/// Slots for each entry that an interleaved slice may take. Tighter limits follow for as long as
/// ParIlu would hold more than the given multiple of its CSR matrix.
inline constexpr double ilu_padding = 4;
inline constexpr double ilu_tight_paddings[] = {1.5, 1.125, 0};
inline constexpr int ilu_memory_factor = 4;

}  // namespace gabbro::impl::tuning
