// Members so small that a few lanes hold one in registers, from its one load to its one store.
#pragma once

#include <gabbro/impl/dense/cholesky/batched/plan.hpp>
#include <gabbro/impl/dense/cholesky/in_registers.hpp>
#include <gabbro/impl/device/groups.hpp>
#include <gabbro/impl/device/kernel.hpp>

namespace gabbro::impl::device {

/// An aligned run of a warp's lanes, all of which shuffle at once.
template <int Width>
struct RunOfLanes {
  [[nodiscard]] GABBRO_DEVICE static int rank() { return Warp::rank() % Width; }
  template <class T>
  [[nodiscard]] GABBRO_DEVICE static T broadcast(T value, int lane) {
    return Width == 1 ? value : Warp::broadcast(value, lane, Width);
  }
};

template <class T, int Order>
struct CholeskyKernel {
  static constexpr int width = CholeskyLanes{Order}.width<T>();
  static constexpr int members = CholeskyLanes::threads / width;
  static constexpr int roomy = widest_subgroup > warp_size || sizeof(T) > 8 ? 2 : 4;
  static constexpr KernelTraits traits{"gabbro::batched_cholesky_lanes", CholeskyLanes::threads,
                                       Order <= 16 || sizeof(T) == 4 ? roomy : smaller(roomy, 3)};

  CholeskyBatch<T> batch;
  Selection some;

  GABBRO_DEVICE void operator()(char* /*scratch*/) const {
    const Index place = Index{Grid::rank()} * members + Team::rank() / width;
    // Lanes past the end hold the identity, as all of a warp must take part in its shuffles.
    const bool exists = place < some.count;
    const Index member = some[exists ? place : some.count - 1];
    atom::wait_for_previous_kernel();
    if (!Warp::any(exists)) return;

    Matrix<T> a = batch.a[member].transposed_if(batch.upper);
    if (!exists) a.rows = 0;
    const auto steps = static_cast<int>(some.rows);
    CholeskyInRegisters<Order, width, RunOfLanes<width>, T> held({}, a);
    const int info = held.factor(steps);
    held.store(a);
    if (exists && RunOfLanes<width>::rank() == 0) {
      int& noted = batch.info[member];
      if (batch.first == 0 || (info != 0 && noted == 0)) noted = info == 0 ? 0 : batch.first + info;
    }
#pragma unroll 1
    for (Index c = 0; c < batch.b.batch.first.cols; ++c) {
      held.solve(steps, batch.b.batch[member].column(c), batch.upper, info == 0);
    }
  }
};

}  // namespace gabbro::impl::device
