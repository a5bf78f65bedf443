// Chooses the kernel and the threads for a product on a CPU.
#pragma once

#include <gabbro/impl/host/matrix_vector.hpp>
#include <gabbro/impl/host/packed_product.hpp>
#include <gabbro/impl/host/tuning.hpp>

namespace gabbro::impl::host {

template <class Exec, class T>
int threads_for(const Exec& exec, const Product<T>& product, Index members) {
  return threads_worth<T>(exec.concurrency(), work_of(product) * static_cast<double>(members), 0);
}

/// Into how many parts to cut the depth, where threads that shared a small C would all read the
/// same long operands, or where one sum over its blocks would lose accuracy.
template <class Exec, class T>
Index count_parts(const Exec& exec, const Product<T>& product) {
  if (product.c.count > 1 || product.has_symmetric_operand()) return 1;
  const Index side = larger(product.c.first.rows, product.c.first.cols);
  const bool shared =
      side <= tuning::host_split_side && product.depth() >= tuning::host_split_ratio * side;
  const Index parts = shared ? smaller(product.depth() / side, threads_for(exec, product, 1)) : 1;
  const Index longest = parts * tuning::host_long_depth;
  return product.depth() <= longest ? parts : parts * divide_up(product.depth(), longest);
}

/// Threads take whole members if there are enough, and otherwise shares of each.
template <class Kernel, class Exec, class T>
void launch(const Exec& exec, const char* label, const Product<T>& product) {
  const Index members = product.c.count;
  const int threads = threads_for(exec, product, members);
  const bool by_member = members % threads == 0 || members >= Index{4} * threads;
  const int shares = by_member ? 1 : threads;
  const Kernel kernel(product, shares, threads);
  const Index room = kernel.room();
  Workspace workspace(exec);
  T* const rooms = workspace.template get<T>(Slot::Packing, threads * room);
  on_threads(exec, label, threads, [&](int thread) {
    const Range own = by_member ? share_of(members, 1, thread, threads) : Range{0, members};
    for (Index member = own.begin; member < own.end; ++member) {
      kernel(member, thread % shares, rooms + thread * room);
    }
  });
}

/// Computes any product whose C has entries. It is fastest if C is stored by columns.
template <class Exec, class T>
void multiply(const Exec& exec, const Product<T>& product) {
  if (!can_sweep(product) || (product.w.x.symmetric() && product.c.count > 1)) {
    launch<PackedProduct<T>>(exec, "gabbro::packed_product", product);
  } else if (product.w.x.symmetric()) {
    SymmetricMatrixVector<T>(product).run(exec, threads_for(exec, product, 1));
  } else {
    launch<MatrixVector<T>>(exec, "gabbro::matrix_vector", product);
  }
}

}  // namespace gabbro::impl::host
