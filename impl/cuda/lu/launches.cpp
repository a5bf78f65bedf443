#include <gabbro/impl/cuda/lu.hpp>

#include <gabbro/impl/core/tuning/lu.hpp>
#include <gabbro/impl/core/workspace.hpp>
#include <gabbro/impl/cuda/lu/cluster_exchange.cuh>
#include <gabbro/impl/cuda/lu/grid_exchange.cuh>
#include <gabbro/impl/cuda/lu/leaf_kernel.cuh>
#include <gabbro/impl/cuda/lu/swap_and_solve_kernel.cuh>
#include <gabbro/impl/cuda/lu/tall_leaf_kernel.cuh>
#include <gabbro/impl/cuda/lu/thin_product_kernel.cuh>
#include <gabbro/impl/cuda/residency.cuh>

namespace gabbro::impl::cuda {
namespace {

/// Tries ever larger blocks: small ones are faster, but the GPU may not hold so many at once.
template <class T, class Exchange>
bool launch_leaf(const Kokkos::Cuda& exec, const Panel<T>& panel, Columns leaf, Exchange exchange,
                 int least_rows, int most_blocks) {
  for (int rows = least_rows; rows <= tuning::leaf_most_rows; rows *= 2) {
    // Messages within a cluster need two blocks, even if one has no rows.
    const Index blocks = larger(divide_up(panel.a.rows - leaf.begin, rows), 2);
    if (blocks > most_blocks) continue;
    const Launch how{static_cast<int>(blocks), rows + warp_size,
                     leaf_shared_bytes<T, Exchange>(rows), Exchange::grouping};
    constexpr int most = tuning::leaf_most_rows;
    const bool launched = rows < most ? launch_if_it_fits<leaf_kernel<T, Exchange, most / 2>>(
                                            exec, how, panel, leaf, exchange)
                                      : launch_if_it_fits<leaf_kernel<T, Exchange, most>>(
                                            exec, how, panel, leaf, exchange);
    if (launched) return true;
  }
  return false;
}

/// Refuses a leaf of which much would stay in global memory, if halving it would help.
template <class T>
bool launch_tall_leaf(const Kokkos::Cuda& exec, const Panel<T>& panel, Columns leaf,
                      GridExchange<T> exchange) {
  const auto& device = exec.cuda_device_prop();
  const int rows = static_cast<int>(panel.a.rows) - leaf.begin;
  const int most_blocks = smaller(multiprocessors_of(exec), tuning::leaf_grid_blocks);
  const int slab_rows = larger(divide_up(rows, most_blocks), tuning::leaf_most_rows);
  const std::size_t row_bytes = leaf.width() * sizeof(T);
  const std::size_t room = device.sharedMemPerBlockOptin - sizeof(TallLeafState<T>);
  const int shared_rows = smaller(slab_rows, static_cast<int>(room / row_bytes));
  const double least_part = panel.a.column_major() ? tuning::tall_leaf_shared_part
                                                   : tuning::tall_leaf_shared_part_by_rows;
  if (leaf.width() > tall_leaf_width<T> ||
      (leaf.width() > tuning::tall_leaf_narrowest && shared_rows < least_part * slab_rows)) {
    return false;
  }
  const Launch how{divide_up(rows, slab_rows), tall_leaf_threads,
                   sizeof(TallLeafState<T>) + shared_rows * row_bytes, Blocks::Cooperative};
  return launch_if_it_fits<tall_leaf_kernel<T>>(exec, how, panel, leaf, exchange, slab_rows,
                                                shared_rows);
}

}  // namespace

template <class Exec, class T>
bool eliminate_leaf(const Exec& exec, const Panel<T>& panel, Columns leaf) {
  if (launch_leaf(exec, panel, leaf, ClusterExchange<T>{}, tuning::leaf_least_cluster_rows,
                  tuning::leaf_cluster_blocks)) {
    return true;
  }
  Workspace workspace(exec);
  const GridExchange<T> exchange{workspace.template get<Mailbox>(Slot::Mailbox, 1)};
  return launch_leaf(exec, panel, leaf, exchange, tuning::leaf_least_grid_rows,
                     tuning::leaf_grid_blocks) ||
         launch_tall_leaf(exec, panel, leaf, exchange);
}

template <class Exec, class T>
void swap_and_solve(const Exec& exec, const Panel<T>& panel, Surroundings around) {
  const auto blocks = static_cast<int>(divide_up(around.count(), solve_warps));
  launch<swap_and_solve_kernel<T>>(exec, {blocks, solve_warps * warp_size}, panel, around);
}

template <class Exec, class T>
void subtract_thin_product(const Exec& exec, Matrix<const T> l, Matrix<const T> u, Matrix<T> c) {
  const auto across = static_cast<int>(divide_up(c.cols, ThinTile::cols));
  const auto down = static_cast<int>(divide_up(c.rows, ThinTile::rows));
  launch<thin_product_kernel<T>>(exec, {across * down, ThinTile::warps * warp_size}, l, u, c,
                                 across);
}

#define GABBRO_INSTANTIATE(T)                                                                \
  template bool eliminate_leaf(const Kokkos::Cuda&, const Panel<T>&, Columns);               \
  template void swap_and_solve(const Kokkos::Cuda&, const Panel<T>&, Surroundings);          \
  template void subtract_thin_product(const Kokkos::Cuda&, Matrix<const T>, Matrix<const T>, \
                                      Matrix<T>);
GABBRO_FOR_EACH_SCALAR(GABBRO_INSTANTIATE)

}  // namespace gabbro::impl::cuda
