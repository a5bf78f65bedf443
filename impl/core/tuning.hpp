// Every size at which the library changes its method. Tests cover both sides of each.
#pragma once

namespace gabbro::impl::tuning {

/// Instances whose workspace is kept between calls.
inline constexpr int idle_workspaces = 64;

// ---- LU panel ----

/// Columns that the portable path eliminates before it updates the rest.
inline constexpr int portable_leaf = 16;
/// Rows of a portable leaf that one team takes, at the least. Up to this, a leaf is one launch.
inline constexpr int portable_slab_gpu = 128;
inline constexpr int portable_slab_cpu = 1024;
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

// ---- ParILU ----

/// Rows that are stored interleaved, and the most entries that they may span together.
inline constexpr int ilu_slice_rows = 32;
inline constexpr int ilu_slice_width = 32;

}  // namespace gabbro::impl::tuning
