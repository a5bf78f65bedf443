#include <gabbro/impl/cuda/householder.hpp>

#include <gabbro/impl/core/tuning/householder.hpp>
#include <gabbro/impl/core/tuning/lu.hpp>
#include <gabbro/impl/core/workspace.hpp>
#include <gabbro/impl/cuda/householder/leaf_kernel.cuh>
#include <gabbro/impl/cuda/householder/update_kernels.cuh>
#include <gabbro/impl/cuda/lu.hpp>
#include <gabbro/impl/cuda/residency.cuh>

namespace gabbro::impl::cuda {
namespace {

/// Tries ever larger blocks: small ones are faster, but the GPU may not hold so many at once.
template <class T, class Sums>
bool launch_reflector(const Kokkos::Cuda& exec, const Reflectors<T>& leaf, Sums sums,
                      int most_blocks) {
  for (int warps = tuning::qr_least_row_warps; warps <= tuning::qr_most_row_warps; warps += 4) {
    const Index blocks =
        larger(divide_up(leaf.v.rows - warp_size, warps * tuning::qr_warp_rows), 1);
    if (blocks > most_blocks) continue;
    const Launch how{static_cast<int>(blocks), (1 + warps) * warp_size,
                     sizeof(ReflectorState<Wide<T>, Sums>), Sums::grouping};
    if (launch_if_it_fits<reflector_kernel<T, Sums>>(exec, how, leaf, sums)) return true;
  }
  return false;
}

}  // namespace

template <class Exec, class T>
bool reflect_leaf(const Exec& exec, const Reflectors<T>& leaf) {
  if (launch_reflector(exec, leaf, ClusterSums{}, tuning::leaf_cluster_blocks)) {
    return true;
  }
  Workspace workspace(exec);
  return launch_reflector(exec, leaf,
                          GridSums{workspace.template get<SumMailbox>(Slot::SumMailbox, 1)},
                          tuning::leaf_grid_blocks);
}

template <class Exec, class T>
void update_around_leaf(const Exec& exec, const ReflectorUpdate<T>& update) {
  using Shape = Projections<T>;
  constexpr int width = reflector_leaf<T>;
  const Matrix<T> v = update.reflectors.v;
  const Matrix<T> right = update.right();
  const Index columns = update.around.count();
  const Index below = v.rows - v.cols;
  const auto tiles = static_cast<int>(divide_up(columns, Shape::cols));
  const Index most_chunks =
      smaller(larger(tuning::qr_projecting_blocks / tiles, 1), tuning::qr_most_chunks);
  const Index chunk_rows = larger(divide_up(below, most_chunks * Shape::rows), 2) * Shape::rows;
  const auto chunks = static_cast<int>(divide_up(below, chunk_rows));

  Workspace workspace(exec);
  const Index room = Index{larger(tiles, tuning::qr_projecting_blocks)} * Shape::cols * width;
  const Shape projections{workspace.template get<Wide<T>>(Slot::Shares, room), chunks, chunk_rows,
                          columns};
  const Matrix<T> weights{workspace.template get<T>(Slot::Projections, width * update.rows.cols),
                          v.cols, right.cols, 1, width};
  if (chunks > 0) {
    launch<project_kernel<T>>(exec,
                              {chunks * tiles, Shape::warps * warp_size,
                               sizeof(Wide<T>) * Shape::warps * Shape::cols * (width + 1)},
                              update, projections);
  }
  launch<weigh_kernel<T>>(exec,
                          {static_cast<int>(divide_up(columns, weigh_warps)),
                           weigh_warps * warp_size, sizeof(LeafTriangles<T>)},
                          update, projections, weights);
  if (below > 0 && right.cols > 0) {
    subtract_thin_product(exec, v.from(v.cols, 0).as_const(), weights.as_const(),
                          right.from(v.cols, 0));
  }
}

#define GABBRO_INSTANTIATE(T)                                            \
  template bool reflect_leaf(const Kokkos::Cuda&, const Reflectors<T>&); \
  template void update_around_leaf(const Kokkos::Cuda&, const ReflectorUpdate<T>&);
GABBRO_FOR_EACH_SCALAR(GABBRO_INSTANTIATE)

}  // namespace gabbro::impl::cuda
