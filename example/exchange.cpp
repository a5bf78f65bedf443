// gabbro-exchange: builds a matrix from a ragged batch of syr2k updates, as a quantum chemistry
// code builds its exchange-correlation matrix.
//
// For basis functions f and potentials v and g, V(i, j) is the integral of v f_i f_j + g (f_i
// f_j)'. With F(p, i) = f_i at the point p and Z = weight (v F / 2 + g F'), that is F^T Z + Z^T F.
// The grid is cut into cells of different sizes, and each keeps only the functions that reach it.
// Here the functions are Gaussians on a line, so that the result can be checked against a formula.
#include <gabbro/batched.hpp>

#include <algorithm>
#include <cmath>
#include <iostream>
#include <vector>

namespace {

using Exec = Kokkos::DefaultExecutionSpace;
using Teams = Kokkos::TeamPolicy<Exec>;
using Team = Teams::member_type;
using Values = Kokkos::View<double*>;

constexpr int functions = 300;
constexpr int points = 90000;
constexpr double spacing = 0.002;

KOKKOS_FUNCTION double position(int point) { return point * spacing - 15; }
KOKKOS_FUNCTION double centre(int function) { return 0.5 * function; }
KOKKOS_FUNCTION double exponent(int function) { return 0.3 + function % 4; }

struct Cell {
  int first_point;
  int k;               // points
  int first_function;  // in the list of those that are kept
  int n;               // functions
  std::int64_t tall;   // where its k x n matrices start
  std::int64_t square;
};

/// A few cells hold most of the points, and the first ones have no function.
struct Grid {
  gabbro::RaggedShape<> tall;
  gabbro::RaggedShape<> square;
  Kokkos::View<Cell*> cells;
  Kokkos::View<int*> kept;
};

template <class T>
Kokkos::View<T*> on_device(const std::vector<T>& list) {
  const Kokkos::View<T*> copy("list", list.size());
  Kokkos::deep_copy(copy, Kokkos::View<const T*, Kokkos::HostSpace>(list.data(), list.size()));
  return copy;
}

Grid cut_into_cells(const Exec& exec) {
  std::vector<Cell> cells;
  std::vector<int> kept;
  std::vector<int> k;
  std::vector<int> n;
  for (int first = 0, c = 0; first < points; first += k.back(), ++c) {
    k.push_back(std::min(c % 40 == 39 ? 6000 : 20 + c * 37 % 200, points - first));
    const int before = static_cast<int>(kept.size());
    for (int i = 0; i < functions; ++i) {
      const double nearest = std::clamp(centre(i), position(first), position(first + k.back()));
      if (exponent(i) * std::pow(nearest - centre(i), 2) < 36) kept.push_back(i);
    }
    n.push_back(static_cast<int>(kept.size()) - before);
    cells.push_back({first, k.back(), before, n.back(), 0, 0});
  }
  const gabbro::RaggedShape<> tall(exec, k, n);
  const gabbro::RaggedShape<> square(exec, n, n);
  for (int c = 0; c < tall.count(); ++c) {
    cells[c].tall = tall.offset(c);
    cells[c].square = square.offset(c);
  }
  return {tall, square, on_device(cells), on_device(kept)};
}

/// F and Z of each cell, for v = cos x and g = -sin x.
void evaluate(const Exec& exec, const Grid& grid, const Values& F, const Values& Z) {
  const auto cells = grid.cells;
  const auto kept = grid.kept;
  Kokkos::parallel_for(
      "evaluate", Teams(exec, cells.extent_int(0), Kokkos::AUTO), KOKKOS_LAMBDA(const Team& team) {
        const Cell cell = cells(team.league_rank());
        Kokkos::parallel_for(Kokkos::TeamThreadRange(team, cell.k * cell.n), [&](int entry) {
          const int i = kept(cell.first_function + entry / cell.k);
          const double x = position(cell.first_point + entry % cell.k);
          const double f = Kokkos::exp(-exponent(i) * (x - centre(i)) * (x - centre(i)));
          const double slope = -2 * exponent(i) * (x - centre(i)) * f;
          F(cell.tall + entry) = f;
          Z(cell.tall + entry) = spacing * (Kokkos::cos(x) * f / 2 - Kokkos::sin(x) * slope);
        });
      });
}

/// Adds each cell's lower triangle to V's. A cell keeps its functions in order, so lower stays
/// lower.
void scatter(const Exec& exec, const Grid& grid, const Values& blocks,
             const Kokkos::View<double**>& V) {
  const auto cells = grid.cells;
  const auto kept = grid.kept;
  Kokkos::parallel_for(
      "scatter", Teams(exec, cells.extent_int(0), Kokkos::AUTO), KOKKOS_LAMBDA(const Team& team) {
        const Cell cell = cells(team.league_rank());
        Kokkos::parallel_for(Kokkos::TeamThreadRange(team, cell.n * cell.n), [&](int entry) {
          const int i = kept(cell.first_function + entry % cell.n);
          const int j = kept(cell.first_function + entry / cell.n);
          if (i >= j) Kokkos::atomic_add(&V(i, j), blocks(cell.square + entry));
        });
      });
}

/// By parts, V(i, j) is the integral of 2 cos x f_i f_j, and f_i f_j is one Gaussian.
double exact(int i, int j) {
  const double sum = exponent(i) + exponent(j);
  const double middle = (exponent(i) * centre(i) + exponent(j) * centre(j)) / sum;
  const double decay = exponent(i) * exponent(j) * std::pow(centre(i) - centre(j), 2) + 0.25;
  return 2 * std::cos(middle) * std::sqrt(Kokkos::numbers::pi / sum) * std::exp(-decay / sum);
}

}  // namespace

int main(int argc, char** argv) try {
  const Kokkos::ScopeGuard guard(argc, argv);
  const Exec exec;
  const Grid grid = cut_into_cells(exec);
  const Values F("F", grid.tall.size());
  const Values Z("Z", grid.tall.size());
  const Values blocks("blocks", grid.square.size());
  const Kokkos::View<double**> V("V", functions, functions);
  evaluate(exec, grid, F, Z);
  exec.fence();

  const Kokkos::Timer timer;
  gabbro::batched::syr2k(exec, gabbro::Uplo::Lower, gabbro::Op::Trans, 1,
                         gabbro::Ragged(F, grid.tall), gabbro::Ragged(Z, grid.tall), 0,
                         gabbro::Ragged(blocks, grid.square));
  scatter(exec, grid, blocks, V);
  exec.fence();
  const double milliseconds = 1e3 * timer.seconds();

  const auto result = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), V);
  double squares = 0;
  for (int j = 0; j < functions; ++j) {
    for (int i = j; i < functions; ++i) squares += std::pow(result(i, j) - exact(i, j), 2);
  }
  std::cout << grid.tall.count() << " updates of a matrix of order " << functions << " in "
            << milliseconds << " ms\nIts distance from the exact integrals is "
            << std::sqrt(squares) << '\n';
  return std::sqrt(squares) < 1e-10 ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << "gabbro-exchange: " << error.what() << '\n';
  return 1;
}
