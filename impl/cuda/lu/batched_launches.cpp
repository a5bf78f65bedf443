#include <gabbro/impl/cuda/batched_lu.hpp>

#include <gabbro/impl/core/tuning/lu.hpp>
#include <gabbro/impl/core/workspace.hpp>
#include <gabbro/impl/cuda/lu/lanes_kernel.cuh>
#include <gabbro/impl/cuda/lu/packed_kernel.cuh>
#include <gabbro/impl/cuda/lu/panels_kernel.cuh>
#include <gabbro/impl/cuda/lu/resident_kernel.cuh>

namespace gabbro::impl::cuda {
namespace {

template <class T>
bool fits_lanes(const LuBatch<T>& batch) {
  return larger(batch.a.first.rows, batch.a.first.cols) <= tuning::batched_lu_lanes;
}

template <int Size, class T>
bool is_packed(const LuBatch<T>& batch) {
  const Matrix<T>& a = batch.a.first;
  const bool dense = Size == 1 || (smaller(a.row_stride, a.col_stride) == 1 &&
                                   a.row_stride * a.col_stride == Size);
  return a.rows == Size && a.cols == Size && dense && batch.a.stride == Size * Size &&
         batch.b.first.cols == 0 &&
         reinterpret_cast<std::uintptr_t>(a.data) % alignof(Pack<T, Size * Size>) == 0;
}

template <int Size, class T>
void launch_packed(const Kokkos::Cuda& exec, const LuBatch<T>& batch) {
  const Index blocks = divide_up(batch.a.count * Size, PackedShape::threads * PackedShape::turns);
  launch<packed_kernel<T, Size>>(exec, {static_cast<int>(blocks), PackedShape::threads}, batch);
}

template <int Size, class T>
void launch_lanes(const Kokkos::Cuda& exec, const LuBatch<T>& batch) {
  if constexpr (Size < tuning::batched_lu_lanes) {
    if (larger(batch.a.first.rows, batch.a.first.cols) > Size) {
      return launch_lanes<(Size < 4 ? 2 * Size : Size + 4)>(exec, batch);
    }
  }
  using Member = MemberInLanes<T, Size>;
  launch<lanes_kernel<T, Size>>(
      exec,
      {static_cast<int>(divide_up(batch.a.count, Member::members)), Member::threads,
       Member::members * Member::staged_size * sizeof(T)},
      batch);
}

template <int Depth, class T>
void launch_resident(const Kokkos::Cuda& exec, const LuBatch<T>& batch) {
  using State = ResidentState<T, Depth>;
  const Matrix<T>& a = batch.a.first;
  const int bytes = State::bytes(static_cast<int>(a.cols));
  const bool batch_fastest =
      batch.a.count > 1 && batch.a.stride < smaller(a.row_stride, a.col_stride);
  const auto room = static_cast<int>(exec.cuda_device_prop().sharedMemPerBlockOptin / bytes);
  // An even number of them straddles fewer sectors.
  const int together = batch_fastest ? smaller(tuning::batched_lu_together, room / 2 * 2) : 1;
  launch<resident_kernel<T, Depth>>(
      exec,
      {static_cast<int>(divide_up(batch.a.count, together)), State::rows,
       static_cast<std::size_t>(together * bytes), Blocks::Independent, together},
      batch, bytes);
}

/// As many blocks as the GPU holds at once, each with its own room for multipliers.
template <int MostWarps, class T>
void launch_panels(const Kokkos::Cuda& exec, const LuBatch<T>& batch) {
  const Matrix<T>& a = batch.a.first;
  const auto threads = static_cast<int>(round_up(a.rows, warp_size));
  const std::size_t bytes = PanelsState<T, MostWarps>::bytes(threads, static_cast<int>(a.cols));
  const auto& device = exec.cuda_device_prop();
  const auto resident =
      smaller<Index>(device.sharedMemPerMultiprocessor / (bytes + device.reservedSharedMemPerBlock),
                     tuning::batched_lu_rows / threads);
  const Index per_block = larger(multipliers_per_block<T>(threads, a.cols), 1);
  const Index blocks = smaller(smaller(batch.a.count, resident * device.multiProcessorCount),
                               tuning::batched_lu_workspace / (per_block * Index{sizeof(T)}));
  Workspace workspace(exec);
  launch<panels_kernel<T, MostWarps>>(exec, {static_cast<int>(blocks), threads, bytes}, batch,
                                      workspace.get<T>(Slot::Multipliers, blocks * per_block),
                                      workspace.get<unsigned>(Slot::MemberTickets, 1));
}

}  // namespace

template <class Exec, class T>
BatchKernel batch_kernel_for(const Exec& exec, const LuBatch<T>& batch) {
  const Matrix<T>& a = batch.a.first;
  const auto fused_up_to = [&](int sides) {
    return batch.b.first.cols <= sides ? BatchKernel::Fused : BatchKernel::FactorsOnly;
  };
  if (fits_lanes(batch)) return fused_up_to(tuning::batched_lu_lanes);
  const bool aligned = reinterpret_cast<std::uintptr_t>(a.data) % sizeof(T) == 0;
  if (a.rows < a.cols || a.rows > tuning::batched_lu_rows || !aligned || !has_fast_fp64(exec)) {
    return BatchKernel::None;
  }
  return fused_up_to(a.rows <= tuning::batched_lu_resident ? tuning::batched_lu_fused_sides : 0);
}

template <class Exec, class T>
void factor_batch(const Exec& exec, const LuBatch<T>& batch) {
  LuBatch<T> taken = batch;
  if (batch_kernel_for(exec, batch) != BatchKernel::Fused) taken.b.first.cols = 0;
  const Index rows = batch.a.first.rows;
  if (is_packed<1>(taken)) return launch_packed<1>(exec, taken);
  if (is_packed<2>(taken)) return launch_packed<2>(exec, taken);
  if (fits_lanes(batch)) return launch_lanes<2>(exec, taken);
  if (rows <= warp_size) return launch_resident<1>(exec, taken);
  if (rows <= tuning::batched_lu_resident) return launch_resident<2>(exec, taken);
  if (rows <= 4 * warp_size) return launch_panels<4>(exec, taken);
  if (rows <= 8 * warp_size) return launch_panels<8>(exec, taken);
  launch_panels<16>(exec, taken);
}

#define GABBRO_INSTANTIATE(T)                                                    \
  template BatchKernel batch_kernel_for(const Kokkos::Cuda&, const LuBatch<T>&); \
  template void factor_batch(const Kokkos::Cuda&, const LuBatch<T>&);
GABBRO_FOR_EACH_SCALAR(GABBRO_INSTANTIATE)

}  // namespace gabbro::impl::cuda
