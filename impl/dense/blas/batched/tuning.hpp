// The thresholds of batched products.
#pragma once

namespace gabbro::impl::tuning {

/// A gemm with a side above this goes to the vendor, or above half of it if complex.
inline constexpr int gemm_vendor = 128;
/// Members with both n and k at least this go to the vendor. Without tensor cores of its own, a
/// build sends it rank-2k updates sooner.
inline constexpr int rank_k_vendor = 1024;
inline constexpr int rank_2k_vendor_plain = 96;
/// But syrk, herk and real float stay with the tiles from this many entries of C on, which fill the
/// GPU.
inline constexpr long long rank_k_tiled_entries = 1 << 24;
/// Room for whole products that are then folded, or for the sums of a schedule's parts. With
/// cuBLAS's own 32 MiB it is under 256 MB.
inline constexpr long long product_sums_bytes = 192 << 20;
/// Where the batch index is the fastest, and there are so many members, a lane takes each up to
/// this side. In any layout it does up to the last side and depth.
inline constexpr int interleaved_members = 16;
inline constexpr int interleaved_side = 16;
inline constexpr int interleaved_any_layout_side = 3;
/// A thread sums each entry of a product with vectors up to the first depth, and up to the second
/// if there are so many entries for each step.
inline constexpr int vector_short_depth = 64;
inline constexpr int vector_depth = 512;
inline constexpr int vector_entries_per_step = 64;
/// From this least extent on, half of it if complex, they are copied to be contiguous. So they are
/// from the second without tensor cores.
inline constexpr int relayout_side = 240;
inline constexpr int relayout_side_plain = 64;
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

}  // namespace gabbro::impl::tuning
