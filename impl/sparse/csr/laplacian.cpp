#include <gabbro/impl/sparse/csr/laplacian.hpp>

#include <gabbro/impl/core/error.hpp>
#include <gabbro/impl/core/policy.hpp>
#include <gabbro/impl/core/region.hpp>

#include <cmath>
#include <limits>

namespace gabbro::impl {
namespace grid {

/// In floating point, so that no n overflows it. It is exact wherever the count fits an int.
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

struct Grid {
  int side;
  int layers;
  bool corners;

  /// Calls visit(column) for the point `row` and its neighbours, in ascending order.
  template <class Visit>
  KOKKOS_FUNCTION void for_each_column(int row, Visit visit) const {
    const int x = row % side;
    const int y = row / side % side;
    const int z = row / side / side;
    for (int k = larger(z - 1, 0); k <= smaller(z + 1, layers - 1); ++k) {
      for (int j = larger(y - 1, 0); j <= smaller(y + 1, side - 1); ++j) {
        for (int i = larger(x - 1, 0); i <= smaller(x + 1, side - 1); ++i) {
          const int distance = Kokkos::abs(i - x) + Kokkos::abs(j - y) + Kokkos::abs(k - z);
          if (corners || distance <= 1) visit((k * side + j) * side + i);
        }
      }
    }
  }
};

struct ScanRowLengths {
  Grid grid;
  int* row_map;

  KOKKOS_FUNCTION void operator()(Index i, int& offset, bool final) const {
    if (i > 0) grid.for_each_column(static_cast<int>(i - 1), [&](int /*column*/) { ++offset; });
    if (final) row_map[i] = offset;
  }
};

struct Diffusion {
  double neighbours;

  KOKKOS_FUNCTION double operator()(int row, int column) const {
    return column == row ? neighbours : -1;
  }
};

/// -laplace(u) / 200 + w . grad(u) at the inner points of [-1, 1]^2, by upwind differences.
struct RecirculatingFlow {
  int side;

  KOKKOS_FUNCTION double operator()(int row, int column) const {
    const double h = 2.0 / (side + 1);
    const double diffusion = 1 / (200 * h * h);
    const int i = row % side;
    const int j = row / side;
    const double x = (i + 1) * h - 1;
    const double y = (j + 1) * h - 1;
    const double wind_x = 2 * y * (1 - x * x);
    const double wind_y = -2 * x * (1 - y * y);
    if (column == row) return 4 * diffusion + (Kokkos::abs(wind_x) + Kokkos::abs(wind_y)) / h;
    const int from_x = i - column % side;
    const int from_y = j - column / side;
    return -diffusion - larger(from_x * wind_x + from_y * wind_y, 0) / h;
  }
};

template <class T, class Coefficient>
struct FillRows {
  Grid grid;
  Coefficient coefficient;
  const int* row_map;
  int* columns;
  T* values;

  KOKKOS_FUNCTION void operator()(Index row) const {
    int entry = row_map[row];
    grid.for_each_column(static_cast<int>(row), [&](int column) {
      columns[entry] = column;
      values[entry++] = static_cast<Real<T>>(coefficient(static_cast<int>(row), column));
    });
  }
};

template <class T, class Exec, class Coefficient>
CsrOn<T, Exec> generate(const Exec& exec, const char* routine, Stencil stencil, Index n,
                        Coefficient coefficient) {
  if (n < 0) reject(routine, "n is " + std::to_string(n) + ", and must not be negative");
  const double nonzeros = count_entries(stencil, n);
  if (nonzeros > std::numeric_limits<int>::max()) {
    reject(routine, "n = " + std::to_string(n) +
                        " gives more than the 2147483647 entries that int offsets can count");
  }

  const Region region(routine, "portable");
  const auto side = static_cast<int>(n);
  const Grid points{side, stencil.dimensions == 3 ? side : 1, stencil.corners};
  const int rows = side * side * points.layers;
  auto a = allocate_csr<T>(exec, rows, rows, static_cast<std::size_t>(nonzeros));
  Kokkos::parallel_scan("gabbro::grid::row_map", range_policy(exec, Index{rows} + 1),
                        ScanRowLengths{points, a.row_map.data()});
  Kokkos::parallel_for("gabbro::grid::fill", range_policy(exec, rows),
                       FillRows<T, Coefficient>{points, coefficient, a.row_map.data(),
                                                a.entries.data(), a.values.data()});
  return a;
}

}  // namespace grid

template <class Exec, class T>
CsrOn<T, Exec> laplacian(const Exec& exec, const char* routine, Stencil stencil, Index n) {
  return grid::generate<T>(exec, routine, stencil, n,
                           grid::Diffusion{grid::count_neighbours(stencil)});
}

template <class Exec, class T>
CsrOn<T, Exec> convection_diffusion(const Exec& exec, Index n) {
  return grid::generate<T>(exec, "convdiff2d", {.dimensions = 2, .corners = false}, n,
                           grid::RecirculatingFlow{static_cast<int>(n)});
}

#define GABBRO_INSTANTIATE(Exec, T)                                          \
  template CsrOn<T, Exec> convection_diffusion<Exec, T>(const Exec&, Index); \
  template CsrOn<T, Exec> laplacian<Exec, T>(const Exec&, const char*, Stencil, Index);
GABBRO_FOR_EACH_SPACE_AND_SCALAR(GABBRO_INSTANTIATE)

}  // namespace gabbro::impl
