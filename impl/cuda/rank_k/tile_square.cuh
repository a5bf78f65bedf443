// A 16 x 16 square of a tile's sums, and how a warp reads its operands from shared memory.
//
// A lane holds 2 x 4 sums. Its sum (r, c) is at row(lane, r) and col(lane, c), which are chosen so
// that loads deliver what the tensor cores take, and lanes read different banks.
#pragma once

#include <gabbro/impl/cuda/rank_k/square_sums.cuh>

namespace gabbro::impl::cuda {

/// Some rows and steps of an operand in shared memory, stored down the rows or along the depth.
struct StagedPanel {
  int start;
  int pitch;
  bool along_depth;

  [[nodiscard]] __device__ int at(int row, int step) const {
    return start + (along_depth ? row * pitch + step : step * pitch + row);
  }
};

/// Real entries travel in pairs, both from the panels and to C.
template <class T>
class TileSquare {
 public:
  __device__ static constexpr int row(int group, int r) { return 2 * group + r; }
  __device__ static constexpr int col(int member, int c) { return 4 * member + c; }

  /// A lane's part of 16 rows and 8 steps. The layouts give it different steps, so where they meet,
  /// the panel that is stored down its rows has its even steps first.
  struct Fragment {
    double at[2][2];  // by step, then row

    __device__ __forceinline__ static Fragment load(const T* ring, StagedPanel panel, int first_row,
                                                    int first_step) {
      const MmaLane lane;
      const bool along = panel.along_depth;
      const T* const mine =
          ring + panel.at(first_row + 2 * lane.group, first_step + (along ? 2 : 1) * lane.member);
      const auto first = *reinterpret_cast<const Pack<T, 2>*>(mine);
      const auto second =
          *reinterpret_cast<const Pack<T, 2>*>(mine + (along ? 1 : 4) * panel.pitch);
      return {{{first.at[0], along ? second.at[0] : first.at[1]},
               {along ? first.at[1] : second.at[0], second.at[1]}}};
    }
  };

  __device__ __forceinline__ void add(const Fragment& x, const Fragment& y, bool /*conjugates_y*/) {
    sums_.add(x.at[0], y.at[0]);
    sums_.add(x.at[1], y.at[1]);
  }

  [[nodiscard]] __device__ T at(int r, int c) const { return static_cast<T>(sums_.at(r, c)); }

 private:
  SquareSums<T> sums_;
};

/// A complex entry is a pair already.
template <class R>
class TileSquare<Kokkos::complex<R>> {
  using T = Kokkos::complex<R>;

 public:
  __device__ static constexpr int row(int group, int r) { return group + 8 * r; }
  __device__ static constexpr int col(int member, int c) { return 2 * member + c % 2 + c / 2 * 8; }

  struct Fragment {
    Wide<T> at[2][2];

    __device__ __forceinline__ static Fragment load(const T* ring, StagedPanel panel, int first_row,
                                                    int first_step) {
      const MmaLane lane;
      const auto entry = [&](int h, int r) {
        return Wide<T>(
            ring[panel.at(first_row + row(lane.group, r), first_step + lane.member + 4 * h)]);
      };
      return {{{entry(0, 0), entry(0, 1)}, {entry(1, 0), entry(1, 1)}}};
    }
  };

  __device__ __forceinline__ void add(const Fragment& x, const Fragment& y, bool conjugates_y) {
#pragma unroll
    for (int e = 0; e < 4; ++e) {
      const ComplexMmaSums::Multiplier multiplier(x.at[e / 2][e % 2], conjugates_y);
      sums_[e % 2][0].add(multiplier, y.at[e / 2][0]);
      sums_[e % 2][1].add(multiplier, y.at[e / 2][1]);
    }
  }

  [[nodiscard]] __device__ T at(int r, int c) const { return T(sums_[r][c / 2].at(c % 2)); }

 private:
  ComplexMmaSums sums_[2][2];
};

}  // namespace gabbro::impl::cuda
