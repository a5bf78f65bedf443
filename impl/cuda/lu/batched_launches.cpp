#include <gabbro/impl/cuda/batched_lu.hpp>

#include <gabbro/impl/core/workspace.hpp>
#include <gabbro/impl/cuda/lu/batched_block.cuh>
#include <gabbro/impl/cuda/lu/batched_lanes.cuh>

namespace gabbro::impl::cuda {
namespace {

template <class T>
bool fits_lanes(const LuBatch<T>& batch) {
  return larger(batch.a.first.rows, batch.a.first.cols) <= tuning::batched_lu_lanes;
}

template <int Size, class T>
void launch_lanes(const Kokkos::Cuda& exec, const LuBatch<T>& batch) {
  if constexpr (Size < tuning::batched_lu_lanes) {
    if (larger(batch.a.first.rows, batch.a.first.cols) > Size) {
      return launch_lanes<Size + 4>(exec, batch);
    }
  }
  using Member = MemberInLanes<T, Size>;
  launch<lanes_kernel<T, Size>>(
      exec,
      {static_cast<int>(divide_up(batch.a.count, Member::members)), Member::threads,
       Member::members * Member::staged_size * sizeof(T)},
      batch);
}

template <class T, int Depth>
struct BlockPlan {
  using Shape = MemberShape<T, Depth>;
  static constexpr int threads = Shape::threads;

  int together = 1;  // members of a block
  int resident = 0;  // blocks on a multiprocessor
  MemberLayout<T, Depth> layout;

  /// Takes the fewest panels that leave a multiprocessor enough members to hide their latencies.
  BlockPlan(const Kokkos::Cuda& exec, Batch<T> a) : layout(static_cast<int>(a.first.cols), 1) {
    const auto cols = static_cast<int>(a.first.cols);
    if (a.count > 1 && a.stride < smaller(a.first.row_stride, a.first.col_stride)) {
      together = smaller(tuning::batched_lu_together, Shape::most_threads / threads);
    }
    const int most = Shape::resident_threads / (threads * together);
    const auto& device = exec.cuda_device_prop();
    for (int panels = 1; panels <= divide_up(cols, 8); ++panels) {
      layout = {cols, panels};
      const auto bytes = together * layout.bytes + device.reservedSharedMemPerBlock;
      resident = smaller(static_cast<int>(device.sharedMemPerMultiprocessor / bytes), most);
      if (resident >= smaller(most, together > 1 ? 2 : tuning::batched_lu_least_members)) break;
    }
  }

  void launch_for(const Kokkos::Cuda& exec, const LuBatch<T>& batch) {
    Index blocks = smaller(divide_up(batch.a.count, together), std::numeric_limits<int>::max());
    Workspace workspace(exec);
    if (layout.panels > 1) {
      const Index per_block = Index{together} * layout.overflow_size();
      const Index most =
          smaller(Index{resident} * exec.cuda_device_prop().multiProcessorCount,
                  tuning::batched_lu_overflow_bytes / (per_block * Index{sizeof(T)}));
      blocks = smaller(blocks, most);
      layout.overflow = workspace.get<T>(Slot::Overflow, blocks * per_block);
    }
    launch<members_kernel<T, Depth>>(
        exec,
        {static_cast<int>(blocks), threads, static_cast<std::size_t>(together * layout.bytes),
         Blocks::Independent, together},
        batch, layout);
  }
};

template <class T>
inline constexpr int most_block_rows = tuning::batched_lu_rows / (is_complex<T> ? 2 : 1);

/// use(plan) for the shallowest kernel that takes these members. double has two more to choose
/// from.
template <int Depth = 1, class T, class Use>
auto with_block_plan(const Kokkos::Cuda& exec, Batch<T> a, Use use) {
  if constexpr (Depth * warp_size < most_block_rows<T>) {
    constexpr bool finer = std::is_same_v<T, double> && Depth >= 2 && Depth < 8;
    constexpr int next = finer ? Depth + (Depth < 4 ? 1 : 2) : 2 * Depth;
    if (a.first.rows > Depth * warp_size) return with_block_plan<next>(exec, a, use);
  }
  return use(BlockPlan<T, Depth>(exec, a));
}

}  // namespace

template <class Exec, class T>
BatchKernel batch_kernel_for(const Exec& exec, const LuBatch<T>& batch) {
  const Matrix<T>& a = batch.a.first;
  const Index solves = batch.b.first.cols;
  if (a.rows > most_block_rows<T>) return BatchKernel::None;
  const auto fused_if = [](bool fused) {
    return fused ? BatchKernel::Fused : BatchKernel::FactorsOnly;
  };
  if (fits_lanes(batch)) return fused_if(solves <= tuning::batched_lu_lanes);
  const bool aligned = reinterpret_cast<std::uintptr_t>(a.data) % sizeof(T) == 0;
  if (a.rows < a.cols || !aligned || !has_fast_fp64(exec)) {
    return BatchKernel::None;
  }
  return with_block_plan(exec, batch.a, [&]<int Depth>(BlockPlan<T, Depth> plan) {
    if (plan.resident == 0) return BatchKernel::None;
    return fused_if(solves == 0 ||
                    (solves <= tuning::batched_lu_fused_solves && plan.layout.panels == 1 &&
                     Depth * warp_size <= tuning::batched_lu_fused_rows));
  });
}

template <class Exec, class T>
void factor_batch(const Exec& exec, const LuBatch<T>& batch) {
  LuBatch<T> taken = batch;
  if (batch_kernel_for(exec, batch) != BatchKernel::Fused) taken.b.first.cols = 0;
  if (fits_lanes(batch)) return launch_lanes<4>(exec, taken);
  with_block_plan(exec, batch.a, [&](auto plan) { plan.launch_for(exec, taken); });
}

#define GABBRO_INSTANTIATE(T)                                                    \
  template BatchKernel batch_kernel_for(const Kokkos::Cuda&, const LuBatch<T>&); \
  template void factor_batch(const Kokkos::Cuda&, const LuBatch<T>&);
GABBRO_FOR_EACH_SCALAR(GABBRO_INSTANTIATE)

}  // namespace gabbro::impl::cuda
