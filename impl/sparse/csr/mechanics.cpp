// Model problems with several unknowns at a point: an elastic solid, and a creeping flow.
#include <gabbro/impl/sparse/csr/generate.hpp>
#include <gabbro/impl/sparse/csr/model_problems.hpp>

#include <cmath>

namespace gabbro::impl {
namespace grid {

/// Trilinear elements on unit cells. Each integral is a product of three along a line.
struct Elasticity {
  int cells;
  double lambda;  // Lame's parameters
  double mu;

  [[nodiscard]] int count() const { return 3 * cells * (cells + 1) * (cells + 1); }

  /// The nodes at x = 0 are clamped, and have no unknowns.
  template <class Visit>
  KOKKOS_FUNCTION void for_each_entry(int row, Visit visit) const {
    const int node = row / 3;
    const int p[] = {node % cells + 1, node / cells % (cells + 1), node / cells / (cells + 1)};
    int q[3];
    for (q[2] = larger(p[2] - 1, 0); q[2] <= smaller(p[2] + 1, cells); ++q[2]) {
      for (q[1] = larger(p[1] - 1, 0); q[1] <= smaller(p[1] + 1, cells); ++q[1]) {
        for (q[0] = larger(p[0] - 1, 1); q[0] <= smaller(p[0] + 1, cells); ++q[0]) {
          const int first = 3 * ((q[2] * (cells + 1) + q[1]) * cells + q[0] - 1);
          for (int b = 0; b < 3; ++b) visit(first + b, stiffness(p, row % 3, q, b));
        }
      }
    }
  }

 private:
  [[nodiscard]] KOKKOS_FUNCTION double stiffness(const int* p, int a, const int* q, int b) const {
    const auto gradients = [&](int of_p, int of_q) {
      double product = 1;
      for (int d = 0; d < 3; ++d) product *= along_line(p[d], of_p == d, q[d], of_q == d);
      return product;
    };
    const double laplacian = a == b ? gradients(0, 0) + gradients(1, 1) + gradients(2, 2) : 0;
    return lambda * gradients(a, b) + mu * (gradients(b, a) + laplacian);
  }

  /// The integral of the product of two hat functions, or of their slopes.
  [[nodiscard]] KOKKOS_FUNCTION double along_line(int i, bool slope_of_i, int j,
                                                  bool slope_of_j) const {
    const double before = i > 0 ? 1 : 0;
    const double after = i < cells ? 1 : 0;
    if (slope_of_i && slope_of_j) return i == j ? before + after : -1;
    if (!slope_of_i && !slope_of_j) return i == j ? (before + after) / 3 : 1.0 / 6;
    return i == j ? (before - after) / 2 : (slope_of_i ? i - j : j - i) / 2.0;
  }
};

/// Harlow and Welch's staggered grid. A cell owns its pressure, the velocity u through its right
/// side, and v through its top. The right side of the square is open, and the others are walls.
struct Stokes {
  int side;

  [[nodiscard]] int count() const { return side * (3 * side - 1); }

  template <class Visit>
  KOKKOS_FUNCTION void for_each_entry(int row, Visit visit) const {
    const int cells = side * side;
    const int cell = row % cells;
    const bool left = cell % side > 0;
    const bool right = cell % side + 1 < side;
    const bool below = cell >= side;
    const bool above = cell + side < cells;
    if (row < cells) {
      if (left) visit(cells + cell - 1, 1.0);
      visit(cells + cell, -1.0);
      if (below) visit(2 * cells + cell - side, 1.0);
      if (above) visit(2 * cells + cell, -1.0);
      return;
    }
    // A wall that a velocity runs along is half a cell away, and so counts twice.
    const bool is_u = row < 2 * cells;
    const int along_walls = is_u ? (below ? 0 : 1) + (above ? 0 : 1) : (left ? 0 : 1);
    visit(cell, -1.0);
    if (right || !is_u) visit(cell + (is_u ? 1 : side), 1.0);
    if (below) visit(row - side, -1.0);
    if (left) visit(row - 1, -1.0);
    visit(row, (right ? 4.0 : 3.0) + along_walls);
    if (right) visit(row + 1, -1.0);
    if (cell + (is_u ? 1 : 2) * side < cells) visit(row + side, -1.0);
  }
};

}  // namespace grid

template <class Exec, class T>
CsrOn<T, Exec> elasticity(const Exec& exec, Index n, double poisson_ratio) {
  const auto cells = static_cast<double>(n);
  const double entries = 9 * (3 * cells - 2) * std::pow(3 * cells + 1, 2);
  const int side = checked_side("elasticity3d", n, entries);
  if (std::isnan(poisson_ratio) || poisson_ratio <= -1 || poisson_ratio >= 0.5) {
    reject("elasticity3d", "Poisson's ratio must be over -1 and under 0.5");
  }
  const double mu = 1 / (2 + 2 * poisson_ratio);
  const double lambda = 2 * mu * poisson_ratio / (1 - 2 * poisson_ratio);
  return generate<T>(exec, "elasticity3d", grid::Elasticity{side, lambda, mu}, entries);
}

template <class Exec, class T>
CsrOn<T, Exec> stokes(const Exec& exec, Index n) {
  const auto cells = static_cast<double>(n);
  const double entries = n == 1 ? 3 : (18 * cells - 19) * cells + 2;
  return generate<T>(exec, "stokes2d", grid::Stokes{checked_side("stokes2d", n, entries)}, entries);
}

#define GABBRO_INSTANTIATE(Exec, T)                                        \
  template CsrOn<T, Exec> elasticity<Exec, T>(const Exec&, Index, double); \
  template CsrOn<T, Exec> stokes<Exec, T>(const Exec&, Index);
GABBRO_FOR_EACH_SPACE_AND_SCALAR(GABBRO_INSTANTIATE)

}  // namespace gabbro::impl
