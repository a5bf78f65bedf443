// LU of 1 x 1 and 2 x 2 members that follow one another in memory, which is all loads and stores.
#pragma once

#include <gabbro/impl/dense/lu/batched/batch.hpp>
#include <gabbro/impl/dense/lu/pivot.hpp>
#include <gabbro/impl/dense/lu/tuning.hpp>
#include <gabbro/impl/device/groups.hpp>
#include <gabbro/impl/device/kernel.hpp>

namespace gabbro::impl::device {

/// Returns info.
template <class T>
GABBRO_DEVICE int factor_two_by_two(Pack<T, 4>& a, bool by_columns, int& pivot) {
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
struct PackedKernel {
  static constexpr int threads = tuning::batched_lu_packed_threads;
  static constexpr int turns = tuning::batched_lu_packed_turns;
  static constexpr KernelTraits traits{"gabbro::batched_lu_packed", threads};

  LuBatch<T> batch;

  GABBRO_DEVICE void operator()(char* /*scratch*/) const {
    using Member = Pack<T, Size * Size>;
    constexpr int at_once = threads / Size;
    const int part = Team::rank() % Size;
    const Index first = Index{Grid::rank()} * at_once * turns + Team::rank() / Size;
    auto* const members = reinterpret_cast<Member*>(batch.a.first.data);
    atom::wait_for_previous_kernel();

    Member held[turns] = {};
#pragma unroll
    for (int turn = 0; turn < turns; ++turn) {
      if (first + turn * at_once < batch.a.count) held[turn] = members[first + turn * at_once];
    }
    Warp::sync();
#pragma unroll
    for (int turn = 0; turn < turns; ++turn) {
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
};

}  // namespace gabbro::impl::device
