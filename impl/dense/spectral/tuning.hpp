// The thresholds of eigenvalues and singular values.
#pragma once

namespace gabbro::impl::tuning {

/// Up to this order a thread holds a matrix in registers.
inline constexpr int jacobi_order = 4;
/// Up to these orders and rows, a CPU takes a member in each SIMD lane.
inline constexpr int eigenvalues_interleaved = 20;
inline constexpr int singular_values_interleaved = 20;
inline constexpr int singular_values_interleaved_rows = 64;
/// All workers but one wait while rotations are made, so a member gets only enough to keep a GPU
/// busy: one for so many bytes of scratch, and up to so many rows, one for each two.
inline constexpr int spectral_bytes_per_worker = 320;
inline constexpr int spectral_paired_rows = 32;

}  // namespace gabbro::impl::tuning
