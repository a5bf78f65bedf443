#include <gabbro/impl/blas/multiply.hpp>

#include <gabbro/impl/blas/tile_product.hpp>
#include <gabbro/impl/core/region.hpp>
#include <gabbro/impl/cuda/cublas.hpp>
#include <gabbro/path.hpp>

namespace gabbro::impl {

template <class Exec, class T>
void multiply_portably(const Exec& exec, const Product<T>& product) {
  using Kernel = TileProduct<Exec, T>;
  const int tiles = count_tiles(product, Kernel::tile);
  for_each_launch(product, tiles, [&](const Product<T>& part) {
    Kokkos::parallel_for(
        "gabbro::tile_product",
        team_policy<RegistersFor<is_complex<T> ? 384 : 512>>(
            exec, part.c.count * tiles, Kernel::shape, scratch_bytes<T>(Kernel::scratch_size)),
        Kernel{part, tiles});
  });
}

template <class Exec, class T>
void gemm(const Exec& exec, T alpha, Matrix<const T> a, Matrix<const T> b, T beta, Matrix<T> c) {
  if (c.empty()) return;
  const Product<T> product{
      {alpha, {batch_of_one(a)}, {batch_of_one(b.transposed())}}, beta, batch_of_one(c)};
  if constexpr (cuda::has_cublas<Exec>) {
    if (current_path() == Path::Best && cuda::cublas_takes(product)) {
      const Region region("gemm", "cublas");
      return cuda::multiply_with_cublas(exec, product);
    }
  }
  const Region region("gemm", "portable");
  multiply_portably(exec, product);
}

#define GABBRO_INSTANTIATE(Exec, T)                                \
  template void multiply_portably(const Exec&, const Product<T>&); \
  template void gemm(const Exec&, T, Matrix<const T>, Matrix<const T>, T, Matrix<T>);
GABBRO_FOR_EACH_SPACE_AND_SCALAR(GABBRO_INSTANTIATE)

}  // namespace gabbro::impl
