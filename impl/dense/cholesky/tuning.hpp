// The thresholds of Cholesky's factorization.
#pragma once

namespace gabbro::impl::tuning {

/// The order up to which a GPU's lanes hold a member, or a CPU's thread takes a leaf.
inline constexpr int cholesky_leaf = 32;
/// Those lanes also solve for up to so many right-hand sides.
inline constexpr int cholesky_fused_sides = 4;
/// Up to this order, a CPU takes a member in each SIMD lane.
inline constexpr int cholesky_interleaved = 96;
/// On a GPU, one launch factors so many columns of one matrix. Above the second order it looks
/// ahead, and above the third by two such panels at a time.
inline constexpr int cholesky_panel = 256;
inline constexpr int cholesky_look_ahead = 1536;
inline constexpr int cholesky_wide_blocks = 6144;
/// The columns that a group takes at a time, and the order from which a warp's registers pay.
inline constexpr int cholesky_group_block = 4;
inline constexpr int cholesky_warp_order = 13;
/// The most bytes of a matrix with static extents that one thread holds.
inline constexpr int cholesky_thread_bytes = 512;

}  // namespace gabbro::impl::tuning
