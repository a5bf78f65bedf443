// Copies from global to shared memory that go on while a block computes.
#pragma once

#include <gabbro/impl/core/matrix.hpp>
#include <gabbro/impl/cuda/warp.cuh>

namespace gabbro::impl::cuda {

/// Reads `valid_bytes`, and fills the rest of Bytes with zeros.
template <int Bytes>
__device__ void copy_async(void* to, const void* from, int valid_bytes) {
  if constexpr (Bytes == 16) {
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;"
                 :
                 : "r"(shared_address(to)), "l"(from), "r"(valid_bytes));
  } else {
    asm volatile("cp.async.ca.shared.global [%0], [%1], %3, %2;"
                 :
                 : "r"(shared_address(to)), "l"(from), "r"(valid_bytes), "n"(Bytes));
  }
}

__device__ inline void commit_copies() { asm volatile("cp.async.commit_group;"); }

/// Waits until at most Pending of this thread's committed groups are unfinished.
template <int Pending>
__device__ void wait_for_copies() {
  asm volatile("cp.async.wait_group %0;" ::"n"(Pending) : "memory");
}

/// How a block of Threads fills a column-major Rows x Cols panel, Run adjacent rows at a time.
template <class T, int Threads, int Rows, int Cols, int Pitch, int Run>
struct PanelCopy {
  static constexpr int threads_down = Rows / Run;
  static constexpr int cols_at_once = Threads / threads_down;
  static constexpr int size = Cols * Pitch;

  /// What lies past the edges of `from` becomes zero, as does a run that is not wanted(row, col).
  template <class Wanted>
  __device__ __forceinline__ static void start(T* to, Matrix<const T> from, Wanted wanted) {
    const auto row = static_cast<int>(threadIdx.x % threads_down * Run);
    const auto col = static_cast<int>(threadIdx.x / threads_down);
    const int bytes = larger(smaller(static_cast<int>(from.rows) - row, Run), 0) * sizeof(T);
    const int cols_left = static_cast<int>(from.cols) - col;
    const T* source = from.data + row * (Run > 1 ? 1 : from.row_stride) + col * from.col_stride;
    to += col * Pitch + row;
#pragma unroll
    for (int c = 0; c < Cols; c += cols_at_once, source += cols_at_once * from.col_stride) {
      copy_async<Run * sizeof(T)>(to + c * Pitch, source,
                                  c < cols_left && wanted(row, col + c) ? bytes : 0);
    }
  }

  __device__ __forceinline__ static void start(T* to, Matrix<const T> from) {
    start(to, from, [](int, int) { return true; });
  }
};

}  // namespace gabbro::impl::cuda
