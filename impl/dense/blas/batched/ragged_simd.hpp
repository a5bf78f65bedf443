// Products of members that differ in shape, on a CPU.
#pragma once

#include <gabbro/impl/dense/blas/batched/member_products.hpp>
#include <gabbro/impl/dense/blas/batched/tuning.hpp>
#include <gabbro/impl/dense/blas/multiply.hpp>
#include <gabbro/impl/dense/blas/tuning.hpp>
#include <gabbro/impl/host/packed_product.hpp>

#include <atomic>

namespace gabbro::impl::host {

/// Threads take small members as they become free, which changes no result. A member that would
/// keep the others waiting is left until then, and shared by all.
template <class Exec, class T>
void multiply_ragged(const Exec& exec, const MemberProducts<T>& products) {
  double total = 0;
  Index room = 0;
  for (Index member = 0; member < products.count(); ++member) {
    const Product<T> product = products.on_host(member);
    total += work_of(product);
    room = larger(room, PackedProduct<T>(product, 1, exec.concurrency()).room());
  }
  const int threads = threads_worth<T>(exec.concurrency(), total, 0);
  const auto is_shared = [&](const Product<T>& product) {
    const double work = work_of(product);
    const bool occupies_most = threads > 1 && 2 * threads_worth<T>(threads, work, 0) > threads;
    return product.depth() > tuning::host_long_depth ||
           (occupies_most && work * tuning::host_ragged_shares * threads > total);
  };

  Workspace workspace(exec);
  T* const rooms = workspace.template get<T>(Slot::Packing, threads * room);
  std::atomic<bool> any_shared = false;
  const auto take = [&](Index member, int thread) {
    const Product<T> product = products.on_host(member);
    if (product.changes_nothing()) return;
    if (is_shared(product)) {
      any_shared = true;
    } else {
      PackedProduct<T>(product, 1, exec.concurrency())(0, 0, rooms + thread * room);
    }
  };
  const Index handful = divide_up(products.count(), Index{threads} * tuning::host_ragged_handfuls);
  in_handfuls(exec, "gabbro::ragged_product", threads, products.count(), handful, take);
  for (Index member = 0; any_shared && member < products.count(); ++member) {
    const Product<T> product = products.on_host(member);
    if (!product.changes_nothing() && is_shared(product)) multiply_portably(exec, product);
  }
}

}  // namespace gabbro::impl::host
