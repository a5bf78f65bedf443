// Left-looking QR of members of any size, and products with their Q. A team loads a strip,
// multiplies it by reflectors, factors it if it is the next of A, and stores it.
#pragma once

#include <gabbro/impl/dense/qr/batched/strip_factor.hpp>
#include <gabbro/impl/dense/qr/batched/strip_multiply.hpp>
#include <gabbro/impl/device/kernel.hpp>

namespace gabbro::impl::device {

template <class T, bool InScratch>
struct StripKernel {
  static constexpr KernelTraits traits{"gabbro::batched_qr_strips",
                                       tuning::qr_strip_warps* warp_size, 1, Needs::LargeScratch};

  StripJob<T> work;
  int pitch;
  T* workspace;
  Index workspace_stride;

  GABBRO_DEVICE void operator()(char* scratch) const {
    auto& task = *reinterpret_cast<StripTask<T>*>(scratch);
    auto* const sums = reinterpret_cast<StripSums<T>*>(&task + 1);
    T* const room =
        InScratch ? reinterpret_cast<T*>(scratch + atom::uniform(strip_offset<T>(Team::warps())))
                  : workspace + Grid::rank() * workspace_stride;
    atom::wait_for_previous_kernel();
#pragma unroll 1
    for (int number = Grid::rank(); number < work.tasks(); number += Grid::size()) {
      if (Team::rank() == 0) {
        // On HIP, copying the whole would take its padding through the stack.
        const StripTask<T> next = work[number];
        task.v = next.v;
        task.tau = next.tau;
        task.target = next.target;
        task.form = next.form;
      }
      Team::sync();
      run(task, room, sums);
      Team::sync();
    }
  }

 private:
  GABBRO_DEVICE void run(const StripTask<T>& task, T* room, StripSums<T>* sums) const {
    const int order = atom::uniform(static_cast<int>(task.tau.size));
    const int rows = atom::uniform(static_cast<int>(task.target.rows));
    const int cols = atom::uniform(static_cast<int>(task.target.cols));
#pragma unroll 1
    for (int first = 0; first < cols; first += tuning::qr_strip) {
      const Strip<T> strip{room, rows, smaller(cols - first, tuning::qr_strip), pitch, sums};
      strip.load(task.target.from(0, first));
      Team::sync();
      const int count = work.factors() ? smaller(order, first) : order;
      const int blocks = divide_up(count, strip_block);
#pragma unroll 1
      for (int turn = 0; turn < blocks; ++turn) {
        const int top =
            atom::uniform((task.form.transposed ? turn : blocks - 1 - turn) * strip_block);
        const int width = smaller(count - top, strip_block);
        BlockOnStrip<T>(strip, top, task.v.block(top, top, rows - top, width),
                        task.tau.segment(top, width), task.form)
            .apply();
      }
      Team::sync();
      if (work.factors() && first < order) {
        StripFactorization<T>(strip, first)
            .run(task.tau.segment(first, smaller(order - first, strip.cols)));
        Team::sync();
      }
      strip.store(task.target.from(0, first));
      Team::sync();
    }
  }
};

}  // namespace gabbro::impl::device
