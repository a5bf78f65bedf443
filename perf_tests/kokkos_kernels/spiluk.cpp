#include "peers.hpp"

#include <oracles/kokkos_kernels.hpp>

namespace gabbro::bench {

KokkosKernelsIlu kokkos_kernels_ilu(const Sparse<double>& a, int fill, std::size_t room) {
  const auto ilu = std::make_shared<kokkos_kernels::Spiluk<double, int>>(a.rows, fill, room);
  const auto crs = kokkos_kernels::as_crs(a);
  return {.forget_analysis = [=] { ilu->forget_analysis(); },
          .symbolic = [=] { ilu->symbolic(crs); },
          .numeric = [=] { ilu->numeric(crs); },
          .lower = [=] { return ilu->lower(); },
          .upper = [=] { return ilu->upper(); }};
}

}  // namespace gabbro::bench
