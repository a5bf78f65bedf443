// Model problems with one unknown at each point of a grid.
#include <gabbro/impl/sparse/csr/generate.hpp>
#include <gabbro/impl/sparse/csr/model_problems.hpp>

#include <cmath>

namespace gabbro::impl {
namespace grid {

inline double count_entries(Stencil stencil, Index n) {
  if (n == 0) return 0;
  const auto side = static_cast<double>(n);
  const int d = stencil.dimensions;
  if (stencil.corners) return std::pow(3 * side - 2, d);
  return std::pow(side, d - 1) * (side + 2 * d * (side - 1));
}

inline double count_neighbours(Stencil stencil) {
  return stencil.corners ? std::pow(3, stencil.dimensions) - 1 : 2 * stencil.dimensions;
}

template <class Coefficient>
struct Grid {
  int side;
  int layers;
  bool corners;
  Coefficient coefficient;

  [[nodiscard]] int count() const { return side * side * layers; }

  template <class Visit>
  KOKKOS_FUNCTION void for_each_entry(int row, Visit visit) const {
    const int x = row % side;
    const int y = row / side % side;
    const int z = row / side / side;
    for (int k = larger(z - 1, 0); k <= smaller(z + 1, layers - 1); ++k) {
      for (int j = larger(y - 1, 0); j <= smaller(y + 1, side - 1); ++j) {
        for (int i = larger(x - 1, 0); i <= smaller(x + 1, side - 1); ++i) {
          const int distance = Kokkos::abs(i - x) + Kokkos::abs(j - y) + Kokkos::abs(k - z);
          const int column = (k * side + j) * side + i;
          if (corners || distance <= 1) visit(column, coefficient(row, column));
        }
      }
    }
  }
};

struct Diffusion {
  double neighbours;

  KOKKOS_FUNCTION double operator()(int row, int column) const {
    return column == row ? neighbours : -1;
  }
};

/// -laplace(u) / 200 + w . grad(u) at the inner points of [-1, 1]^2, by upwind differences. Given a
/// cell Peclet number, the differences are central, and the diffusion follows from that.
struct RecirculatingFlow {
  int side;
  double peclet = 0;

  KOKKOS_FUNCTION double operator()(int row, int column) const {
    const double h = 2.0 / (side + 1);
    const int i = row % side;
    const int j = row / side;
    const double x = (i + 1) * h - 1;
    const double y = (j + 1) * h - 1;
    const double wind_x = 2 * y * (1 - x * x);
    const double wind_y = -2 * x * (1 - y * y);
    const int from_x = i - column % side;
    const int from_y = j - column / side;
    const double inflow = from_x * wind_x + from_y * wind_y;
    if (peclet > 0) return column == row ? 4 : -1 - peclet * inflow / 2;  // |w| is 2 at most
    const double diffusion = 1 / (200 * h * h);
    if (column == row) return 4 * diffusion + (Kokkos::abs(wind_x) + Kokkos::abs(wind_y)) / h;
    return -diffusion - larger(inflow, 0) / h;
  }
};

template <class T, class Exec, class Coefficient>
CsrOn<T, Exec> on_stencil(const Exec& exec, const char* routine, Stencil stencil, Index n,
                          Coefficient coefficient) {
  const double entries = count_entries(stencil, n);
  const int side = checked_side(routine, n, entries);
  const int layers = stencil.dimensions == 3 ? side : 1;
  return generate<T>(exec, routine, Grid<Coefficient>{side, layers, stencil.corners, coefficient},
                     entries);
}

}  // namespace grid

template <class Exec, class T>
CsrOn<T, Exec> laplacian(const Exec& exec, const char* routine, Stencil stencil, Index n) {
  return grid::on_stencil<T>(exec, routine, stencil, n,
                             grid::Diffusion{grid::count_neighbours(stencil)});
}

template <class Exec, class T>
CsrOn<T, Exec> convection_diffusion(const Exec& exec, Index n) {
  return grid::on_stencil<T>(exec, "convdiff2d", {.dimensions = 2, .corners = false}, n,
                             grid::RecirculatingFlow{static_cast<int>(n)});
}

template <class Exec, class T>
CsrOn<T, Exec> central_convection(const Exec& exec, Index n, double peclet) {
  if (!std::isfinite(peclet) || peclet <= 0) {
    reject("central2d", "the Peclet number must be finite and positive");
  }
  return grid::on_stencil<T>(exec, "central2d", {.dimensions = 2, .corners = false}, n,
                             grid::RecirculatingFlow{static_cast<int>(n), peclet});
}

#define GABBRO_INSTANTIATE(Exec, T)                                                \
  template CsrOn<T, Exec> central_convection<Exec, T>(const Exec&, Index, double); \
  template CsrOn<T, Exec> convection_diffusion<Exec, T>(const Exec&, Index);       \
  template CsrOn<T, Exec> laplacian<Exec, T>(const Exec&, const char*, Stencil, Index);
GABBRO_FOR_EACH_SPACE_AND_SCALAR(GABBRO_INSTANTIATE)

}  // namespace gabbro::impl
