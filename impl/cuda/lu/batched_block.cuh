// LU of members that a block takes, a panel at a time: left-looking between panels, right-looking
// within one. A is read once, and written once, at the end, when every row's place is known.
#pragma once

#include <gabbro/impl/core/team.hpp>
#include <gabbro/impl/cuda/async_copy.cuh>
#include <gabbro/impl/cuda/launch.cuh>
#include <gabbro/impl/cuda/lu/batched_strip.cuh>
#include <gabbro/impl/cuda/lu/batched_update.cuh>
#include <gabbro/impl/lu/batch.hpp>

namespace gabbro::impl::cuda {

/// A block takes blockDim.y neighbouring members in step. It is more than one where the batch index
/// is the fastest, so that their entries are loaded and stored together. It is a power of two.
template <class T, int Depth>
class MembersInBlock {
 public:
  using Layout = MemberLayout<T, Depth>;
  using Shape = MemberShape<T, Depth>;
  using Memory = MemberMemory<T, Depth>;

  __device__ MembersInBlock(const LuBatch<T>& batch, const Layout& layout)
      : batch_(batch), layout_(layout), memory_(shared_, layout, own_) {}

  __device__ __forceinline__ void factor(Index first_member) const {
#pragma unroll 1
    for (int p = 0; p < layout_.panels; ++p) {
      if (p > 0) move_panel<true>(p - 1);
      load(first_member, p);
      if (p == 0) reset_tables();
      wait_for_copies<0>();
      __syncthreads();
      factor_panel(p * layout_.panel_cols, cols_of(p));
    }
#pragma unroll 1
    for (int p = layout_.panels - 1; p >= 0; --p) {
      store(first_member, p);
      if (p > 0) move_panel<false>(p - 1);
    }
    if (first_member + own_ < batch_.a.count) finish(first_member + own_);
    __syncthreads();
  }

 private:
  static constexpr int threads = Shape::threads;
  static constexpr int warps = threads / warp_size;

  [[nodiscard]] __device__ int rows() const { return static_cast<int>(batch_.a.first.rows); }
  [[nodiscard]] __device__ int cols() const { return static_cast<int>(batch_.a.first.cols); }
  [[nodiscard]] __device__ int cols_of(int p) const {
    return smaller(cols() - p * layout_.panel_cols, layout_.panel_cols);
  }
  [[nodiscard]] __device__ T* overflow() const {
    return layout_.overflow + Index{blockIdx.x * blockDim.y + own_} * layout_.overflow_size();
  }

  __device__ __forceinline__ void reset_tables() const {
    auto& tables = memory_.tables;
    const auto thread = static_cast<int>(thread_afresh());
    for (int i = thread; i < Shape::rows; i += threads) {
      tables.origins[i] = tables.positions[i] = static_cast<std::uint16_t>(i);
      const unsigned open = __ballot_sync(all_lanes, i < rows());
      if (i % warp_size == 0) tables.open_rows[0][i / warp_size] = open;
    }
    if (thread == 0) tables.info = 0;
  }

  /// The share of one of `parts` in the columns from `begin` to `end`, in eights.
  __device__ static Columns share_of(int begin, int end, int part, int parts) {
    const int each = (end - begin + 8 * parts - 1) / (8 * parts) * 8;
    return {begin + part * each, smaller(begin + (part + 1) * each, end)};
  }

  /// Brings the first `end` columns of the panel up to date with the `first` columns before it.
  __device__ __forceinline__ void apply_earlier_panels(int first, int end) const {
    const Columns mine = share_of(0, end, warp_, warps);
    const T* const factors = overflow();
    __builtin_assume(__isGlobal(factors));
#pragma unroll 1
    for (int k = 0; k < first; k += Shape::applied_together) {
      const Columns earlier = Columns{0, first}.part(k, Shape::applied_together);
      if (mine.width() > 0) solve_for_rows_of_u(memory_, factors, earlier, mine);
      __syncthreads();
#pragma unroll 1
      for (int r = warp_; r < Depth; r += warps)
        update_open_rows(memory_, factors, earlier, r, {0, end});
      __syncthreads();
    }
  }

  /// One warp updates and factors the next strip, while the others update the rest.
  __device__ __forceinline__ void factor_panel(int first, int count) const {
    constexpr int strip = Shape::strip;
    const int end = (count + strip - 1) / strip * strip;
    if (Depth > 1 && first > 0) apply_earlier_panels(first, end);
#pragma unroll 1
    for (int next = 0; next < count; next += strip) {
      const int role = (warp_ + next / strip) & (warps - 1);
      Columns mine{next, warps == 1 ? end : next + strip};
      if (role != 0) mine = share_of(next + strip, end, role - 1, larger(warps - 1, 1));
      T* const columns = memory_.panel + next * Shape::pitch;
      if (next > 0 && mine.width() > 0) {
        apply_strip(memory_, columns - strip * Shape::pitch, first + next - strip, mine);
      }
      if (role == 0)
        StripInRegisters<T, Depth>(memory_, columns, first + next).factor(count - next);
      __syncthreads();
    }
  }

  /// visit(memory, i, column, step, run) for each run of entries of a row i that this thread moves.
  /// They are in the panel's columns from `column` on, `step` apart. Its neighbours' are next to
  /// them.
  template <class Visit>
  __device__ __forceinline__ void for_each_run(Index first_member, int p, Visit visit) const {
    const unsigned thread = threadIdx.y * threads + thread_afresh();
    const auto member = static_cast<int>(thread & (blockDim.y - 1));
    const unsigned index = thread >> log2_of(blockDim.y);
    if (first_member + member >= batch_.a.count) return;
    const Matrix<T> a = batch_.a[first_member + member].from(0, p * layout_.panel_cols);
    const Memory memory(shared_, layout_, member);
    const bool down = a.column_major();
    const unsigned across = down ? warps : 8;
    const auto c = static_cast<int>(down ? index / warp_size : index % 8);
    const auto count = static_cast<int>((cols_of(p) - c + across - 1) >> log2_of(across));
#pragma unroll 1
    for (auto i = static_cast<int>(down ? index % warp_size : index / 8); i < rows();
         i += down ? warp_size : threads / 8) {
      visit(memory, i, memory.panel + c * Shape::pitch, static_cast<int>(across) * Shape::pitch,
            Vector<T>{&a(i, c), count, across * a.col_stride});
    }
  }

  __device__ static int log2_of(unsigned power) {
    return warp_size - 1 - __clz(static_cast<int>(power));
  }

  __device__ __forceinline__ void load(Index first_member, int p) const {
    for_each_run(first_member, p, [](const Memory&, int i, T* place, int step, Vector<T> run) {
      place += i;
#pragma unroll 4
      for (int e = 0; e < static_cast<int>(run.size);
           ++e, place += step, run.data = keep_address(run.data + run.stride)) {
        copy_async<sizeof(T)>(place, run.data, true);
      }
    });
    commit_copies();
  }

  __device__ __forceinline__ void store(Index first_member, int p) const {
    for_each_run(first_member, p,
                 [](const Memory& memory, int i, const T* place, int step, Vector<T> run) {
                   place += memory.tables.origins[i];
#pragma unroll 4
                   for (int e = 0; e < static_cast<int>(run.size);
                        ++e, place += step, run.data = keep_address(run.data + run.stride)) {
                     *run.data = *place;
                   }
                 });
  }

  /// To global memory or back.
  template <bool Out>
  __device__ __forceinline__ void move_panel(int p) const {
    auto* const panel = reinterpret_cast<uint4*>(memory_.panel);
    auto* const away = reinterpret_cast<uint4*>(overflow() + p * layout_.panel_size());
    const auto count = static_cast<unsigned>(layout_.panel_size() * sizeof(T) / sizeof(uint4));
    if (!Out) __syncthreads();
#pragma unroll 4
    for (unsigned e = thread_afresh(); e < count; e += threads) {
      if constexpr (Out) {
        away[e] = panel[e];
      } else {
        copy_async<sizeof(uint4)>(&panel[e], &away[e], true);
      }
    }
    commit_copies();
    wait_for_copies<0>();
    __syncthreads();
  }

  __device__ __forceinline__ void finish(Index member) const {
    const auto& tables = memory_.tables;
    const auto thread = static_cast<int>(thread_afresh());
    for (int j = thread; j < cols(); j += threads) batch_.pivots(member, j) = tables.pivots[j];
    if (thread == 0) batch_.info[member] = tables.info;
    if constexpr (Shape::rows <= tuning::batched_lu_fused_rows) {
      for (Index c = warp_; c < batch_.b.first.cols && tables.info == 0; c += warps) {
        solve_with_panel(memory_, batch_.b[member].column(c));
      }
    }
  }

  const LuBatch<T>& batch_;
  const Layout& layout_;
  char* shared_ = &dynamic_shared<char>();
  int own_ = uniform(static_cast<int>(threadIdx.y));
  int warp_ = warp_index();
  Memory memory_;
};

template <class T, int Depth, class Shape = MemberShape<T, Depth>>
__global__ void __launch_bounds__(Shape::most_threads,
                                  Shape::resident_threads / Shape::most_threads)
    members_kernel(const __grid_constant__ LuBatch<T> batch,
                   const __grid_constant__ MemberLayout<T, Depth> layout) {
  const MembersInBlock<T, Depth> block(batch, layout);
  wait_for_previous_kernel();
  for (Index first = Index{blockIdx.x} * blockDim.y; first < batch.a.count;
       first += Index{gridDim.x} * blockDim.y) {
    block.factor(first);
  }
}

}  // namespace gabbro::impl::cuda
