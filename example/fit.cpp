// gabbro-fit: a least-squares fit at each of 100,000 points of a sphere, in one batched call.
//
// A meshless method knows a field only at scattered samples. Here each point fits a quadratic in x,
// y and z to the samples around it, whose linear terms then give the gradient along the surface.
// The sphere's own equation is such a quadratic, and is zero at every sample, so no fit has full
// rank. gels would refuse them all.
#include <gabbro/batched.hpp>

#include <Kokkos_Random.hpp>

#include <iostream>

namespace {

using Exec = Kokkos::DefaultExecutionSpace;

constexpr int points = 100000;
constexpr int samples = 30;
constexpr int terms = 10;
constexpr double radius = 1e-2;

struct Point {
  double x, y, z;

  [[nodiscard]] KOKKOS_FUNCTION double dot(const Point& p) const {
    return x * p.x + y * p.y + z * p.z;
  }
  [[nodiscard]] KOKKOS_FUNCTION Point plus(double factor, const Point& p) const {
    return {x + factor * p.x, y + factor * p.y, z + factor * p.z};
  }
  [[nodiscard]] KOKKOS_FUNCTION Point times(double factor) const {
    return Point{}.plus(factor, *this);
  }
  [[nodiscard]] KOKKOS_FUNCTION double length() const { return Kokkos::sqrt(dot(*this)); }
};

KOKKOS_FUNCTION double field(const Point& p) { return Kokkos::sin(p.x) * Kokkos::exp(p.y) + p.z; }
KOKKOS_FUNCTION Point gradient(const Point& p) {
  return {Kokkos::cos(p.x) * Kokkos::exp(p.y), Kokkos::sin(p.x) * Kokkos::exp(p.y), 1};
}

/// On a spiral from pole to pole.
KOKKOS_FUNCTION Point centre(int point) {
  const double z = (2 * point + 1.0) / points - 1;
  const double across = Kokkos::sqrt(1 - z * z);
  return {across * Kokkos::cos(2.4 * point), across * Kokkos::sin(2.4 * point), z};
}

/// A row of A for each sample, in units of the radius, and the field's value there in b.
void take_samples(const Exec& exec, const Kokkos::View<double***>& A,
                  const Kokkos::View<double**>& b) {
  const Kokkos::View<double***> offsets("offsets", points, samples, 3);
  Kokkos::fill_random(exec, offsets, Kokkos::Random_XorShift64_Pool<Exec>(1), -1.0, 1.0);
  Kokkos::parallel_for(
      "take samples", Kokkos::RangePolicy<Exec>(exec, 0, points), KOKKOS_LAMBDA(int p) {
        for (int s = 0; s < samples; ++s) {
          const Point near =
              centre(p).plus(radius, {offsets(p, s, 0), offsets(p, s, 1), offsets(p, s, 2)});
          const Point sample = near.times(1 / near.length());
          const auto [u, v, w] = sample.plus(-1, centre(p)).times(1 / radius);
          const double row[terms] = {1, u, v, w, u * u, v * v, w * w, u * v, u * w, v * w};
          for (int t = 0; t < terms; ++t) A(p, s, t) = row[t];
          b(p, s) = field(sample);
        }
      });
}

/// The fits that found the one dependence, and the gradient along the sphere within `tolerance`.
int count_accurate(const Exec& exec, const Kokkos::View<double**>& fits,
                   const Kokkos::View<int*>& rank, double tolerance) {
  int accurate = 0;
  Kokkos::parallel_reduce(
      "check fits", Kokkos::RangePolicy<Exec>(exec, 0, points),
      KOKKOS_LAMBDA(int p, int& count) {
        const Point normal = centre(p);
        const Point error =
            gradient(normal).plus(-1 / radius, {fits(p, 1), fits(p, 2), fits(p, 3)});
        const double along = error.plus(-error.dot(normal), normal).length();
        if (rank(p) == terms - 1 && along < tolerance) ++count;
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
  const Kokkos::View<int*> rank("rank", points);
  take_samples(exec, A, b);
  exec.fence();

  const Kokkos::Timer timer;
  constexpr double rcond = 1e-10;  // well over the rounding errors of A, which are eps / radius
  gabbro::batched::gelsy(exec, A, b, rcond, rank);  // b(p, 0) to b(p, 9) are now the fit at p
  exec.fence();
  const double milliseconds = 1e3 * timer.seconds();

  constexpr double tolerance = 50 * radius * radius;  // the cubic terms, which the fit leaves out
  const int accurate = count_accurate(exec, b, rank, tolerance);
  std::cout << points << " fits of " << terms << " terms to " << samples << " samples in "
            << milliseconds << " ms\n"
            << accurate << " have rank " << terms - 1 << ", and a gradient within " << tolerance
            << " of the true one\n";
  return accurate == points ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << "gabbro-fit: " << error.what() << '\n';
  return 1;
}
