// Copies from global to shared memory that go on while a block computes.
#pragma once

#include <gabbro/impl/core/matrix.hpp>
#include <gabbro/impl/cuda/warp.cuh>

namespace gabbro::impl::cuda {

/// Copies Bytes or, unless `wanted`, stores zeros without reading.
template <int Bytes>
__device__ void copy_async(void* to, const void* from, bool wanted) {
  if constexpr (Bytes == 16) {  // only this size can bypass L1
    asm volatile(
        "{ .reg .pred skip; setp.eq.u32 skip, %2, 0; cp.async.cg.shared.global.L2::128B [%0], "
        "[%1], 16, "
        "skip; }"
        :
        : "r"(shared_address(to)), "l"(from), "r"(static_cast<unsigned>(wanted)));
  } else {
    asm volatile(
        "{ .reg .pred skip; setp.eq.u32 skip, %2, 0; cp.async.ca.shared.global.L2::128B [%0], "
        "[%1], %3, "
        "skip; }"
        :
        : "r"(shared_address(to)), "l"(from), "r"(static_cast<unsigned>(wanted)), "n"(Bytes));
  }
}

__device__ __forceinline__ void prefetch_to_l2(const void* from, int bytes) {
#pragma unroll
  for (int line = 0; line < bytes; line += 128) {
    asm volatile("prefetch.global.L2 [%0];" ::"l"(static_cast<const char*>(from) + line));
  }
}

__device__ inline void commit_copies() { asm volatile("cp.async.commit_group;"); }

/// Waits until at most Pending of this thread's committed groups are unfinished.
template <int Pending>
__device__ void wait_for_copies() {
  asm volatile("cp.async.wait_group %0;" ::"n"(Pending) : "memory");
}

/// How a block of Threads fills a column-major Rows x Cols panel, Run adjacent rows at a time. It
/// fills Together panels at once, with neighbouring threads in different ones.
template <class T, int Threads, int Together, int Rows, int Cols, int Pitch, int Run>
struct PanelCopy {
  static constexpr int threads_down = Rows / Run;
  static constexpr int cols_at_once = Threads / Together / threads_down;
  static constexpr int pitch = Pitch;
  static constexpr int size = Cols * Pitch;
  static_assert(Cols % cols_at_once == 0);

  // This thread's panel, and where its first run is in that.
  __device__ static int slot() { return static_cast<int>(threadIdx.x % Together); }
  __device__ static int row() {
    return static_cast<int>(threadIdx.x / Together % threads_down * Run);
  }
  __device__ static int col() { return static_cast<int>(threadIdx.x / Together / threads_down); }

  __device__ static Index offset(Matrix<const T> matrix, int i, int j) {
    return i * (Run > 1 ? 1 : matrix.row_stride) + j * matrix.col_stride;
  }
  __device__ static Index first_offset(Matrix<const T> matrix) {
    return offset(matrix, row(), col());
  }

  /// `source` is this thread's first run. Its runs outside the columns [begin, end) become zeros.
  __device__ __forceinline__ static void start(T* panel, const T* source, Index col_stride,
                                               int begin, int end) {
    each_run(panel, source, col_stride, begin, end, [](T* to, const T* from, bool wanted) {
      copy_async<Run * sizeof(T)>(to, from, wanted);
    });
  }

  /// The way back, for its runs in the columns [begin, end).
  __device__ __forceinline__ static void store(T* target, Index col_stride, T* panel, int begin,
                                               int end) {
    each_run(panel, target, col_stride, begin, end, [](const T* from, T* to, bool wanted) {
      struct alignas(Run * sizeof(T)) Bits {
        unsigned words[Run * sizeof(T) / 4];
      };
      const Bits run = *reinterpret_cast<const Bits*>(from);
      if (wanted) *reinterpret_cast<Bits*>(to) = run;
    });
  }

 private:
  template <class Global, class Visit>
  __device__ __forceinline__ static void each_run(T* panel, Global* global, Index col_stride,
                                                  int begin, int end, Visit visit) {
    panel += col() * Pitch + row();
    begin -= col();
    end -= col();
#pragma unroll
    for (int c = 0; c < Cols; c += cols_at_once) {
      global = keep_address(global);
      visit(panel + c * Pitch, global, (c >= begin) & (c < end));
      global += cols_at_once * col_stride;
    }
  }
};

}  // namespace gabbro::impl::cuda
