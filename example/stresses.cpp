// gabbro-stresses: polar decompositions and principal stresses at a million points of a solid.
//
// A block is stretched, sheared and turned. At each point the deformation gradient F = U S V^T
// gives the rotation U V^T and the stretches S. The stress of a neo-Hookean material then gives the
// principal stresses. One kernel does all that, in registers, and both results have closed forms to
// be checked against. Where the shear is zero, two stretches are equal.
#include <gabbro/team.hpp>

#include <iostream>

namespace {

using gabbro::Op;
using Exec = Kokkos::DefaultExecutionSpace;
using Tensor = Kokkos::View<double[3][3], Kokkos::AnonymousSpace>;
using Triple = Kokkos::View<double[3], Kokkos::AnonymousSpace>;

constexpr int points = 1000000;
constexpr double shear_modulus = 1;
constexpr double lame_lambda = 4;
constexpr double axial_stretch = 1.25;

KOKKOS_FUNCTION double shear_at(int point) { return 1e-3 * (point % 1000); }
KOKKOS_FUNCTION double angle_at(int point) { return 1e-6 * point; }

/// Simple shear in the plane, and then a turn about the axis.
KOKKOS_FUNCTION void deform(int point, const Tensor& F) {
  const double c = Kokkos::cos(angle_at(point));
  const double s = Kokkos::sin(angle_at(point));
  F(0, 0) = c;
  F(1, 0) = s;
  F(0, 1) = c * shear_at(point) - s;
  F(1, 1) = s * shear_at(point) + c;
  F(2, 2) = axial_stretch;
}

/// Cauchy's stress in a principal direction, given the square of its stretch.
KOKKOS_FUNCTION double stress(double square, double volume) {
  return (shear_modulus * (square - 1) + lame_lambda * Kokkos::log(volume)) / volume;
}

struct Analyse {
  Kokkos::View<double* [3][3]> rotations;
  Kokkos::View<double* [3]> principal;

  KOKKOS_FUNCTION void operator()(int point, int& failures) const {
    double f[9] = {};
    double u[9];
    double vh[9];
    double s[3];
    const Tensor F(f);
    const Tensor U(u);
    const Tensor Vh(vh);
    deform(point, F);
    failures += gabbro::serial::gesvd(F, Triple(s), U, Vh);
    const auto R = Kokkos::subview(rotations, point, Kokkos::ALL, Kokkos::ALL);
    gabbro::serial::gemm(Op::NoTrans, Op::NoTrans, 1, U, Vh, 0, R);

    const double volume = s[0] * s[1] * s[2];
    const Tensor& cauchy = U;
    gabbro::serial::gemm(Op::NoTrans, Op::Trans, shear_modulus / volume, F, F, 0, cauchy);
    for (int i = 0; i < 3; ++i) cauchy(i, i) += stress(0, volume);
    failures += gabbro::serial::syev(gabbro::Job::Values, gabbro::Uplo::Lower, cauchy,
                                     Kokkos::subview(principal, point, Kokkos::ALL));
  }
};

/// Simple shear by g turns by -atan(g / 2), and its least stretch is sqrt(1 + g^2 / 4) - g / 2.
int count_accurate(const Exec& exec, const Analyse& results, double tolerance) {
  int accurate = 0;
  Kokkos::parallel_reduce(
      "check", Kokkos::RangePolicy<Exec>(exec, 0, points),
      KOKKOS_LAMBDA(int point, int& count) {
        const double half = shear_at(point) / 2;
        const double sine = Kokkos::sin(angle_at(point) - Kokkos::atan(half));
        const double least = Kokkos::sqrt(1 + half * half) - half;
        const double error =
            Kokkos::abs(results.rotations(point, 1, 0) - sine) +
            Kokkos::abs(results.principal(point, 0) - stress(least * least, axial_stretch));
        if (error < tolerance) ++count;
      },
      accurate);
  return accurate;
}

}  // namespace

int main(int argc, char** argv) try {
  const Kokkos::ScopeGuard guard(argc, argv);
  const Exec exec;
  const Analyse analyse{decltype(Analyse::rotations)("rotations", points),
                        decltype(Analyse::principal)("principal stresses", points)};
  exec.fence();

  const Kokkos::Timer timer;
  int failures = 0;
  Kokkos::parallel_reduce("analyse", Kokkos::RangePolicy<Exec>(exec, 0, points), analyse, failures);
  const double milliseconds = 1e3 * timer.seconds();

  constexpr double tolerance = 1e-13;
  const int accurate = count_accurate(exec, analyse, tolerance);
  std::cout << "rotations and principal stresses at " << points << " points in " << milliseconds
            << " ms\n"
            << accurate << " are within " << tolerance << " of the exact ones\n";
  return failures == 0 && accurate == points ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << "gabbro-stresses: " << error.what() << '\n';
  return 1;
}
