// gabbro-lines: implicit steps of vertical diffusion in the 50,000 columns of an ocean model.
//
// The layers are too thin for explicit steps. Backward Euler gives a tridiagonal system for each
// column, and one batched call solves them all. No heat crosses the surface or the floor.
#include <gabbro/banded.hpp>

#include <iostream>

namespace {

using Exec = Kokkos::DefaultExecutionSpace;
using Field = Kokkos::View<double**>;
using Cells = Kokkos::MDRangePolicy<Exec, Kokkos::Rank<2>>;

constexpr int columns = 50000;
constexpr int layers = 72;
constexpr int steps = 10;

/// Diffusivity times the time step, over the square of a layer's thickness.
KOKKOS_FUNCTION double mixing(int column) { return 20 + 10 * Kokkos::sin(1e-3 * column); }

/// A mean of 10 degrees and the slowest mode, which each step divides by a known factor.
KOKKOS_FUNCTION double temperature(int column, int layer, int step) {
  constexpr double angle = Kokkos::numbers::pi / layers;
  const double damping = 1 + 2 * mixing(column) * (1 - Kokkos::cos(angle));
  return 10 + 5 * Kokkos::cos(angle * (layer + 0.5)) / Kokkos::pow(damping, step);
}

void assemble(const Exec& exec, const Field& lower, const Field& diagonal, const Field& upper) {
  Kokkos::parallel_for(
      "assemble", Cells(exec, {0, 0}, {columns, layers}), KOKKOS_LAMBDA(int c, int k) {
        const int neighbours = k == 0 || k == layers - 1 ? 1 : 2;
        diagonal(c, k) = 1 + neighbours * mixing(c);
        if (k < layers - 1) lower(c, k) = upper(c, k) = -mixing(c);
      });
}

void start(const Exec& exec, const Field& t) {
  Kokkos::parallel_for(
      "start", Cells(exec, {0, 0}, {columns, layers}),
      KOKKOS_LAMBDA(int c, int k) { t(c, k) = temperature(c, k, 0); });
}

int count_accurate(const Exec& exec, const Field& t, double tolerance) {
  int accurate = 0;
  Kokkos::parallel_reduce(
      "check", Cells(exec, {0, 0}, {columns, layers}),
      KOKKOS_LAMBDA(int c, int k, int& count) {
        if (Kokkos::abs(t(c, k) - temperature(c, k, steps)) < tolerance) ++count;
      },
      accurate);
  return accurate;
}

}  // namespace

int main(int argc, char** argv) try {
  const Kokkos::ScopeGuard guard(argc, argv);
  const Exec exec;
  const Field t("temperature", columns, layers);
  const Field diagonal("diagonal", columns, layers);
  const Field lower("lower", columns, layers - 1);
  const Field upper("upper", columns, layers - 1);
  const Kokkos::View<int*> info("info", columns);
  start(exec, t);
  exec.fence();

  const Kokkos::Timer timer;
  for (int step = 0; step < steps; ++step) {
    assemble(exec, lower, diagonal, upper);  // gtsv uses them up
    gabbro::batched::gtsv(exec, lower, diagonal, upper, t, info);
  }
  exec.fence();
  const double milliseconds = 1e3 * timer.seconds();

  constexpr double tolerance = 1e-10;
  const int accurate = count_accurate(exec, t, tolerance);
  std::cout << steps << " steps of " << columns << " columns of " << layers << " layers in "
            << milliseconds << " ms\n"
            << accurate << " temperatures are within " << tolerance << " of the exact ones\n";
  return accurate == columns * layers ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << "gabbro-lines: " << error.what() << '\n';
  return 1;
}
