// gabbro-reactions: implicit Euler steps of stiff chemistry in 100,000 cells, with Newton's solve
// inside the kernel.
//
// The system is Robertson's, A -> B, 2 B -> B + C and B + C -> A + C, whose rates span nine orders
// of magnitude. Each cell runs it at a speed of its own, as if at its own temperature. A system
// this small is one thread's work; for tens of species, give each cell a team and call team::gesv.
#include <gabbro/team.hpp>

#include <iostream>

namespace {

using Exec = Kokkos::DefaultExecutionSpace;

constexpr int cells = 100000;
constexpr int species = 3;
constexpr int steps = 40;
constexpr double end_time = 40;
constexpr int most_iterations = 30;

using State = Kokkos::View<double* [species]>;

/// A View of a thread's own array.
template <class DataType>
using Local = Kokkos::View<DataType, Kokkos::LayoutRight, Kokkos::MemoryUnmanaged>;

/// From 1 in the first cell to nearly 100 in the last.
KOKKOS_FUNCTION double speed_of(int cell) { return Kokkos::pow(100.0, cell / double{cells}); }

/// For y = before + h f(y): the Jacobian I - h f'(y), and the residual before + h f(y) - y.
KOKKOS_FUNCTION void linearize(double h, const double* before, const double* y,
                               const Local<double[species][species]>& jacobian,
                               const Local<double[species]>& residual) {
  constexpr int reactions = 3;
  const double change[reactions][species] = {{-1, 1, 0}, {0, -1, 1}, {1, -1, 0}};
  const double rate[reactions] = {0.04 * y[0], 3e7 * y[1] * y[1], 1e4 * y[1] * y[2]};
  const double slope[reactions][species] = {
      {0.04, 0, 0}, {0, 6e7 * y[1], 0}, {0, 1e4 * y[2], 1e4 * y[1]}};
  for (int i = 0; i < species; ++i) {
    residual(i) = before[i] - y[i];
    for (int j = 0; j < species; ++j) jacobian(i, j) = i == j ? 1 : 0;
    for (int r = 0; r < reactions; ++r) {
      residual(i) += h * change[r][i] * rate[r];
      for (int j = 0; j < species; ++j) jacobian(i, j) -= h * change[r][i] * slope[r][j];
    }
  }
}

/// Takes y a step of length h further. Returns whether Newton's method converged.
KOKKOS_FUNCTION bool take_step(double h, double* y) {
  const double before[species] = {y[0], y[1], y[2]};
  double matrix[species * species];
  double vector[species];
  int rows[species];
  const Local<double[species][species]> jacobian(&matrix[0]);
  const Local<double[species]> correction(&vector[0]);
  const Local<int[species]> pivots(&rows[0]);

  for (int iteration = 0; iteration < most_iterations; ++iteration) {
    linearize(h, before, y, jacobian, correction);
    if (gabbro::serial::gesv(jacobian, pivots, correction) != 0) return false;
    bool converged = true;
    for (int i = 0; i < species; ++i) {
      y[i] += correction(i);
      converged = converged && Kokkos::abs(correction(i)) <= 1e-3 * Kokkos::abs(y[i]) + 1e-12;
    }
    if (converged) return true;
  }
  return false;
}

/// Starts each cell as pure A, and returns how many of them got to the end time.
int integrate(const State& state) {
  int finished = 0;
  Kokkos::parallel_reduce(
      "implicit Euler", Kokkos::RangePolicy<Exec>(0, cells),
      KOKKOS_LAMBDA(int cell, int& count) {
        double y[species] = {1, 0, 0};
        // Steps grow as the reactions slow down: step s ends at end_time (s / steps)^3.
        const double unit = speed_of(cell) * end_time / (steps * steps * steps);
        for (int s = 1; s <= steps; ++s) {
          if (!take_step(unit * (3 * s * (s - 1) + 1), y)) return;
        }
        for (int i = 0; i < species; ++i) state(cell, i) = y[i];
        ++count;
      },
      finished);
  return finished;
}

}  // namespace

int main(int argc, char** argv) try {
  const Kokkos::ScopeGuard guard(argc, argv);
  const State state("concentrations", cells);
  const Kokkos::Timer timer;
  const int finished = integrate(state);
  const double milliseconds = 1e3 * timer.seconds();

  // Mass is conserved, nothing is negative, and a faster cell has less of A left.
  const auto y = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), state);
  int sound = 0;
  for (int cell = 0; cell < cells; ++cell) {
    const bool conserves = std::abs(y(cell, 0) + y(cell, 1) + y(cell, 2) - 1) < 1e-10;
    const bool positive = y(cell, 0) > 0 && y(cell, 1) > 0 && y(cell, 2) > 0;
    if (conserves && positive && (cell < 1000 || y(cell, 0) < y(cell - 1000, 0))) ++sound;
  }
  constexpr double exact = 0.7158271;  // A at time 40, which a first-order method comes near
  std::cout << steps << " steps in each of " << cells << " cells in " << milliseconds << " ms\n"
            << finished << " converged, and " << sound << " pass the checks of mass and order\n"
            << "A in the first cell is " << y(0, 0) << "; the exact solution has " << exact << '\n';
  return finished == cells && sound == cells && std::abs(y(0, 0) - exact) < 0.005 ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << "gabbro-reactions: " << error.what() << '\n';
  return 1;
}
