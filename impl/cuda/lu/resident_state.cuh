// What a block keeps of a member that stays in shared memory. Its rows stay where they were loaded,
// and tables say where the swaps would have put them.
#pragma once

#include <gabbro/impl/cuda/lu/batched_pivot.cuh>

namespace gabbro::impl::cuda {

/// For members of up to 32 Depth rows, which have Depth warps.
template <class T, int Depth>
struct alignas(16) ResidentState {
  static constexpr int rows = Depth * warp_size;
  static constexpr int pitch = rows + 4;  // for which the tensor cores' fragments meet no conflicts

  StripRow<T> strips[2][strip_width];  // the pivots' rows, for even and odd strips
  std::uint16_t origins[rows];         // the row that belongs at each position
  std::uint16_t positions[rows];       // the reverse
  std::uint16_t pivots[rows];
  /// A bit for each row that is not yet a pivot, before each strip.
  unsigned open_rows[rows / strip_width + 1][Depth];
  int info;

  /// With the member, which follows. Neighbouring ones start in different banks.
  static constexpr int bytes(int cols) {
    const auto least =
        sizeof(ResidentState) + sizeof(T) * pitch * divide_up(cols, strip_width) * strip_width;
    return divide_up(static_cast<int>(least) - 16, 128) * 128 + 16;
  }

  [[nodiscard]] __device__ T* column(int j) { return reinterpret_cast<T*>(this + 1) + j * pitch; }
  /// Those of the strip that starts at column j.
  [[nodiscard]] __device__ StripRow<T>* pivot_rows(int j) { return strips[j / strip_width % 2]; }
};

}  // namespace gabbro::impl::cuda
