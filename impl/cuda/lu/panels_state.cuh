// What a block keeps of a member that it takes a panel at a time, with a thread for each row.
#pragma once

#include <gabbro/impl/cuda/lu/batched_pivot.cuh>

namespace gabbro::impl::cuda {

template <class T>
struct PanelShape {
  static constexpr int width = is_complex<T> ? 16 : 32;
  static constexpr int run = 16 / sizeof(T);  // entries that one instruction moves
  static constexpr int pitch = width + run;   // from row to row, in shared memory
  using Run = Pack<T, run>;
  using Pair = Pack<T, 2>;
};

/// A warp's best row for one column of a strip.
template <class T>
struct alignas(16) PostedCandidate {
  StripRow<T> row;
  T reciprocal;
  int position;
};

template <class T, int MostWarps>
struct alignas(16) PanelsState {
  static constexpr int most_rows = MostWarps * warp_size;

  Pack<int, MostWarps> keys[2];  // for even and odd columns, as a warp can be one ahead of another
  PostedCandidate<T> candidates[strip_width][MostWarps];
  alignas(16) std::uint16_t origins[most_rows];  // the row of A that belongs at each position
  std::uint16_t positions[most_rows];            // the reverse
  std::uint16_t holders[most_rows];              // the row of the panel that does
  unsigned next_member;

  static constexpr std::size_t bytes(int rows, int cols) {
    return sizeof(PanelsState) + sizeof(T) * PanelShape<T>::pitch * rows +
           sizeof(StripRow<T>) * divide_up(cols, strip_width) * strip_width;
  }

  /// Row-major. The rows are in the order that the swaps of earlier panels have given them.
  [[nodiscard]] __device__ T* panel_row(int i) {
    return reinterpret_cast<T*>(this + 1) + i * PanelShape<T>::pitch;
  }
  [[nodiscard]] __device__ StripRow<T>* pivot_rows() {
    return reinterpret_cast<StripRow<T>*>(panel_row(static_cast<int>(blockDim.x)));
  }
};

}  // namespace gabbro::impl::cuda
