// The thresholds of the kernels for CPUs.
#pragma once

namespace gabbro::impl::tuning {

/// Terms that a CPU's lane adds up before it starts afresh. Errors of one sign grow with this.
inline constexpr int chain_terms = 64;
/// A thread is woken for each so many multiply-adds of doubles, of which an entry that is read or
/// written counts as several.
inline constexpr int host_thread_work = 1 << 18;
inline constexpr int host_entry_cost = 8;
/// The most depth of a packed block: a panel of Y then takes half of the first cache at most.
inline constexpr int host_depth_block = 256;
/// A block of X takes at most half of the second cache, within these bounds. With AVX-512 that
/// cache is large enough for the upper one.
inline constexpr int host_x_bytes = 128 << 10;
inline constexpr int host_x_bytes_avx512 = 384 << 10;
/// A little over a power of two, so that such sizes leave no sliver, for which X is packed again.
inline constexpr int host_y_bytes = (2 << 20) + (16 << 10);
/// Cache lines of the next panel of Y that are asked for before each tile.
inline constexpr int host_prefetched_lines = 24;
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

}  // namespace gabbro::impl::tuning
