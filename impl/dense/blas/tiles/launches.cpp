#include <gabbro/impl/dense/blas/tiles/launches.hpp>

#include <gabbro/impl/dense/blas/tiles/thin_kernel.hpp>
#include <gabbro/impl/dense/blas/tiles/tile_kernel.hpp>
#include <gabbro/impl/dense/blas/tiles/warp_kernel.hpp>
#include <gabbro/impl/device/launch.hpp>

namespace gabbro::impl::device {
namespace {

template <int Size, class T, bool Paired = (sizeof(T) < 16)>
void launch_warps(const Space& exec, const ProductPlan& plan, const Product<T>& product) {
  if constexpr (Paired) {
    if (plan.run == 1) return launch_warps<Size, T, false>(exec, plan, product);
  }
  const Launch how = plan.launch(product.c.count);
  if (product.adds_mirror) return launch(exec, how, WarpKernel<T, Size, Paired, true>{product});
  launch(exec, how, WarpKernel<T, Size, Paired, false>{product});
}

/// Calls `use` with a TileShape for these layouts. With tensor cores, narrower tiles wait for
/// memory anyway.
template <class T, int Size, int Run, class Use>
void with_shape(PanelLayouts layouts, Use use) {
  const auto [x_along, y_along] = layouts;
  constexpr bool widest = Size == widest_tile<T>;
  constexpr bool plain = !has_mma && !is_complex<T> && Run * sizeof(T) == 16;
  if constexpr (widest) {
    if (x_along && y_along) return use(TileShape<T, Size, Run, Layouts::AlongDepth>{});
  }
  if constexpr (widest || plain) {
    if (!x_along && !y_along) return use(TileShape<T, Size, Run, Layouts::Down>{});
  }
  if constexpr (widest && plain) {
    if (!x_along && y_along) return use(TileShape<T, Size, Run, Layouts::Mixed>{});
  }
  use(TileShape<T, Size, Run, Layouts::Any>{});
}

template <int Size, class T, int Run = 16 / sizeof(T)>
void launch_tiles(const Space& exec, const ProductPlan& plan, const Product<T>& product) {
  if constexpr (Run > 1) {
    if (plan.run < Run) return launch_tiles<Size, T, Run / 2>(exec, plan, product);
  }
  const auto run = [&](auto shape) {
    launch(exec, plan.launch(product.c.count),
           TileKernel<decltype(shape)>{product, plan.layouts, static_cast<unsigned>(plan.tiles)});
  };
  constexpr int together = TileGeometry<T>{tier, Size}.side_by_side().together;
  if constexpr (Run == 1 && together > 1) {
    if (plan.together > 1) return run(TileShape<T, Size, 1, Layouts::Down, together>{});
  }
  with_shape<T, Size, Run>(plan.layouts, run);
}

}  // namespace

template <class Exec, class T>
void multiply_batch(const Exec& exec, const ProductPlan& plan, const Product<T>& product) {
  for_each_launch(product, plan.tiles, [&](const Product<T>& part) {
    with_constant<8, 16, 32, 48, 64>(plan.size, [&](auto size) {
      constexpr int side = decltype(size)::value;
      if constexpr (side <= tuning::warp_product_side) {
        launch_warps<side>(exec, plan, part);
      } else if constexpr (side <= widest_tile<T>) {
        launch_tiles<side>(exec, plan, part);
      }
    });
  });
}

template <class Exec, class T>
void multiply_tasks(const Exec& exec, const Schedule<T>& schedule) {
  const PanelLayouts layouts = layouts_of(schedule.products);
  const auto run = [&](auto shape) {
    using Shape = decltype(shape);
    const int bytes = Shape::geometry().bytes(layouts) + sizeof(typename Schedule<T>::Task);
    launch(exec, {schedule.tasks, Shape::threads, bytes}, TaskKernel<Shape>{schedule, layouts});
  };
  if (schedule.cutter.tile == 32) return with_shape<T, 32, 1>(layouts, run);
  with_shape<T, widest_tile<T>, 1>(layouts, run);
}

template <class Exec, class T>
void subtract_thin_product(const Exec& exec, Matrix<const T> l, Matrix<const T> u, Matrix<T> c) {
  using Tile = ThinTile<T>;
  const Index across = divide_up(c.cols, Tile::cols);
  launch(exec,
         {across * divide_up(c.rows, Tile::rows), Tile::warps * warp_size,
          Tile::cols * Tile::pitch * sizeof(Sum<T>)},
         ThinKernel<T>{l, u, c, static_cast<int>(across)});
}

#define GABBRO_INSTANTIATE(T)                                                        \
  template void multiply_batch(const Space&, const ProductPlan&, const Product<T>&); \
  template void multiply_tasks(const Space&, const Schedule<T>&);                    \
  template void subtract_thin_product(const Space&, Matrix<const T>, Matrix<const T>, Matrix<T>);
GABBRO_FOR_EACH_SCALAR(GABBRO_INSTANTIATE)

}  // namespace gabbro::impl::device
