// The thresholds of eigenvalues and singular values.
#pragma once

namespace gabbro::impl::tuning {

/// Up to this order a thread holds a matrix in registers.
inline constexpr int jacobi_order = 4;
/// Up to these orders and rows, a CPU takes a member in each SIMD lane.
inline constexpr int eigenvalues_interleaved = 24;
inline constexpr int singular_values_interleaved = 24;
inline constexpr int singular_values_interleaved_rows = 64;
/// Up to this order a GPU's lane takes so many rows, as all but one wait while rotations are made.
inline constexpr int spectral_shared_order = 32;
inline constexpr int spectral_rows_per_lane = 2;

}  // namespace gabbro::impl::tuning
