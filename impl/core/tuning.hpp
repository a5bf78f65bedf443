// Every size at which the library changes its method. Tests cover both sides of each.
#pragma once

namespace gabbro::impl::tuning {

/// Instances whose workspace is kept between calls. A CPU keeps that of as many calling threads, or
/// of so many for each thread of its hardware, if that is more.
inline constexpr int idle_workspaces = 64;
inline constexpr int idle_workspaces_per_thread = 2;

// ---- BLAS ----

/// Entries of a vector that one team takes, at the least, and the most teams in a reduction.
inline constexpr int vector_chunk_gpu = 2048;
inline constexpr int vector_chunk_cpu = 16384;
inline constexpr int reduction_teams = 4096;
/// Terms that a CPU's lane adds up before it starts afresh. Errors of one sign grow with this.
inline constexpr int chain_terms = 64;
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

// ---- BLAS on CPUs ----

/// A thread is woken for each so many multiply-adds of doubles, of which an entry that is read or
/// written counts as several.
inline constexpr int host_thread_work = 1 << 18;
inline constexpr int host_entry_cost = 8;
/// The most depth of a packed block: a panel of Y then takes half of the first cache at most.
inline constexpr int host_depth_block = 256;
/// A block of X takes at most half of the second cache, which is larger on processors with AVX-512.
inline constexpr int host_x_bytes = 128 << 10;
inline constexpr int host_x_bytes_avx512 = 384 << 10;
inline constexpr int host_y_bytes = 2 << 20;
/// With more threads than this the blocks shrink, which keeps the workspace under 256 MB.
inline constexpr int host_packing_threads = 64;
/// Columns of an operand that are packed side by side.
inline constexpr int host_packed_columns = 16;
/// A block that spans less memory than this is not packed.
inline constexpr int host_compact_bytes = 48 << 10;
/// Threads share the depth if C has at most this side, and the depth is so many times as long.
inline constexpr int host_split_side = 256;
inline constexpr int host_split_ratio = 8;
/// The most depth whose packed blocks are added up in one chain.
inline constexpr int host_long_depth = 1 << 20;
/// Columns that a matrix-vector product adds up apart from the others, four or more at a time.
inline constexpr int host_summed_columns = 4 * chain_terms;
/// The pieces of the vectors of a matrix-vector product.
inline constexpr int host_vector_bytes = 16 << 10;
/// The piece of a column that updates all others in a leaf of LU or QR.
inline constexpr int host_leaf_bytes = 4 << 10;
/// A row-major leaf is copied if it has at most so many bytes, or its matrix is so many times
/// wider.
inline constexpr int host_copied_leaf_bytes = 4 << 20;
inline constexpr int host_copied_leaf_share = 4;
/// From this many right-hand sides on, a triangular leaf is packed.
inline constexpr int host_packed_sides = 3;
/// Rows of a leaf that is not packed, and of one that is. Complex doubles take half of the latter.
inline constexpr int host_scalar_leaf = 16;
inline constexpr int host_packed_leaf = 256;
/// A call goes to the host BLAS if all its sizes are at least this.
inline constexpr int host_blas_side = 256;

// ---- LU ----

/// Columns that the portable path eliminates before it updates the rest.
inline constexpr int lu_portable_leaf = 16;
inline constexpr int lu_simd_leaf = 8;
/// Rows of a portable leaf that one team takes, at the least. Up to this, a leaf is one launch.
inline constexpr int lu_portable_slab_gpu = 128;
inline constexpr int lu_portable_slab_cpu = 1024;
/// The most teams that share a portable leaf on a GPU.
inline constexpr int lu_portable_slabs_gpu = 1024;
/// A CUDA leaf's blocks form a cluster up to this many, and a cooperative grid up to the next.
inline constexpr int leaf_cluster_blocks = 16;
inline constexpr int leaf_grid_blocks = 128;
/// Rows in a block of a CUDA leaf: the fewest of these that fit a cluster, or else a grid.
inline constexpr int leaf_least_cluster_rows = 128;
inline constexpr int leaf_least_grid_rows = 256;
inline constexpr int leaf_most_rows = 512;
/// A taller leaf is halved until this part of its rows fits shared memory, or it is this narrow.
/// The others cost more if they are stored by rows.
inline constexpr double tall_leaf_shared_part = 0.4;
inline constexpr double tall_leaf_shared_part_by_rows = 0.75;
inline constexpr int tall_leaf_narrowest = 4;
/// Columns factored before the rest gets one large product.
inline constexpr int lu_panel_block = 128;
/// But not on CUDA up to this many rows, where the leaves' own updates beat a call of cuBLAS.
inline constexpr int lu_single_block_rows = 8192;
/// Up to this many columns are a single block.
inline constexpr int lu_single_block_cols = 512;
/// One launch swaps and solves up to this product of the columns and the square of L's order, if L
/// is stored by columns, and if by rows.
inline constexpr int lu_fused_solve_work = 1 << 27;
inline constexpr int lu_fused_solve_work_by_rows = 1 << 23;
/// Columns in a block of a wider matrix.
inline constexpr int lu_block = 256;
/// From this many entries left to update, the next block is factored meanwhile, on another stream.
inline constexpr int lu_look_ahead_entries = 1 << 16;
/// Row swaps that a team makes at once, and columns that a CPU swaps together if stored by columns.
inline constexpr int swap_round = 256;
inline constexpr int swap_columns_cpu = 4;
/// A gesv that does not wait copies so many entries of B at a time, or else so many columns.
inline constexpr int gesv_copied_entries = 1 << 22;
inline constexpr int gesv_copied_cols = 2048;

// ---- Batched LU on CUDA ----

/// Up to this size a few lanes take a member, with a kernel for 2 and each multiple of four.
inline constexpr int batched_lu_lanes = 16;
/// Up to this many rows a member stays in shared memory, where so many right-hand sides are solved
/// for in the same launch.
inline constexpr int batched_lu_resident = 64;
inline constexpr int batched_lu_fused_sides = 4;
/// Where the batch index is the fastest, a block takes up to this many of those at once.
inline constexpr int batched_lu_together = 8;
/// Up to this many rows a block takes a member by panels. Its kernels are for 128, 256 and these.
inline constexpr int batched_lu_rows = 512;
/// Bytes for the multipliers of the members in flight.
inline constexpr int batched_lu_workspace = 192 << 20;

// ---- Householder ----

/// Columns that the portable path reflects before it updates others, and that it gathers next.
inline constexpr int qr_portable_leaf = 8;
inline constexpr int qr_portable_part = 32;
/// Rows of a portable leaf that one team takes, at the least, and the most teams on a GPU.
inline constexpr int qr_slab_gpu = 512;
inline constexpr int qr_slab_cpu = 1024;
inline constexpr int qr_slabs_gpu = 512;
/// A CPU sums at most so many rows in one chain, and adds such sums in pairs.
inline constexpr int qr_summed_rows = 256;
/// Reflectors that are applied as one, by three products.
inline constexpr int qr_block_portable = 128;
inline constexpr int qr_block_cuda = 256;
/// But at most as many as there are columns to apply them to, or this.
inline constexpr int qr_least_block = 32;
/// With this many blocks or more, a GPU copies each whole, which spares it two small products.
inline constexpr int qr_copied_blocks = 8;
/// Columns that those products take at a time. A GPU takes a multiple of them, up to the second
/// number, while their projections stay near the given share of the matrix.
inline constexpr int qr_projected_columns = 2048;
inline constexpr int qr_projected_columns_gpu = 16384;
inline constexpr int qr_projected_share = 8;
/// On CUDA, a matrix within both limits is a single block: its own updates beat calls of cuBLAS.
inline constexpr int qr_single_block_entries = 1 << 21;
inline constexpr int qr_single_block_cols = 2048;
/// Rows in a warp of a CUDA leaf, and such warps in a block: the fewest, in steps of four, that fit
/// a cluster, or else a grid. With the top warp, each of a multiprocessor's four parts has as many.
inline constexpr int qr_warp_rows = 48;
inline constexpr int qr_least_row_warps = 3;
inline constexpr int qr_most_row_warps = 11;
/// Blocks that share V^H times the columns around a leaf, and the most chunks of rows among them.
inline constexpr int qr_projecting_blocks = 264;
inline constexpr int qr_most_chunks = 128;
/// From this many entries left to update, the next block is made meanwhile, on another stream.
inline constexpr int qr_look_ahead_entries = 1 << 20;

// ---- Batched products ----

/// Up to this n a warp takes a whole member; above, a block takes a tile.
inline constexpr int warp_product_side = 16;
/// The tiles for real scalars, and what an entry of each costs. Complex ones take the first.
struct TileCost {
  int size;
  double cost;
};
inline constexpr TileCost product_tiles[] = {{32, 1.5}, {48, 1.15}, {64, 1}};
/// A gemm with a side above this goes to cuBLAS, or above half of it if complex.
inline constexpr int gemm_cublas = 128;
/// Members with both n and k at least this go to cuBLAS.
inline constexpr int rank_k_cublas = 1024;
/// But syrk, herk and real float stay with the tiles from this many entries of C on, which fill the
/// GPU.
inline constexpr long long rank_k_tiled_entries = 1 << 24;
/// Room for whole products that are then folded, or for the sums of a schedule's parts. With
/// cuBLAS's own 32 MiB it is under 256 MB.
inline constexpr long long product_sums_bytes = 192 << 20;
/// Where the batch index is the fastest, and there are so many members, a lane takes each up to
/// this side, or up to the next if there are CUDA kernels.
inline constexpr int interleaved_members = 16;
inline constexpr int interleaved_side = 32;
inline constexpr int interleaved_side_cuda = 16;
/// Larger ones go several to a block on CUDA, from so many members on.
inline constexpr int side_by_side_members = 4;
/// A uniform batch with at most so many of a warp's tiles, and at least this depth, is scheduled as
/// a ragged one is.
inline constexpr int batch_split_tiles = 2048;
inline constexpr int batch_split_depth = 1024;
/// A schedule cuts the depth to make about so many tasks, but not below this, and only as far as
/// the sums of the parts have room. It takes so many members at a time.
inline constexpr int schedule_tasks = 4096;
inline constexpr int schedule_least_depth = 256;
inline constexpr int schedule_members = 1 << 16;
/// All of a CPU's threads share a ragged member with more than one in so many parts of a thread's
/// work. They take the others in so many handfuls each.
inline constexpr int host_ragged_shares = 4;
inline constexpr int host_ragged_handfuls = 256;

// ---- Batched QR ----

/// A portable team copies its member into scratch if that takes at most this.
inline constexpr int qr_staged_bytes = 32000;
/// The most threads times lanes in such a team on a GPU, and the rows that each lane should have.
inline constexpr int qr_team_size = 256;
inline constexpr int qr_lane_rows = 12;
/// Members go one by one to the blocked engine if they have this many entries for each team that
/// could work at once instead. A GPU counts as having so many teams.
inline constexpr int qr_blocked_entries_gpu = 1 << 15;
inline constexpr int qr_blocked_entries_cpu = 1 << 13;
inline constexpr int qr_teams_gpu = 96;
/// So do members with more reflectors than this, as a team of gels keeps tau in scratch.
inline constexpr int qr_team_reflectors = 1024;
/// The entries that a thread of a CUDA kernel holds, and the most such threads in a block.
struct TileShape {
  int rows;
  int cols;
  int most_threads;
};
/// By the size of the scalar. Products with Q use the first.
inline constexpr TileShape qr_tiles_4[] = {{20, 5, 384}, {8, 4, 768}};
inline constexpr TileShape qr_tiles_8[] = {{10, 5, 384}, {8, 4, 512}, {12, 3, 512}};
inline constexpr TileShape qr_tiles_16[] = {{10, 3, 256}, {8, 4, 256}, {6, 4, 384}};
/// A warp takes fewer members if they would need more shared memory than this.
inline constexpr int qr_warp_bytes = 20 << 10;

// ---- BLAS inside a kernel ----

/// A worker's tile of a product has this side. Complex scalars take the smaller, which has as many
/// operations for each byte loaded, and so does a C that would not give a warp the larger.
inline constexpr int crew_tile = 4;
inline constexpr int crew_small_tile = 2;
inline constexpr int crew_least_tiles = 32;
/// Rows that a triangular solve finishes before it updates the rest.
inline constexpr int crew_solve_block = 4;

// ---- Batched LU ----

/// Columns that a team or a thread eliminates before it updates the rest, and the same where a
/// batch's kernel works on real scalars in global memory.
inline constexpr int lu_crew_block = 4;
inline constexpr int lu_long_block = 8;
/// A GPU's thread factors a member of up to so many entries, and solves for as many of a ragged B.
inline constexpr int lu_thread_member = 110;
inline constexpr int lu_thread_solve = 16;
/// A portable team copies its member into scratch if that takes at most this.
inline constexpr int lu_staged_bytes = 32000;
/// Ragged members go in one launch for each of these bounds on their scratch, and one for the rest.
inline constexpr int lu_ragged_bytes[] = {9000, lu_staged_bytes};
/// The most threads in a team on a GPU, and the entries for each, in scratch and in global memory.
inline constexpr int lu_team_size = 256;
inline constexpr int lu_staged_thread_entries = 64;
inline constexpr int lu_thread_entries = 144;
/// Up to this many right-hand sides, the launch that factors a small member also solves.
inline constexpr int lu_fused_sides = 16;
/// A team of getrs has so many threads. A squad of them has one for each column of B, or for so
/// many rows, which are more where the batch index is the fastest.
inline constexpr int lu_solve_team_size = 128;
inline constexpr int lu_squad_rows = 8;
inline constexpr int lu_interleaved_squad_rows = 32;
/// But squads are made larger until a launch has this many threads.
inline constexpr int lu_solve_threads = 1 << 15;
/// Members go one by one to getrf or getrs if they have this many entries for each such member, of
/// which at most so many count. getrs counts the entries of B, or a part of A's if that is more.
inline constexpr int lu_large_entries_gpu = 1 << 16;
inline constexpr int lu_large_entries_cpu = 1 << 12;
inline constexpr int lu_large_members_gpu = 128;
inline constexpr int lu_large_members_cpu = 8;
inline constexpr int lu_solve_part = 16;

// ---- The fill of ILU(k) ----

/// One thread merges a row that has at most so many sources, with so many entries in all.
inline constexpr int fill_light_sources = 60;
inline constexpr int fill_light_work = 4096;
/// On a GPU, the threads that take any other row, and those of them that share a source.
inline constexpr int fill_team_threads = 128;
inline constexpr int fill_source_lanes = 8;
/// How much of the machine's memory the factors may take, unless the options say.
inline constexpr int fill_memory_percent = 75;
// ---- Sparse products and solvers ----

/// A GPU's team takes several rounds of rows if there would otherwise be more teams than this.
inline constexpr int row_teams = 8192;
/// Workers share each row if the mean row would have more entries than this for each.
inline constexpr int lane_entries = 32;
/// The longest rows are cut into segments for other teams: of so many entries at the least, and so
/// many in the whole matrix at the most.
inline constexpr int row_segment = 4096;
inline constexpr int row_segments = 1024;
/// The most iterations of cg or bicgstab that a GPU is given before the host looks at them.
inline constexpr int unwatched_iterations = 16;

// ---- ParILU ----

/// Rows that are stored interleaved, and the most entries that each may have.
inline constexpr int ilu_slice_rows = 32;
inline constexpr int ilu_slice_width = 32;
/// Up to this length of rows, an entry's updates are recorded in two bytes instead of eight.
inline constexpr int ilu_narrow_row = 8;
/// Up to this length, a sweep that only updates diagonals loads two entries at once, and above,
/// three.
inline constexpr int ilu_paired_row = 5;
/// Slots for each entry that an interleaved slice may take. Tighter limits follow for as long as
/// ParIlu would hold more than the given multiple of its CSR matrix.
inline constexpr double ilu_padding = 4;
inline constexpr double ilu_tight_paddings[] = {1.5, 1.125, 0};
inline constexpr int ilu_memory_factor = 4;
/// Bytes of scratch that a sweep of skewed slices takes, for each thread that a GPU could hold.
inline constexpr int ilu_skewed_scratch = 68;
/// Entries in a piece of a dense row, and so the fewest that such a row has.
inline constexpr int ilu_piece = 1024;
/// Mirror images in a Hermitian matrix may differ by so many machine epsilons.
inline constexpr int ilu_asymmetry = 64;
/// Exact work takes one in so many of a GPU's threads: more would only crowd the memory as they
/// wait.
inline constexpr int ilu_waiting_share = 8;
/// If more than one row in so many is packed, the exact factorization gives each row a warp.
inline constexpr int ilu_packed_share = 4;
/// Sweeps go on while the scaled residual, estimated from so many entries, is over this multiple of
/// the tolerance. An evenly scaled matrix gets there before its plain residual does.
inline constexpr int ilu_residual_samples = 1024;
inline constexpr double ilu_scaled_slack = 10;
/// Random walks in each triangle, and the entries of a row that one looks at.
inline constexpr int ilu_walks = 512;
inline constexpr int ilu_walk_samples = 128;
/// Jacobi sweeps suffice once the last adds a term of this size, against the first. Hermitian
/// factors get fewer, as the iterations that more would save are cg's, which are cheap.
inline constexpr float ilu_last_term = 0.25F;
inline constexpr float ilu_last_hermitian_term = 0.375F;
/// A GPU affords a sweep for each so many levels of an exact solve, but always a few and never more
/// than the most. A CPU affords one for each so many threads.
inline constexpr int ilu_levels_per_sweep = 8;
inline constexpr int ilu_threads_per_sweep = 2;
inline constexpr int ilu_few_apply_sweeps = 3;
inline constexpr int ilu_most_apply_sweeps = 16;

}  // namespace gabbro::impl::tuning
