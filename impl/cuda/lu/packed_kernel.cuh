// LU of 1 x 1 and 2 x 2 members that follow one another in memory, which is all loads and stores.
#pragma once

#include <gabbro/impl/cuda/launch.cuh>
#include <gabbro/impl/cuda/warp.cuh>
#include <gabbro/impl/lu/batch.hpp>
#include <gabbro/impl/lu/pivot.hpp>

namespace gabbro::impl::cuda {

struct PackedShape {
  static constexpr int threads = 256;
  static constexpr int turns = 4;  // that each takes, with all their loads in flight at once
};

/// Returns info.
template <class T>
__device__ __forceinline__ int factor_two_by_two(Pack<T, 4>& a, bool by_columns, int& pivot) {
  T below = by_columns ? a.at[1] : a.at[2];
  T beside = by_columns ? a.at[2] : a.at[1];
  pivot = pivot_key(below) > pivot_key(a.at[0]) ? 1 : 0;
  if (pivot == 1) {
    Kokkos::kokkos_swap(a.at[0], below);
    Kokkos::kokkos_swap(beside, a.at[3]);
  }
  below = multiplier(below, a.at[0]);
  a = {{a.at[0], by_columns ? below : beside, by_columns ? beside : below,
        multiply_add(-below, beside, a.at[3])}};
  return a.at[0] == T(0) ? 1 : (a.at[3] == T(0) ? 2 : 0);
}

/// Size neighbouring threads factor the same member, and store a part each, which fills sectors.
template <class T, int Size>
__global__ void __launch_bounds__(PackedShape::threads)
    packed_kernel(const __grid_constant__ LuBatch<T> batch) {
  using Member = Pack<T, Size * Size>;
  constexpr int at_once = PackedShape::threads / Size;
  const auto part = static_cast<int>(threadIdx.x % Size);
  const Index first = Index{blockIdx.x} * at_once * PackedShape::turns + threadIdx.x / Size;
  auto* const members = reinterpret_cast<Member*>(batch.a.first.data);
  wait_for_previous_kernel();

  Member held[PackedShape::turns] = {};
#pragma unroll
  for (int turn = 0; turn < PackedShape::turns; ++turn) {
    if (first + turn * at_once < batch.a.count) held[turn] = members[first + turn * at_once];
  }
  __syncwarp();
#pragma unroll
  for (int turn = 0; turn < PackedShape::turns; ++turn) {
    const Index member = first + turn * at_once;
    if (member >= batch.a.count) return;
    Member& a = held[turn];
    int pivot = 0;
    int info = a.at[0] == T(0) ? 1 : 0;
    if constexpr (Size == 2) {
      info = factor_two_by_two(a, batch.a.first.row_stride == 1, pivot);
      reinterpret_cast<Pack<T, 2>*>(&members[member])[part] = {
          {part == 0 ? a.at[0] : a.at[2], part == 0 ? a.at[1] : a.at[3]}};
    }
    batch.pivots(member, part) = part == 0 ? pivot : 1;
    if (part == 0) batch.info[member] = info;
  }
}

}  // namespace gabbro::impl::cuda
