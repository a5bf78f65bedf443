// One warp factors a strip of a member in its registers, so a pivot costs no barrier.
#pragma once

#include <gabbro/impl/cuda/lu/batched_pivot.cuh>
#include <gabbro/impl/cuda/lu/batched_storage.cuh>

namespace gabbro::impl::cuda {

template <class T, int Depth>
class StripInRegisters {
 public:
  using Shape = MemberShape<T, Depth>;
  static constexpr int width = Shape::strip;

  /// `columns` are in the panel, and start at the member's column `first`.
  __device__ __forceinline__ StripInRegisters(const MemberMemory<T, Depth>& memory, T* columns,
                                              int first)
      : tables_(memory.tables),
        pivot_rows_(memory.pivot_rows(first)),
        columns_(columns),
        first_(first) {
#pragma unroll
    for (int r = 0; r < Depth; ++r) {
      tags_[r] = (tables_.open_rows[first / width][r] >> lane_ & 1) != 0 ? row(r) : -1;
#pragma unroll
      for (int c = 0; c < width; ++c) a_[r].at[c] = columns[c * Shape::pitch + row(r)];
    }
  }

  __device__ __forceinline__ void factor(int cols) {
#pragma unroll
    for (int c = 0; c < width; ++c) {
      if (c == cols) break;
      eliminate(c);
    }
#pragma unroll
    for (int r = 0; r < Depth; ++r) {
      const unsigned open = __ballot_sync(all_lanes, tags_[r] >= 0);
      if (lane_ == 0) tables_.open_rows[first_ / width + 1][r] = open;
#pragma unroll
      for (int c = 0; c < width; ++c) {
        if (tags_[r] >= 0) columns_[c * Shape::pitch + row(r)] = a_[r].at[c];
      }
    }
    // A row's registers are of no use once it is a pivot, so those come from their posted copies.
#pragma unroll
    for (int i = lane_ / width; i < width; i += warp_size / width) {
      const int c = lane_ % width;
      if (i < cols) columns_[c * Shape::pitch + tables_.origins[first_ + i]] = pivot_rows_[i].at[c];
    }
  }

 private:
  using Row = PivotRow<T, width>;

  [[nodiscard]] __device__ int row(int r) const { return r * warp_size + lane_; }

  /// By the whole of each key, and then by position. Returns the row.
  [[nodiscard]] __device__ __forceinline__ int elect_exactly(int c) const {
    PivotKey key = 0;
    unsigned rank = no_row;
#pragma unroll
    for (int r = 0; r < Depth; ++r) {
      const PivotKey its_key = tags_[r] >= 0 ? pivot_key(a_[r].at[c]) : 0;
      const unsigned its_rank = tables_.positions[row(r)] << 16 | tags_[r];
      const bool better = (its_key > key) | ((its_key == key) & (its_rank < rank));
      key = better ? its_key : key;
      rank = better ? its_rank : rank;
    }
    return static_cast<int>(from_lane(rank, elect(key, rank).lane) % 0x10000);
  }

  /// Called by the lane that has it. The search is a branch because registers have no addresses.
  template <int Begin = 0, int End = Depth>
  __device__ __forceinline__ void post_row(int which, int c) {
    if constexpr (End - Begin == 1) {
      pivot_rows_[c] = a_[Begin];
      asm volatile("// row %0" ::"n"(Begin));  // keeps the branches from being merged by selects
    } else if (which < (Begin + End) / 2) {
      post_row<Begin, (Begin + End) / 2>(which, c);
    } else {
      post_row<(Begin + End) / 2, End>(which, c);
    }
  }

  __device__ __forceinline__ void eliminate(int c) {
    RoughElection<T, Shape::rows, Depth> rough;
#pragma unroll
    for (int r = 0; r < Depth; ++r) rough.offer(r, a_[r].at[c], tags_[r]);
    const int top = __reduce_max_sync(all_lanes, rough.best());
    int winner = rough.row_of(top);
    const bool extreme = !are_moderate_bits<T>(top);
    if (__any_sync(all_lanes, extreme | rough.is_close(top))) [[unlikely]] {
      winner = elect_exactly(c);
    }

    const int j = first_ + c;
    const auto displaced = tables_.origins[j];
    const auto position = tables_.positions[winner];
    if (lane_ == (winner & (warp_size - 1))) post_row(winner >> 5, c);
#pragma unroll
    for (int& tag : tags_) tag = tag == winner ? -1 : tag;
    __syncwarp();
    const Row u = pivot_rows_[c];
    if (lane_ == 0) {
      tables_.positions[displaced] = position;
      tables_.origins[position] = displaced;
      tables_.origins[j] = static_cast<std::uint16_t>(winner);
      tables_.pivots[j] = position;
    }
    __syncwarp();

    T reciprocal = moderate_reciprocal(u.at[c]);
    if (extreme) [[unlikely]] {
      const ExtremePivot<T> pivot(u.at[c]);
      reciprocal = pivot.reciprocal;
#pragma unroll
      for (int r = 0; r < Depth; ++r) a_[r].at[c] *= pivot.scale;
      if (lane_ == 0 && u.at[c] == T(0)) note_zero_pivot(&tables_.info, j);
    }
#pragma unroll
    for (int r = 0; r < Depth; ++r) a_[r].at[c] *= reciprocal;
#pragma unroll
    for (int k = c + 1; k < width; ++k) {
#pragma unroll
      for (int r = 0; r < Depth; ++r)
        a_[r].at[k] = multiply_add(-a_[r].at[c], u.at[k], a_[r].at[k]);
    }
  }

  typename MemberLayout<T, Depth>::Tables& tables_;
  Row* pivot_rows_;
  T* columns_;
  int first_;
  int lane_ = from_lane(lane_index(), lane_index());  // or it is read anew, slowly, at each use
  Row a_[Depth];
  int tags_[Depth];  // the row, or -1 for pivots and past the last
};

}  // namespace gabbro::impl::cuda
