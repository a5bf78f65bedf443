// gabbro-fit: a least-squares fit at each of 100,000 points, in one batched call.
//
// A meshless method knows a field only at scattered samples. Here each point fits a quadratic to
// the samples around it, whose linear terms are then the field's gradient there.
#include <gabbro/batched.hpp>

#include <Kokkos_Random.hpp>

#include <iostream>

namespace {

using Exec = Kokkos::DefaultExecutionSpace;

constexpr int points = 100000;
constexpr int samples = 19;
constexpr int terms = 6;  // 1, x, y, x^2, x y, y^2
constexpr double radius = 1e-3;

KOKKOS_FUNCTION double field(double x, double y) { return Kokkos::sin(x) * Kokkos::exp(y); }
KOKKOS_FUNCTION double x_of(int point) { return Kokkos::cos(point * 1.0); }
KOKKOS_FUNCTION double y_of(int point) { return point / double{points}; }

/// A row of A for each sample, in units of the radius, and the field's value there in b.
void take_samples(const Exec& exec, const Kokkos::View<double***>& A,
                  const Kokkos::View<double**>& b) {
  const Kokkos::View<double***> offsets("offsets", points, samples, 2);
  Kokkos::fill_random(exec, offsets, Kokkos::Random_XorShift64_Pool<Exec>(1), -1.0, 1.0);
  Kokkos::parallel_for(
      "take samples", Kokkos::RangePolicy<Exec>(exec, 0, points), KOKKOS_LAMBDA(int p) {
        for (int s = 0; s < samples; ++s) {
          const double u = offsets(p, s, 0);
          const double v = offsets(p, s, 1);
          const double row[terms] = {1, u, v, u * u, u * v, v * v};
          for (int t = 0; t < terms; ++t) A(p, s, t) = row[t];
          b(p, s) = field(x_of(p) + radius * u, y_of(p) + radius * v);
        }
      });
}

/// The points whose fitted gradient is within `tolerance` of the true one.
int count_accurate(const Exec& exec, const Kokkos::View<double**>& fits,
                   const Kokkos::View<int*>& info, double tolerance) {
  int accurate = 0;
  Kokkos::parallel_reduce(
      "check fits", Kokkos::RangePolicy<Exec>(exec, 0, points),
      KOKKOS_LAMBDA(int p, int& count) {
        const double along_x = Kokkos::cos(x_of(p)) * Kokkos::exp(y_of(p));
        const double along_y = field(x_of(p), y_of(p));
        const double error =
            Kokkos::hypot(fits(p, 1) / radius - along_x, fits(p, 2) / radius - along_y);
        if (info(p) == 0 && error < tolerance) ++count;
      },
      accurate);
  return accurate;
}

}  // namespace

int main(int argc, char** argv) try {
  const Kokkos::ScopeGuard guard(argc, argv);
  const Exec exec;
  const Kokkos::View<double***> A("A", points, samples, terms);
  const Kokkos::View<double**> b("b", points, samples);
  const Kokkos::View<int*> info("info", points);
  take_samples(exec, A, b);
  exec.fence();

  const Kokkos::Timer timer;
  gabbro::batched::gels(exec, A, b, info);  // b(p, 0) to b(p, 5) are now the fit at point p
  exec.fence();
  const double milliseconds = 1e3 * timer.seconds();

  constexpr double tolerance = 50 * radius * radius;  // the cubic terms, which the fit leaves out
  const int accurate = count_accurate(exec, b, info, tolerance);
  std::cout << points << " fits of " << terms << " terms to " << samples << " samples in "
            << milliseconds << " ms\n"
            << accurate << " gradients are within " << tolerance << " of the true ones\n";
  return accurate == points ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << "gabbro-fit: " << error.what() << '\n';
  return 1;
}
