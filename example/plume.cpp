// gabbro-plume: implicit time steps that refactor their preconditioner with a warm start.
//
// A cloud of concentration u drifts in a recirculating wind, spreads, and reacts with itself:
// du/dt + L u + k u^2 = 0. With the reaction's rate taken from the last step, implicit Euler is
// (I + dt L + dt k diag(u_old)) u = u_old. That matrix keeps its pattern and changes a little with
// each step, so the pattern is analysed once, and each factorization starts from the one before.
#include <gabbro/ilu.hpp>
#include <gabbro/krylov.hpp>
#include <gabbro/laplacian.hpp>

#include <iostream>

namespace {

using Exec = Kokkos::DefaultExecutionSpace;
using Matrix = gabbro::CsrMatrix<double, Exec>;
using Field = Kokkos::View<double*, Exec>;

constexpr int side = 96;
constexpr int points = side * side;
constexpr int steps = 20;
constexpr double dt = 0.05;
constexpr double reaction_rate = 2;

/// A bell of height one, between the centre and the right wall.
void release_cloud(const Exec& exec, const Field& u) {
  Kokkos::parallel_for(
      "release cloud", Kokkos::RangePolicy<Exec>(exec, 0, points), KOKKOS_LAMBDA(int p) {
        const int column = p % side;
        const int line = p / side;
        const double radius = Kokkos::hypot(column - 0.75 * side, line - 0.5 * side) / (0.1 * side);
        u(p) = Kokkos::exp(-radius * radius);
      });
}

/// A = I + dt L + dt k diag(u), on L's pattern.
void assemble(const Exec& exec, const Matrix& L, const Field& u, const Matrix& A) {
  Kokkos::parallel_for(
      "assemble", Kokkos::RangePolicy<Exec>(exec, 0, points), KOKKOS_LAMBDA(int p) {
        for (int k = L.row_map(p); k < L.row_map(p + 1); ++k) {
          A.values(k) = dt * L.values(k) + (L.entries(k) == p ? 1 + dt * reaction_rate * u(p) : 0);
        }
      });
}

double total_of(const Exec& exec, const Field& u) {
  double total = 0;
  Kokkos::parallel_reduce(
      "total", Kokkos::RangePolicy<Exec>(exec, 0, points),
      KOKKOS_LAMBDA(int p, double& sum) { sum += u(p); }, total);
  return total;
}

struct Outcome {
  int sweeps = 0;
  int iterations = 0;
  double left = 0;  // the share of the cloud
};

template <class Report>
[[noreturn]] void give_up(const Report& report) {
  std::cerr << report << '\n';
  throw std::runtime_error("a step failed");
}

Outcome simulate(const Exec& exec, bool warm_start) {
  const Matrix L = gabbro::convdiff2d<double>(exec, side);
  const Matrix A{L.rows, L.cols, L.row_map, L.entries, Field("A", L.values.size())};
  const Field u("u", points);
  const Field u_old("u_old", points);
  release_cloud(exec, u);
  const double released = total_of(exec, u);

  Outcome outcome;
  gabbro::ParIlu<double> ilu(exec, A);
  for (int step = 0; step < steps; ++step) {
    Kokkos::deep_copy(exec, u_old, u);
    assemble(exec, L, u_old, A);
    const auto factored = ilu.factor(exec, A, {.tolerance = 1e-3, .warm_start = warm_start});
    if (factored.status != gabbro::IluStatus::Ok) give_up(factored);
    const auto solved = gabbro::bicgstab(exec, A, u_old, u, ilu);  // from the last step's u
    if (solved.status != gabbro::SolveStatus::Converged) give_up(solved);
    outcome.sweeps += factored.sweeps;
    outcome.iterations += solved.iterations;
  }
  outcome.left = total_of(exec, u) / released;
  std::cout << steps << " steps with " << (warm_start ? "warm" : "cold")
            << " starts: " << outcome.sweeps << " sweeps, " << outcome.iterations
            << " iterations, and " << outcome.left << " of the cloud is left\n";
  return outcome;
}

}  // namespace

int main(int argc, char** argv) try {
  const Kokkos::ScopeGuard guard(argc, argv);
  const Exec exec;
  const Outcome cold = simulate(exec, false);
  const Outcome warm = simulate(exec, true);
  const bool agree = std::abs(warm.left - cold.left) < 1e-6 && warm.left > 0 && warm.left < 1;
  return agree && warm.sweeps < cold.sweeps ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << "gabbro-plume: " << error.what() << '\n';
  return 1;
}
