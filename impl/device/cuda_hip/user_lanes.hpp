#pragma once

#include <gabbro/impl/core/groups.hpp>

namespace gabbro::impl::device {

/// For an address in any memory.
__device__ __forceinline__ void prefetch_line([[maybe_unused]] const void* address) {
#ifdef __CUDA_ARCH__
  asm volatile("prefetch.L2 [%0];" ::"l"(address));
#endif
}

/// To 20 bits or more.
template <class R>
__device__ __forceinline__ R rough_reciprocal_root(R x) {
#ifdef __CUDA_ARCH__
  if constexpr (std::is_same_v<R, float>) {
    asm("rsqrt.approx.ftz.f32 %0, %0;" : "+f"(x));
  } else {
    asm("rsqrt.approx.ftz.f64 %0, %0;" : "+d"(x));
  }
  return x;
#else
  return Kokkos::rsqrt(x);
#endif
}

/// An aligned run of lanes in one warp, a power of two of them. Kokkos has vector lanes along x.
class UserLanes {
 public:
  /// The first of a team.
  template <class Team>
  __device__ __forceinline__ explicit UserLanes(const WholeTeam<Team>& /*team*/)
      : size_(1 << (31 - __clz(smaller(static_cast<int>(blockDim.x * blockDim.y), 32)))),
        rank_(static_cast<int>(threadIdx.y * blockDim.x + threadIdx.x)) {}

  template <class Team>
  __device__ __forceinline__ explicit UserLanes(const Lanes<Team>& /*thread*/)
      : size_(static_cast<int>(blockDim.x)),
        rank_(static_cast<int>(threadIdx.x)),
        first_(threadIdx.y * blockDim.x % 32) {}

  [[nodiscard]] __device__ __forceinline__ int size() const { return size_; }
  /// Not below `size` for the rest of a team, which takes no part.
  [[nodiscard]] __device__ __forceinline__ int rank() const { return rank_; }

  /// The value of a lane, counted modulo `size`.
  template <class T>
  [[nodiscard]] __device__ __forceinline__ T broadcast(T value, int lane) const {
    if constexpr (is_complex<T>) {
      return {broadcast(value.real(), lane), broadcast(value.imag(), lane)};
    } else {
#ifdef __CUDA_ARCH__
      return __shfl_sync(mask(), value, lane, size_);
#else
      return __shfl(value, lane & (size_ - 1), size_);
#endif
    }
  }

  /// Orders the lanes' accesses to memory. A wavefront keeps that order by itself.
  __device__ __forceinline__ void sync() const {
#ifdef __CUDA_ARCH__
    __syncwarp(mask());
#endif
  }

 private:
  [[nodiscard]] __device__ __forceinline__ unsigned mask() const {
    return ~0U >> (32 - size_) << first_;
  }

  int size_;
  int rank_;
  unsigned first_ = 0;  // in the warp
};

#if GABBRO_HAS_USER_MMA
/// A warp of a user's team, as tensor cores see it: eight quads, of four places each.
class UserWarp {
 public:
  /// Zero unless all of them are whole.
  __device__ __forceinline__ static int in_team() {
    const unsigned threads = blockDim.x * blockDim.y;
    return threads % 32 == 0 ? static_cast<int>(threads / 32) : 0;
  }
  __device__ __forceinline__ static int rank() { return thread() / 32; }
  __device__ __forceinline__ static int quad() { return thread() % 32 / 4; }
  __device__ __forceinline__ static int place() { return thread() % 4; }

  /// Adds X Y^T, for 8 x 4 matrices of which a lane gives the entries (quad, place). Its sums are
  /// in row `quad`, from column 2 place on.
  __device__ __forceinline__ static void mma(double (&sums)[2], double x, double y) {
    asm("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%2}, {%3}, {%0, %1};"
        : "+d"(sums[0]), "+d"(sums[1])
        : "d"(x), "d"(y));
  }

 private:
  __device__ __forceinline__ static int thread() {
    return static_cast<int>(threadIdx.y * blockDim.x + threadIdx.x);
  }
};
#endif

}  // namespace gabbro::impl::device
