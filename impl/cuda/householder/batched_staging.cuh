// A block's members in shared memory, and their way there and back.
#pragma once

#include <gabbro/impl/cuda/async_copy.cuh>

namespace gabbro::impl::cuda {

/// Where column-major members lie in a block's shared memory, counted in elements.
struct SharedPlace {
  int offset = 0;
  int pitch = 0;
  int stride = 0;
  int end = 0;

  /// Room for members like these, after this place. A row lies in all banks, and so do the runs of
  /// `lanes` entries that are read from each member at once.
  template <class T>
  [[nodiscard]] SharedPlace next(const Matrix<T>& like, int members, int lanes) const {
    const int odd = static_cast<int>(like.rows) | 1;
    const int apart = (divide_up(odd * static_cast<int>(like.cols), lanes) | 1) * lanes;
    return {end, odd, apart, end + apart * members};
  }

  template <class T>
  [[nodiscard]] __device__ Batch<std::remove_const_t<T>> for_copy_of(const Batch<T>& home,
                                                                     char* memory) const {
    using Value = std::remove_const_t<T>;
    return {{reinterpret_cast<Value*>(memory) + offset, home.first.rows, home.first.cols, 1, pitch},
            home.count,
            stride};
  }
};

/// One of the three indices of a batch, with its strides in global and in shared memory.
struct CopyAxis {
  unsigned extent;
  unsigned global;  // modulo 2^32
  unsigned shared;

  /// The steps along this axis from just past the end of the one within it.
  [[nodiscard]] __device__ CopyAxis after_all_of(CopyAxis within) const {
    return {extent, global - within.extent * within.global, shared - within.extent * within.shared};
  }

  __device__ void order_before(CopyAxis& other) {
    if (abs(static_cast<int>(global)) <= abs(static_cast<int>(other.global))) return;
    const CopyAxis kept = *this;
    *this = other;
    other = kept;
  }
};

/// Divides by multiplying, which is exact for numbers and divisors under 2^16.
class SmallDivisor {
 public:
  __device__ explicit SmallDivisor(unsigned divisor) : inverse_(~0U / divisor) {}
  [[nodiscard]] __device__ unsigned quotient(unsigned number) const {
    return __umulhi(number + 1, inverse_);
  }

 private:
  unsigned inverse_;
};

/// move(global, shared) for the addresses of each entry, by a whole block, in the order of global
/// memory. That makes any layout as good as another, given members enough to fill a sector.
template <class T, class Value, class Move>
__device__ __forceinline__ void for_each_staged(const Batch<T>& home, const Batch<Value>& copy,
                                                Move move) {
  const auto axis = [](Index extent, Index global, Index shared) {
    return CopyAxis{static_cast<unsigned>(extent), static_cast<unsigned>(global),
                    static_cast<unsigned>(shared)};
  };
  CopyAxis inner = axis(home.first.rows, home.first.row_stride, 1);
  CopyAxis middle = axis(home.first.cols, home.first.col_stride, copy.first.col_stride);
  CopyAxis outer = axis(home.count, home.stride, copy.stride);
  const unsigned count = inner.extent * middle.extent * outer.extent;
  if (count == 0) return;
  inner.order_before(middle);
  middle.order_before(outer);
  inner.order_before(middle);
  const SmallDivisor by_run(inner.extent);
  const SmallDivisor by_plane(inner.extent * middle.extent);
  const CopyAxis to_run = middle.after_all_of(inner);
  const CopyAxis to_plane = outer.after_all_of(middle);
#pragma unroll 2
  for (unsigned entry = threadIdx.x; entry < count; entry += blockDim.x) {
    const unsigned runs = by_run.quotient(entry);
    const unsigned planes = by_plane.quotient(entry);
    move(home.first.data + static_cast<int>(entry * inner.global + runs * to_run.global +
                                            planes * to_plane.global),
         copy.first.data + static_cast<int>(entry * inner.shared + runs * to_run.shared +
                                            planes * to_plane.shared));
  }
}

template <class T, class Value>
__device__ __forceinline__ void start_fetching(const Batch<T>& home, const Batch<Value>& copy) {
  for_each_staged(home, copy, [](T* from, Value* to) { copy_async<sizeof(T)>(to, from, true); });
}

__device__ inline void finish_fetching() {
  commit_copies();
  wait_for_copies<0>();
  __syncthreads();
}

template <class T>
__device__ __forceinline__ void put_back(const Batch<T>& copy, const Batch<T>& home) {
  using Whole = Pack<T, 1>;
  for_each_staged(home, copy, [](T* to, T* from) {
    *reinterpret_cast<Whole*>(to) = *reinterpret_cast<Whole*>(from);
  });
}

}  // namespace gabbro::impl::cuda
